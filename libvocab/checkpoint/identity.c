/* None of these digests goes into the published folder. */
#include "checkpoint/identity.h"

#include <stdio.h>
#include <zstd.h>

#include "base/digest.h"
#include "checkpoint/saved_state.h"
#include "options/job_provenance.h"

enum {
    WHOLLY_HASHED_BYTES = 256 << 20, /* reading a larger input twice would cost more than it saves */
    END_BYTES = 4096,
    READ_BYTES = 1 << 20,
};

static uint64_t digest_option(vocab_option_id id, const vocab_setting *setting) {
    uint64_t digest = 0;
    if (id == VOCAB_OPT_CLASSES && setting->is_given && *setting->text == '@') return 1; /* a file, as for --vocab */
    if (vocab_option_is_operational(id)) return 0;
    switch (id) {
    case VOCAB_OPT_MODEL: /* the content of these files counts, in the plan's digest, and not their paths */
    case VOCAB_OPT_VOCAB:
    case VOCAB_OPT_CHAT_TEMPLATE:
    case VOCAB_OPT_PLAN: return setting->is_given;
    case VOCAB_OPT_EMBEDDING_SIZE: /* 0 for a reference, whose value counts in the field's digest */
    case VOCAB_OPT_HEAD_SIZE:
    case VOCAB_OPT_MAX_LENGTH:
    case VOCAB_OPT_ALLOW: /* by value, since one value has several spellings, and may be the default */
    case VOCAB_OPT_IGNORE_INDEX:
    case VOCAB_OPT_LEVEL:
    case VOCAB_OPT_TRAIN_ON:
    case VOCAB_OPT_SHARD_SIZE: return setting->number;
    case VOCAB_OPT_TEMPLATE_VAR:
        for (size_t i = 0; i < setting->texts.n; i++) vocab_digest_text(&digest, setting->texts.at[i]);
        return digest;
    default: vocab_digest_text(&digest, setting->text); return setting->is_given ? digest : 0;
    }
}

static void digest_field(uint64_t *digest, const vocab_field *field) {
    const uint64_t numbers[] = {field->role,
                                field->type,
                                field->table.n_rows,
                                field->limit.n_ids,
                                field->limit.is_hard,
                                field->n_embedding_rows,
                                field->special_ids.start.id,
                                field->special_ids.unknown.id};
    vocab_digest_bytes(digest, numbers, sizeof numbers);
    vocab_digest_text(digest, field->name);
    vocab_digest_number(digest, field->table.kind);
    vocab_digest_text(digest, field->table.size_from);
    if (!field->tokens) return;
    vocab_digest_buf(digest, &field->tokens->bytes);
    vocab_digest_bytes(digest, field->tokens->by_id.at, field->tokens->by_id.n * sizeof(vocab_token));
}

static void digest_faults(uint64_t *digest, const vocab_faults *faults) {
    for (size_t i = 0; i < faults->n; i++) {
        const vocab_fault *fault = &faults->at[i];
        const uint64_t numbers[] = {fault->code, fault->field, fault->is_error, fault->count};
        vocab_digest_bytes(digest, numbers, sizeof numbers);
    }
}

/* ---- The input ---- */

typedef enum { HASH_ALL, HASH_ENDS_AND_TIME, HASH_ENDS } hashed_content;

static vocab_status digest_range(uint64_t *digest, const char *path, uint64_t start, uint64_t end, vocab_error *err) {
    vocab_buf bytes = {0};
    vocab_status rc = VOCAB_OK;
    for (; !rc && start < end; start += bytes.n) {
        bytes.n = 0;
        rc = vocab_file_read_part(path, start, VOCAB_MIN(end - start, READ_BYTES), &bytes, err);
        vocab_digest_buf(digest, &bytes);
    }
    free(bytes.at);
    return rc;
}

/* A file that has gone counts as empty: a run that has already read it need not fail. */
static vocab_status digest_content(uint64_t *digest, const char *path, hashed_content hashed, vocab_error *err) {
    vocab_file_info info;
    VOCAB_TRY(vocab_path_probe(path, &info, err));
    if (vocab_path_is_url(path)) { /* its stamp stands for its content, and costs no download */
        vocab_digest_number(digest, info.stamp);
        return VOCAB_OK;
    }
    if (hashed == HASH_ALL) return digest_range(digest, path, 0, info.n_bytes, err);
    /* In whole seconds, since the nodes of a cluster may not agree on a finer time. */
    if (hashed == HASH_ENDS_AND_TIME && info.n_bytes) vocab_digest_number(digest, info.modified);
    uint64_t n_at_end = VOCAB_MIN(info.n_bytes, END_BYTES);
    VOCAB_TRY(digest_range(digest, path, 0, n_at_end, err));
    return digest_range(digest, path, info.n_bytes - n_at_end, info.n_bytes, err);
}

