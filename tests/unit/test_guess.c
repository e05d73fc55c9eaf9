/* A cutter that guesses gives the chunks of one that reads in order, on text that is made to mislead it. */
#include <stdio.h>
#include <unistd.h>

#include "corpus/chunk.h"
#include "tests/unit/unit.h"

enum { N_PIECES = 8, N_SEEDS = 4, FILE_BYTES = 5 * VOCAB_CHUNK_BYTES + 1000 };

/* A record is `opening`, some pieces, and `closing`. */
typedef struct {
    const vocab_corpus_format *format;
    const char *header, *opening, *pieces[N_PIECES], *closing;
} recipe;

static const recipe recipes[] = {
    {&vocab_format_csv, "text,n\n", "\"", {"a", "\n", "\"\"", ",", "b,1\n", "\"\",1\n", "\r\n", " c"}, "\",5\" x\n"},
    {&vocab_format_csv, "text,n\r", "\"", {"a", "\r", "\"\"", ",", "b,1\r", "\"\",1\r", "dd", " c"}, "\",1\r"},
    /* On other text a wrong guess soon falls into step. Here each quote could open or close, so it never does. */
    {&vocab_format_csv, "text\n", "\"\n", {"a", "\n", "b\n", "c\n", "d", "e\n", "ff", " g"}, "\n\"\n"},
    {&vocab_format_tsv_unquoted, "text\tn\n", "", {"a", "\"", "\"\"", ",", "b", "c", "dd", " "}, "\t1\n"},
    {&vocab_format_paragraphs, "", "a", {"a", "\nb", "\r\nc", " ", "\n d", "e", "ff", "\tg"}, "\n \r\n"},
    {&vocab_format_json,
     "[{}",
     ",\n{\"turns\": [{\"a\": 1}, {\"b\": [2, 3]}], \"text\": \"",
     {"a", "\\\"", "\\\\", "},{", "\\\":", "]", "[", "\\n"},
     "\"}"},
};

static void add_record(vocab_buf *text, const recipe *r, size_t n_pieces, uint64_t *seed) {
    vocab_buf_add_text(text, r->opening);
    while (n_pieces--) vocab_buf_add_text(text, r->pieces[random_below(seed, N_PIECES)]);
    vocab_buf_add_text(text, r->closing);
}

static bool never_stops(void *context) {
    return !context;
}

typedef struct {
    vocab_inputs inputs;
    vocab_cutter cutter;
    vocab_chunk chunk;
} walk;

static void start_walk(walk *w, char *path, const vocab_reading *reading, size_t n_guessers) {
    vocab_error err;
    *w = (walk){.cutter = {&w->inputs, &reading->sought, never_stops, .n_guessers = n_guessers}};
    assert_int_equal(vocab_inputs_list(&w->inputs, &(vocab_strings){.at = &path, .n = 1}, reading, &err), VOCAB_OK);
    w->inputs.at->is_worth_guessing = true;
}

static bool step(walk *w) {
    vocab_error err;
    bool found;
    assert_int_equal(vocab_cutter_next(&w->cutter, &w->chunk, &found, &err), VOCAB_OK);
    if (found) assert_int_equal(vocab_chunk_load(&w->chunk, &err), VOCAB_OK);
    return found;
}

static void end_walk(walk *w) {
    vocab_cutter_free(&w->cutter);
    vocab_chunk_free(&w->chunk);
    vocab_inputs_free(&w->inputs);
}

static void assert_same_chunk(const vocab_chunk *a, const vocab_chunk *b) {
    assert_int_equal(a->halt.code, VOCAB_OK);
    assert_true(vocab_str_equal(a->text.records, b->text.records));
    assert_true(vocab_str_equal(vocab_buf_str(&a->names), vocab_buf_str(&b->names)));
    assert_memory_equal(&a->text.dialect, &b->text.dialect, sizeof a->text.dialect);
    assert_int_equal(a->n_bytes, b->n_bytes);
    assert_int_equal(a->is_last, b->is_last);
}

