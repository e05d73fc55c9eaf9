/* Random access. Cursors share nothing that changes, take no lock and never move a file's offset, which is all that
 * threads and forked processes need. */
#include <inttypes.h>

#include "shard/block_map.h"
#include "shard/reader.h"

enum { N_OPEN_FILES = 16, N_KEPT_BLOCKS = 32 };

typedef struct {
    size_t shard;
    vocab_file *file;
} open_shard;

/* Zeroed, it holds nothing. */
typedef struct {
    vocab_block_place place; /* counted from the folder's start */
    uint64_t last_use;
    uint32_t items[VOCAB_BLOCK_VALUES];
} kept_block;

struct vocab_cursor {
    const vocab_dataset *dataset;
    size_t n_shards;       /* a garbage collector may free the dataset first */
    uint64_t *starts;      /* for the records and then each field: how many precede each shard */
    vocab_block_map *maps; /* for each shard; empty until it is first read */
    vocab_unpacker *unpacker;
    vocab_buf bytes;
    vocab_path path; /* of the shard that was last read */
    open_shard files[N_OPEN_FILES];
    uint64_t n_uses;
    kept_block blocks[N_KEPT_BLOCKS];
};

static uint64_t *starts_of(const vocab_cursor *cursor, size_t field, vocab_stream stream) {
    return cursor->starts + (stream == VOCAB_STREAM_VALUES ? 1 + field : 0) * cursor->n_shards;
}

static void add_up_shards(vocab_cursor *cursor) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    size_t n_fields = manifest->layout.n_fields;
    for (size_t shard = 1; shard < manifest->shards.n; shard++) {
        cursor->starts[shard] = cursor->starts[shard - 1] + manifest->shards.at[shard - 1].n_records;
        for (size_t field = 0; field < n_fields; field++) {
            uint64_t *starts = starts_of(cursor, field, VOCAB_STREAM_VALUES);
            starts[shard] = starts[shard - 1] + manifest->shard_values.at[(shard - 1) * n_fields + field];
        }
    }
}

vocab_status vocab_cursor_open(const vocab_dataset *dataset, vocab_cursor **out, vocab_error *err) {
    size_t n_shards = dataset->manifest.shards.n;
    vocab_cursor *cursor = *out = calloc(1, sizeof *cursor);
    if (!cursor) return vocab_fail_memory(err);
    cursor->dataset = dataset;
    cursor->n_shards = n_shards;
    cursor->starts = calloc(n_shards + 1, (1 + dataset->manifest.layout.n_fields) * sizeof *cursor->starts);
    cursor->maps = calloc(n_shards + 1, sizeof *cursor->maps);
    cursor->unpacker = vocab_unpacker_new();
    if (cursor->starts && cursor->maps && cursor->unpacker) {
        add_up_shards(cursor);
        return VOCAB_OK;
    }
    vocab_cursor_free(cursor);
    *out = NULL;
    return vocab_fail_memory(err);
}

void vocab_cursor_free(vocab_cursor *cursor) {
    if (!cursor) return;
    for (size_t i = 0; i < N_OPEN_FILES; i++) vocab_file_close(&cursor->files[i].file);
    for (size_t i = 0; cursor->maps && i < cursor->n_shards; i++) free(cursor->maps[i].summaries);
    vocab_unpacker_free(cursor->unpacker);
    free(cursor->bytes.at);
    free(cursor->maps);
    free(cursor->starts);
    free(cursor);
}

/* ---- Blocks ---- */

static vocab_status map_shard(vocab_cursor *cursor, size_t shard, const vocab_file *file, vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    vocab_blocks index = {0};
    vocab_status rc = vocab_shard_index_read(manifest, shard, file, &index, err);
    if (!rc) rc = vocab_block_map_make(&cursor->maps[shard], &manifest->layout, &index, err);
    free(index.at);
    return rc;
}

