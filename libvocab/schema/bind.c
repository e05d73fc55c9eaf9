/* No size here ever comes from the vocab or the data: that would pass the very faults to be caught. */
#include "schema/bind.h"

#include <stdio.h>

#include "schema/bind_lengths.h"

enum {
    UNKNOWN_TABLE_ROWS = 1 << 16, /* no model's size, but a bound for storing segment ids and boxes */
    FAR_BELOW = 4,                /* a head that is this many times smaller than the embedding is not for its vocab */
    MAX_TAGS = 256,
};

/* ---- Sizes ---- */

/* --embedding-size stands for resize_token_embeddings, which also resizes every table that matched the embedding. */
static const vocab_size *resized(const vocab_sizes *sizes, const vocab_size *of_model) {
    bool matched_embedding = of_model->n && of_model->n == sizes->model.embedding.n;
    return sizes->embedding.n && matched_embedding ? &sizes->embedding : of_model;
}

static const vocab_size *embedding_of(const vocab_sizes *sizes, vocab_side side) {
    const vocab_model *model = &sizes->model;
    if (side == VOCAB_DECODER_SIDE && model->decoder_embedding.n) return resized(sizes, &model->decoder_embedding);
    return sizes->embedding.n ? &sizes->embedding : &model->embedding;
}

static const vocab_size *head_of(const vocab_sizes *sizes, vocab_table_kind kind) {
    if (sizes->head.n) return &sizes->head;
    return kind == VOCAB_TABLE_CLASS_HEAD ? &sizes->model.class_head : resized(sizes, &sizes->model.lm_head);
}

uint32_t vocab_sizes_embedding(const vocab_sizes *sizes, vocab_side side) {
    return embedding_of(sizes, side)->n;
}

bool vocab_head_spans_vocab(const vocab_sizes *sizes, const vocab_field *field) {
    return sizes->model.lm_head.n && field->table.n_rows > field->n_embedding_rows / FAR_BELOW;
}

/* ---- Tables ---- */

/* Returns whether the field now has a size that will do. */
static bool set_size(const vocab_binder *b, vocab_field *field, const vocab_size *size) {
    vocab_table *table = &field->table;
    if (table->origin == VOCAB_SIZE_FROM_PLAN) {
        bool is_default = size == &b->model->class_head && b->model->has_default_classes;
        table->n_model_rows = is_default ? 0 : size->n;
        return true;
    }
    if (!size->n) return table->origin == VOCAB_SIZE_FROM_MANIFEST && !b->sizes->model_name;
    bool is_flag = size == &b->sizes->embedding || size == &b->sizes->head;
    table->n_rows = size->n;
    table->origin = is_flag ? VOCAB_SIZE_FROM_FLAG : VOCAB_SIZE_FROM_MODEL;
    snprintf(table->size_from, sizeof table->size_from, "%s", size->from);
    return true;
}

/* With no labels, text is its own target, and so must fit the language-model head too. */
static bool size_tokens(const vocab_binder *b, vocab_field *field) {
    const vocab_size *embedding = embedding_of(b->sizes, field->side), *head = head_of(b->sizes, VOCAB_TABLE_LM_HEAD);
    if (embedding->n) field->table.kind = VOCAB_TABLE_EMBEDDING;
    if (!set_size(b, field, embedding)) return false;
    bool is_head_as_large = !head->n || (embedding->n && head->n >= embedding->n);
    if (b->has_labels || is_head_as_large || field->table.origin == VOCAB_SIZE_FROM_PLAN) return true;
    field->n_embedding_rows = embedding->n;
    field->table.kind = VOCAB_TABLE_LM_HEAD;
    return set_size(b, field, head);
}

/* The most classes that are too few to be the model's vocab; 0 unless the model can be loaded as a tagger. */
static uint32_t most_tags(const vocab_model *model) {
    bool has_two_vocabs = model->decoder_embedding.n && model->decoder_embedding.n != model->embedding.n;
    bool can_tag = model->shape != VOCAB_MODEL_UNKNOWN && !model->reads_no_text && !has_two_vocabs;
    return can_tag ? VOCAB_MIN(model->embedding.n / FAR_BELOW, MAX_TAGS) : 0;
}

/* A class for each record indexes the class head. A list does so only on a classifier, or on a pretrained model whose
 * stated head is too small for its vocab. */
static void choose_head(const vocab_binder *b, vocab_field *field) {
    uint32_t n_stated = field->table.origin == VOCAB_SIZE_FROM_PLAN ? field->table.n_rows : b->sizes->head.n;
    bool takes_any_shape = (n_stated && n_stated <= most_tags(b->model)) || b->model->is_classifier;
    bool is_lists = field->shape == VOCAB_LISTS;
    field->table.kind = is_lists && !takes_any_shape ? VOCAB_TABLE_LM_HEAD : VOCAB_TABLE_CLASS_HEAD;
    field->shape = takes_any_shape || n_stated ? VOCAB_ANY_SHAPE : is_lists ? VOCAB_LISTS : VOCAB_SCALARS;
}

