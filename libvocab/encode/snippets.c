/* Only examples that may reach the report get a snippet, so a run pays for a few, however much of it is bad. */
#include "encode/snippets.h"

#include <ctype.h>
#include <inttypes.h>
#include <utf8proc.h>

#include "encode/span.h"

enum { N_NEIGHBOURS = 8, MOST_TOKEN_BYTES = 40, MOST_SEARCHED_BYTES = 1 << 16 };

typedef struct {
    vocab_batch *batch;
    size_t n_faults_done, n_examples_done;
    const vocab_fault *fault; /* of the example that was taken last */
} cursor;

/* The example of a record that is dropped goes to the finding `dropped`. */
static bool is_wanted(const vocab_batch *batch, const vocab_fault *fault) {
    bool is_dropped = batch->handling.drops && vocab_fault_refuses(fault, batch->handling.policy);
    return is_dropped ? vocab_id_monitor_wants(&batch->monitor, VOCAB_DROPPED, VOCAB_NO_FIELD)
                      : vocab_id_monitor_wants(&batch->monitor, fault->code, fault->field);
}

/* The current record's next example, or NULL. A record's examples are the last in each fault. */
static vocab_example *take(cursor *c) {
    vocab_faults *faults = &c->batch->faults, *unknown_samples = &c->batch->monitor.unknown_samples;
    for (; c->n_faults_done < faults->n + unknown_samples->n; c->n_faults_done++, c->n_examples_done = 0) {
        size_t i = c->n_faults_done;
        vocab_fault *fault = i < faults->n ? &faults->at[i] : &unknown_samples->at[i - faults->n];
        if (c->n_examples_done == fault->n_examples) continue;
        vocab_example *example = &fault->examples[fault->n_examples - 1 - c->n_examples_done++];
        c->fault = fault;
        const vocab_place *here = &c->batch->place;
        if (example->place.record == here->record && example->place.file == here->file && is_wanted(c->batch, fault))
            return example;
    }
    return NULL;
}

void vocab_snippets_settle(vocab_batch *batch) {
    cursor c = {.batch = batch};
    for (vocab_example *example; (example = take(&c));) example->is_settled = true;
}

/* The next example that is about an id of that field. */
static vocab_example *take_id(cursor *c, size_t field) {
    vocab_example *example;
    while ((example = take(c)) && (c->fault->field != (int)field || !*example->id || example->is_settled)) continue;
    return example;
}

/* ---- Ids ---- */

static void add_id(vocab_buf *out, const vocab_tokens *tokens, int32_t id) {
    vocab_str token;
    if (vocab_tokens_get(tokens, id, &token) && token.n <= MOST_TOKEN_BYTES) {
        VOCAB_PUSH(out, '"');
        vocab_buf_add_str(out, token);
        VOCAB_PUSH(out, '"');
    } else {
        vocab_buf_printf(out, "%" PRId32, id);
    }
}

/* Returns false when out of memory. */
static bool show_neighbours(vocab_example *example, const vocab_tokens *tokens, const uint32_t *ids, size_t n_ids) {
    size_t position = example->place.position, first = position - VOCAB_MIN(position, N_NEIGHBOURS);
    size_t last = VOCAB_MIN(position + N_NEIGHBOURS, n_ids - 1), start = 0, end = 0;
    vocab_buf line = {0};
    for (size_t i = first; i <= last; i++) {
        if (i > first) VOCAB_PUSH(&line, ' ');
        if (i == position) start = line.n;
        if (i == position && (int32_t)ids[i] == -1) /* which also stands for an id that is too wide to hold */
            vocab_buf_add_text(&line, example->id);
        else
            add_id(&line, tokens, ids[i]);
        if (i == position) end = line.n;
    }
    if (!line.failed) {
        vocab_snippet_set(&example->snippet, tokens ? VOCAB_SNIPPET_TOKENS : VOCAB_SNIPPET_IDS, vocab_buf_str(&line),
                          start, end);
        example->snippet.is_cut_before |= first > 0;
        example->snippet.is_cut_after |= last + 1 < n_ids;
    }
    free(line.at);
    return !line.failed;
}

void vocab_snippets_from_ids(vocab_batch *batch, size_t field, size_t n_ids) {
    const vocab_field *about = &batch->fields[field];
    cursor c = {.batch = batch};
    for (vocab_example *example; n_ids > 1 && (example = take_id(&c, field));)
        if ((size_t)example->place.position < n_ids)
            batch->faults.failed |= !show_neighbours(example, vocab_field_is_classes(about) ? NULL : about->tokens,
                                                     vocab_batch_last_values(batch, field, n_ids), n_ids);
}

/* ---- Text ---- */

static size_t before_cut(const vocab_cut *cut, size_t position) {
    bool is_swapped = cut->gaps[1].start < cut->gaps[0].start;
    for (size_t i = 0; i < 2; i++)
        if (position >= cut->gaps[i ^ is_swapped].start) position += cut->gaps[i ^ is_swapped].n;
    return position;
}

/* The tokenizer says that a text spells a special token, but not where. */
static void place_special(vocab_example *example, const vocab_batch *batch, size_t field, vocab_stretch text) {
    const vocab_cut *cut = &batch->entries[field].cut;
    size_t n_ids = vocab_cut_length(cut);
    const uint32_t *ids = vocab_batch_last_values(batch, field, n_ids), id = strtoul(example->id, NULL, 10);
    for (size_t i = 0; i < n_ids && example->place.position == VOCAB_NOWHERE; i++)
        if (ids[i] == id && before_cut(cut, i) - text.start < text.n) example->place.position = i;
}

