/* Running a loaded tokenizer. */
#include "tokenizer/tokenizer.h"

#include "base/cpu.h"
#include "base/unicode.h"
#include "tokenizer/cache/step.h"
#include "tokenizer/internal.h"
#include "tokenizer/model/unigram.h"

void vocab_tokenizer_free(vocab_tokenizer *tokenizer) {
    if (!tokenizer) return;
    vocab_steps_free(&tokenizer->steps);
    vocab_tok_layout_free(&tokenizer->layout);
    free(tokenizer->declared.at);
    free(tokenizer->shadowed.at);
    free(tokenizer->opening.at);
    free(tokenizer->closing.at);
    vocab_tokens_free(&tokenizer->tokens);
    vocab_strings_free(&tokenizer->conflicts);
    vocab_dictionary_free(&tokenizer->dictionary);
    vocab_trie_free(&tokenizer->user_symbols);
    free(tokenizer->origin.path);
    free(tokenizer);
}

bool vocab_tokenizer_serves(const vocab_tokenizer *t, const vocab_tokenizer_options *options) {
    return t->for_pairs == options->pairs && t->for_end == options->needs_end && t->for_words == options->has_words &&
           t->is_bare == options->no_special_tokens && (t->for_targets == options->is_target || !t->has_languages);
}

const vocab_tokens *vocab_tokenizer_tokens(const vocab_tokenizer *tokenizer) {
    return &tokenizer->tokens;
}

const vocab_origin *vocab_tokenizer_origin(const vocab_tokenizer *tokenizer) {
    return &tokenizer->origin;
}

const vocab_strings *vocab_tokenizer_conflicts(const vocab_tokenizer *tokenizer) {
    return &tokenizer->conflicts;
}

bool vocab_tokenizer_conflict_advises_flag(const vocab_tokenizer *tokenizer, size_t index) {
    return tokenizer->conflicts.at[index] == tokenizer->flag_advice;
}

uint32_t vocab_tokenizer_implied_pad_id(const vocab_tokenizer *tokenizer) {
    return tokenizer->implied_pad_id;
}

const vocab_declared_tokens *vocab_tokenizer_declared(const vocab_tokenizer *tokenizer) {
    return &tokenizer->declared;
}

const vocab_shadowed_ids *vocab_tokenizer_shadowed(const vocab_tokenizer *tokenizer) {
    return &tokenizer->shadowed;
}

vocab_frame vocab_tokenizer_frame(const vocab_tokenizer *t) {
    return (vocab_frame){
        .opening = {t->opening.at, t->opening.n}, .closing = {t->closing.at, t->closing.n}, .cuts_left = t->cuts_left};
}

uint32_t vocab_tokenizer_end_id(const vocab_tokenizer *tokenizer) {
    return tokenizer->end_id;
}

uint32_t vocab_tokenizer_unknown_id(const vocab_tokenizer *tokenizer) {
    return tokenizer->unknown_id;
}

uint32_t vocab_tokenizer_segments(const vocab_tokenizer *tokenizer) {
    uint32_t highest = 0;
    for (size_t i = 0; i < tokenizer->layout.slots.n; i++)
        highest = VOCAB_MAX(highest, tokenizer->layout.slots.at[i].segment);
    return highest + 1;
}

vocab_tokenizer_worker *vocab_tokenizer_worker_new(const vocab_tokenizer *tokenizer, size_t n_cache_bytes) {
    const char *no_cache = getenv("VOCABC_NO_CACHE");
    vocab_tokenizer_worker *worker = calloc(1, sizeof *worker);
    if (!worker) return NULL;
    worker->tokenizer = tokenizer;
    worker->first_step = tokenizer->steps.at;
    worker->is_plain = !n_cache_bytes || (no_cache && *no_cache == '1');
    if (tokenizer->layout.trims.n) worker->spans.spellings = &tokenizer->dictionary.tokens;
    for (size_t i = 0; i < tokenizer->steps.n; i++)
        worker->tracks_first_char |= tokenizer->steps.at[i].traits.needs_first_char;
    worker->rewritten = calloc(tokenizer->steps.n + 1, sizeof *worker->rewritten);
    worker->cache.user.most_bytes = n_cache_bytes;
    if (worker->rewritten) return worker;
    vocab_tokenizer_worker_free(worker);
    return NULL;
}

