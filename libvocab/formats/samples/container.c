/* The container of MDS shards and litdata's chunks. A segment is a whole file, and a chunk's `lengths` are the sizes of
 * its samples, in bytes. */
#include <inttypes.h>

#include "formats/samples/cells.h"
#include "formats/samples/stream.h"

/* litdata may keep a chunk's offsets plain and compress its samples, some in each zstd frame. Such a chunk starts so.
 * The offsets follow, counted from the first sample, then a table of the frames, and then those. */
#define FRAMED_MAGIC "LDFZ"
typedef struct {
    char magic[4], version[8];
    uint32_t n_samples, n_samples_per_frame, n_frames;
} framed_header;

enum { FRAME_ENTRY_BYTES = 24 };

typedef struct {
    vocab_sample_stream stream;
    vocab_buf offsets;
    uint64_t next_sample, n_bytes_told;
} shard_reader;

static uint32_t offset_of(const shard_reader *reader, uint64_t sample) {
    return vocab_load_u32(reader->offsets.at + sample * sizeof(uint32_t));
}

/* ---- Opening ---- */

static vocab_status inspect(vocab_input *input, vocab_error *err) {
    if (input->samples) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_USAGE,
                      "%s is read as %s only through an " VOCAB_SAMPLES_INDEX
                      " that lists it; name the folder that has one",
                      input->path, input->format->name);
}

static vocab_status check_columns(const vocab_segment *segment, vocab_error *err) {
    const vocab_sample_shard *shard = segment->input->samples;
    for (size_t i = 0; i < segment->columns->n; i++) {
        int place = vocab_sample_column_named(shard, segment->columns->names[i]);
        if (place < 0 || shard->columns[place].kind != VOCAB_SAMPLE_UNREAD) continue;
        return vocab_fail(
            err, VOCAB_ERR_UNSUPPORTED,
            "%s: the column \"%s\" is stored as %s, and vocabc reads only numbers, and arrays of them with one axis",
            segment->input->split, shard->columns[place].name, shard->columns[place].encoding);
    }
    return VOCAB_OK;
}

/* Reads up to the first sample. */
static vocab_status read_header(shard_reader *reader, vocab_buf *scratch, vocab_error *err) {
    vocab_sample_stream *stream = &reader->stream;
    framed_header header = {0};
    VOCAB_TRY(vocab_sample_stream_read(stream, sizeof header.n_samples, scratch, err));
    header.n_samples = vocab_load_u32(scratch->at);
    bool is_framed = !stream->decoder && vocab_str_is(vocab_buf_str(scratch), FRAMED_MAGIC);
    if (is_framed) {
        VOCAB_TRY(vocab_sample_stream_read(stream, sizeof header - scratch->n, scratch, err));
        memcpy(&header, scratch->at, sizeof header);
    }
    if (header.n_samples != stream->input->samples->n_samples)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "it counts %" PRIu32 " samples, but its index %" PRIu64,
                          header.n_samples, stream->input->samples->n_samples);
    VOCAB_TRY(vocab_sample_stream_read(stream, (header.n_samples + 1ull) * sizeof(uint32_t), &reader->offsets, err));
    if (is_framed) {
        VOCAB_TRY(vocab_sample_stream_read(stream, (size_t)header.n_frames * FRAME_ENTRY_BYTES, scratch, err));
        return vocab_sample_stream_decompress(stream, err);
    }
    uint64_t n_header_bytes = scratch->n + reader->offsets.n;
    if (offset_of(reader, 0) < n_header_bytes)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "its first sample starts inside its header");
    return vocab_sample_stream_read(stream, offset_of(reader, 0) - n_header_bytes, scratch, err); /* MDS's settings */
}

static vocab_status open_segment(vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    const vocab_sample_shard *shard = segment->input->samples;
    shard_reader *reader = segment->state = calloc(1, sizeof *reader);
    if (!reader) return vocab_fail_memory(err);
    /* A peek also looks at columns that the run will not read. */
    if (!segment->is_peek) VOCAB_TRY(check_columns(segment, err));
    for (size_t i = 0; i < shard->n_columns; i++)
        vocab_buf_add(&chunk->names, shard->columns[i].name, strlen(shard->columns[i].name) + 1);
    chunk->fingerprint = shard->fingerprint;
    if (!shard->has_hash) chunk->caveat = "its index gives it no xxh64 hash, so an id that has changed may not show";
    VOCAB_TRY(vocab_sample_stream_open(&reader->stream, segment->input, err));
    return read_header(reader, &chunk->storage, err);
}

static void close_segment(void *state) {
    shard_reader *reader = state;
    vocab_sample_stream_close(&reader->stream);
    free(reader->offsets.at);
    free(reader);
}

/* ---- Chunks ---- */

static vocab_status next_chunk(vocab_segment *segment, vocab_chunk *chunk, vocab_error *err) {
    if (!segment->state) VOCAB_TRY(open_segment(segment, chunk, err));
    shard_reader *reader = segment->state;
    uint64_t n_samples = segment->input->samples->n_samples, n_bytes = 0;
    for (; reader->next_sample < n_samples && n_bytes + chunk->lengths.n < VOCAB_CHUNK_BYTES; reader->next_sample++) {
        uint32_t start = offset_of(reader, reader->next_sample), end = offset_of(reader, reader->next_sample + 1);
        if (end < start || end - start >= VOCAB_MAX_RECORD_BYTES)
            return vocab_fail(err, VOCAB_ERR_DAMAGED, "its sample %" PRIu64 " ends before it starts, or 1 GiB after",
                              reader->next_sample);
        VOCAB_PUSH(&chunk->lengths, end - start);
        n_bytes += end - start;
    }
    chunk->storage.n = 0;
    VOCAB_TRY(vocab_sample_stream_read(&reader->stream, n_bytes, &chunk->storage, err));
    chunk->ends_segment = reader->next_sample == n_samples;
    if (chunk->ends_segment) VOCAB_TRY(vocab_sample_stream_finish(&reader->stream, err));
    chunk->n_bytes = reader->stream.n_bytes_read - reader->n_bytes_told;
    reader->n_bytes_told += chunk->n_bytes;
    return VOCAB_OK;
}

/* ---- Records ---- */

static vocab_status start(vocab_record_reader *reader, vocab_error *err) {
    (void)err;
    reader->rest = vocab_buf_str(&reader->chunk->storage);
    for (size_t i = 0; i < reader->columns->n; i++)
        reader->states[i].place = vocab_sample_column_named(reader->chunk->input->samples, reader->columns->names[i]);
    return VOCAB_OK;
}

static bool next(vocab_record_reader *reader, vocab_record *out) {
    if (reader->n_taken == reader->chunk->lengths.n) return false;
    vocab_str sample = vocab_str_slice(reader->rest, 0, reader->chunk->lengths.at[reader->n_taken++]);
    reader->rest = vocab_str_from(reader->rest, sample.n);
    vocab_sample_read(reader, sample, out);
    return true;
}

const vocab_container vocab_container_samples = {
    .inspect = inspect, .next_chunk = next_chunk, .close_segment = close_segment, .start = start, .next = next};
