/* Arrow's structs and lists of structs give the cells that the same values give in JSON. */
#include "formats/arrow/cells.h"
#include "formats/arrow/schema.h"
#include "tests/unit/unit.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BUFFERS(...)                                                                                                   \
    .buffers = (const void *[]) {                                                                                      \
        __VA_ARGS__                                                                                                    \
    }
#define CHILDREN(type, n, ...)                                                                                         \
    .n_children = n, .children = (struct type *[]) {                                                                   \
        __VA_ARGS__                                                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Two rows of {chat: {turns: [{role, score}]}}. The turns are a slice that skips one, and the second of them is null.
 */
static struct ArrowSchema role = {.format = "u", .name = "role"}, score = {.format = "i", .name = "score"};
static struct ArrowSchema turn = {.format = "+s", .name = "item", CHILDREN(ArrowSchema, 2, &role, &score)};
static struct ArrowSchema turns = {.format = "+l", .name = "turns", CHILDREN(ArrowSchema, 1, &turn)};
static struct ArrowSchema chat = {.format = "+s", .name = "chat", CHILDREN(ArrowSchema, 1, &turns)};
static struct ArrowSchema schema = {.format = "+s", CHILDREN(ArrowSchema, 1, &chat)};

static struct ArrowArray roles = {.length = 4, BUFFERS(NULL, (int32_t[]){0, 1, 5, 5, 9}, "-usertool")};
static struct ArrowArray scores = {.length = 4, .null_count = 1, BUFFERS("\x07", (int32_t[]){0, -7, 0, 0})};
static struct ArrowArray turn_rows = {
    .length = 3, .offset = 1, .null_count = 1, BUFFERS("\x0B"), CHILDREN(ArrowArray, 2, &roles, &scores)};
static struct ArrowArray turn_lists = {
    .length = 2, BUFFERS(NULL, (int32_t[]){0, 3, 3}), CHILDREN(ArrowArray, 1, &turn_rows)};
static struct ArrowArray chats = {.length = 2, BUFFERS(NULL), CHILDREN(ArrowArray, 1, &turn_lists)};
static struct ArrowArray batch = {.length = 2, BUFFERS(NULL), CHILDREN(ArrowArray, 1, &chats)};

#define TURNS "[{\"role\": \"user\", \"score\": -7}, null, {\"role\": \"tool\"}]"

static const struct {
    const char *column;
    int64_t row;
    char json[100 + VOCAB_PADDING];
} cases[] = {
    {"chat", 0, "{\"turns\": " TURNS "}"},
    {"chat", 1, "{\"turns\": []}"},
    {"chat.turns", 0, TURNS},
};

static void assert_same_cells(const vocab_cell *found, const vocab_cell *expected) {
    for (const vocab_cell *end = vocab_json_next(expected); expected < end; expected++, found++) {
        assert_int_equal(found->type, expected->type);
        assert_int_equal(found->n_inside, expected->n_inside);
        if (expected->type == VOCAB_JSON_NULL) continue;
        assert_int_equal(found->n, expected->n);
        if (expected->type == VOCAB_JSON_STRING || expected->type == VOCAB_JSON_NUMBER)
            assert_memory_equal(found->text, expected->text, expected->n);
    }
}

static void nested_values_are_jsons(void **state) {
    (void)state;
    vocab_json_parser *parser = vocab_json_parser_new();
    for (size_t i = 0; i < VOCAB_COUNT(cases); i++) {
        vocab_column_names columns = {.names = {cases[i].column}, .n = 1};
        vocab_record_reader reader = {.columns = &columns};
        vocab_record record = {0};
        vocab_u32s path = {0};
        assert_non_null(vocab_arrow_find_column(&schema, cases[i].column, &path));
        vocab_arrow_read_row(&reader, vocab_arrow_array_of(&schema, &batch), &path, cases[i].row, &record);
        assert_int_equal(record.state, VOCAB_RECORD_READ);
        assert_same_cells(record.cells[0], vocab_json_parse(parser, cases[i].json, strlen(cases[i].json)).root);
        vocab_records_free(&reader);
        free(path.at);
    }
    vocab_json_parser_free(parser);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nested_values_are_jsons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
