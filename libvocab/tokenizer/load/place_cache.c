/* The cache goes right after the first step that yields words, so that all later steps run only on a miss. */
#include "tokenizer/cache.h"
#include "tokenizer/load/draft.h"
#include "tokenizer/model/unigram.h"
#include "tokenizer/split/splitters.h"

static void insert_cache(vocab_steps *steps, size_t index) {
    vocab_steps_add(steps, &vocab_step_cache, 0, (vocab_step_traits){0});
    vocab_steps_move_last(steps, index);
}

static void insert_cutter_and_cache(vocab_steps *steps, size_t index, vocab_sieve sieve, vocab_str next) {
    insert_cache(steps, index);
    vocab_add_cutter(steps, sieve, next);
    vocab_steps_move_last(steps, index);
}

static bool place_at_words(vocab_steps *steps) {
    for (size_t i = 0; i < steps->n; i++) {
        vocab_step_traits traits = steps->at[i].traits;
        if (traits.makes_words) insert_cache(steps, i + 1);
        if (traits.breaks) {
            vocab_sieve reversed = vocab_sieve_of(traits.breaks, 0x100);
            insert_cutter_and_cache(steps, i, (vocab_sieve){reversed.second, reversed.first}, vocab_str_of(""));
        }
        if (traits.makes_words || traits.breaks) return true;
    }
    return false;
}

static bool contains(vocab_str text, vocab_str part) {
    return part.n && memmem(text.at, text.n, part.at, part.n);
}

/* Collects the bytes that some token has right before a mark. Fails if such a token may have been joined from the
 * unknown token or a fallback byte, which stand for other bytes than they spell. */
static bool find_joins(const vocab_draft *draft, vocab_str mark, vocab_byte_set *joins) {
    const vocab_tokens *tokens = &draft->tokenizer->dictionary.tokens;
    vocab_str unknown, token;
    vocab_tokens_get(tokens, draft->unknown_id, &unknown);
    for (size_t id = 0; id < tokens->by_id.n; id++) {
        vocab_tokens_get(tokens, id, &token);
        for (size_t at = 1; at < token.n; at++) {
            if (token.at[at] != mark.at[0] || !vocab_str_starts(vocab_str_from(token, at), mark)) continue;
            vocab_bytes_add(joins, token.at[at - 1]);
            vocab_str before = vocab_str_slice(token, 0, at);
            if (vocab_str_ends(before, vocab_str_of(">")) && contains(before, vocab_str_of("<0x"))) return false;
            if (unknown.n && vocab_str_ends(before, unknown)) return false;
        }
    }
    return true;
}

static bool is_ordinary_token(const vocab_draft *draft, vocab_str spelling) {
    const vocab_dictionary *dictionary = &draft->tokenizer->dictionary;
    uint32_t id = vocab_dictionary_find(dictionary, spelling);
    return id != VOCAB_NO_ID && id != draft->unknown_id &&
           !(dictionary->tokens.by_id.at[id].flags & VOCAB_TOKEN_SPECIAL);
}

/* For a model that takes whole sentences: cuts before a space wherever the vocab shows that no token can span the cut.
 */
static bool place_at_spaces(vocab_draft *draft) {
    vocab_steps *steps = &draft->tokenizer->steps;
    size_t index = steps->n - 1;
    vocab_step_traits last = index ? steps->at[index - 1].traits : (vocab_step_traits){0};
    vocab_str mark = vocab_str_of(*last.space_mark ? last.space_mark : VOCAB_SPACE_MARK);
    if (!*last.space_mark && !is_ordinary_token(draft, mark)) mark = vocab_str_of(" ");
    vocab_byte_set joins = {0};
    if (!draft->is_local || !is_ordinary_token(draft, mark) || !find_joins(draft, mark, &joins)) return false;

    /* If the step before the model only marks spaces, it too goes behind the cache. */
    vocab_str next = *last.space_mark ? vocab_str_of(" ") : mark;
    if (vocab_bytes_have(&joins, mark.at[mark.n - 1])) vocab_bytes_add(&joins, next.at[next.n - 1]);
    vocab_sieve sieve = {0};
    for (size_t i = 0; i < sizeof joins.rows; i++) sieve.first.rows[i] = ~joins.rows[i];
    vocab_bytes_add(&sieve.second, next.at[0]);
    vocab_unigram *unigram = vocab_unigram_of(&steps->at[index]);
    index -= *last.space_mark != 0;
    insert_cutter_and_cache(steps, index, sieve, next);
    if (!unigram) return true;
    vocab_add_unigram_chain(steps, unigram);
    vocab_steps_move_last(steps, index);
    return true;
}

void vocab_place_cache(vocab_draft *draft) {
    vocab_steps *steps = &draft->tokenizer->steps;
    if (place_at_words(steps) || place_at_spaces(draft)) return;
    size_t index = steps->n;
    while (index && !steps->at[index - 1].traits.splits) index--;
    if (index) insert_cache(steps, index);
}
