/* vocabc inspect */
#include "cmd/arguments.h"
#include "cmd/console.h"
#include "cmd/folder.h"

static const vocab_option histogram_option = {
    .name = "histogram", .value_name = "FIELD", .help = "print id<TAB>count<TAB>token for each id in it"};
static const vocab_option json_option = {.name = "json", .help = "print the summary as JSON"};

static vocab_status print(const vocab_dataset *dataset, const arguments *args, vocab_error *err) {
    const setting *histogram = find_setting(args, &histogram_option);
    bool json = find_setting(args, &json_option);
    if (!histogram) return vocab_dataset_summary(dataset, json, write_stdout, NULL, err);
    if (json) return vocab_fail(err, VOCAB_ERR_USAGE, "--histogram has no JSON form; leave out --json");
    return vocab_dataset_histogram(dataset, histogram->value, write_stdout, NULL, err);
}

static int run(const arguments *args) {
    return print_folder(args, print);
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
    .run = run,
};
