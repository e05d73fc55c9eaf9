/* A folder for MosaicML's StreamingDataset. A shard's offsets precede its samples, so each is gathered in memory. */
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "formats/export.h"
#include "formats/samples/shard.h"

#define SHARD_NAME "shard.%05zu.mds"

enum {
    DEFAULT_SHARD_BYTES = 64 << 20, /* the library's own */
    MOST_SHARD_BYTES = 1 << 30,     /* with one more sample of that size, the offsets still fit 32 bits */
    ONE_AXIS_OF_U32 = 1 << 2 | 2,   /* the byte that starts an array; its length follows */
};

typedef struct {
    vocab_buf samples; /* these two are of the open shard */
    vocab_u32s sizes;
    vocab_buf shard, entries;
    size_t n_shards;
} mds_folder;

static vocab_status start(vocab_export_plan *plan, vocab_error *err) {
    if (!plan->n_shard_bytes) plan->n_shard_bytes = DEFAULT_SHARD_BYTES;
    if (plan->n_shard_bytes > MOST_SHARD_BYTES)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--shard-size is at most 1G for mds");
    for (size_t i = 0; i < plan->n_fields; i++)
        if (vocab_field_is_nested(plan->fields, plan->n_fields, i))
            return vocab_fail(err, VOCAB_ERR_USAGE,
                              "%s is a list of lists, which mds would flatten; use --format arrow",
                              plan->fields[i].name);
    return (plan->state = calloc(1, sizeof(mds_folder))) ? VOCAB_OK : vocab_fail_memory(err);
}

static void free_state(void *state) {
    mds_folder *folder = state;
    free(folder->samples.at);
    free(folder->sizes.at);
    free(folder->shard.at);
    free(folder->entries.at);
    free(folder);
}

/* ---- Samples ---- */

/* As in an export to Arrow. A float's bits are stored as those of an int32 are. */
static vocab_dtype dtype_of(const vocab_field *field) {
    return field->role == VOCAB_ROLE_LABEL && field->type == VOCAB_VALUES_IDS ? VOCAB_INT64 : VOCAB_INT32;
}

/* `starts` has the place of each field's next value. */
static void add_sample(const vocab_export_plan *plan, const vocab_field_data *columns, size_t record, size_t *starts,
                       vocab_buf *out) {
    for (size_t i = 0; i < plan->n_fields; i++) {
        uint32_t length = columns[i].lengths.at[record];
        if (!(length & VOCAB_SCALAR))
            vocab_buf_add_u32(out, 1 + sizeof length + (size_t)length * dtype_of(&plan->fields[i]).width);
    }
    for (size_t i = 0; i < plan->n_fields; i++) {
        uint32_t length = columns[i].lengths.at[record], n_values = vocab_length(length);
        if (!(length & VOCAB_SCALAR)) {
            VOCAB_PUSH(out, ONE_AXIS_OF_U32);
            vocab_buf_add_u32(out, n_values);
        }
        if (n_values) vocab_integers_store(out, dtype_of(&plan->fields[i]), columns[i].values.at + starts[i], n_values);
        starts[i] += n_values;
    }
}

