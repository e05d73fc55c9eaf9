/* The cache goes right after the first step that yields words, so that all later steps run only on a miss. */
#include "base/unicode.h"
#include "tokenizer/cache.h"
#include "tokenizer/load/draft.h"
#include "tokenizer/model/unigram.h"
#include "tokenizer/normalize/normalizers.h"
#include "tokenizer/split/splitters.h"

enum { N_UTF8_BYTES = 243 }; /* the values that occur in UTF-8 */

static void insert_cache(vocab_steps *steps, size_t index) {
    vocab_steps_add(steps, &vocab_step_cache, 0, (vocab_step_traits){0});
    vocab_steps_move_last(steps, index);
}

static void insert_seams(vocab_steps *steps, size_t index, const vocab_seams *seams) {
    insert_cache(steps, index);
    vocab_add_seam_cutter(steps, seams);
    vocab_steps_move_last(steps, index);
}

static bool place_at_words(vocab_steps *steps) {
    for (size_t i = 0; i < steps->n; i++) {
        vocab_step_traits traits = steps->at[i].traits;
        if (!traits.makes_words && !traits.breaks) continue;
        insert_cache(steps, i + traits.makes_words);
        if (traits.makes_words) return true;
        vocab_add_cutter(steps, traits.breaks);
        vocab_steps_move_last(steps, i);
        return true;
    }
    return false;
}

static bool is_ordinary_token(const vocab_draft *draft, vocab_str spelling) {
    const vocab_dictionary *dictionary = &draft->tokenizer->dictionary;
    uint32_t id = vocab_dictionary_find(dictionary, spelling);
    return id != VOCAB_NO_ID && id != draft->unknown_id &&
           !(dictionary->tokens.by_id.at[id].flags & VOCAB_TOKEN_SPECIAL);
}

/* A run of unknown characters can give one id, so a cut needs a character beside it that is surely known. */
static void open_seams(const vocab_draft *draft, vocab_str mark, bool spaces_become_marks, vocab_seams *seams) {
    bool is_known[256] = {false};
    for (unsigned c = 0; c < 128; c++) is_known[c] = is_ordinary_token(draft, (vocab_str){&(char){(char)c}, 1});
    bool space_is_known = is_known[' '], mark_is_known = is_ordinary_token(draft, mark);
    is_known[' '] = mark_is_known && (spaces_become_marks || space_is_known); /* which stands for both */
    vocab_str unknown; /* which Unigram also finds where the text spells it out */
    if (vocab_tokens_get(&draft->tokenizer->dictionary.tokens, draft->unknown_id, &unknown) && unknown.n) {
        is_known[vocab_seam_byte(seams, unknown.at)] = is_known[(uint8_t)unknown.at[unknown.n - 1]] = false;
        is_known[' '] &= !vocab_str_ends(unknown, mark);
    }
    for (unsigned last = 0; last < 256; last++)
        for (unsigned next = 0; next < 256; next++)
            seams->between[last][next] =
                !vocab_utf8_continues((char)next) && (draft->spells_everything || is_known[last] || is_known[next]);
}

static bool holds_inside(vocab_str token, vocab_str part, size_t n_whole_bytes) {
    return part.n && token.n > n_whole_bytes && memmem(token.at, token.n, part.at, part.n);
}

/* Closes each seam that some token spans. Fails if a token may have been joined from the unknown token or from a
 * fallback byte, since those stand for other bytes than they spell. */
static bool close_seams(const vocab_draft *draft, vocab_seams *seams) {
    const vocab_tokens *tokens = &draft->tokenizer->dictionary.tokens;
    vocab_str unknown, token;
    vocab_tokens_get(tokens, draft->unknown_id, &unknown);
    for (size_t id = 0; id < tokens->by_id.n; id++) {
        vocab_tokens_get(tokens, id, &token);
        if (holds_inside(token, unknown, unknown.n) || holds_inside(token, vocab_str_of("<0x"), 6)) return false;
        for (size_t at = 1; at < token.n; at++)
            seams->between[(uint8_t)token.at[at - 1]][vocab_seam_byte(seams, token.at + at)] = false;
    }
    return true;
}

