/* Hugging Face's Precompiled normalizer. Unlike SentencePiece, it goes by grapheme cluster: a short cluster that starts
 * with a rule is replaced as a whole, and any other is taken a character at a time. */
#include "base/unicode.h"
#include "tokenizer/normalize/edit.h"
#include "tokenizer/normalize/normalizers.h"
#include "tokenizer/normalize/rules.h"

enum { LONG_CLUSTER_BYTES = 6 };

/* A part of the text, and what it becomes. */
typedef struct {
    size_t start, end, cluster_end;
    vocab_str result;
    bool is_replaced;
} part;

static void next_part(const vocab_rules *rules, vocab_str text, part *p) {
    p->start = p->end;
    if (p->start >= p->cluster_end) {
        p->end = p->cluster_end = vocab_grapheme_end(text, p->start);
        p->result = vocab_str_slice(text, p->start, p->end);
        p->is_replaced = p->result.n < LONG_CLUSTER_BYTES && vocab_rules_match(rules, p->result, false, &p->result);
        if (p->is_replaced || (p->end == vocab_utf8_after(text.at, p->start))) return;
    }
    p->end = vocab_utf8_after(text.at, p->start);
    p->result = vocab_str_slice(text, p->start, p->end);
    p->is_replaced = vocab_rules_match(rules, p->result, false, &p->result);
}

static vocab_str rewrite(const void *state, vocab_lane *lane, vocab_piece piece, vocab_buf *out) {
    (void)lane;
    vocab_edit edit = {.text = piece.text, .out = out};
    for (part p = {0};;) {
        /* Skipped text is ASCII, where a cluster starts at every character but the LF of a CRLF. */
        if (p.end == p.cluster_end) p.end = vocab_rules_skip(state, piece.text, p.end);
        if (p.end == piece.text.n) return vocab_edit_finish(&edit);
        next_part(state, piece.text, &p);
        if (p.is_replaced) vocab_edit_replace(&edit, p.start, p.end, p.result);
    }
}

/* The reference lines new characters up with old ones by counting: each takes the next old one, and any left over stem
 * from the last taken. It books a deletion on the new character before it, and so loses one at the very start. */
static size_t origin(const void *state, vocab_lane *lane, vocab_piece piece, vocab_str rewritten) {
    (void)lane, (void)rewritten;
    ptrdiff_t n_left = (ptrdiff_t)vocab_utf8_count(vocab_str_slice(piece.text, 0, piece.n_origin));
    size_t n_origin = 0, n_last_bytes = 0;
    ptrdiff_t last_takes = 0; /* old characters, by the last new one, which later deletions add to */
    for (part p = {0}; p.end < piece.text.n;) {
        next_part(state, piece.text, &p);
        ptrdiff_t n_old = (ptrdiff_t)vocab_utf8_count(vocab_str_slice(piece.text, p.start, p.end));
        for (size_t at = 0, end; at < p.result.n; at = end, n_old -= last_takes) {
            if (last_takes ? n_left <= 0 : n_left < 0) return n_origin;
            n_origin += n_last_bytes;
            n_left -= last_takes;
            n_last_bytes = (end = vocab_utf8_after(p.result.at, at)) - at;
            last_takes = n_old > 0;
        }
        if (n_last_bytes) last_takes += n_old;
    }
    return n_origin + ((last_takes ? n_left > 0 : n_left >= 0) ? n_last_bytes : 0);
}

static void release(void *state) {
    free(((vocab_rules *)state)->stored.at);
}

vocab_status vocab_add_precompiled(vocab_steps *steps, vocab_str stored, vocab_error *err) {
    static const vocab_step_kind kind = {.rewrite = rewrite, .origin = origin, .release = release};
    vocab_rules *rules = vocab_steps_add(steps, &kind, sizeof *rules, (vocab_step_traits){0});
    if (!rules) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_rules_load(rules, stored, err));
    vocab_bytes_add(&rules->sieve.first, '\r');
    return VOCAB_OK;
}
