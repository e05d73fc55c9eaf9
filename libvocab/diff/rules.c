/* Reads a vocab's rules. What vocab.txt and vocab.json leave unsaid is described as the equivalent tokenizer.json has
 * it. */
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/unicode.h"
#include "diff/samples.h"
#include "tokenizer/load/json.h"
#include "tokenizer/load/side_files.h"

const char *const vocab_matching_names[] = {"lstrip", "rstrip", "single_word", "normalized", "user-defined"};

void vocab_operand_add_merge_line(vocab_operand *operand, vocab_str line) {
    const char *space = memchr(line.at, ' ', line.n);
    vocab_tokens *merges = &operand->merges;
    if (!space || vocab_str_starts(line, vocab_str_of("#version"))) return;
    if (vocab_tokens_set(merges, merges->by_id.n, line, 0))
        merges->bytes.at[merges->bytes.n - line.n + (space - line.at)] = *VOCAB_MERGE_SEPARATOR;
}

void vocab_operand_add_character_map(vocab_operand *operand, vocab_str rules) {
    if (!rules.n) return;
    vocab_buf_printf(vocab_operand_next_item(operand, VOCAB_PART_CHARACTER_MAP), "%zu bytes with the hash %016" PRIx64,
                     rules.n, (uint64_t)XXH3_64bits(rules.at, rules.n));
}

void vocab_operand_set_matching(vocab_operand *operand, uint32_t id, uint32_t flags) {
    while (operand->matching.n <= id && !operand->matching.failed) VOCAB_PUSH(&operand->matching, 0);
    if (!operand->matching.failed) operand->matching.at[id] = flags;
}

