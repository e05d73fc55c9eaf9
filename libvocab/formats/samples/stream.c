/* A shard is never held whole, since many are read at once. */
#include "formats/samples/stream.h"

enum { READ_BYTES = 1 << 20 };

vocab_status vocab_sample_stream_open(vocab_sample_stream *stream, const vocab_input *input, vocab_error *err) {
    stream->input = input;
    if (input->samples->has_hash && !(stream->hash = XXH64_createState())) return vocab_fail_memory(err);
    if (stream->hash) XXH64_reset(stream->hash, 0);
    VOCAB_TRY(vocab_file_open(input->path, VOCAB_OPEN_READ, &stream->file, err));
    return input->samples->is_compressed ? vocab_sample_stream_decompress(stream, err) : VOCAB_OK;
}

void vocab_sample_stream_close(vocab_sample_stream *stream) {
    vocab_file_close(&stream->file);
    if (stream->decoder) stream->compression->close(stream->decoder);
    XXH64_freeState(stream->hash);
    free(stream->compressed.at);
}

/* Appends up to n_bytes of the file as it is stored. */
static vocab_status read_stored(vocab_sample_stream *stream, size_t n_bytes, vocab_buf *out, vocab_error *err) {
    n_bytes = VOCAB_MIN(n_bytes, stream->input->n_bytes - stream->n_bytes_read);
    VOCAB_TRY(vocab_file_pread(stream->file, stream->n_bytes_read, n_bytes, out, err));
    stream->n_bytes_read += n_bytes;
    return VOCAB_OK;
}

static vocab_status refill(vocab_sample_stream *stream, vocab_error *err) {
    stream->compressed.n = 0;
    VOCAB_TRY(read_stored(stream, READ_BYTES, &stream->compressed, err));
    stream->decoding.in = vocab_buf_str(&stream->compressed);
    stream->decoding.is_last_input = stream->n_bytes_read == stream->input->n_bytes;
    return VOCAB_OK;
}

vocab_status vocab_sample_stream_decompress(vocab_sample_stream *stream, vocab_error *err) {
    VOCAB_TRY(refill(stream, err));
    if (!(stream->compression = vocab_compression_by_magic(stream->decoding.in)))
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is not compressed as its index says");
    return (stream->decoder = stream->compression->open()) ? VOCAB_OK : vocab_fail_memory(err);
}

/* Appends up to n_bytes; fewer only at the end. */
static vocab_status read_decompressed(vocab_sample_stream *stream, size_t n_bytes, vocab_buf *out, vocab_error *err) {
    vocab_decoding *io = &stream->decoding;
    while (n_bytes) {
        size_t n_room = VOCAB_MIN(n_bytes, READ_BYTES); /* a damaged size must not be allocated before it is read */
        if (!VOCAB_RESERVE(out, n_room)) return vocab_fail_memory(err);
        if (!io->in.n && !io->is_last_input) VOCAB_TRY(refill(stream, err));
        bool had_input = io->in.n;
        io->out = out->at + out->n;
        io->n_room = n_room;
        VOCAB_TRY(stream->compression->decode(stream->decoder, io, err));
        if (!had_input && io->n_room == n_room) break;
        out->n += n_room - io->n_room;
        n_bytes -= n_room - io->n_room;
    }
    return VOCAB_OK;
}

static vocab_status read_up_to(vocab_sample_stream *stream, size_t n_bytes, vocab_buf *out, vocab_error *err) {
    return (stream->decoder ? read_decompressed : read_stored)(stream, n_bytes, out, err);
}

vocab_status vocab_sample_stream_read(vocab_sample_stream *stream, size_t n_bytes, vocab_buf *out, vocab_error *err) {
    size_t start = out->n;
    VOCAB_TRY(read_up_to(stream, n_bytes, out, err));
    if (out->n - start < n_bytes) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is cut short");
    if (stream->hash && n_bytes) XXH64_update(stream->hash, out->at + start, n_bytes);
    return VOCAB_OK;
}

vocab_status vocab_sample_stream_finish(vocab_sample_stream *stream, vocab_error *err) {
    vocab_buf rest = {0};
    vocab_status rc = read_up_to(stream, 1, &rest, err);
    free(rest.at);
    if (rc) return rc;
    if (rest.n) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it goes on after its last sample");
    if (stream->decoder && !stream->decoding.is_whole) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is cut short");
    if (stream->hash && XXH64_digest(stream->hash) != stream->input->samples->hash)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "it fails the hash in its index");
    return VOCAB_OK;
}