void vocab_snippets_from_text(vocab_batch *batch, size_t field, vocab_tokenizer_worker *worker, vocab_str text,
                              vocab_stretch ids) {
    cursor c = {.batch = batch};
    for (vocab_example *example; (example = take_id(&c, field));) {
        if (c.fault->code == VOCAB_SPECIAL_IN_TEXT) place_special(example, batch, field, ids);
        size_t position = before_cut(&batch->entries[field].cut, example->place.position) - ids.start;
        uint32_t id = strtoul(example->id, NULL, 10);
        vocab_stretch span;
        if (example->place.position != VOCAB_NOWHERE && position < ids.n &&
            vocab_find_span(worker, text, position, id, &span, &batch->faults.failed))
            vocab_snippet_set(&example->snippet, VOCAB_SNIPPET_TEXT, text, span.start, span.start + span.n);
    }
}

/* Returns false when out of memory. */
static bool show_word(vocab_snippet *snippet, const vocab_cell *words, size_t index) {
    vocab_buf line = {0};
    size_t i = 0, start = 0, end = 0;
    VOCAB_JSON_ITEMS(word, words) {
        if (i + N_NEIGHBOURS >= index && i <= index + N_NEIGHBOURS) {
            if (line.n) VOCAB_PUSH(&line, ' ');
            if (i == index) start = line.n;
            vocab_buf_add(&line, word->text, VOCAB_MIN(word->n, VOCAB_SNIPPET_BYTES));
            if (i == index) end = line.n;
        }
        i++;
    }
    if (!line.failed) {
        vocab_snippet_set(snippet, VOCAB_SNIPPET_TEXT, vocab_buf_str(&line), start, end);
        snippet->is_cut_before |= index > N_NEIGHBOURS;
        snippet->is_cut_after |= i > index + N_NEIGHBOURS + 1;
    }
    free(line.at);
    return !line.failed;
}

void vocab_snippets_from_words(vocab_batch *batch, size_t field, int tags_field, const vocab_cell *words,
                               size_t first_id, const vocab_u32s *word_ends) {
    cursor c = {.batch = batch};
    vocab_stretch ids = {first_id, word_ends->n ? word_ends->at[word_ends->n - 1] - first_id : 0};
    for (vocab_example *example; (example = take(&c));) {
        bool is_tag = c.fault->field == tags_field && example->snippet.kind == VOCAB_SNIPPET_IDS;
        if (c.fault->code == VOCAB_SPECIAL_IN_TEXT) place_special(example, batch, field, ids);
        if ((c.fault->field != (int)field && !is_tag) || example->place.position == VOCAB_NOWHERE) continue;
        size_t position = before_cut(&batch->entries[field].cut, example->place.position), index = 0;
        if (position - ids.start >= ids.n) continue;
        while (word_ends->at[index] <= position) index++;
        batch->faults.failed |= !show_word(&example->snippet, words, index);
    }
}

/* ---- The source ---- */

static vocab_stretch first_invalid(vocab_str text) {
    size_t at = 0;
    int32_t c;
    for (utf8proc_ssize_t n; at < text.n && (n = utf8proc_iterate((const uint8_t *)text.at + at, text.n - at, &c)) > 0;)
        at += n;
    return at < text.n ? (vocab_stretch){at, 1} : (vocab_stretch){0};
}

static bool is_whole_word(vocab_str source, size_t start, size_t end) {
    return !(start && isalnum((uint8_t)source.at[start - 1])) && !(end < source.n && isalnum((uint8_t)source.at[end]));
}

/* Finds a cell that does not point into the source. A match is certain only if it is unique, and the source has no
 * escapes. */
static vocab_stretch find_only_spelling(vocab_str source, vocab_str cell) {
    vocab_stretch found = {0};
    if (!cell.n || source.n > MOST_SEARCHED_BYTES || memchr(source.at, '\\', source.n) || memchr(cell.at, '"', cell.n))
        return found;
    for (const char *at = source.at, *end = at + source.n; (at = memmem(at, end - at, cell.at, cell.n)); at++) {
        size_t start = at - source.at;
        if (!is_whole_word(source, start, start + cell.n)) continue;
        if (found.n) return (vocab_stretch){0};
        found = (vocab_stretch){start, cell.n};
    }
    return found;
}

static vocab_stretch find_cell(const vocab_record *record, const vocab_cell *cell) {
    if (!vocab_json_is(cell, VOCAB_JSON_NUMBER) && !vocab_json_is(cell, VOCAB_JSON_STRING)) return (vocab_stretch){0};
    size_t start = (uintptr_t)cell->text - (uintptr_t)record->source.at;
    if (start < record->source.n && cell->n <= record->source.n - start) return (vocab_stretch){start, cell->n};
    return find_only_spelling(record->source, (vocab_str){cell->text, cell->n});
}

static vocab_stretch find_cause(const vocab_batch *batch, const vocab_record *record, vocab_str source, int field) {
    if (record->state == VOCAB_RECORD_NOT_UTF8) return first_invalid(source);
    bool has_cells = record->state == VOCAB_RECORD_READ && field != VOCAB_NO_FIELD;
    return has_cells ? find_cell(record, batch->entries[field].cell) : (vocab_stretch){0};
}

void vocab_snippets_from_source(vocab_batch *batch, const vocab_record *record) {
    vocab_str source = record->source;
    cursor c = {.batch = batch};
    while (source.n && strchr("\r\n", source.at[source.n - 1])) source.n--;
    for (vocab_example *example; source.n && (example = take(&c));) {
        if (example->snippet.kind) continue;
        vocab_stretch span = find_cause(batch, record, source, c.fault->field);
        vocab_snippet_set(&example->snippet, VOCAB_SNIPPET_TEXT, source, span.start, span.start + span.n);
    }
}
