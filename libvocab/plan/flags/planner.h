/* What the planners for each kind of corpus share. */
#pragma once

#include "plan/plan.h"
#include "plan/schema_probe.h"
#include "schema/columns.h"

/* The columns of a corpus of chats or of preference pairs. If the first has no name, it is of neither. */
typedef struct {
    vocab_encoding encoding;
    vocab_source_column columns[4];
} vocab_chat_layout;

typedef struct {
    vocab_plan *plan;
    const vocab_run_context *context;
    const vocab_model *model;
    vocab_schema_probe *probe;
    vocab_column_names sought; /* the known columns, in their order, and then the text's */
    vocab_columns_found found;

    /* The columns that flags name, or that the corpus implies; or NULL. */
    const char *text, *pair, *words, *target, *answers, *label;
    vocab_chat_layout chats;
    bool seeks_labels; /* by their columns' names */
} vocab_planner;

static inline bool vocab_planner_is_given(const vocab_planner *p, vocab_option_id option) {
    return p->context->job->settings[option].is_given;
}

/* Whether the corpus has a sought column. */
bool vocab_planner_has(const vocab_planner *p, const char *column);

/* Whether the corpus has input_ids, or the chosen or rejected ids of a preference pair. */
bool vocab_planner_has_token_ids(const vocab_planner *p);

/* Whether it has labels under any of their known names. */
bool vocab_planner_has_label_column(const vocab_planner *p);

/* `named_by` may be NULL. */
vocab_field_source vocab_source_reading(vocab_encoding encoding, const char *column, const char *named_by);

/* Each returns a new field that has the name, and so the meaning, of a known column. */
vocab_field *vocab_planner_add(const vocab_planner *p, const char *name, vocab_field_source source);
vocab_field *vocab_planner_add_labels(const vocab_planner *p, const char *name, const char *column);

/* Adds the field of a known column, and for a list of lists also the field of its inner lengths. */
void vocab_planner_add_column(const vocab_planner *p, const vocab_known_column *column, bool is_nested);

/* Fails if a flag was given that only tokenizing would use. */
vocab_status vocab_planner_forbid_text_flags(const vocab_planner *p, vocab_error *err);

/* Makes it an error if the column starts later. */
void vocab_planner_forbid(const vocab_planner *p, const char *column);

/* The corpus's column of sounds or pictures as a processor names it; or NULL. */
const char *vocab_planner_find_tensor(const vocab_planner *p);

/* Has that column checked against the model's input, or notes why it is not. */
vocab_status vocab_planner_add_tensor(const vocab_planner *p, vocab_error *err);

/* For a corpus of text; for one that has ids already; and for a model that reads sound or pictures. */
vocab_status vocab_plan_text(const vocab_planner *p, vocab_error *err);
vocab_status vocab_plan_tokenized(const vocab_planner *p, vocab_error *err);
vocab_status vocab_plan_no_text_input(const vocab_planner *p, vocab_error *err);

/* Sets `chats` if the corpus has their columns; but for prompts and completions that are strings, `text` and `target`.
 */
vocab_status vocab_planner_find_chats(vocab_planner *p, vocab_error *err);
vocab_status vocab_plan_chats(const vocab_planner *p, vocab_error *err);