static vocab_status enter_shard(vocab_cursor *cursor, size_t shard, const vocab_file **file, vocab_error *err) {
    const vocab_stored_file *stored = &cursor->dataset->manifest.shards.at[shard].file;
    open_shard *slot = &cursor->files[shard % N_OPEN_FILES];
    vocab_status rc = vocab_path_join(&cursor->path, cursor->dataset->dir, stored->name, err);
    if (slot->shard != shard) vocab_file_close(&slot->file);
    slot->shard = shard;
    if (!rc && !slot->file) rc = vocab_stored_file_open(stored, cursor->path.text, &slot->file, err);
    if (!rc && !cursor->maps[shard].summaries) rc = map_shard(cursor, shard, slot->file, err);
    if (rc) vocab_file_close(&slot->file);
    *file = slot->file;
    return rc;
}

static vocab_status load_block(vocab_cursor *cursor, vocab_item item, kept_block *kept, vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    const uint64_t *starts = starts_of(cursor, item.field, item.is_by_value ? VOCAB_STREAM_VALUES : item.stream);
    size_t shard = vocab_last_at_most(starts, manifest->shards.n, 1, item.index);
    vocab_block_place place;
    const vocab_file *file;
    item.index -= starts[shard];
    kept->place = (vocab_block_place){0};
    VOCAB_TRY(enter_shard(cursor, shard, &file, err));
    VOCAB_TRY(vocab_block_map_find(&cursor->maps[shard], file, item, &cursor->bytes, &place, err));
    cursor->bytes.n = 0;
    VOCAB_TRY(vocab_file_pread(file, place.offset, place.block.n_bytes, &cursor->bytes, err));
    VOCAB_TRY(vocab_group_unpack_block(cursor->unpacker, &manifest->layout, &place.block, cursor->bytes.at, kept->items,
                                       err));
    place.first_item += starts_of(cursor, item.field, item.stream)[shard];
    place.first_value += starts_of(cursor, item.field, VOCAB_STREAM_VALUES)[shard];
    kept->place = place;
    return VOCAB_OK;
}

static vocab_status get_block(vocab_cursor *cursor, vocab_item item, const kept_block **out, vocab_error *err) {
    kept_block *kept = cursor->blocks, *stalest = kept;
    for (; kept < cursor->blocks + N_KEPT_BLOCKS && !vocab_place_holds(&kept->place, item); kept++)
        if (kept->last_use < stalest->last_use) stalest = kept;
    if (kept == cursor->blocks + N_KEPT_BLOCKS) {
        kept = stalest;
        vocab_status rc = vocab_dataset_rule_out_replacement(cursor->dataset, load_block(cursor, item, kept, err), err);
        VOCAB_TRY(vocab_name_damage(rc, &cursor->path, err));
    }
    kept->last_use = ++cursor->n_uses;
    *out = kept;
    return VOCAB_OK;
}

/* ---- Records and values ---- */

vocab_status vocab_cursor_locate(vocab_cursor *cursor, uint64_t record, vocab_slice *slices, vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    if (record >= manifest->n_records)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has %" PRIu64 " records, so there is no record %" PRIu64,
                          cursor->dataset->dir, manifest->n_records, record);
    for (size_t field = 0; field < manifest->layout.n_fields; field++) {
        const kept_block *kept;
        VOCAB_TRY(get_block(cursor, (vocab_item){.field = field, .stream = VOCAB_STREAM_LENGTHS, .index = record},
                            &kept, err));
        size_t n_before = record - kept->place.first_item;
        slices[field] = (vocab_slice){.first = kept->place.first_value + vocab_sum_lengths(kept->items, n_before),
                                      .n_values = vocab_length(kept->items[n_before]),
                                      .is_scalar = kept->items[n_before] == (VOCAB_SCALAR | 1)};
    }
    return VOCAB_OK;
}

static void widen(const uint32_t *restrict items, size_t n_items, int64_t *restrict ids) {
    for (size_t i = 0; i < n_items; i++) ids[i] = (int32_t)items[i];
}

