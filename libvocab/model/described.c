/* A described model is first read as its files would be. The uses that the caller gives its tensors then override that,
 * since code may have replaced a table and left the config as it was. */
#include "model/described.h"

#include <stdio.h>

#include "model/files.h"
#include "model/reading.h"

static char *copy_text(const char *text) {
    return strdup(text ? text : "");
}

vocab_status vocab_described_copy(vocab_described *out, const vocab_model_description *model, vocab_error *err) {
    vocab_described_free(out);
    if (!(out->name = copy_text(model->name)) || !(out->config = copy_text(model->config)) ||
        !(out->origin = copy_text(model->origin)))
        return vocab_fail_memory(err);
    for (size_t i = 0; i < model->n_tensors; i++) {
        const vocab_tensor_description *given = &model->tensors[i];
        vocab_tensor tensor = {.file = out->name, .n_rows = given->n_rows, .n_dimensions = 2};
        VOCAB_TRY(vocab_weights_add(&out->weights, vocab_str_of(given->name), tensor, err));
        VOCAB_PUSH(&out->uses, given->use);
    }
    return out->uses.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

void vocab_described_free(vocab_described *described) {
    free(described->name);
    free(described->config);
    free(described->origin);
    vocab_weights_free(&described->weights);
    free(described->uses.at);
    *described = (vocab_described){0};
}

static bool has_a_decoder(const vocab_weights *weights) {
    for (size_t i = 0; i < weights->tensors.n; i++) {
        const char *part = strstr(weights->tensors.at[i].name, "decoder.");
        if (part && strcmp(part, "decoder.weight") != 0) return true;
    }
    return false;
}

static bool has_tied_head(const vocab_model *model) {
    return model->lm_head.n && model->lm_head.source == model->embedding.source;
}

static void apply_use(vocab_model *model, vocab_tensor_use use, const vocab_size *size) {
    switch (use) {
    case VOCAB_USE_EMBEDDING:
        if (has_tied_head(model)) model->lm_head = *size;
        model->embedding = *size;
        break;
    case VOCAB_USE_LM_HEAD: model->lm_head = *size; break;
    case VOCAB_USE_CLASS_HEAD:
        model->class_head = *size;
        model->lm_head = (vocab_size){0};
        model->is_classifier = true;
        break;
    case VOCAB_USE_POSITIONS:
        model->positions = (vocab_positions){.kind = VOCAB_POSITIONS_HARD, .longest = *size};
        break;
    case VOCAB_USE_SEGMENTS: model->segments = *size; break;
    case VOCAB_USE_DOUBTED_HEAD:
        model->class_head = (vocab_size){0};
        model->has_ambiguous_head = true;
        break;
    case VOCAB_USE_STALE:
        vocab_strings_take(&model->conflicts,
                           vocab_format("%s is still for %u rows, which its table no longer has", size->from, size->n));
        break;
    default: break;
    }
}

/* With no config, nothing says that a head is tied, or what kind of model this is. */
static void do_without_config(const vocab_described *described, vocab_model *model) {
    vocab_strings_take(
        &model->not_checked,
        vocab_format("%s has no config, so its tables were told by their names and shapes alone", described->name));
    if (has_tied_head(model)) model->lm_head = (vocab_size){0};
    if (model->is_classifier) return;
    model->class_head = model->lm_head;
    if (model->lm_head.n && !has_a_decoder(&described->weights)) model->shape = VOCAB_MODEL_DECODER;
}

/* The model has been built, so a stale size in its config does no harm, and is only a note. If the forward pass follows
 * such a size, the caller says so with VOCAB_USE_STALE. */
static void note_conflicts(vocab_model *model, const vocab_strings *conflicts) {
    for (size_t i = 0; i < conflicts->n; i++)
        vocab_strings_take(&model->not_checked, vocab_format("%s; the table was used", conflicts->at[i]));
    model->not_checked.failed |= conflicts->failed;
}

static vocab_status apply_uses(const vocab_described *described, vocab_model *model, vocab_error *err) {
    vocab_size prompt = {0};
    /* A config states a number of classes even if the module has no head of that size. */
    if (!model->class_head.is_from_weights) model->class_head = (vocab_size){0};
    model->has_default_classes = false;
    for (size_t i = 0; i < described->uses.n; i++) {
        vocab_size size;
        if (!described->uses.at[i]) continue;
        VOCAB_TRY(vocab_tensor_size(&described->weights.tensors.at[i], &size, err));
        apply_use(model, described->uses.at[i], &size);
        if (described->uses.at[i] == VOCAB_USE_PROMPT) prompt = size;
    }
    if (!*described->config) do_without_config(described, model);
    VOCAB_TRY(vocab_subtract_prompt(model, prompt.n, err));
    return model->not_checked.failed || model->conflicts.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* The caller adds two keys to the config of a model that is wrapped in another object. */
static void read_wrapper(const vocab_json *root, vocab_model *model) {
    static const char *const names[] = {
        [VOCAB_LIBRARY_UNKNOWN] = "torch", [VOCAB_LIBRARY_TRANSFORMERS] = "transformers",
        [VOCAB_LIBRARY_PEFT] = "peft",     [VOCAB_LIBRARY_SENTENCE_TRANSFORMERS] = "sentence-transformers",
        [VOCAB_LIBRARY_SETFIT] = "setfit",
    };
    for (size_t library = 0; library < VOCAB_COUNT(names); library++)
        if (vocab_str_is(vocab_json_string(vocab_json_get(root, "library_name")), names[library]))
            model->library = library;
    uint64_t length;
    bool may_truncate = model->library == VOCAB_LIBRARY_SENTENCE_TRANSFORMERS || model->library == VOCAB_LIBRARY_SETFIT;
    if (may_truncate && vocab_json_u64(vocab_json_get(root, "max_seq_length"), UINT64_MAX, &length))
        vocab_set_truncation(model, length);
}

/* An origin that is gone only leaves the model without a vocab. */
static vocab_status find_origin(const char *origin, vocab_model *model, vocab_error *err) {
    vocab_model_files files = {0};
    if (!*origin) return VOCAB_OK;
    vocab_status rc = vocab_model_locate(origin, false, &files, err);
    if (rc) return vocab_is_system_failure(rc, err) ? rc : VOCAB_OK;
    return (model->folder = strdup(files.folder.text)) ? VOCAB_OK : vocab_fail_memory(err);
}

vocab_status vocab_described_load(const vocab_described *described, vocab_model *model, vocab_error *err) {
    vocab_strings conflicts = {0};
    vocab_model_reading reading = {.weights = described->weights, .model = model, .conflicts = &conflicts, .err = err};
    vocab_json_file *json = &reading.config.json;
    vocab_status rc =
        vocab_json_file_parse_copy(json, vocab_str_of(*described->config ? described->config : "{}"), err);
    if (rc) vocab_error_prefix(err, described->name);
    if (!rc) vocab_config_find_sections(described->name, &reading.config);
    reading.generation.json.root = vocab_json_get(json->root, "generation_config"); /* which the caller adds */
    vocab_config_find_sections(described->name, &reading.generation);
    if (!rc) rc = vocab_read_tables(&reading);
    if (!rc) note_conflicts(model, &conflicts);
    if (!rc) rc = apply_uses(described, model, err);
    if (!rc) read_wrapper(json->root, model);
    if (!rc) rc = find_origin(described->origin, model, err);
    vocab_json_file_free(json);
    vocab_strings_free(&conflicts);
    return rc;
}