/* The batch's scratch gets the size of each sample. */
static vocab_status pack(const vocab_export_plan *plan, vocab_export_batch *batch, vocab_error *err) {
    size_t starts[VOCAB_MAX_FIELDS] = {0};
    batch->scratch.n = 0;
    for (size_t record = 0; record < batch->columns->lengths.n; record++) {
        size_t n_before = batch->data.n;
        add_sample(plan, batch->columns, record, starts, &batch->data);
        if (batch->data.n - n_before >= MOST_SHARD_BYTES)
            return vocab_fail(err, VOCAB_ERR_LIMIT, "a record reaches the limit of 1 GiB for a sample of mds");
        vocab_buf_add_u32(&batch->scratch, batch->data.n - n_before);
    }
    return batch->data.failed || batch->scratch.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

/* ---- The index ---- */

static void add_columns(const vocab_export_plan *plan, vocab_buf *out) {
    for (size_t i = 0; i < plan->n_fields; i++) {
        const vocab_field *field = &plan->fields[i];
        vocab_buf_printf(out, "%s\"%s%s\"", i ? ", " : "\"column_encodings\": [",
                         plan->scalars >> i & 1 ? "" : "ndarray:",
                         field->type == VOCAB_VALUES_FLOATS ? "float32" : vocab_dtype_name(dtype_of(field)));
    }
    for (size_t i = 0; i < plan->n_fields; i++) {
        vocab_buf_add_text(out, i ? ", " : "], \"column_names\": [");
        vocab_json_add_text(out, plan->fields[i].name);
    }
    for (size_t i = 0; i < plan->n_fields; i++) {
        vocab_buf_add_text(out, i ? ", " : "], \"column_sizes\": [");
        if (plan->scalars >> i & 1)
            vocab_buf_printf(out, "%d", dtype_of(&plan->fields[i]).width);
        else
            vocab_buf_add_text(out, "null");
    }
    VOCAB_PUSH(out, ']');
}

static void add_entry(const vocab_export_plan *plan, mds_folder *folder, const char *name) {
    vocab_buf *out = &folder->entries;
    vocab_buf_add_text(out, folder->n_shards ? ",\n  {" : "\n  {");
    add_columns(plan, out);
    vocab_buf_printf(
        out,
        ", \"compression\": null, \"format\": \"mds\", \"hashes\": [\"xxh64\"], \"raw_data\": {\"basename\": "
        "\"%s\", \"bytes\": %zu, \"hashes\": {\"xxh64\": \"%016" PRIx64 "\"}}, \"samples\": %zu, "
        "\"size_limit\": %" PRIu64 ", \"version\": 2, \"zip_data\": null}",
        name, folder->shard.n, (uint64_t)XXH64(folder->shard.at, folder->shard.n, 0), folder->sizes.n,
        plan->n_shard_bytes);
}

/* ---- Shards ---- */

static size_t header_bytes(size_t n_samples) {
    return (n_samples + 2) * sizeof(uint32_t);
}

static vocab_status write_shard(vocab_export_plan *plan, vocab_error *err) {
    mds_folder *folder = plan->state;
    vocab_buf *shard = &folder->shard;
    uint32_t offset = header_bytes(folder->sizes.n);
    char name[32];
    snprintf(name, sizeof name, SHARD_NAME, folder->n_shards);
    shard->n = 0;
    vocab_buf_add_u32(shard, folder->sizes.n);
    vocab_buf_add_u32(shard, offset);
    for (size_t i = 0; i < folder->sizes.n; i++) vocab_buf_add_u32(shard, offset += folder->sizes.at[i]);
    vocab_buf_add_str(shard, vocab_buf_str(&folder->samples));
    if (shard->failed || folder->samples.failed || folder->sizes.failed) return vocab_fail_memory(err);
    add_entry(plan, folder, name);
    folder->n_shards++;
    folder->samples.n = folder->sizes.n = 0;
    return vocab_file_set_add(&plan->files, name, vocab_buf_str(shard), err);
}

static vocab_status append(vocab_export_plan *plan, const vocab_export_batch *batch, vocab_error *err) {
    mds_folder *folder = plan->state;
    const char *sample = batch->data.at;
    for (size_t i = 0; i < batch->columns->lengths.n; i++) {
        uint32_t n_bytes = vocab_load_u32(batch->scratch.at + i * sizeof n_bytes);
        bool fits = header_bytes(folder->sizes.n + 1) + folder->samples.n + n_bytes <= plan->n_shard_bytes;
        if (!fits && folder->sizes.n) VOCAB_TRY(write_shard(plan, err));
        vocab_buf_add(&folder->samples, sample, n_bytes);
        VOCAB_PUSH(&folder->sizes, n_bytes);
        sample += n_bytes;
    }
    return VOCAB_OK;
}

static vocab_status finish(vocab_export_plan *plan, vocab_buf *index, vocab_error *err) {
    const mds_folder *folder = plan->state;
    VOCAB_TRY(write_shard(plan, err));
    vocab_buf_add_text(index, "{\"shards\": [");
    vocab_buf_add_str(index, vocab_buf_str(&folder->entries));
    vocab_buf_add_text(index, "\n], \"version\": 2");
    if (*plan->vocab.text) vocab_buf_printf(index, ", \"" VOCAB_FINGERPRINT_KEY "\": \"%s\"", plan->vocab.text);
    vocab_buf_add_text(index, "}\n");
    return folder->entries.failed ? vocab_fail_memory(err) : vocab_file_set_write(&plan->files, 0, 0, index, err);
}

const vocab_export_format vocab_export_mds = {.name = "mds",
                                              .files = {VOCAB_SAMPLES_INDEX},
                                              .shard_names = "shard.[0-9]*[0-9].mds",
                                              .is_folder = true,
                                              .start = start,
                                              .pack = pack,
                                              .append = append,
                                              .finish = finish,
                                              .free_state = free_state};