void vocab_tokenizer_worker_free(vocab_tokenizer_worker *worker) {
    if (worker) vocab_tokenizer_worker_release(worker, worker->tokenizer->steps.n);
    free(worker);
}

static void run_text(vocab_tokenizer_worker *worker, vocab_str text) {
    size_t n_first_char = worker->tracks_first_char && text.n ? vocab_utf8_after(text.at, 0) : 0;
    worker->most_bytes = vocab_most_bytes(text);
    vocab_run_step(worker->first_step, worker, (vocab_piece){.text = text, .n_first_char = n_first_char});
    vocab_cache_flush(worker);
}

static void run_text_with_offsets(vocab_tokenizer_worker *worker, vocab_str text, vocab_offset_list *offsets) {
    const vocab_steps *steps = &worker->tokenizer->steps;
    bool was_plain = worker->is_plain;
    /* Trimming goes by the text of Unigram's unknown token, which the cache does not keep. */
    worker->is_plain |= worker->spans.spellings && vocab_unigram_of(&steps->at[steps->n - 1]);
    worker->tracks_spans = true;
    worker->spans.first_id = worker->ids->n;
    run_text(worker, text);
    worker->tracks_spans = false;
    worker->is_plain = was_plain;
    vocab_spans_to_offsets(&worker->spans, worker->ids, text, offsets);
    vocab_worker_check(worker, !offsets->failed);
}

static void run_slot_with_offsets(vocab_tokenizer_worker *worker, const vocab_slot *slot, vocab_str text,
                                  vocab_offset_list *offsets) {
    size_t first = offsets->n;
    run_text_with_offsets(worker, text, offsets);
    vocab_spans_trim(&worker->spans, &worker->tokenizer->layout, slot, text, offsets, first);
}

VOCAB_INLINE bool run_slots(vocab_tokenizer_worker *worker, const vocab_str texts[], vocab_u32s *ids,
                            vocab_u32s *segments, vocab_offset_list *offsets, vocab_text_remarks *remarks) {
    const vocab_slots *slots = &worker->tokenizer->layout.slots;
    size_t start = ids->n;
    worker->ids = ids;
    worker->remarks = remarks;
    for (const vocab_slot *slot = slots->at; slot < slots->at + slots->n; slot++) {
        size_t n_before = ids->n;
        if (slot->holds == VOCAB_SLOT_ID) {
            VOCAB_PUSH(ids, slot->id);
            if (offsets) VOCAB_PUSH(offsets, (vocab_offsets){0});
        } else {
            if (offsets)
                run_slot_with_offsets(worker, slot, texts[slot->holds], offsets);
            else
                run_text(worker, texts[slot->holds]);
            remarks->texts[slot->holds] = (vocab_stretch){.start = n_before - start, .n = ids->n - n_before};
        }
        for (size_t i = n_before; segments && i < ids->n; i++) VOCAB_PUSH(segments, slot->segment);
    }
    return !ids->failed && !(segments && segments->failed) && !(offsets && offsets->failed);
}

bool vocab_tokenize(vocab_tokenizer_worker *worker, const vocab_str texts[], vocab_u32s *ids, vocab_u32s *segments,
                    vocab_text_remarks *remarks) {
    return run_slots(worker, texts, ids, segments, NULL, remarks);
}

bool vocab_tokenize_with_offsets(vocab_tokenizer_worker *worker, const vocab_str texts[], vocab_u32s *ids,
                                 vocab_u32s *segments, vocab_offset_list *offsets, vocab_text_remarks *remarks) {
    return run_slots(worker, texts, ids, segments, offsets, remarks);
}

bool vocab_tokenize_bare(vocab_tokenizer_worker *worker, vocab_str text, vocab_u32s *ids, vocab_text_remarks *remarks) {
    worker->ids = ids;
    worker->remarks = remarks;
    run_text(worker, text);
    return !ids->failed;
}

bool vocab_tokenize_bare_with_offsets(vocab_tokenizer_worker *worker, vocab_str text, vocab_u32s *ids,
                                      vocab_offset_list *offsets, vocab_text_remarks *remarks) {
    worker->ids = ids;
    worker->remarks = remarks;
    run_text_with_offsets(worker, text, offsets);
    return !ids->failed;
}
