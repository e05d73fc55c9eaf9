/* A page's summary has its checksum, and the sums of all the entries before it. */
#include "shard/block_map.h"

#include <xxhash.h>

#include "shard/index.h"

enum { PAGE_BLOCKS = 128 };

/* The words of a summary; and those that it has for each field. */
enum { CHECKSUM, OFFSET, FIELDS };
enum { TOTAL = VOCAB_N_STREAMS, FIELD_WORDS }; /* after the items of each stream, the sum of the lengths */

typedef struct {
    uint64_t words[FIELDS + FIELD_WORDS * VOCAB_MAX_FIELDS];
} running_sums;

static size_t word_of(size_t field, size_t word) {
    return FIELDS + FIELD_WORDS * field + word;
}

static size_t count_pages(size_t n_blocks) {
    return (n_blocks + PAGE_BLOCKS - 1) / PAGE_BLOCKS;
}

static size_t page_bytes(size_t n_blocks, size_t page) {
    return VOCAB_MIN(n_blocks - page * PAGE_BLOCKS, PAGE_BLOCKS) * sizeof(vocab_block);
}

static void add_block(running_sums *sums, const vocab_block *block) {
    sums->words[OFFSET] += block->n_bytes;
    sums->words[word_of(block->field, block->stream)] += block->n_values;
    sums->words[word_of(block->field, TOTAL)] += block->total;
}

static bool are_in_step(const running_sums *sums, size_t n_fields) {
    for (size_t i = 0; i < n_fields; i++)
        if (sums->words[word_of(i, VOCAB_STREAM_LENGTHS)] != sums->words[word_of(0, VOCAB_STREAM_LENGTHS)] ||
            sums->words[word_of(i, TOTAL)] != sums->words[word_of(i, VOCAB_STREAM_VALUES)])
            return false;
    return true;
}

vocab_status vocab_block_map_make(vocab_block_map *map, const vocab_layout *layout, const vocab_blocks *index,
                                  vocab_error *err) {
    size_t n_words = word_of(layout->n_fields, 0);
    running_sums sums = {.words[OFFSET] = vocab_header_size(layout)};
    uint64_t *summaries = calloc(count_pages(index->n), n_words * sizeof *summaries);
    if (!summaries) return vocab_fail_memory(err);
    for (size_t i = 0; i < index->n; add_block(&sums, &index->at[i++])) {
        if (i % PAGE_BLOCKS) continue;
        sums.words[CHECKSUM] = XXH3_64bits(&index->at[i], page_bytes(index->n, i / PAGE_BLOCKS));
        memcpy(summaries + i / PAGE_BLOCKS * n_words, sums.words, n_words * sizeof *summaries);
    }
    if (!are_in_step(&sums, layout->n_fields)) {
        free(summaries);
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "its fields are out of step");
    }
    *map = (vocab_block_map){.summaries = summaries,
                             .n_blocks = index->n,
                             .n_fields = layout->n_fields,
                             .entries_offset = vocab_entries_offset(sums.words[OFFSET])};
    return VOCAB_OK;
}

vocab_status vocab_block_map_find(const vocab_block_map *map, const vocab_file *opened, vocab_item item,
                                  vocab_buf *scratch, vocab_block_place *out, vocab_error *err) {
    size_t n_words = word_of(map->n_fields, 0), items = word_of(item.field, item.stream);
    size_t sought = item.is_by_value ? word_of(item.field, TOTAL) : items;
    size_t page = vocab_last_at_most(map->summaries + sought, count_pages(map->n_blocks), n_words, item.index);
    uint64_t offset = map->entries_offset + page * PAGE_BLOCKS * sizeof(vocab_block);
    running_sums sums;
    memcpy(sums.words, map->summaries + page * n_words, n_words * sizeof *map->summaries);
    scratch->n = 0;
    VOCAB_TRY(vocab_file_pread(opened, offset, page_bytes(map->n_blocks, page), scratch, err));
    if (XXH3_64bits(scratch->at, scratch->n) != sums.words[CHECKSUM])
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index has changed since it was first read");
    for (const vocab_block *block = (void *)scratch->at; (char *)block < scratch->at + scratch->n; block++) {
        *out = (vocab_block_place){.block = *block,
                                   .offset = sums.words[OFFSET],
                                   .first_item = sums.words[items],
                                   .first_value = sums.words[word_of(item.field, TOTAL)]};
        if (vocab_place_holds(out, item)) return VOCAB_OK;
        add_block(&sums, block);
    }
    return vocab_fail(err, VOCAB_ERR_DAMAGED, "its index does not describe its blocks");
}

size_t vocab_last_at_most(const uint64_t *numbers, size_t n, size_t stride, uint64_t wanted) {
    size_t low = 0;
    for (size_t high = n; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (numbers[middle * stride] <= wanted)
            low = middle;
        else
            high = middle;
    }
    return low;
}