static vocab_status check_range(const vocab_cursor *cursor, size_t field, uint64_t first, size_t n_values,
                                vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    if (field >= manifest->layout.n_fields)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has no field %zu", cursor->dataset->dir, field);
    uint64_t n_stored = manifest->stats[field].n_ids;
    if (first > n_stored || n_values > n_stored - first)
        return vocab_fail(err, VOCAB_ERR_USAGE, "%s has %" PRIu64 " values, so there are not %zu from %" PRIu64 " on",
                          manifest->fields[field].name, n_stored, n_values, first);
    return VOCAB_OK;
}

vocab_status vocab_cursor_read(vocab_cursor *cursor, size_t field, uint64_t first, size_t n_values, void *out,
                               vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    VOCAB_TRY(check_range(cursor, field, first, n_values, err));
    for (size_t done = 0, n_now; done < n_values; done += n_now) {
        const kept_block *kept;
        VOCAB_TRY(get_block(cursor, (vocab_item){.field = field, .stream = VOCAB_STREAM_VALUES, .index = first + done},
                            &kept, err));
        size_t n_skipped = first + done - kept->place.first_item;
        n_now = VOCAB_MIN(n_values - done, kept->place.block.n_values - n_skipped);
        if (manifest->fields[field].type == VOCAB_VALUES_FLOATS)
            memcpy((float *)out + done, kept->items + n_skipped, n_now * sizeof(float));
        else
            widen(kept->items + n_skipped, n_now, (int64_t *)out + done);
    }
    return VOCAB_OK;
}

/* ---- Positions ---- */

/* Finds the length of the record that holds a value, and where that record starts. */
static vocab_status find_record(vocab_cursor *cursor, size_t field, uint64_t value, vocab_item *length, uint64_t *start,
                                vocab_error *err) {
    const kept_block *kept;
    vocab_item sought = {.field = field, .stream = VOCAB_STREAM_LENGTHS, .index = value, .is_by_value = true};
    size_t n_before = 0;
    VOCAB_TRY(get_block(cursor, sought, &kept, err));
    for (*start = kept->place.first_value; *start + vocab_length(kept->items[n_before]) <= value; n_before++)
        *start += vocab_length(kept->items[n_before]);
    *length = (vocab_item){.field = field, .stream = VOCAB_STREAM_LENGTHS, .index = kept->place.first_item + n_before};
    return VOCAB_OK;
}

/* If the records are packed, moves from a record's length to that of its first sequence. */
static vocab_status enter_sequences(vocab_cursor *cursor, vocab_item *length, vocab_error *err) {
    const vocab_manifest *manifest = &cursor->dataset->manifest;
    int ids = vocab_find_input_ids(manifest->fields, manifest->layout.n_fields);
    vocab_slice slices[VOCAB_MAX_FIELDS];
    for (size_t i = 0; (int)length->field == ids && i < manifest->layout.n_fields; i++) {
        if (manifest->fields[i].table.kind != VOCAB_TABLE_SEQUENCE_LENGTHS) continue;
        VOCAB_TRY(vocab_cursor_locate(cursor, length->index, slices, err));
        *length = (vocab_item){.field = i, .stream = VOCAB_STREAM_VALUES, .index = slices[i].first};
    }
    return VOCAB_OK;
}

vocab_status vocab_cursor_positions(vocab_cursor *cursor, size_t field, uint64_t first, size_t n_values, int64_t *out,
                                    vocab_error *err) {
    vocab_item length;
    uint64_t start, end = first + n_values;
    VOCAB_TRY(check_range(cursor, field, first, n_values, err));
    if (!n_values) return VOCAB_OK;
    VOCAB_TRY(find_record(cursor, field, first, &length, &start, err));
    VOCAB_TRY(enter_sequences(cursor, &length, err));
    for (uint64_t next; start < end; start = next, length.index++) {
        const kept_block *kept;
        VOCAB_TRY(get_block(cursor, length, &kept, err));
        next = start + vocab_length(kept->items[length.index - kept->place.first_item]);
        for (uint64_t value = VOCAB_MAX(start, first); value < VOCAB_MIN(next, end); value++)
            out[value - first] = value - start;
    }
    return VOCAB_OK;
}
