/* The special ids that a class puts around the texts. */
#include "tokenizer/load/side_files.h"
#include "tokenizer/load/transformers/transformers.h"

static vocab_status add_token(vocab_tok_builder *builder, vocab_str token, vocab_str role, uint32_t segment,
                              vocab_error *err) {
    uint32_t id = vocab_tok_builder_id(builder, token);
    if (!token.n || id == VOCAB_NO_ID)
        return vocab_fail(err, VOCAB_ERR_USAGE, "the tokenizer's class needs its %.*s, but the vocab has no \"%.*s\"",
                          VOCAB_SHOWN(role), VOCAB_SHOWN(token));
    VOCAB_PUSH(&builder->tokenizer->layout.slots, (vocab_slot){.holds = VOCAB_SLOT_ID, .id = id, .segment = segment});
    return VOCAB_OK;
}

static vocab_str setting(const vocab_tok_builder *builder, const char *key) {
    return vocab_json_string(vocab_json_get(builder->side.config.root, key));
}

static vocab_status add_language_code(vocab_tok_builder *builder, vocab_str code, vocab_error *err) {
    int index = vocab_words_find(builder->side.class->language_codes, code);
    if (!code.n) return vocab_fail(err, VOCAB_ERR_USAGE, "a target needs tgt_lang in tokenizer_config.json");
    if (index < 0)
        return vocab_fail(err, VOCAB_ERR_USAGE, "the tokenizer's class has no language \"%.*s\"", VOCAB_SHOWN(code));
    VOCAB_PUSH(&builder->tokenizer->layout.slots,
               (vocab_slot){.holds = VOCAB_SLOT_ID, .id = builder->tokenizer->dictionary.n_spellings + index});
    return VOCAB_OK;
}

static vocab_status add_language(vocab_tok_builder *builder, vocab_error *err) {
    vocab_str language = setting(builder, "src_lang"), target = setting(builder, "tgt_lang");
    if (!language.n) language = vocab_str_of(builder->side.class->default_language);
    builder->tokenizer->has_languages = true;
    if (builder->side.class->language_codes)
        return add_language_code(builder, builder->options->is_target ? target : language, err);
    if (builder->options->is_target && !target.n)
        vocab_tok_builder_conflict(
            builder,
            "tokenizer_config.json sets no tgt_lang, so each target is marked as %.*s, as AutoTokenizer marks it",
            VOCAB_SHOWN(language));
    return add_token(builder, builder->options->is_target && target.n ? target : language, vocab_str_of("language"), 0,
                     err);
}

static vocab_status add_whisper_prefix(vocab_tok_builder *builder, vocab_error *err) {
    vocab_slots *slots = &builder->tokenizer->layout.slots;
    vocab_str language = setting(builder, "language"), task = setting(builder, "task");
    vocab_str start = vocab_str_of("<|startoftranscript|>"), role = vocab_str_of("prefix");
    int place = vocab_whisper_language(language);
    bool translates = vocab_str_is(task, "translate");
    if (language.n && place < 0)
        return vocab_fail(err, VOCAB_ERR_USAGE, "tokenizer_config.json has the language \"%.*s\", which Whisper lacks",
                          VOCAB_SHOWN(language));
    if (task.n && !translates && !vocab_str_is(task, "transcribe"))
        return vocab_fail(err, VOCAB_ERR_USAGE, "tokenizer_config.json has the task \"%.*s\", which Whisper lacks",
                          VOCAB_SHOWN(task));
    VOCAB_TRY(add_token(builder, start, role, 0, err));
    if (language.n)
        VOCAB_PUSH(slots, (vocab_slot){.holds = VOCAB_SLOT_ID, .id = vocab_tok_builder_id(builder, start) + 1 + place});
    if (task.n)
        VOCAB_TRY(add_token(builder, vocab_str_of(translates ? "<|translate|>" : "<|transcribe|>"), role, 0, err));
    if (vocab_class_switch(builder, vocab_str_of("predict_timestamps"))) return VOCAB_OK;
    return add_token(builder, vocab_str_of("<|notimestamps|>"), role, 0, err);
}

