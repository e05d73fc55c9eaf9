#include "findings/resize.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/json.h"

/* A live model is measured anew. So must an adapter be, whose saved tables no flag can stand for. */
static bool takes_size_flags(const vocab_request *request) {
    return !request->is_live && request->library != VOCAB_LIBRARY_PEFT;
}

/* ---- Heads that are loaded anew ---- */

static const char *loader_of(const vocab_wording *w) {
    if (w->request->objective == VOCAB_OBJECTIVE_CTC) return "AutoModelForCTC";
    if (w->request->reads_no_text) return "type(model)";
    return w->stats->longest > 1 ? "AutoModelForTokenClassification" : "AutoModelForSequenceClassification";
}

static void replace_head(const vocab_wording *w, const char *key, uint32_t n_rows) {
    const vocab_request *request = w->request;
    bool has_head = request->is_classifier || request->objective == VOCAB_OBJECTIVE_CTC;
    if (has_head) vocab_note(w, "a head of another size starts untrained");
    if (request->library == VOCAB_LIBRARY_PEFT) {
        vocab_buf_printf(w->help, "load the base model with %s=%" PRIu32 ", make a new adapter on it, and check that",
                         key, n_rows);
        return;
    }
    vocab_buf_printf(w->help, "give the model a head of %" PRIu32 " rows", n_rows);
    if (takes_size_flags(request)) vocab_buf_printf(w->help, ", and only then pass --head-size %" PRIu32, n_rows);
    if (request->library != VOCAB_LIBRARY_TRANSFORMERS || !request->model) return;
    vocab_buf_printf(w->help, "\nmodel = %s.from_pretrained(", loader_of(w));
    vocab_json_add_text(w->help, request->model);
    bool may_mismatch = has_head || (vocab_field_is_classes(w->field) && !w->field->table.is_default);
    vocab_buf_printf(w->help, ", %s=%" PRIu32 "%s)", key, n_rows, may_mismatch ? ", ignore_mismatched_sizes=True" : "");
}

void vocab_help_new_tagger(const vocab_wording *w, uint32_t n_classes) {
    replace_head(w, "num_labels", n_classes);
}

/* ---- Tables of tokens ---- */

/* The object that has resize_token_embeddings, or NULL. */
static const char *resizable_part(vocab_library library) {
    switch (library) {
    case VOCAB_LIBRARY_TRANSFORMERS:
    case VOCAB_LIBRARY_PEFT: return "model";
    case VOCAB_LIBRARY_SENTENCE_TRANSFORMERS: return "model[0].auto_model";
    case VOCAB_LIBRARY_SETFIT: return "model.model_body[0].auto_model";
    default: return NULL;
    }
}

static bool must_grow_embedding(const vocab_field *field, uint32_t n_rows) {
    return field->table.kind == VOCAB_TABLE_EMBEDDING || (field->n_embedding_rows && field->n_embedding_rows < n_rows);
}

/* --embedding-size also resizes a head that is tied to the embedding, unless --head-size has set that. */
static bool needs_head_flag(const vocab_wording *w, uint32_t n_rows) {
    const vocab_field *field = w->field;
    uint32_t given = w->request->head_size;
    /* With no labels the same ids are the head's targets. */
    if (field->table.kind == VOCAB_TABLE_EMBEDDING)
        return given && given < n_rows && !vocab_has_labels(w->state->fields, w->state->n_fields);
    return given || field->table.n_rows != field->n_embedding_rows || !must_grow_embedding(field, n_rows);
}

static void add_resizing_code(const vocab_wording *w, uint32_t n_rows) {
    const char *part = resizable_part(w->request->library);
    if (!part || !must_grow_embedding(w->field, n_rows)) return;
    if (w->request->library == VOCAB_LIBRARY_PEFT) vocab_buf_add_text(w->help, "\nmodel = model.merge_and_unload()");
    if (w->field->tokens)
        vocab_buf_printf(w->help, "\n%s.resize_token_embeddings(%" PRIu32 ")", part, n_rows);
    else
        vocab_buf_printf(w->help, "\n%s.resize_token_embeddings(max(len(tokenizer), %" PRIu32 "))", part, n_rows);
}

/* Where no vocab is known, the data gives only a floor for the size. */
static void resize_tokens(const vocab_wording *w, uint32_t n_rows) {
    const vocab_field *field = w->field;
    char size[16] = "N";
    if (field->tokens) snprintf(size, sizeof size, "%" PRIu32, n_rows);
    if (w->request->library == VOCAB_LIBRARY_PEFT) {
        vocab_note(w, "an adapter learns new rows only if its modules_to_save or trainable_token_indices lists them");
        vocab_buf_add_text(w->help, "merge the adapter, and ");
    }
    vocab_buf_printf(w->help, "resize the model's %s to %s rows", vocab_table_kind_name(field->table.kind), size);
    if (!field->tokens) vocab_buf_printf(w->help, ", where N is the whole vocab's size and at least %" PRIu32, n_rows);
    if (takes_size_flags(w->request)) {
        vocab_buf_add_text(w->help, ", and only then pass");
        if (must_grow_embedding(field, n_rows)) vocab_buf_printf(w->help, " --embedding-size %s", size);
        if (needs_head_flag(w, n_rows)) vocab_buf_printf(w->help, " --head-size %s", size);
    } else {
        vocab_buf_add_text(w->help, "; then check that model");
    }
    add_resizing_code(w, n_rows);
}

void vocab_help_resize(const vocab_wording *w, uint32_t n_rows) {
    const vocab_field *field = w->field;
    bool is_planned = field->table.origin == VOCAB_SIZE_FROM_PLAN;
    if (field->tokens && !field->remap && !vocab_field_is_classes(field))
        n_rows = VOCAB_MAX(n_rows, (uint32_t)field->tokens->by_id.n);
    if (is_planned && field->table.n_model_rows >= n_rows) {
        vocab_buf_printf(w->help, "give the plan's field size: %" PRIu32, n_rows);
    } else if (is_planned || (!vocab_field_is_classes(field) && !vocab_field_is_tokens(field))) {
        vocab_buf_printf(w->help, "give the model's %s %" PRIu32 " rows", vocab_table_kind_name(field->table.kind),
                         n_rows);
        if (is_planned) vocab_buf_printf(w->help, ", and only then the plan's field size: %" PRIu32, n_rows);
    } else if (vocab_field_is_classes(field)) {
        replace_head(w, "num_labels", n_rows);
    } else if (w->request->objective == VOCAB_OBJECTIVE_CTC) {
        replace_head(w, "vocab_size", n_rows);
    } else {
        resize_tokens(w, n_rows);
    }
}

/* A resize would hide a stray id or another model's vocab, so those come first. */
void vocab_help_large_tokens(const vocab_wording *w) {
    if (vocab_is_past_the_vocab(w)) {
        vocab_buf_printf(w->help, "the vocab has no such token, so mend the step that made %s", w->field->name);
        if (!w->request->plan)
            vocab_buf_add_text(w->help, "; if your code adds tokens, save that tokenizer and name it with --vocab");
        return;
    }
    vocab_buf_add_text(w->help, "use the vocab that the model was trained with; or, if this is that vocab, ");
    vocab_help_resize(w, w->finding->needs);
}