/* For a model that takes whole sentences: cuts wherever the vocab shows that no token can span the cut. */
static bool place_at_seams(vocab_draft *draft, vocab_seams *seams) {
    vocab_steps *steps = &draft->tokenizer->steps;
    size_t index = steps->n - 1;
    vocab_unigram *unigram = vocab_unigram_of(&steps->at[index]);
    /* If the step before the model only marks spaces, it too goes behind the cache. */
    vocab_step_traits before = index ? steps->at[index - 1].traits : (vocab_step_traits){0};
    if (!draft->is_local || before.spells_bytes) return false;
    bool spaces_become_marks = *before.space_mark;
    vocab_str mark = vocab_str_of(spaces_become_marks ? before.space_mark : VOCAB_SPACE_MARK);
    memcpy(&seams->mark, mark.at, mark.n);
    memset(&seams->mark_mask, 0xFF, mark.n);
    open_seams(draft, mark, spaces_become_marks, seams);
    if (!close_seams(draft, seams)) return false;
    for (size_t next = 0; spaces_become_marks && next < 256; next++)
        seams->between[' '][next] &= seams->between[(uint8_t)mark.at[mark.n - 1]][next];

    index -= spaces_become_marks;
    insert_seams(steps, index, seams);
    if (!unigram) return true;
    vocab_add_unigram_chain(steps, unigram);
    vocab_steps_move_last(steps, index);
    return true;
}

/* Says whether every byte that UTF-8 can hold is a token, without which no seam is safe. */
static bool find_byte_seams(const vocab_dictionary *dictionary, vocab_seams *seams, vocab_buf *bytes) {
    size_t n_known = 0;
    for (unsigned last = 0; last < 256; last++)
        for (unsigned next = 0; next < 256; next++) seams->between[last][next] = !vocab_utf8_continues((char)next);
    for (size_t id = 0; id < dictionary->tokens.by_id.n; id++, bytes->n = 0) {
        vocab_str token;
        if (!vocab_tokens_get(&dictionary->tokens, id, &token) || !vocab_byte_level_decode(token, bytes)) continue;
        const uint8_t *b = (const uint8_t *)bytes->at;
        n_known += bytes->n == 1 && b[0] < 0xF5 && b[0] != 0xC0 && b[0] != 0xC1 &&
                   vocab_dictionary_find(dictionary, token) == id;
        for (size_t at = 1; at < bytes->n; at++) seams->between[b[at - 1]][b[at]] = false;
    }
    return n_known == N_UTF8_BYTES && !bytes->failed;
}

/* In a script without spaces a byte-level word can be a whole clause, which never returns; but its parts do. */
static void give_byte_seams(vocab_draft *draft, vocab_seams *seams) {
    enum { SPLITTER, CACHE, BYTE_LEVEL, MODEL, N_STEPS }; /* how the chain must end */
    vocab_steps *steps = &draft->tokenizer->steps;
    if (!draft->is_plain_bpe || steps->n < N_STEPS) return;
    vocab_step *end = &steps->at[steps->n - N_STEPS];
    if (end[CACHE].kind != &vocab_step_cache || !end[BYTE_LEVEL].traits.spells_bytes) return;
    vocab_buf scratch = {0};
    if (find_byte_seams(&draft->tokenizer->dictionary, seams, &scratch)) vocab_split_offer_seams(&end[SPLITTER], seams);
    free(scratch.at);
}

static void place_after_last_splitter(vocab_steps *steps) {
    size_t index = steps->n;
    while (index && !steps->at[index - 1].traits.splits) index--;
    if (index) insert_cache(steps, index);
}

void vocab_place_cache(vocab_draft *draft) {
    vocab_steps *steps = &draft->tokenizer->steps;
    vocab_seams *seams = calloc(1, sizeof *seams);
    steps->failed |= !seams;
    if (!seams) return;
    if (!place_at_words(steps) && !place_at_seams(draft, seams)) place_after_last_splitter(steps);
    give_byte_seams(draft, seams);
    free(seams);
}
