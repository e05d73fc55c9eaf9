/* vocabc inspect and vocabc dump, which print what one compiled folder holds. */
#include "cmd/arguments.h"
#include "cmd/console.h"
#include "options/values.h"
#include "report/dump.h"

typedef vocab_status folder_printer(const vocab_dataset *dataset, const arguments *args, vocab_error *err);

/* Gives the exit status. */
static int print_folder(const arguments *args, folder_printer *print) {
    vocab_error err;
    vocab_dataset *dataset = NULL;
    vocab_status rc =
        args->operands.n == 1
            ? vocab_dataset_open(args->operands.at[0], &dataset, &err)
            : vocab_fail(&err, VOCAB_ERR_USAGE, "name one folder that compile wrote; %zu were given", args->operands.n);
    if (!rc) rc = print(dataset, args, &err);
    vocab_dataset_free(dataset);
    /* Only a failed write stops these calls, and finish_stdout judges that. */
    return rc && rc != VOCAB_ERR_STOPPED ? print_error(&err) : EXIT_FITS;
}

/* ---- inspect ---- */

static const vocab_option histogram_option = {
    .name = "histogram", .value_name = "FIELD", .help = "print id<TAB>count<TAB>token for each id in it"};
static const vocab_option json_option = {.name = "json", .help = "print the summary as JSON"};

static vocab_status print_inspect(const vocab_dataset *dataset, const arguments *args, vocab_error *err) {
    const setting *histogram = find_setting(args, &histogram_option);
    bool json = find_setting(args, &json_option);
    if (!histogram) return vocab_dataset_summary(dataset, json, write_stdout, NULL, err);
    if (json) return vocab_fail(err, VOCAB_ERR_USAGE, "--histogram has no JSON form; leave out --json");
    return vocab_dataset_histogram(dataset, histogram->value, write_stdout, NULL, err);
}

static int run_inspect(const arguments *args) {
    return print_folder(args, print_inspect);
}

const command inspect_command = {
    .name = "inspect",
    .usage = "DIR [OPTIONS]",
    .summary = "show what a compiled folder holds",
    .description = "Shows a compiled folder's records, fields and sizes. It reads no shard.\n",
    .examples = "  vocabc inspect out\n\n"
                "  # The ten commonest tokens\n"
                "  vocabc inspect out --histogram input_ids | sort -k2,2nr | head\n",
    .own = {&histogram_option, &json_option},
    .run = run_inspect,
};

/* ---- dump ---- */

static const vocab_option decode_option = {.name = "decode", .help = "add each id's token, as FIELD_tokens"};
static const vocab_option show_option = {.name = "show", .help = "print text with its targets marked, and no JSON"};
static const vocab_option limit_option = {.name = "limit", .value_name = "N", .help = "print only the first N records"};

static vocab_status print_dump(const vocab_dataset *dataset, const arguments *args, vocab_error *err) {
    const setting *limit = find_setting(args, &limit_option);
    int64_t n_most_records = INT64_MAX;
    if (limit) VOCAB_TRY(vocab_parse_count(&limit_option, limit->value, &n_most_records, err));
    vocab_dump_options options = {.decodes = find_setting(args, &decode_option),
                                  .shows_text = find_setting(args, &show_option),
                                  .colours = stdout_takes_colour(),
                                  .n_most_records = n_most_records};
    if (options.decodes && options.shows_text)
        return vocab_fail(err, VOCAB_ERR_USAGE, "--decode adds to the JSON, which --show replaces; give one of them");
    return vocab_dump(dataset, options, write_stdout, NULL, err);
}

static int run_dump(const arguments *args) {
    return print_folder(args, print_dump);
}

const command dump_command = {
    .name = "dump",
    .usage = "DIR [OPTIONS]",
    .summary = "print a compiled folder's records as JSON Lines, or as text",
    .description = "Prints a JSON object for each record, with a key for each field. With --show it\n"
                   "prints their text, with the ids that carry loss between brackets.\n",
    .examples = "  vocabc dump out > ids.jsonl\n\n"
                "  # How the first record was split\n"
                "  vocabc dump out --decode --limit 1\n\n"
                "  # What a model would learn from the first three\n"
                "  vocabc dump out --show --limit 3\n",
    .own = {&decode_option, &show_option, &limit_option},
    .run = run_dump,
};
