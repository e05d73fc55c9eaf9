#include "mix/operands.h"

#include "io/file.h"
#include "options/values.h"

static const double LARGEST_WEIGHT = 1e18;

static bool parse_weight(const char *text, double *weight) {
    const char *rest = vocab_read_real(text, weight);
    if (rest && *rest == '%') {
        *weight /= 100;
        rest++;
    }
    return rest && !*rest && *weight > 0 && *weight <= LARGEST_WEIGHT;
}

/* A folder's own name may have a colon, as a time of day does. Leaves *weight alone if the operand has none. */
static vocab_status split_operand(const char *operand, vocab_path *dir, double *weight, vocab_error *err) {
    const char *colon = strrchr(vocab_path_name(operand), ':');
    bool is_folder, is_folder_without_weight;
    double suffix;
    if (!vocab_path_end_with(dir, operand, 0, ""))
        return vocab_fail(err, VOCAB_ERR_LIMIT, "the path %.60s... is too long", operand);
    if (!colon) return VOCAB_OK;
    VOCAB_TRY(vocab_path_find(operand, &is_folder, err));
    if (colon == operand || !parse_weight(colon + 1, &suffix)) {
        if (is_folder) return VOCAB_OK;
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "%s is no folder, and \"%.60s\" is no weight; a weight is a number above 0, as in web:0.6",
                          operand, colon + 1);
    }
    vocab_path shorter;
    vocab_path_end_with(&shorter, operand, strlen(colon), "");
    if (!is_folder) {
        *dir = shorter;
        *weight = suffix;
        return VOCAB_OK;
    }
    VOCAB_TRY(vocab_path_find(shorter.text, &is_folder_without_weight, err));
    if (!is_folder_without_weight) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s is a folder, and also %s with a weight; write %s/ or %s/%s", operand,
                      shorter.text, operand, shorter.text, colon);
}

static vocab_status normalize_weights(vocab_mixture *mixture, vocab_error *err) {
    vocab_mixed_source *sources = mixture->sources.at;
    bool is_weighted = sources[0].weight > 0;
    double sum = 0;
    for (size_t i = 0; i < mixture->sources.n; i++) {
        if ((sources[i].weight > 0) != is_weighted)
            return vocab_fail(err, VOCAB_ERR_USAGE, "%s has a weight, and %s has none; give every source one, or none",
                              mixture->names.at[is_weighted ? 0 : i], mixture->names.at[is_weighted ? i : 0]);
        sum += sources[i].weight;
    }
    for (size_t i = 0; is_weighted && i < mixture->sources.n; i++) sources[i].weight /= sum;
    return VOCAB_OK;
}

vocab_status vocab_mix_read_operands(const vocab_strings *operands, vocab_mixture *mixture, vocab_error *err) {
    if (!operands->n) return vocab_fail(err, VOCAB_ERR_USAGE, "no folder was given; name those that compile wrote");
    for (size_t i = 0; i < operands->n; i++) {
        vocab_path dir;
        vocab_mixed_source source = {0};
        VOCAB_TRY(split_operand(operands->at[i], &dir, &source.weight, err));
        vocab_strings_take(&mixture->names, strdup(dir.text));
        VOCAB_PUSH(&mixture->sources, source);
    }
    return vocab_mixture_failed(mixture) ? vocab_fail_memory(err) : normalize_weights(mixture, err);
}
