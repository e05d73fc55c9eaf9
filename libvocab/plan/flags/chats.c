/* The plan for a corpus of chats, or of preference pairs. */
#include "plan/chats.h"

#include "plan/flags/planner.h"

/* The first that fits the corpus wins: a dataset of pairs often has the chosen side as "messages" too. */
static const vocab_chat_layout layouts[] = {
    {VOCAB_AS_PREFERENCE, {{.name = "prompt", .is_optional = true}, {.name = "chosen"}, {.name = "rejected"}}},
    {VOCAB_AS_CHAT, {{.name = "messages"}}},
    {VOCAB_AS_CHAT, {{.name = "conversations"}, {.name = "system", .is_optional = true}}},
    {VOCAB_AS_CHAT, {{.name = "prompt"}, {.name = "completion"}}},
    {VOCAB_AS_CHAT,
     {{.name = "instruction"},
      {.name = "input", .is_optional = true},
      {.name = "output"},
      {.name = "system", .is_optional = true}}},
};

static bool fits(const vocab_chat_layout *layout, const vocab_schema_probe *probe) {
    for (size_t i = 0; i < VOCAB_COUNT(layout->columns) && layout->columns[i].name; i++)
        if (!layout->columns[i].is_optional && !vocab_schema_probe_has(probe, layout->columns[i].name)) return false;
    return true;
}

/* In data for KTO, a false label marks a completion that the model must not learn. */
static vocab_status check_unlabelled(const vocab_planner *p, vocab_error *err) {
    if (!vocab_planner_has(p, "label") || vocab_planner_is_given(p, VOCAB_OPT_NO_LABEL)) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "the corpus has a \"label\" beside each completion, which may mark the bad ones; keep only those "
                      "to train on, and pass --no-label");
}

vocab_status vocab_planner_find_chats(vocab_planner *p, vocab_error *err) {
    const vocab_chat_layout *layout = layouts, *end = layouts + VOCAB_COUNT(layouts);
    vocab_column_sample prompt = {0};
    while (layout < end && !fits(layout, p->probe)) layout++;
    if (layout == end) return VOCAB_OK;
    if (layout->encoding == VOCAB_AS_CHAT && !strcmp(layout->columns->name, "prompt")) {
        VOCAB_TRY(check_unlabelled(p, err));
        VOCAB_TRY(vocab_schema_probe_sample(p->probe, "prompt", &prompt, err));
    }
    if (prompt.shape == VOCAB_SCALARS && !vocab_planner_is_given(p, VOCAB_OPT_CHAT_TEMPLATE)) {
        p->text = "prompt";
        p->target = "completion";
    } else {
        p->chats = *layout;
    }
    return VOCAB_OK;
}

static vocab_field_source source_of(const vocab_chat_layout *layout) {
    vocab_field_source source = {.encoding = layout->encoding};
    for (; source.n_columns < VOCAB_COUNT(layout->columns) && layout->columns[source.n_columns].name;
         source.n_columns++)
        source.columns[source.n_columns] = layout->columns[source.n_columns];
    vocab_source_add_chat_columns(&source);
    return source;
}

/* A reward model scores a whole text, so its sides keep their prompt. */
static void add_pair(const vocab_planner *p) {
    const vocab_field_source first = source_of(&p->chats), later = {.encoding = VOCAB_AS_PREFERENCE};
    bool has_prompt = !p->model->is_classifier;
    if (has_prompt) vocab_planner_add(p, "prompt_ids", first);
    vocab_planner_add(p, "chosen_ids", has_prompt ? later : first);
    vocab_planner_add(p, "rejected_ids", later);
}

static void add_chat(const vocab_planner *p) {
    vocab_planner_add(p, "input_ids", source_of(&p->chats));
    vocab_field *labels = vocab_planner_add(p, "labels", (vocab_field_source){.encoding = VOCAB_AS_CHAT});
    labels->table.kind = VOCAB_TABLE_LM_HEAD;
    labels->alignment = (vocab_field_alignment){.kind = VOCAB_ALIGNED, .with = 0};
}

vocab_status vocab_plan_chats(const vocab_planner *p, vocab_error *err) {
    bool is_pair = p->chats.encoding == VOCAB_AS_PREFERENCE;
    bool generates = vocab_sizes_is_decoder_only(p->context->sizes) || p->model->shape == VOCAB_MODEL_UNKNOWN;
    if (p->model->is_classifier ? !is_pair : !generates)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "the corpus holds %s, and %s is no decoder-only language model; name its columns of text "
                          "with --text, and --target or --label",
                          is_pair ? "preference pairs" : "chats", p->context->sizes->model_name);
    (is_pair ? add_pair : add_chat)(p);
    if (!p->chats.columns->named_by) vocab_planner_forbid(p, "input_ids");
    return VOCAB_OK;
}
