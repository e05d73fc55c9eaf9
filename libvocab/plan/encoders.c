#include "plan/encoders.h"

#include "encode/snippets.h"
#include "validate/record.h"

enum { LEAST_CACHE_BYTES = 48 << 20, WORKER_CACHE_BYTES = 12 << 20, MOST_CACHE_BYTES = 768 << 20 };

static const vocab_encoder_kind *const kinds[] = {
    [VOCAB_AS_SUBWORD] = &vocab_encode_subwords,
    [VOCAB_AS_WORDS] = &vocab_encode_words,
    [VOCAB_AS_CHARS] = &vocab_encode_chars,
    [VOCAB_AS_CLASSES] = &vocab_encode_ids,
    [VOCAB_AS_IDS] = &vocab_encode_ids,
    [VOCAB_AS_FLOATS] = &vocab_encode_floats,
    [VOCAB_AS_PRETOKENIZED] = &vocab_encode_pretokenized,
    [VOCAB_AS_CHAT] = &vocab_encode_chat,
    [VOCAB_AS_PREFERENCE] = &vocab_encode_preference,
};

/* ---- Building ---- */

typedef struct {
    vocab_encoders *encoders;
    const vocab_plan *plan;
    int64_t ignore_index;
    size_t n_cache_bytes;
    vocab_encoder *of_field[VOCAB_MAX_FIELDS];
} builder;

/* The size of each tokenizer's word cache. Many tokenizers share the memory of about three. */
static size_t cache_bytes(const vocab_plan *plan, size_t n_workers) {
    size_t n_tokenizers = 0;
    for (size_t i = 0; i < plan->n_fields; i++)
        n_tokenizers += vocab_encoding_tokenizes(plan->sources[i].encoding) && plan->sources[i].n_columns;
    size_t n_bytes = VOCAB_MAX(LEAST_CACHE_BYTES, VOCAB_MIN(n_workers * WORKER_CACHE_BYTES, MOST_CACHE_BYTES));
    return n_bytes / (1 + n_tokenizers / 3);
}

static bool holds_numbers(const vocab_field_source *source) {
    vocab_encoding encoding = source->encoding;
    return vocab_encoding_is_integers(encoding) || encoding == VOCAB_AS_FLOATS || encoding == VOCAB_AS_ANSWERS;
}

static void read_column(vocab_encoders *encoders, vocab_encoder *encoder, vocab_source_column column, bool is_numbers) {
    size_t index = encoders->columns.n++;
    encoders->columns.names[index] = column.name;
    encoders->columns.holds_numbers[index] = is_numbers;
    encoders->named_by[index] = column.named_by;
    encoders->is_required[index] = !column.is_optional;
    encoder->columns[encoder->n_columns++] = index;
}

static void read_columns(vocab_encoders *encoders, vocab_encoder *encoder, const vocab_field_source *source) {
    for (size_t i = 0; i < source->n_columns; i++)
        read_column(encoders, encoder, source->columns[i], holds_numbers(source));
}

/* It reads no column yet. */
static vocab_encoder encoder_for(const builder *b, size_t index) {
    const vocab_field_source *source = &b->plan->sources[index];
    bool is_position = b->plan->fields[index].table.kind == VOCAB_TABLE_ANSWER_POSITIONS;
    return (vocab_encoder){
        .kind = is_position ? &vocab_encode_position : kinds[source->encoding],
        .fields = {index},
        .n_fields = 1,
        .column_names = &b->encoders->columns,
        .tokenizer = source->tokenizer,
        .n_cache_bytes = b->n_cache_bytes,
        .chat_format = &b->plan->chat_format,
        .symbols = source->symbols,
        .classes = source->classes,
        .ignore_index = b->ignore_index,
        .takes_booleans = source->is_lenient || vocab_field_is_mask(&b->plan->fields[index]),
        .takes_scalars = source->is_lenient,
    };
}

/* For a line of the field's own file, or a joined text. */
static vocab_encoder encoder_of_one_cell(const builder *b, size_t index) {
    const vocab_field_source *source = &b->plan->sources[index];
    vocab_encoder encoder = encoder_for(b, index);
    b->encoders->own_columns[index] =
        (vocab_column_names){.names = {source->columns[0].name}, .holds_numbers = {holds_numbers(source)}, .n = 1};
    encoder.column_names = &b->encoders->own_columns[index];
    encoder.n_columns = 1;
    return encoder;
}

static void add_own_encoder(builder *b, size_t index) {
    const vocab_field_source *source = &b->plan->sources[index];
    vocab_encoder *encoder = b->of_field[index] = &b->encoders->at[b->encoders->n++];
    *encoder = source->file ? encoder_of_one_cell(b, index) : encoder_for(b, index);
    if (!source->file) read_columns(b->encoders, encoder, source);
    if (!source->separator) return;
    b->encoders->inner[index] = encoder_of_one_cell(b, index);
    encoder->kind = &vocab_encode_joined;
    encoder->inner = &b->encoders->inner[index];
    encoder->separator = *source->separator;
}

/* For a field that another's encoder makes along with its own. `kind` is what that encoder then is, or NULL. */
static void extend_encoder(builder *b, vocab_encoder *encoder, const vocab_encoder_kind *kind, size_t index) {
    if (kind) encoder->kind = kind;
    encoder->fields[encoder->n_fields++] = index;
    read_columns(b->encoders, encoder, &b->plan->sources[index]);
}