static bool size_labels(const vocab_binder *b, vocab_field *field) {
    if (b->choices != VOCAB_NO_FIELD) { /* the model's head has one row, which scores each choice in turn */
        field->table.kind = VOCAB_TABLE_CLASS_HEAD;
        field->shape = VOCAB_SCALARS;
        field->takes_models_task = false;
        return set_size(b, field, &b->sizes->head) || field->table.n_rows;
    }
    if (field->table.kind == VOCAB_TABLE_EITHER_HEAD) choose_head(b, field);
    const vocab_size *head = head_of(b->sizes, field->table.kind);
    bool is_ambiguous = b->model->has_ambiguous_head && !b->sizes->head.n;
    if (!set_size(b, field, is_ambiguous ? &(vocab_size){0} : head)) return false;
    field->needs_targets |= b->sizes->model_name != NULL;
    if (!vocab_field_is_classes(field)) {
        field->n_embedding_rows = vocab_sizes_embedding(b->sizes, VOCAB_DECODER_SIDE);
        return true;
    }
    field->table.is_default = field->table.origin == VOCAB_SIZE_FROM_MODEL && b->model->has_default_classes;
    /* A size from elsewhere stands for a new head, which may be of another kind than the saved one. */
    bool is_saved_head = field->table.origin == VOCAB_SIZE_FROM_MODEL;
    field->has_one_class = is_saved_head && b->model->one_row_is_regression && !field->alignment.kind;
    field->has_class_per_id = is_saved_head && b->model->classifies_tokens;
    return true;
}

/* As transformers chooses a loss. Elsewhere a head of one row may be for regression or for two classes. */
static vocab_status choose_type(const vocab_binder *b, vocab_field *field, vocab_error *err) {
    if (!field->takes_models_task || !vocab_field_is_classes(field)) return VOCAB_OK;
    bool is_stated = b->sizes->model_name && b->model->task != VOCAB_TASK_UNSTATED;
    if (is_stated ? b->model->task == VOCAB_TASK_CLASSES : field->table.n_rows != 1) return VOCAB_OK;
    field->type = VOCAB_VALUES_FLOATS;
    field->is_multi_label = is_stated && b->model->task == VOCAB_TASK_MULTI_LABEL;
    if (is_stated || b->model->one_row_is_regression) return VOCAB_OK;
    return vocab_fail(
        err, VOCAB_ERR_USAGE,
        "the head of %s has one row, so every class but 0 would crash a cross-entropy loss; if the loss is "
        "a squared error or a binary cross-entropy, pass --task regression",
        field->name);
}

/* For a table that a model may lack. Its ids are then stored below a bound, and not checked. */
static void size_optional(const vocab_binder *b, vocab_field *field, const vocab_size *size, uint32_t bound) {
    vocab_table *table = &field->table;
    if (set_size(b, field, size)) return;
    *table = (vocab_table){.kind = table->kind, .n_rows = table->n_rows ? table->n_rows : bound};
}

static bool size_field(const vocab_binder *b, vocab_field *field) {
    vocab_table *table = &field->table;
    bool is_label = field->role == VOCAB_ROLE_LABEL;
    switch (table->kind) {
    case VOCAB_TABLE_EMBEDDING: return size_tokens(b, field);
    case VOCAB_TABLE_LM_HEAD: return is_label ? size_labels(b, field) : size_tokens(b, field);
    case VOCAB_TABLE_CLASS_HEAD:
    case VOCAB_TABLE_EITHER_HEAD: return !is_label || size_labels(b, field); /* classes as an input index no head */
    case VOCAB_TABLE_SEGMENTS: size_optional(b, field, &b->model->segments, UNKNOWN_TABLE_ROWS); return true;
    case VOCAB_TABLE_POSITIONS:
        size_optional(b, field, &vocab_positions_of(b->model, field->side)->table, VOCAB_MAX_ROWS);
        return true;
    case VOCAB_TABLE_BOXES: size_optional(b, field, &b->model->boxes, UNKNOWN_TABLE_ROWS); return true;
    case VOCAB_TABLE_ROW_LENGTHS:
    case VOCAB_TABLE_ANSWER_POSITIONS:
    case VOCAB_TABLE_SEQUENCE_LENGTHS: size_optional(b, field, &(vocab_size){0}, VOCAB_MAX_ROWS); return true;
    case VOCAB_TABLE_MASK:
    case VOCAB_TABLE_LOSS_MASK:
        if (!table->origin)
            *table = (vocab_table){
                .kind = table->kind, .n_rows = 2, .origin = VOCAB_SIZE_BY_DEFINITION, .size_from = "its definition"};
        return true;
    default: return true;
    }
}

