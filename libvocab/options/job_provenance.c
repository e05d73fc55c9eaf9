/* Picks the options that describe the data, and gives each path its public name. */
#include "options/job_provenance.h"

#include <stdio.h>

#include "shard/public_name.h"

bool vocab_option_is_operational(vocab_option_id id) {
    switch (id) {
    case VOCAB_OPT_OUTPUT:
    case VOCAB_OPT_BAD_RECORDS:
    case VOCAB_OPT_FORCE:
    case VOCAB_OPT_RESUME:
    case VOCAB_OPT_PART:
    case VOCAB_OPT_DEVICE:
    case VOCAB_OPT_THREADS: return true;
    default: return false;
    }
}

/* A size may be a reference into a file. */
static bool takes_path(const vocab_option *option) {
    vocab_str kind = vocab_str_of(option->value_name);
    return vocab_str_is(kind, "PATH") || vocab_str_is(kind, "FILE") || vocab_str_is(kind, "SIZE");
}

static void add_value(vocab_provenance *provenance, vocab_option_id id, const char *text) {
    const vocab_option *option = vocab_option_at(id);
    int n_marks = id == VOCAB_OPT_CLASSES && *text == '@'; /* which then names a file */
    char *value = n_marks || takes_path(option) ? vocab_public_name(text + n_marks) : strdup(text);
    vocab_strings_take(&provenance->options,
                       value ? vocab_format("--%s=%.*s%s", option->name, n_marks, text, value) : NULL);
    free(value);
}

void vocab_job_provenance(const vocab_job *job, vocab_command command, vocab_provenance *out) {
    snprintf(out->command, sizeof out->command, "%s", vocab_command_name(command));
    for (size_t i = 0; i < job->inputs.n; i++) vocab_strings_take(&out->inputs, vocab_public_name(job->inputs.at[i]));
    for (vocab_option_id id = 0; id < VOCAB_N_OPTIONS; id++) {
        const vocab_setting *setting = &job->settings[id];
        if (!setting->is_given || vocab_option_is_operational(id)) continue;
        for (size_t i = 0; i < setting->texts.n; i++) add_value(out, id, setting->texts.at[i]);
        if (!setting->text) vocab_provenance_add_option(out, vocab_option_at(id)->name, NULL);
    }
}
