/* A compiled folder keeps no decoder, so tokens are joined in the way that most of the vocab's tokens suggest. */
#include "findings/record_text.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/escape.h"

#define METASPACE "▁"
#define INDENT "    "

enum { ABRIDGED_RUN_IDS = 160, ABRIDGED_RUNS = 24 };

void vocab_advance_record(vocab_record_values *record, const vocab_field_data *data, size_t n_fields, size_t index) {
    for (size_t i = 0; i < n_fields; i++) {
        size_t n_before = index ? vocab_length(record[i].tagged_length) : 0;
        if (!index) record[i].at = data[i].values.at;
        if (n_before) record[i].at += n_before;
        record[i].tagged_length = data[i].lengths.at[index];
    }
}

static bool starts(vocab_str text, const char *prefix) {
    return vocab_str_starts(text, vocab_str_of(prefix));
}

static vocab_spacing spacing_of(const vocab_tokens *tokens) {
    size_t counts[VOCAB_N_SPACINGS] = {0};
    for (size_t id = 0; tokens && id < tokens->by_id.n; id++) {
        vocab_str token;
        if (!vocab_tokens_get(tokens, id, &token)) continue;
        counts[VOCAB_PLAIN_SPACES] += starts(token, " ");
        counts[VOCAB_METASPACES] += starts(token, METASPACE);
        counts[VOCAB_WORD_PIECES] += starts(token, "##");
        counts[VOCAB_WORD_ENDINGS] += vocab_str_ends(token, vocab_str_of("</w>"));
    }
    vocab_spacing commonest = VOCAB_WHOLE_WORDS;
    for (vocab_spacing spacing = 0; spacing < VOCAB_N_SPACINGS; spacing++)
        if (counts[spacing] > counts[commonest]) commonest = spacing;
    return commonest;
}

static bool is_token_labels(const vocab_field *field) {
    return field->table.kind == VOCAB_TABLE_LM_HEAD;
}

vocab_record_layout vocab_record_layout_of(const vocab_field *fields, size_t n_fields, bool abridges) {
    vocab_record_layout layout = {.fields = fields, .n_fields = n_fields, .abridges = abridges};
    int ids = vocab_find_input_ids(fields, n_fields);
    for (size_t i = 0; i < n_fields; i++) {
        bool shares_vocab = !fields[i].tokens && is_token_labels(&fields[i]) && ids != VOCAB_NO_FIELD &&
                            fields[i].table.n_rows == fields[ids].table.n_rows;
        layout.tokens[i] = shares_vocab ? fields[ids].tokens : fields[i].tokens;
        if (!vocab_field_is_classes(&fields[i])) layout.spacings[i] = spacing_of(layout.tokens[i]);
    }
    return layout;
}

/* ---- Tokens as text ---- */

static void add_metaspaced(vocab_buf *out, vocab_str token) {
    if (token.n == 6 && starts(token, "<0x") && isxdigit((uint8_t)token.at[3]) && isxdigit((uint8_t)token.at[4]) &&
        token.at[5] == '>') {
        VOCAB_PUSH(out, (char)strtoul(token.at + 3, NULL, 16));
        return;
    }
    while (token.n) {
        bool is_space = starts(token, METASPACE);
        VOCAB_PUSH(out, is_space ? ' ' : *token.at);
        token = vocab_str_from(token, is_space ? strlen(METASPACE) : 1);
    }
}

static void add_token(vocab_buf *out, const vocab_record_layout *layout, int field, uint32_t id, bool is_first) {
    vocab_spacing spacing = layout->spacings[field];
    vocab_str token = {"", 0};
    bool is_known = vocab_tokens_get(layout->tokens[field], (int32_t)id, &token);
    bool continues_word = spacing == VOCAB_WORD_PIECES && token.n > 2 && starts(token, "##");
    bool ends_word = spacing == VOCAB_WORD_ENDINGS && vocab_str_ends(token, vocab_str_of("</w>"));
    if (!is_first && !continues_word && (spacing == VOCAB_WHOLE_WORDS || spacing == VOCAB_WORD_PIECES))
        VOCAB_PUSH(out, ' ');
    if (layout->fields[field].type == VOCAB_VALUES_FLOATS) {
        float number;
        memcpy(&number, &id, sizeof number);
        vocab_buf_printf(out, "%g", number);
    } else if (!is_known) {
        vocab_buf_printf(out, spacing == VOCAB_WHOLE_WORDS ? "%" PRId32 : "<id %" PRId32 ">", (int32_t)id);
    } else if (spacing == VOCAB_METASPACES) {
        add_metaspaced(out, token);
    } else {
        vocab_buf_add_str(out, vocab_str_slice(token, continues_word ? 2 : 0, token.n - (ends_word ? 4 : 0)));
    }
    if (ends_word) VOCAB_PUSH(out, ' ');
}

/* A newline is shown as \n, since it may be a target, and the line breaks only if more text follows. */
static void add_safely(vocab_buf *out, vocab_str text, bool *has_ended_line, const char *mark) {
    for (const char *end = text.at + text.n; text.at < end || *mark; mark = "") {
        char escaped[VOCAB_ESCAPE_MAX];
        if (*has_ended_line) vocab_buf_add_text(out, "\n" INDENT);
        vocab_buf_add_text(out, mark);
        *has_ended_line = text.at < end && *text.at == '\n';
        if (text.at == end) continue;
        vocab_str character = {escaped, vocab_escape_next(&text.at, end, escaped)};
        if (vocab_str_is(character, VOCAB_TARGET_START)) character = vocab_str_of("\\u27e6");
        if (vocab_str_is(character, VOCAB_TARGET_END)) character = vocab_str_of("\\u27e7");
        vocab_buf_add_str(out, character);
    }
}