static vocab_status add_word(vocab_tok_builder *builder, vocab_str word, vocab_error *err) {
    vocab_tok_layout *layout = &builder->tokenizer->layout;
    uint32_t segment = vocab_str_ends(word, vocab_str_of(":1"));
    if (segment) word.n -= strlen(":1");
    if (*word.at == '$') {
        VOCAB_PUSH(&layout->slots,
                   (vocab_slot){.holds = word.at[1] == 'A' ? VOCAB_SLOT_FIRST_TEXT : VOCAB_SLOT_SECOND_TEXT,
                                .segment = segment,
                                .n_trims_while_first = layout->trims.n});
        return VOCAB_OK;
    }
    if (builder->options->no_special_tokens) return VOCAB_OK;
    for (size_t role = 0; role < VOCAB_N_ROLES; role++)
        if (vocab_str_is(word, vocab_role_keys[role]))
            return add_token(builder, vocab_side_token(&builder->side, vocab_role_keys[role], ""), word, segment, err);
    return vocab_str_is(word, "language") ? add_language(builder, err) : add_whisper_prefix(builder, err);
}

static bool adds(const vocab_tok_builder *builder, const char *key, size_t role) {
    return vocab_class_switch(builder, vocab_str_of(key)) &&
           vocab_side_token(&builder->side, vocab_role_keys[role], "").n;
}

/* Its `single` is NULL where the layout stays as it is. */
static vocab_class_template choose_template(const vocab_tok_builder *builder) {
    static const vocab_class_template by_switches[2][2] = {
        {{"$A", "$A $B:1"}, {"$A eos_token", "$A eos_token $B:1 eos_token:1"}},
        {{"bos_token $A", "bos_token $A bos_token:1 $B:1"},
         {"bos_token $A eos_token", "bos_token $A eos_token bos_token:1 $B:1 eos_token:1"}},
    };
    const vocab_tokenizer_class *class = builder->side.class;
    const vocab_json *config = builder->side.config.root;
    bool has_json = builder->tokenizer->origin.format == VOCAB_FROM_JSON;
    bool has_switches = vocab_json_get(config, "add_bos_token") || vocab_json_get(config, "add_eos_token");
    bool is_legacy = class->legacy_template.single && vocab_class_switch(builder, vocab_str_of("legacy_behaviour"));
    if (class->model == VOCAB_CLASS_CHARACTERS ||
        (vocab_tok_builder_keeps_json(builder) && !class->template_outranks_file) ||
        (has_json && class->template_yields))
        return (vocab_class_template){0};
    if (has_json || (class->template.single && !(class->template_yields && has_switches)))
        return is_legacy ? class->legacy_template : class->template;
    return by_switches[adds(builder, "add_bos_token", VOCAB_BOS)][adds(builder, "add_eos_token", VOCAB_EOS)];
}

vocab_status vocab_class_set_template(vocab_tok_builder *builder, vocab_error *err) {
    const vocab_tokenizer_class *class = builder->side.class;
    vocab_tok_layout *layout = &builder->tokenizer->layout;
    if (!class) return VOCAB_OK;
    vocab_class_template template = choose_template(builder);
    if (!template.single) return VOCAB_OK;
    layout->slots.n = layout->trims.n = 0;
    if (class->trims_offsets && vocab_json_flag(builder->side.config.root, "trim_offsets", true))
        VOCAB_PUSH(&layout->trims,
                   (vocab_trim){.keeps_prefix_space = vocab_class_switch(builder, vocab_str_of("add_prefix_space"))});
    for (const char *rest = builder->options->pairs ? template.pair : template.single; *rest;)
        VOCAB_TRY(add_word(builder, vocab_take_word(&rest), err));
    return layout->slots.failed || layout->trims.failed ? vocab_fail_memory(err) : VOCAB_OK;
}
