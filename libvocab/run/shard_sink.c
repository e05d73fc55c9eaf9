/* A compiled folder as a sink: each batch becomes a group of blocks. */
#include "base/pipeline.h"
#include "run/sink.h"

typedef struct {
    vocab_group group;
    uint64_t offset; /* in its shard */
} slot_state;

typedef struct {
    vocab_sink base;
    vocab_level level;
    size_t n_workers;
    slot_state *slots;
    vocab_packer **packers;
} shard_sink;

static vocab_status prepare(vocab_sink *base, size_t worker, size_t slot, const vocab_batch *batch, vocab_error *err) {
    shard_sink *sink = (shard_sink *)base;
    vocab_packer **packer = &sink->packers[worker];
    if (!*packer && !(*packer = vocab_packer_new(sink->level))) return vocab_fail_memory(err);
    const vocab_layout *layout = &vocab_writer_manifest(base->writer)->layout;
    return vocab_group_pack(*packer, layout, batch->data, &sink->slots[slot].group, err);
}

static vocab_status place(vocab_sink *base, size_t slot, const vocab_unit_extent *extent, bool *is_full,
                          vocab_error *err) {
    shard_sink *sink = (shard_sink *)base;
    (void)extent;
    return vocab_writer_place(base->writer, &sink->slots[slot].group, &sink->slots[slot].offset, is_full, err);
}

static vocab_status write_group(vocab_sink *base, size_t slot, vocab_error *err) {
    shard_sink *sink = (shard_sink *)base;
    return vocab_writer_write(base->writer, &sink->slots[slot].group, sink->slots[slot].offset, err);
}

vocab_status vocab_publish_shards(vocab_writer *writer, const vocab_field_histograms *histograms, vocab_report *report,
                                  vocab_error *err) {
    vocab_writer_note_lengths(writer, histograms->lengths);
    VOCAB_TRY(vocab_writer_publish(writer, report->stats, histograms->counts, err));
    report->n_shards = vocab_writer_manifest(writer)->shards.n;
    report->n_output_bytes = vocab_manifest_bytes(vocab_writer_manifest(writer));
    return VOCAB_OK;
}

static vocab_status publish(vocab_sink *base, const vocab_field_histograms *histograms, vocab_report *report,
                            vocab_error *err) {
    return vocab_publish_shards(base->writer, histograms, report, err);
}

static void free_sink(vocab_sink *base) {
    shard_sink *sink = (shard_sink *)base;
    vocab_writer_free(base->writer);
    vocab_staging_free(base->staging);
    for (size_t i = 0; i < vocab_pipeline_slots(sink->n_workers); i++) vocab_group_free(&sink->slots[i].group);
    for (size_t i = 0; i < sink->n_workers; i++) vocab_packer_free(sink->packers[i]);
    free(sink->slots);
    free(sink->packers);
    free(sink);
}

vocab_status vocab_shard_sink_open(const vocab_sink_options *options, vocab_sink **out, vocab_error *err) {
    static const vocab_sink_kind kind = {
        .prepare = prepare, .place = place, .write = write_group, .publish = publish, .free = free_sink};
    const vocab_setting *settings = options->job->settings;
    shard_sink *sink = calloc(1, sizeof *sink);
    if (!sink) return vocab_fail_memory(err);
    *out = &sink->base;
    sink->base.kind = &kind;
    sink->level = settings[VOCAB_OPT_LEVEL].number;
    sink->slots = calloc(vocab_pipeline_slots(options->n_workers), sizeof *sink->slots);
    sink->packers = calloc(options->n_workers, sizeof *sink->packers);
    if (!sink->slots || !sink->packers) return vocab_fail_memory(err);
    sink->n_workers = options->n_workers;
    vocab_staging_options where = {
        .dir = settings[VOCAB_OPT_OUTPUT].text,
        .force = settings[VOCAB_OPT_FORCE].is_given,
        .resumes = settings[VOCAB_OPT_RESUME].is_given,
        .part = vocab_job_part(options->job),
        .job_digest = options->job_digest,
    };
    VOCAB_TRY(vocab_staging_open(&where, &sink->base.staging, err));
    vocab_writer_options writing = {
        .staging = sink->base.staging,
        .n_shard_bytes = settings[VOCAB_OPT_SHARD_SIZE].number,
        .fields = options->fields,
        .n_fields = options->n_fields,
        .provenance = options->provenance,
    };
    return vocab_writer_open(&writing, &sink->base.writer, err);
}