static void add_tags(builder *b, vocab_encoder *of_words, size_t index) {
    vocab_encoder *of_tags = &b->encoders->inner[index];
    *of_tags = encoder_for(b, index);
    read_columns(b->encoders, of_tags, &b->plan->sources[index]);
    of_words->fields[of_words->n_fields++] = index;
    of_words->inner = of_tags;
}

static void add_field(builder *b, size_t index) {
    vocab_encoder *of_text = b->of_field[b->plan->fields[index].alignment.with];
    switch (b->plan->sources[index].encoding) {
    case VOCAB_AS_SEGMENTS: extend_encoder(b, of_text, NULL, index); break;
    case VOCAB_AS_COMPLETION: extend_encoder(b, of_text, &vocab_encode_prompt_completion, index); break;
    case VOCAB_AS_ANSWERS: extend_encoder(b, of_text, &vocab_encode_question, index); break;
    case VOCAB_AS_ROW_LENGTHS: extend_encoder(b, b->of_field[index - 1], &vocab_encode_nested, index); break;
    case VOCAB_AS_CHAT:
    case VOCAB_AS_PREFERENCE: index ? extend_encoder(b, b->of_field[0], NULL, index) : add_own_encoder(b, index); break;
    default: vocab_plan_is_tags(b->plan, index) ? add_tags(b, of_text, index) : add_own_encoder(b, index);
    }
}

static void add_media_column(vocab_encoders *encoders, const vocab_plan *plan) {
    static const vocab_encoder_kind *const media_kinds[] = {[VOCAB_IMAGES] = &vocab_encode_images,
                                                            [VOCAB_IMAGE_GRIDS] = &vocab_encode_image_grids,
                                                            [VOCAB_AUDIO_LENGTH] = &vocab_encode_audio_length,
                                                            [VOCAB_TENSOR] = &vocab_encode_tensor};
    vocab_encoder *encoder = &encoders->at[encoders->n++];
    *encoder = (vocab_encoder){.kind = media_kinds[plan->media.kind],
                               .fields = {vocab_plan_main_field(plan)},
                               .column_names = &encoders->columns,
                               .tensor = &plan->media.tensor,
                               .skips_absent = plan->media.may_be_absent};
    bool is_tensor = plan->media.kind == VOCAB_TENSOR;
    encoders->columns.is_tensor[encoders->columns.n] = is_tensor;
    read_column(encoders, encoder, (vocab_source_column){.name = plan->media.column, .is_optional = true}, !is_tensor);
}

vocab_status vocab_encoders_build(vocab_encoders *encoders, const vocab_plan *plan, const vocab_run_context *context,
                                  vocab_error *err) {
    builder b = {.encoders = encoders,
                 .plan = plan,
                 .ignore_index = context->job->settings[VOCAB_OPT_IGNORE_INDEX].number,
                 .n_cache_bytes = cache_bytes(plan, context->n_workers)};
    size_t n_columns = plan->media.column != NULL;
    for (size_t i = 0; i < plan->n_fields; i++) n_columns += plan->sources[i].n_columns;
    if (n_columns > VOCAB_MAX_FIELDS)
        return vocab_fail(err, VOCAB_ERR_LIMIT, "the plan's columns are past the limit of %d", VOCAB_MAX_FIELDS);
    for (size_t i = 0; i < plan->n_fields; i++) add_field(&b, i);
    if (plan->media.column) add_media_column(encoders, plan);
    return VOCAB_OK;
}

/* ---- Running ---- */

/* Left until a thread has a record, so that a small input pays for no more caches than it uses. */
static bool prepare_worker(const vocab_encoders *encoders, vocab_encoders_worker *worker) {
    for (size_t i = 0; i < encoders->n; i++) {
        const vocab_encoder *encoder = &encoders->at[i];
        if (worker->states[i] || !encoder->kind->worker_new) continue;
        if (!(worker->states[i] = encoder->kind->worker_new(encoder))) return false;
    }
    return worker->is_ready = true;
}

void vocab_encoders_worker_free(const vocab_encoders *encoders, vocab_encoders_worker *worker) {
    for (size_t i = 0; i < encoders->n; i++)
        if (worker->states[i]) encoders->at[i].kind->worker_free(worker->states[i]);
}

bool vocab_encoders_run_one(const vocab_encoders *encoders, vocab_encoders_worker *worker, size_t index,
                            const vocab_record *record, vocab_batch *batch) {
    if (!worker->is_ready && !prepare_worker(encoders, worker)) return false;
    return encoders->at[index].kind->encode(&encoders->at[index], worker->states[index], record, batch);
}

/* Only the first encoder may give several records. The others repeat their entries in each. */
bool vocab_encoders_run(const vocab_encoders *encoders, vocab_encoders_worker *worker, const vocab_record *record,
                        vocab_batch *batch) {
    const vocab_encoder *first = encoders->at;
    size_t n_outputs = 1;
    if (!worker->is_ready && !prepare_worker(encoders, worker)) return false;
    if (first->kind->count_outputs && !first->kind->count_outputs(first, worker->states[0], record, batch, &n_outputs))
        return false;
    for (batch->output_index = 0; batch->output_index < n_outputs; batch->output_index++) {
        vocab_batch_start_record(batch);
        for (size_t i = 0; i < encoders->n; i++)
            if (!vocab_encoders_run_one(encoders, worker, i, record, batch)) return false;
        vocab_check_record(batch);
        if (n_outputs > 1 && vocab_needs_snippets(batch)) vocab_snippets_settle(batch);
    }
    if (n_outputs > 1) batch->stats[0].n_added_records += n_outputs - 1;
    return true;
}
