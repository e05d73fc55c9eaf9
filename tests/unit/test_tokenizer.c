/* The tokenizer's fast paths against their plain references, in states that no small corpus would reach. */
#include "tests/unit/unit.h"
#include "tokenizer/model/merge.h"
#include "tokenizer/model/queue.h"
#include "tokenizer/sieve.h"

static void the_sieve_finds_what_its_scalar_version_does(void **state) {
    (void)state;
    uint64_t seed = 1;
    char bytes[100 + VOCAB_PADDING];
    for (size_t n_trials = 0; n_trials < 2000; n_trials++) {
        vocab_sieve sieve = {0};
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)random_below(&seed, 256);
        for (size_t n = random_below(&seed, 40); n--;)
            vocab_sieve_add(&sieve, (vocab_str){bytes + random_below(&seed, 100), n_trials % 8 ? 2 : 1});
        assert_int_equal(vocab_sieve_block(&sieve, bytes), vocab_sieve_block_scalar(&sieve, bytes));
        vocab_str text = {bytes, random_below(&seed, 100)};
        size_t from = random_below(&seed, text.n), first = from;
        while (first < text.n && !vocab_sieve_has(&sieve, bytes + first)) first++;
        assert_int_equal(vocab_sieve_find(&sieve, text, from), first);
    }
}

enum { N_IDS = 700, N_MERGES = 200000 };

/* So many merges leave few bits for a slot's tag, which makes wrong guesses common. */
static void build_random_merges(vocab_pairs *pairs, uint64_t *seed) {
    vocab_merge_list list = {0};
    for (size_t i = 0; i < N_MERGES; i++) {
        uint64_t pair = vocab_pair(random_below(seed, N_IDS), random_below(seed, N_IDS));
        VOCAB_PUSH(&list, (vocab_merge){pair, random_below(seed, N_IDS)});
    }
    vocab_error err;
    assert_int_equal(vocab_pairs_build(pairs, &list, &err), VOCAB_OK);
    free(list.at);
}

static void every_pair_has_the_rank_of_its_last_merge(void **state) {
    (void)state;
    static uint32_t ranks[N_IDS][N_IDS];
    vocab_pairs pairs = {0};
    size_t n_wrong_guesses = 0;
    build_random_merges(&pairs, &(uint64_t){2});
    for (uint32_t rank = 1; rank <= N_MERGES; rank++)
        ranks[pairs.merges[rank].pair >> 32][(uint32_t)pairs.merges[rank].pair] = rank;
    for (uint32_t i = 0; i < N_IDS * N_IDS; i++) {
        uint64_t pair = vocab_pair(i / N_IDS, i % N_IDS);
        uint32_t rank = ranks[i / N_IDS][i % N_IDS];
        assert_true(vocab_pairs_find(&pairs, pair) == rank && vocab_pairs_search(&pairs, pair) == rank);
        n_wrong_guesses += vocab_pairs_guess(&pairs, pair, vocab_pair_place_of(&pairs, pair)) != rank;
    }
    assert_true(n_wrong_guesses > 0);
    vocab_pairs_free(&pairs);
}

static void assert_merged_as_by_heap(const vocab_merges *merges, const vocab_queued_word *before,
                                     const vocab_queued_word *after, vocab_merger *merger) {
    assert_true(vocab_merger_start(merger, before->n_ids));
    for (size_t i = 1; i <= before->n_ids; i++) vocab_merger_add(merger, before->ids[i], 0);
    assert_true(vocab_merger_join(merger, merges, vocab_str_of(""), true));
    size_t n_ids = 0;
    VOCAB_SYMBOLS(symbol, merger) assert_int_equal(after->ids[n_ids++], symbol->id);
    assert_int_equal(after->n_ids, n_ids);
}

static void queued_words_merge_as_each_does_alone(void **state) {
    (void)state;
    uint64_t seed = 3;
    vocab_merges merges = {0};
    vocab_merger merger = {0};
    build_random_merges(&merges.pairs, &seed);
    for (size_t n_trials = 0; n_trials < 2000; n_trials++) {
        vocab_merge_queue queue = {.pairs = &merges.pairs, .n_words = random_below(&seed, VOCAB_QUEUE_WORDS + 1)};
        for (vocab_queued_word *word = queue.words; word < queue.words + queue.n_words; word++) {
            word->n_ids = random_below(&seed, VOCAB_QUEUE_SYMBOLS + 1);
            for (size_t i = 1; i <= word->n_ids; i++) word->ids[i] = random_below(&seed, N_IDS);
        }
        vocab_merge_queue before = queue;
        vocab_queue_merge(&queue);
        for (size_t i = 0; i < queue.n_words; i++)
            assert_merged_as_by_heap(&merges, &before.words[i], &queue.words[i], &merger);
    }
    vocab_merger_free(&merger);
    vocab_pairs_free(&merges.pairs);
}

/* Words of every length around the cache's limits, from few enough seeds that they return. */
static void random_text(uint64_t *seed, vocab_buf *text) {
    static const char *const letters[] = {"t", "h", "e", "in", "é", "可", "以"};
    text->n = 0;
    for (size_t n_words = random_below(seed, 600); n_words--;) {
        uint64_t word = random_below(seed, 1 + random_below(seed, 3000));
        vocab_buf_add_text(text, " ");
        for (size_t n = random_below(&word, 20) ? random_below(&word, 18) : random_below(&word, 300); n--;)
            vocab_buf_add_text(text, letters[random_below(&word, n % 5 ? 4 : VOCAB_COUNT(letters))]);
    }
    vocab_buf_add_text(text, ".");
}

static void a_cache_that_keeps_overflowing_changes_no_id(void **state) {
    (void)state;
    vocab_tokenizer *tokenizer;
    vocab_error err;
    assert_int_equal(vocab_tokenizer_load("testdata/tokenizer.json", &(vocab_tokenizer_options){0}, &tokenizer, &err),
                     0);
    vocab_tokenizer_lane *lanes[] = {vocab_tokenizer_lane_new(tokenizer, 0), vocab_tokenizer_lane_new(tokenizer, 1)};
    vocab_u32s ids[2] = {0};
    vocab_buf text = {0};
    for (uint64_t seed = 4, n_trials = 0; n_trials < 200; n_trials++) {
        random_text(&seed, &text);
        for (size_t i = 0; i < 2; i++) {
            ids[i].n = 0;
            assert_true(
                vocab_tokenize(lanes[i], (vocab_str[]){vocab_buf_str(&text)}, &ids[i], NULL, &(vocab_text_remarks){0}));
        }
        assert_int_equal(ids[0].n, ids[1].n);
        assert_memory_equal(ids[0].at, ids[1].at, ids[0].n * sizeof *ids[0].at);
    }
    for (size_t i = 0; i < 2; i++) {
        vocab_tokenizer_lane_free(lanes[i]);
        free(ids[i].at);
    }
    free(text.at);
    vocab_tokenizer_free(tokenizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sieve_finds_what_its_scalar_version_does),
        cmocka_unit_test(every_pair_has_the_rank_of_its_last_merge),
        cmocka_unit_test(queued_words_merge_as_each_does_alone),
        cmocka_unit_test(a_cache_that_keeps_overflowing_changes_no_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