/* ---- Which ids are targets ---- */

typedef struct {
    const vocab_record_layout *layout;
    const vocab_record_values *record;
    int ids;    /* the field of input ids */
    int labels; /* a field that only repeats or ignores each of those */
} view;

bool vocab_fields_have_targets(const vocab_field *fields, size_t n_fields) {
    for (size_t i = 0; i < n_fields; i++)
        if (is_token_labels(&fields[i]) || fields[i].table.kind == VOCAB_TABLE_LOSS_MASK || fields[i].preference)
            return true;
    return false;
}

static bool repeats(vocab_record_values labels, vocab_record_values ids) {
    if (labels.tagged_length != ids.tagged_length) return false;
    for (size_t i = 0; i < vocab_length(ids.tagged_length); i++)
        if (labels.at[i] != ids.at[i] && (int32_t)labels.at[i] != VOCAB_IGNORE) return false;
    return true;
}

typedef enum { CONTEXT, TARGET, IGNORED } id_use;

static id_use use_of(const view *v, int field, size_t position) {
    const vocab_field *fields = v->layout->fields;
    if (is_token_labels(&fields[field]))
        return (int32_t)v->record[field].at[position] == VOCAB_IGNORE ? IGNORED : TARGET;
    if (fields[field].preference == VOCAB_PREFERENCE_ANSWER) return TARGET;
    id_use use = CONTEXT;
    for (int i = 0; field == v->ids && i < (int)v->layout->n_fields; i++) {
        bool is_mask = fields[i].table.kind == VOCAB_TABLE_LOSS_MASK &&
                       v->record[i].tagged_length == v->record[field].tagged_length;
        if (!is_mask && i != v->labels) continue;
        if ((int32_t)v->record[i].at[position] == (is_mask ? 0 : VOCAB_IGNORE)) return CONTEXT;
        use = TARGET;
    }
    return use;
}

/* ---- Fields ---- */

/* The ids from `start` to `end`, as unescaped text. */
static void join_run(vocab_buf *text, const view *v, int field, size_t start, size_t end) {
    bool is_abridged = v->layout->abridges && end - start > ABRIDGED_RUN_IDS;
    for (size_t i = start; i < end; i++) {
        if (is_abridged && i == start + ABRIDGED_RUN_IDS / 2) {
            vocab_buf_printf(text, " [… %zu ids …] ", end - start - ABRIDGED_RUN_IDS);
            i = end - ABRIDGED_RUN_IDS / 2;
        }
        add_token(text, v->layout, field, v->record[field].at[i], !i);
    }
}

static void add_field(vocab_buf *out, const view *v, int field) {
    vocab_buf text = {0};
    bool has_ended_line = true;
    size_t n_ids = vocab_length(v->record[field].tagged_length);
    vocab_buf_add_text(out, "  ");
    vocab_buf_add_escaped(out, vocab_str_of(v->layout->fields[field].name));
    VOCAB_PUSH(out, ':');
    for (size_t start = 0, end, n_runs = 0; start < n_ids; start = end, text.n = 0) {
        id_use use = use_of(v, field, start);
        for (end = start + 1; end < n_ids && use_of(v, field, end) == use;) end++;
        if (v->layout->abridges && ++n_runs > ABRIDGED_RUNS) {
            use = IGNORED;
            end = n_ids;
        }
        if (use == IGNORED)
            vocab_buf_printf(&text, "[… %zu id%s …]", end - start, end - start == 1 ? "" : "s");
        else
            join_run(&text, v, field, start, end);
        add_safely(out, vocab_buf_str(&text), &has_ended_line, use == TARGET ? VOCAB_TARGET_START : "");
        if (use == TARGET) vocab_buf_add_text(out, VOCAB_TARGET_END);
    }
    VOCAB_PUSH(out, '\n');
    out->failed |= text.failed;
    free(text.at);
}

void vocab_add_record_text(vocab_buf *out, const vocab_record_layout *layout, const vocab_record_values *record) {
    view v = {layout, record, vocab_find_input_ids(layout->fields, layout->n_fields), VOCAB_NO_FIELD};
    for (size_t i = 0; v.ids != VOCAB_NO_FIELD && i < layout->n_fields; i++)
        if (is_token_labels(&layout->fields[i]) && repeats(record[i], record[v.ids])) v.labels = (int)i;
    for (int i = 0; i < (int)layout->n_fields; i++) {
        const vocab_field *field = &layout->fields[i];
        bool is_text = vocab_field_is_tokens(field) || field->table.kind == VOCAB_TABLE_GENERIC;
        if (i != v.labels && (is_text || field->role == VOCAB_ROLE_LABEL)) add_field(out, &v, i);
    }
}

void vocab_add_wrapping_targets(vocab_buf *out, vocab_str text, const char *before, const char *after) {
    const char *end = text.at + text.n;
    for (const char *at = text.at; at < end; at++) {
        if (starts((vocab_str){at, end - at}, VOCAB_TARGET_START)) vocab_buf_add_text(out, before);
        VOCAB_PUSH(out, *at);
        if (vocab_str_ends((vocab_str){text.at, at + 1 - text.at}, vocab_str_of(VOCAB_TARGET_END)))
            vocab_buf_add_text(out, after);
    }
}
