/* vocabc dump */
#include "cmd/arguments.h"
#include "cmd/console.h"
#include "cmd/folder.h"

static const vocab_option decode_option = {.name = "decode", .help = "add each id's token, as FIELD_tokens"};

static vocab_status print(const vocab_dataset *dataset, const arguments *args, vocab_error *err) {
    return vocab_dataset_dump(dataset, find_setting(args, &decode_option), write_stdout, NULL, err);
}

static int run(const arguments *args) {
    return print_folder(args, print);
}

const command dump_command = {
    .name = "dump",
    .usage = "DIR [OPTIONS]",
    .summary = "print a compiled folder's records as JSON Lines",
    .description = "Prints a JSON object for each record, with a key for each field.\n",
    .examples = "  vocabc dump out > ids.jsonl\n\n"
                "  # How the first record was split\n"
                "  vocabc dump out --decode | head -n 1\n",
    .own = {&decode_option},
    .run = run,
};
