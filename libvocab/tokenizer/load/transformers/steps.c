/* Turns a class's list of steps into a tokenizer's. */
#include "base/unicode.h"
#include "tokenizer/load/transformers/transformers.h"
#include "tokenizer/normalizer/normalizers.h"

bool vocab_class_switch(const vocab_tok_builder *builder, vocab_str key) {
    const vocab_json *value = vocab_json_find(builder->side.config.root, key);
    if (!value) return vocab_words_have(builder->side.class->true_by_default, key);
    if (value->type == VOCAB_JSON_NULL) return vocab_words_have(builder->side.class->true_if_null, key);
    return value->type == VOCAB_JSON_NUMBER
               ? vocab_json_double(value) != 0
               : value->type == VOCAB_JSON_TRUE || (value->type != VOCAB_JSON_FALSE && value->n);
}

static bool switches_are(const vocab_tok_builder *builder, const char *keys, bool wanted, bool has_charsmap) {
    for (const char *rest = keys; rest && *rest;) {
        vocab_str key = vocab_take_word(&rest);
        if ((vocab_str_is(key, "charsmap") ? has_charsmap : vocab_class_switch(builder, key)) != wanted) return false;
    }
    return true;
}

static vocab_bert_options bert_options(const vocab_tok_builder *builder) {
    bool lowercases = vocab_class_switch(builder, vocab_str_of("do_lower_case"));
    return (vocab_bert_options){.cleans = true,
                                .pads_chinese = vocab_class_switch(builder, vocab_str_of("tokenize_chinese_chars")),
                                .strips_accents =
                                    vocab_json_flag(builder->side.config.root, "strip_accents", lowercases),
                                .lowercases = lowercases};
}

static vocab_status add_step(vocab_tok_builder *builder, const vocab_class_step *step, vocab_str charsmap,
                             vocab_error *err) {
    vocab_steps *steps = &builder->tokenizer->steps;
    vocab_pattern pattern = {0};
    if (step->kind == VOCAB_STEP_REPLACE || step->kind == VOCAB_STEP_KEEP_MATCHES)
        VOCAB_TRY(vocab_pattern_regex(vocab_str_of(step->pattern), VOCAB_REGEX_ONIGURUMA, &pattern, err));
    if (step->kind == VOCAB_STEP_NAMED_SPLIT) pattern = vocab_pattern_scanner(vocab_scanner_named(step->pattern));
    if (step->kind == VOCAB_STEP_PUNCTUATION) pattern = vocab_pattern_property(VOCAB_U_PUNCTUATION);
    switch (step->kind) {
    case VOCAB_STEP_END: break;
    case VOCAB_STEP_BERT_NORMALIZER: vocab_add_bert_normalizer(steps, bert_options(builder)); break;
    case VOCAB_STEP_CHARACTER_MAP: return charsmap.n ? vocab_add_precompiled(steps, charsmap, err) : VOCAB_OK;
    case VOCAB_STEP_LOWERCASE: vocab_add_character_map(steps, VOCAB_MAP_LOWERCASE); break;
    case VOCAB_STEP_NFC: vocab_add_normal_form(steps, VOCAB_NFC); break;
    case VOCAB_STEP_NFKD: vocab_add_normal_form(steps, VOCAB_NFKD); break;
    case VOCAB_STEP_REPLACE: vocab_add_replace(steps, &pattern, vocab_str_of(step->content)); break;
    case VOCAB_STEP_STRIP_ACCENTS: vocab_add_character_map(steps, VOCAB_MAP_STRIP_ACCENTS); break;
    case VOCAB_STEP_STRIP_RIGHT: vocab_add_strip(steps, false, true); break;
    case VOCAB_STEP_BERT_SPLIT: vocab_add_bert_split(steps); break;
    case VOCAB_STEP_BYTE_LEVEL: vocab_add_byte_level(steps); break;
    case VOCAB_STEP_KEEP_MATCHES: vocab_add_split(steps, &pattern, VOCAB_REMOVED, true); break;
    case VOCAB_STEP_METASPACE:
        vocab_add_metaspace(steps, vocab_str_of(VOCAB_METASPACE), step->scheme, !step->keeps_whole);
        break;
    case VOCAB_STEP_NAMED_SPLIT:
    case VOCAB_STEP_PUNCTUATION: vocab_add_split(steps, &pattern, VOCAB_ISOLATED, false); break;
    case VOCAB_STEP_PREFIX_SPACE: vocab_add_prepend(steps, vocab_str_of(" "), true); break;
    case VOCAB_STEP_WHITESPACE_SPLIT: vocab_add_whitespace_split(steps); break;
    }
    return VOCAB_OK;
}

vocab_status vocab_class_add_steps(vocab_tok_builder *builder, vocab_str charsmap, vocab_error *err) {
    for (const vocab_class_step *step = builder->side.class->steps; step->kind; step++) {
        if (switches_are(builder, step->only_if, true, charsmap.n) &&
            switches_are(builder, step->unless, false, charsmap.n))
            VOCAB_TRY(add_step(builder, step, charsmap, err));
        if (step->kind < VOCAB_STEP_BERT_SPLIT) builder->n_normalizers = builder->tokenizer->steps.n;
    }
    return VOCAB_OK;
}