/* Gives the number of chunks that were guessed. */
static size_t compare_cutters(const recipe *r, vocab_buf *text, size_t n_guessers) {
    char path[] = P_tmpdir "/vocabc-guess-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, text->at, text->n), text->n);
    close(fd);
    VOCAB_RELEASE(text);
    vocab_reading reading = {.format = r->format, .sought = {.names = {"text"}, .n = 1}};
    walk plain, guessing;
    size_t n_guessed = 0;
    start_walk(&plain, path, &reading, 0);
    start_walk(&guessing, path, &reading, n_guessers);
    for (; step(&plain); n_guessed += guessing.chunk.text.was_guessed) {
        assert_true(step(&guessing));
        assert_same_chunk(&plain.chunk, &guessing.chunk);
    }
    assert_false(step(&guessing));
    end_walk(&plain);
    end_walk(&guessing);
    unlink(path);
    return n_guessed;
}

static void all_but_the_first_and_last_chunk_are_guessed(void **state) {
    (void)state;
    for (const recipe *r = recipes; r < recipes + VOCAB_COUNT(recipes); r++) {
        for (uint64_t i = 0, seed = 0; i < N_SEEDS; i++) {
            vocab_buf text = {0};
            vocab_buf_add_text(&text, r->header);
            while (text.n < FILE_BYTES) add_record(&text, r, random_below(&seed, 2 << 2 * i), &seed);
            assert_int_equal(compare_cutters(r, &text, 1 + i), 4);
        }
    }
}

static void a_record_may_start_at_any_byte_near_a_mebibyte(void **state) {
    (void)state;
    for (const recipe *r = recipes; r < recipes + VOCAB_COUNT(recipes); r++) {
        for (uint64_t shift = 0, seed = 0; shift < 5; shift++) {
            vocab_buf text = {0};
            vocab_buf_add_text(&text, r->header);
            for (size_t edge = VOCAB_CHUNK_BYTES; edge <= 3 * (size_t)VOCAB_CHUNK_BYTES; edge += VOCAB_CHUNK_BYTES) {
                add_record(&text, r, 5, &seed);
                vocab_buf_add_text(&text, r->opening);
                while (text.n + strlen(r->closing) < edge + shift - 2) VOCAB_PUSH(&text, 'a');
                vocab_buf_add_text(&text, r->closing);
            }
            assert_int_equal(compare_cutters(r, &text, 2), 1);
        }
    }
}

static void guessing_goes_on_after_a_record_that_is_too_long_for_it(void **state) {
    (void)state;
    for (const recipe *r = recipes; r < recipes + VOCAB_COUNT(recipes); r++) {
        vocab_buf text = {0};
        uint64_t seed = 1;
        vocab_buf_add_text(&text, r->header);
        while (text.n < VOCAB_CHUNK_BYTES + 1000) add_record(&text, r, 50, &seed);
        add_record(&text, r, 5 * (size_t)VOCAB_CHUNK_BYTES, &seed);
        for (size_t end = text.n + 3 * (size_t)VOCAB_CHUNK_BYTES; text.n < end;) add_record(&text, r, 50, &seed);
        assert_in_range(compare_cutters(r, &text, 1), 2, 3);
    }
}

static void broken_text_is_cut_alike(void **state) {
    (void)state;
    for (const recipe *r = recipes; r < recipes + VOCAB_COUNT(recipes); r++) {
        for (uint64_t i = 0, seed = 0; i < N_SEEDS; i++) {
            static const char strays[] = "\"\\\n,]{";
            vocab_buf text = {0};
            vocab_buf_add_text(&text, r->header);
            while (text.n < FILE_BYTES) add_record(&text, r, random_below(&seed, 100), &seed);
            for (size_t n = 2 << 3 * i; n--;)
                text.at[1000 + random_below(&seed, text.n - 1000)] = strays[random_below(&seed, sizeof strays)];
            compare_cutters(r, &text, 3);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_but_the_first_and_last_chunk_are_guessed),
        cmocka_unit_test(a_record_may_start_at_any_byte_near_a_mebibyte),
        cmocka_unit_test(guessing_goes_on_after_a_record_that_is_too_long_for_it),
        cmocka_unit_test(broken_text_is_cut_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
