/* Nothing here is locked or trusted: if the earlier run is of another job, comparing their identities will show it. */
#include "checkpoint/earlier_date.h"

#include "checkpoint/identity.h"
#include "checkpoint/journal.h"
#include "shard/parts.h"

/* Each leaves *date alone if it is set already, or if the file has none. */
static vocab_status read_journal(const char *dir, const char *name, vocab_date *date, vocab_error *err) {
    vocab_journal journal = {0};
    if (*date) return VOCAB_OK;
    vocab_status rc = vocab_journal_read(&journal, dir, name, err);
    if (!rc) rc = vocab_journal_next(&journal, err);
    if (!rc && journal.kind == VOCAB_ENTRY_JOB)
        *date = vocab_identity_from(vocab_buf_str(&journal.entry)).options[VOCAB_OPT_DATE];
    vocab_journal_free(&journal);
    return rc;
}

static vocab_status read_parts(const char *output, vocab_date *date, vocab_error *err) {
    vocab_parts parts = {0};
    vocab_path dir;
    vocab_status rc = vocab_parts_list(output, &parts, err);
    for (size_t i = 0; !rc && !*date && i < parts.n; i++) {
        rc = vocab_part_folder(&dir, output, parts.at[i], err);
        if (!rc) rc = read_journal(dir.text, VOCAB_REPORT_NAME, date, err);
        if (!rc) rc = read_journal(dir.text, VOCAB_JOURNAL_NAME, date, err);
    }
    free(parts.at);
    return rc;
}

/* Damage is left for the run to report. */
static vocab_status read_manifest(const char *output, vocab_date *date, vocab_error *err) {
    const vocab_str option = vocab_str_of("--date=");
    vocab_path path;
    bool exists;
    VOCAB_TRY(vocab_path_join(&path, output, VOCAB_MANIFEST_NAME, err));
    VOCAB_TRY(vocab_path_find(path.text, &exists, err));
    if (*date || !exists) return VOCAB_OK;
    vocab_manifest *manifest = calloc(1, sizeof *manifest);
    if (!manifest) return vocab_fail_memory(err);
    vocab_status rc = vocab_manifest_read(path.text, manifest, err);
    const vocab_strings *options = &manifest->provenance.options;
    for (size_t i = 0; !rc && i < options->n; i++)
        if (vocab_str_starts(vocab_str_of(options->at[i]), option)) vocab_date_parse(options->at[i] + option.n, date);
    vocab_manifest_free(manifest);
    free(manifest);
    return rc == VOCAB_ERR_DAMAGED ? VOCAB_OK : rc;
}

vocab_status vocab_take_earlier_date(const vocab_job *job, vocab_date *date, vocab_error *err) {
    const char *output = job->settings[VOCAB_OPT_OUTPUT].text;
    bool resumes = job->settings[VOCAB_OPT_RESUME].is_given;
    vocab_date earlier = 0;
    vocab_path staging;
    VOCAB_TRY(vocab_path_join(&staging, output, VOCAB_STAGING_NAME, err));
    if (job->settings[VOCAB_OPT_PART].is_given)
        VOCAB_TRY(read_parts(output, &earlier, err));
    else if (resumes)
        VOCAB_TRY(read_journal(staging.text, VOCAB_JOURNAL_NAME, &earlier, err));
    if (resumes && !job->settings[VOCAB_OPT_FORCE].is_given) VOCAB_TRY(read_manifest(output, &earlier, err));
    if (earlier) *date = earlier;
    return VOCAB_OK;
}