static vocab_status fail_no_size(const vocab_binder *b, const vocab_field *field, vocab_error *err) {
    const char *model = b->sizes->model_name;
    bool is_classes = vocab_field_is_classes(field), is_head = field->role == VOCAB_ROLE_LABEL;
    if (is_head && b->model->has_ambiguous_head)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "no size is known for %s, since it is in doubt which layer of %s is their head; pass that "
                          "head's rows with --head-size",
                          field->name, model);
    if (is_classes && b->model->no_class_head)
        return vocab_fail(err, VOCAB_ERR_USAGE,
                          "no size is known for %s: %s; pass the number of classes with --head-size", field->name,
                          b->model->no_class_head);
    const char *table = is_classes ? "head (its number of classes)" : is_head ? "head" : "embedding";
    return vocab_fail(err, VOCAB_ERR_USAGE, "no size is known for %s%s%s; pass the rows of the model's %s with %s%s%s",
                      field->name, model ? ", since none is given by " : "", model ? model : "", table,
                      is_head ? "--head-size" : "--embedding-size", model ? "" : ", or the model with --model",
                      is_head ? "" : ". The vocab's own size would pass the very faults to be caught");
}

/* ---- What the model makes of certain ids ---- */

static void add_models_ids(const vocab_binder *b, vocab_field *field) {
    const vocab_model *model = b->model;
    bool is_targets = vocab_field_is_targets(field);
    if (is_targets && model->objective == VOCAB_OBJECTIVE_CTC)
        field->model_ids.blank = (vocab_special_id){.is_known = true, .id = model->blank_id};
    if (field->role == VOCAB_ROLE_LABEL) field->frames = model->frames;
    if (field->role == VOCAB_ROLE_INPUT && vocab_field_is_tokens(field)) field->model_ids.image = model->image;
    field->is_causal =
        vocab_sizes_is_decoder_only(b->sizes) && (is_targets || field->table.kind == VOCAB_TABLE_LOSS_MASK);
    field->allows_swapped_corners = model->clips_box_sizes;
}

/* A pretrained model gets its tagging head only when it is loaded, so unless a size is stated, only the labels' values
 * can show that they are tags. validate/tags.h judges those. */
static void allow_for_tags(const vocab_binder *b, vocab_field *field) {
    bool is_stated = b->sizes->head.n || field->table.origin == VOCAB_SIZE_FROM_PLAN;
    bool may_be_aligned = field->alignment.kind == VOCAB_ALIGNED || b->model->shape == VOCAB_MODEL_ENCODER_DECODER;
    if (is_stated || !vocab_field_is_targets(field) || !may_be_aligned) return;
    field->tagger = (vocab_tagger){.n_most_tags = most_tags(b->model), .n_classes = b->model->class_head.n};
}

/* ---- The whole ---- */

vocab_status vocab_bind(vocab_field *fields, size_t n_fields, const vocab_sizes *sizes, int *unsized,
                        vocab_error *err) {
    vocab_binder b = {.fields = fields, .n_fields = n_fields, .sizes = sizes, .model = &sizes->model};
    b.has_labels = vocab_has_labels(fields, n_fields);
    int ids = vocab_find_input_ids(fields, n_fields);
    b.choices = ids != VOCAB_NO_FIELD && vocab_field_is_nested(fields, n_fields, ids) ? ids + 1 : VOCAB_NO_FIELD;
    *unsized = VOCAB_NO_FIELD;
    for (size_t i = 0; i < n_fields; i++) {
        vocab_field *field = &fields[i];
        if (!size_field(&b, field)) {
            *unsized = (int)i;
            return fail_no_size(&b, field, err);
        }
        VOCAB_TRY(choose_type(&b, field, err));
        VOCAB_TRY(vocab_bind_lengths(&b, i, err));
        add_models_ids(&b, field);
        allow_for_tags(&b, field);
    }
    return VOCAB_OK;
}

vocab_status vocab_check_sizes_are_used(const vocab_field *fields, size_t n_fields, const vocab_sizes *sizes,
                                        const char *owner, vocab_error *err) {
    bool has_tokens = false, has_head = false, has_limit = false;
    for (size_t i = 0; i < n_fields; i++) {
        const vocab_field *field = &fields[i];
        has_tokens |= vocab_field_is_tokens(field);
        has_head |= field->role == VOCAB_ROLE_LABEL && (vocab_field_is_tokens(field) || vocab_field_is_classes(field));
        has_limit |= vocab_field_takes_limit(field);
    }
    has_head |= has_tokens && !vocab_has_labels(fields, n_fields);
    const char *unused = NULL;
    if (sizes->max_length.n && !has_limit) unused = "--max-length";
    if (sizes->embedding.n && !has_tokens) unused = "--embedding-size";
    if (sizes->model_name && !has_tokens && !(has_head && sizes->model.reads_no_text)) unused = "--model";
    if (unused) return vocab_fail(err, VOCAB_ERR_USAGE, "%s has no input_ids to check against %s", owner, unused);
    if (!sizes->head.n || has_head) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE, "%s has no ids to check against --head-size", owner);
}
