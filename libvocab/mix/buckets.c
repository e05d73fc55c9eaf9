/* The items' sizes are known beforehand, so each bucket has its place in the file before any item comes. */
#include "mix/buckets.h"

#include <errno.h>
#include <pthread.h>

#include "base/digest.h"
#include "mix/scratch.h"
#include "shard/block_map.h"

/* Small buckets stay in the CPU's cache while they are read. Larger ones are fewer, and written in longer runs. */
enum {
    USUAL_BUCKETS = 1024,
    LEAST_BUCKET_BYTES = 2 << 20,
    MOST_BUCKET_BYTES = 256 << 20,
    ALL_BUFFERS_BYTES = 128 << 20,
    LEAST_BUFFER_BYTES = 4 << 10,
    MOST_BUFFER_BYTES = 128 << 10,
};

typedef struct {
    uint32_t number, n_bytes;
} item_header;

typedef struct {
    pthread_mutex_t lock;
    uint64_t offset, n_bytes, n_written;
    uint64_t checksum; /* of each write in turn */
    vocab_buf buffer;
} bucket;

struct vocab_buckets {
    vocab_file *file;
    uint64_t n_bytes, n_largest_bytes; /* of all buckets, and of the largest */
    size_t n_buffer_bytes;             /* of each write, but a bucket's last */
    VOCAB_VEC(bucket) buckets;
    vocab_u64s first_items; /* of each bucket, and then the number of items */

    size_t n_loaded, n_taken; /* buckets, and items */
    vocab_buf loaded;
    vocab_u32s offsets; /* in `loaded`, by the item's number within its bucket */
};

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
    return VOCAB_MIN(VOCAB_MAX(value, least), most);
}

/* ---- Opening ---- */

static uint64_t stored_bytes(const vocab_buckets_options *options, size_t number) {
    return sizeof(item_header) + options->item_bytes(options->context, number);
}

static vocab_status divide(vocab_buckets *b, const vocab_buckets_options *options, vocab_error *err) {
    for (size_t i = 0; i < options->n_items; i++) b->n_bytes += stored_bytes(options, i);
    uint64_t n_bucket_bytes = clamp(b->n_bytes / USUAL_BUCKETS, LEAST_BUCKET_BYTES, MOST_BUCKET_BYTES), offset = 0;
    for (size_t i = 0; i < options->n_items;) {
        bucket next = {.lock = PTHREAD_MUTEX_INITIALIZER, .offset = offset};
        VOCAB_PUSH(&b->first_items, i);
        while (i < options->n_items && next.n_bytes < n_bucket_bytes) next.n_bytes += stored_bytes(options, i++);
        VOCAB_PUSH(&b->buckets, next);
        b->n_largest_bytes = VOCAB_MAX(b->n_largest_bytes, next.n_bytes);
        offset += next.n_bytes;
    }
    VOCAB_PUSH(&b->first_items, options->n_items);
    b->n_buffer_bytes = clamp(ALL_BUFFERS_BYTES / (b->buckets.n + 1), LEAST_BUFFER_BYTES, MOST_BUFFER_BYTES);
    return b->buckets.failed || b->first_items.failed ? vocab_fail_memory(err) : VOCAB_OK;
}

vocab_status vocab_buckets_open(const vocab_buckets_options *options, vocab_buckets **out, vocab_error *err) {
    vocab_buckets *b = *out = calloc(1, sizeof *b);
    if (!b) return vocab_fail_memory(err);
    VOCAB_TRY(divide(b, options, err));
    return vocab_scratch_open(options->staging_dir, &b->file, err);
}

uint64_t vocab_buckets_item_bytes(const vocab_buckets *buckets) {
    return buckets->n_bytes - buckets->first_items.at[buckets->buckets.n] * sizeof(item_header);
}

void vocab_buckets_free(vocab_buckets *buckets) {
    if (!buckets) return;
    vocab_file_close(&buckets->file);
    for (size_t i = 0; i < buckets->buckets.n; i++) free(buckets->buckets.at[i].buffer.at);
    free(buckets->buckets.at);
    free(buckets->first_items.at);
    free(buckets->loaded.at);
    free(buckets->offsets.at);
    free(buckets);
}

/* ---- Putting ---- */

static void explain_full_disk(const vocab_buckets *b, vocab_error *err) {
    vocab_buf need = {0};
    vocab_buf_add_text(&need, "the shuffle needs ");
    vocab_buf_add_size(&need, b->n_bytes);
    vocab_buf_add_text(&need, " of disk, besides the output");
    vocab_error_prefix(err, vocab_buf_terminated(&need).at);
    free(need.at);
}