static void say(vocab_operand *operand, vocab_diff_part part, const char *words) {
    vocab_buf_add_text(&operand->descriptions[part], words);
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void describe_vocab_txt(vocab_operand *operand, const vocab_side_files *beside) {
    const vocab_json *config = beside->config.root;
    bool lowercases = vocab_json_flag(config, "do_lower_case", false);
    operand->kind = "vocab.txt";
    say(operand, VOCAB_PART_MODEL, "WordPiece");
    say(operand, VOCAB_PART_MODEL_OPTIONS,
        "continuing_subword_prefix=\"##\", max_input_chars_per_word=100, unk_token=");
    vocab_json_add_string(&operand->descriptions[VOCAB_PART_MODEL_OPTIONS],
                          vocab_side_token(beside, "unk_token", "[UNK]"));
    vocab_buf_printf(&operand->descriptions[VOCAB_PART_NORMALIZER],
                     "BertNormalizer(clean_text=true, handle_chinese_chars=%s, lowercase=%s, strip_accents=%s)",
                     truth(vocab_json_flag(config, "tokenize_chinese_chars", true)), truth(lowercases),
                     truth(vocab_json_flag(config, "strip_accents", lowercases)));
    say(operand, VOCAB_PART_PRE_TOKENIZER, "BertPreTokenizer");
    if (vocab_json_get(config, "do_lower_case")) return;
    operand->unknown[VOCAB_PART_NORMALIZER] = VOCAB_CASE_UNSTATED;
    operand->can_tokenize = false;
}

static vocab_status read_vocab_json(vocab_operand *operand, const vocab_side_files *beside, vocab_error *err) {
    vocab_path path;
    vocab_buf text = {0};
    operand->kind = "vocab.json";
    say(operand, VOCAB_PART_MODEL, "BPE");
    say(operand, VOCAB_PART_PRE_TOKENIZER,
        vocab_json_flag(beside->config.root, "add_prefix_space", false) ? "ByteLevel(add_prefix_space=true)"
                                                                        : "ByteLevel");
    /* The template's tokens, such as RoBERTa's <s> and </s>, come from the tokenizer's class and not from a file. */
    operand->unknown[VOCAB_PART_TEMPLATE] = operand->unknown[VOCAB_PART_PAIR_TEMPLATE] = VOCAB_UNSTATED;
    VOCAB_TRY(vocab_find_merges(operand->name, &path, err));
    vocab_status rc = vocab_file_read(path.text, &text, err);
    for (vocab_str rest = vocab_str_without_bom(vocab_buf_str(&text)); !rc && rest.n;) {
        vocab_str line = vocab_str_take_line(&rest);
        vocab_operand_add_merge_line(operand, vocab_str_slice(line, 0, vocab_space_start(line, line.n)));
    }
    free(text.at);
    return rc;
}

static void describe_tiktoken(vocab_operand *operand) {
    static const vocab_diff_part unstated[] = {VOCAB_PART_MODEL_OPTIONS, VOCAB_PART_PRE_TOKENIZER, VOCAB_PART_TEMPLATE,
                                               VOCAB_PART_PAIR_TEMPLATE, VOCAB_PART_MERGES};
    operand->kind = "tiktoken";
    say(operand, VOCAB_PART_MODEL, "BPE");
    for (size_t i = 0; i < VOCAB_COUNT(unstated); i++) operand->unknown[unstated[i]] = VOCAB_UNSTATED;
}

/* The rules come from code, so the ids of samples stand for them. */
static void describe_unstated(vocab_operand *operand, const char *kind) {
    static const vocab_diff_part unstated[] = {
        VOCAB_PART_MODEL,         VOCAB_PART_MODEL_OPTIONS, VOCAB_PART_NORMALIZER, VOCAB_PART_CHARACTER_MAP,
        VOCAB_PART_PRE_TOKENIZER, VOCAB_PART_MERGES,        VOCAB_PART_SCORES};
    operand->kind = kind;
    for (size_t i = 0; i < VOCAB_COUNT(unstated); i++) operand->unknown[unstated[i]] = VOCAB_UNSTATED;
}

static void describe_roles(vocab_operand *operand, const vocab_side_files *beside) {
    static const char *const keys[] = {"bos_token", "cls_token", "eos_token", "mask_token",
                                       "pad_token", "sep_token", "unk_token"};
    for (size_t i = 0; i < VOCAB_COUNT(keys); i++) {
        vocab_str token = vocab_side_token(beside, keys[i], "");
        if (!token.n) continue;
        vocab_buf_printf(vocab_operand_next_item(operand, VOCAB_PART_ROLES), "%s=", keys[i]);
        vocab_json_add_string(&operand->descriptions[VOCAB_PART_ROLES], token);
    }
    if (!operand->descriptions[VOCAB_PART_ROLES].n) operand->unknown[VOCAB_PART_ROLES] = VOCAB_NO_SIDE_FILE;
}

static vocab_status read_format(vocab_operand *operand, const vocab_origin *origin, const vocab_side_files *beside,
                                vocab_json_file *file, vocab_error *err) {
    operand->unknown[VOCAB_PART_MATCHING] = VOCAB_UNSTATED;
    switch (origin->format) {
    case VOCAB_FROM_CLASS: describe_unstated(operand, "tokenizer class"); return VOCAB_OK;
    case VOCAB_FROM_FAIRSEQ: describe_unstated(operand, "fairseq dictionary"); return VOCAB_OK;
    case VOCAB_FROM_TIKTOKEN: describe_tiktoken(operand); return VOCAB_OK;
    case VOCAB_FROM_VOCAB_TXT: describe_vocab_txt(operand, beside); return VOCAB_OK;
    default: break;
    }
    VOCAB_TRY(vocab_file_read(origin->path, &file->text, err));
    if (origin->format == VOCAB_FROM_SENTENCEPIECE) {
        vocab_operand_read_sentencepiece(operand, vocab_buf_str(&file->text));
        return VOCAB_OK;
    }
    VOCAB_TRY(vocab_json_file_parse(file, err));
    if (!vocab_json_is(vocab_json_get(file->root, "model"), VOCAB_JSON_OBJECT))
        return read_vocab_json(operand, beside, err);
    vocab_operand_read_tokenizer_json(operand, file->root);
    return VOCAB_OK;
}

static vocab_status read_beside(const vocab_origin *origin, vocab_side_files *beside, vocab_error *err) {
    vocab_path dir;
    snprintf(dir.text, sizeof dir.text, "%.*s", (int)(vocab_path_name(origin->path) - origin->path), origin->path);
    if (!origin->takes_side_files) return VOCAB_OK;
    VOCAB_TRY(vocab_side_files_read(beside, *dir.text ? dir.text : ".", origin->follows_transformers, err));
    if (origin->follows_transformers) vocab_side_files_follow_transformers(beside);
    return VOCAB_OK;
}

static bool has_failed(const vocab_operand *operand) {
    for (size_t i = 0; i < VOCAB_N_DESCRIBED_PARTS; i++)
        if (operand->descriptions[i].failed) return true;
    return operand->merges.by_id.failed || operand->merges.bytes.failed || operand->scores.failed ||
           operand->matching.failed;
}

vocab_status vocab_operand_read_rules(vocab_operand *operand, vocab_error *err) {
    const vocab_origin *origin = vocab_tokenizer_origin(operand->tokenizer);
    vocab_side_files beside = {0};
    vocab_json_file file = {0};
    if (!operand->can_tokenize)
        operand->unknown[VOCAB_PART_TEMPLATE] = operand->unknown[VOCAB_PART_PAIR_TEMPLATE] = VOCAB_UNSTATED;
    vocab_status rc = read_beside(origin, &beside, err);
    if (!rc) rc = read_format(operand, origin, &beside, &file, err);
    if (!rc) describe_roles(operand, &beside);
    vocab_json_file_free(&file);
    vocab_side_files_free(&beside);
    if (!rc) rc = vocab_operand_find_templates(operand, err);
    return !rc && has_failed(operand) ? vocab_fail_memory(err) : rc;
}