static vocab_status digest_files(vocab_identity *identity, const vocab_strings *paths, bool is_quick,
                                 vocab_error *err) {
    uint64_t n_bytes = 0;
    for (size_t i = 0; i < paths->n; i++) {
        vocab_file_info info;
        VOCAB_TRY(vocab_path_probe(paths->at[i], &info, err));
        n_bytes += info.n_bytes;
        vocab_digest_text(&identity->files, paths->at[i]);
        vocab_digest_number(&identity->files, n_bytes);
    }
    identity->is_by_time = n_bytes > WHOLLY_HASHED_BYTES;
    hashed_content hashed = identity->is_by_time ? HASH_ENDS_AND_TIME : HASH_ALL;
    if (is_quick) hashed = HASH_ENDS;
    for (size_t i = 0; i < paths->n; i++) VOCAB_TRY(digest_content(&identity->content, paths->at[i], hashed, err));
    return VOCAB_OK;
}

/* ---- The whole ---- */

uint64_t vocab_identity_build(void) {
    uint64_t digest = vocab_saved_layout();
    vocab_digest_text(&digest, VOCAB_VERSION);
    vocab_digest_number(&digest, ZSTD_versionNumber());
    return digest;
}

static vocab_identity identity_without_files(const vocab_job *job, const vocab_run_inputs *inputs,
                                             const vocab_run_state *state, const vocab_faults *static_faults) {
    vocab_identity identity = {.build = vocab_identity_build(), .plan = inputs->plan_digest, .part = state->part};
    for (vocab_option_id id = 0; id < VOCAB_N_OPTIONS; id++)
        identity.options[id] = digest_option(id, &job->settings[id]);
    identity.options[VOCAB_OPT_DATE] = state->request.date; /* given or not, and whole, for checkpoint/earlier_date.h */
    for (size_t i = 0; i < state->n_fields; i++) digest_field(&identity.plan, &state->fields[i]);
    digest_faults(&identity.plan, static_faults);
    return identity;
}

vocab_status vocab_identity_of(vocab_identity *identity, const vocab_job *job, const vocab_run_inputs *inputs,
                               const vocab_run_state *state, const vocab_faults *static_faults, vocab_error *err) {
    *identity = identity_without_files(job, inputs, state, static_faults);
    return digest_files(identity, &inputs->files.paths, false, err);
}

vocab_status vocab_job_digest(const vocab_job *job, const vocab_run_inputs *inputs, const vocab_run_state *state,
                              uint64_t *digest, vocab_error *err) {
    *digest = 0;
    if (inputs->has_pipe) return VOCAB_OK;
    vocab_identity identity = identity_without_files(job, inputs, state, &state->faults);
    VOCAB_TRY(digest_files(&identity, &inputs->files.paths, true, err));
    vocab_digest_bytes(digest, &identity, sizeof identity);
    return VOCAB_OK;
}

vocab_identity vocab_identity_from(vocab_str bytes) {
    vocab_identity identity = {0};
    if (bytes.n == sizeof identity) memcpy(&identity, bytes.at, bytes.n);
    return identity;
}

static const char *other_difference(const vocab_identity *a, const vocab_identity *b) {
    if (a->files != b->files) return "the input's files differ in name, number or size";
    if (a->content != b->content && !a->is_by_time) return "the input's content differs";
    if (a->content != b->content) return "the input's files differ in content, or in the time of their last change";
    if (a->part.index != b->part.index || a->part.count != b->part.count) return "--part differs";
    return a->plan != b->plan ? "the model, the vocab, the plan or a weight differs" : "";
}

vocab_difference vocab_identity_compare(const vocab_identity *a, const vocab_identity *b) {
    vocab_difference difference;
    size_t option = 0;
    while (option < VOCAB_N_OPTIONS && a->options[option] == b->options[option]) option++;
    if (a->build != b->build)
        snprintf(difference.text, sizeof difference.text, "the version of vocabc or of zstd differs");
    else if (option < VOCAB_N_OPTIONS)
        snprintf(difference.text, sizeof difference.text, "--%s differs", vocab_option_at(option)->name);
    else
        snprintf(difference.text, sizeof difference.text, "%s", other_difference(a, b));
    return difference;
}