static vocab_status flush(const vocab_buckets *b, bucket *to, vocab_error *err) {
    vocab_status rc = vocab_file_pwrite(b->file, to->offset + to->n_written, vocab_buf_str(&to->buffer), err);
    if (rc && (err->os_error == ENOSPC || err->os_error == EDQUOT || err->os_error == EFBIG)) explain_full_disk(b, err);
    vocab_digest_buf(&to->checksum, &to->buffer);
    to->n_written += to->buffer.n;
    to->buffer.n = 0;
    if (to->n_written == to->n_bytes) VOCAB_RELEASE(&to->buffer);
    return rc;
}

static vocab_status append(const vocab_buckets *b, bucket *to, vocab_str bytes, vocab_error *err) {
    while (bytes.n) {
        size_t n_now = VOCAB_MIN(bytes.n, b->n_buffer_bytes - to->buffer.n);
        if (!VOCAB_RESERVE(&to->buffer, b->n_buffer_bytes - to->buffer.n)) return vocab_fail_memory(err);
        vocab_buf_add(&to->buffer, bytes.at, n_now);
        bytes = vocab_str_from(bytes, n_now);
        bool is_complete = to->n_written + to->buffer.n == to->n_bytes;
        if (to->buffer.n == b->n_buffer_bytes || is_complete) VOCAB_TRY(flush(b, to, err));
    }
    return VOCAB_OK;
}

vocab_status vocab_buckets_put(vocab_buckets *buckets, uint32_t number, vocab_str item, vocab_error *err) {
    bucket *to = &buckets->buckets.at[vocab_last_at_most(buckets->first_items.at, buckets->buckets.n, 1, number)];
    item_header header = {.number = number, .n_bytes = item.n};
    pthread_mutex_lock(&to->lock);
    vocab_status rc = append(buckets, to, (vocab_str){(const char *)&header, sizeof header}, err);
    if (!rc) rc = append(buckets, to, item, err);
    pthread_mutex_unlock(&to->lock);
    return rc;
}

/* ---- Taking ---- */

static item_header header_at(const vocab_buckets *b, size_t offset) {
    item_header header;
    memcpy(&header, b->loaded.at + offset, sizeof header);
    return header;
}

/* The ids get new checksums in the output, which must not vouch for what the disk has spoilt meanwhile. */
static vocab_status read_bucket(vocab_buckets *b, const bucket *from, vocab_error *err) {
    uint64_t checksum = 0;
    if (from->n_written != from->n_bytes || from->buffer.n)
        return vocab_fail(err, VOCAB_ERR_INTERNAL, "a bucket of the shuffle did not get the records that it should");
    b->loaded.n = 0;
    /* Room for any bucket, since growing would hold two of them at once. */
    if (!VOCAB_RESERVE(&b->loaded, b->n_largest_bytes)) return vocab_fail_memory(err);
    VOCAB_TRY(vocab_file_pread(b->file, from->offset, from->n_bytes, &b->loaded, err));
    for (size_t at = 0; at < b->loaded.n; at += b->n_buffer_bytes)
        vocab_digest_bytes(&checksum, b->loaded.at + at, VOCAB_MIN(b->n_buffer_bytes, b->loaded.n - at));
    if (checksum == from->checksum) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_IO, "the scratch file of the shuffle fails its checksum; suspect the disk");
}

static vocab_status load_next_bucket(vocab_buckets *b, vocab_error *err) {
    size_t first = b->first_items.at[b->n_loaded], n_items = b->first_items.at[b->n_loaded + 1] - first;
    VOCAB_TRY(read_bucket(b, &b->buckets.at[b->n_loaded++], err));
    if (!VOCAB_RESERVE(&b->offsets, n_items)) return vocab_fail_memory(err);
    for (size_t offset = 0; offset < b->loaded.n;) {
        item_header header = header_at(b, offset);
        b->offsets.at[header.number - first] = offset;
        offset += sizeof header + header.n_bytes;
    }
    return VOCAB_OK;
}

vocab_status vocab_buckets_take(vocab_buckets *buckets, vocab_buf *out, vocab_error *err) {
    if (buckets->n_taken == buckets->first_items.at[buckets->n_loaded]) VOCAB_TRY(load_next_bucket(buckets, err));
    size_t offset = buckets->offsets.at[buckets->n_taken++ - buckets->first_items.at[buckets->n_loaded - 1]];
    vocab_buf_add(out, buckets->loaded.at + offset + sizeof(item_header), header_at(buckets, offset).n_bytes);
    return out->failed ? vocab_fail_memory(err) : VOCAB_OK;
}
