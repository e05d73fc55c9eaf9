/* vocabc verify */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_verify);
}

const command verify_command = {
    .name = "verify",
    .usage = "PATH... [OPTIONS]",
    .summary = "check stored ids: compiled shards, or another tool's token files",
    .description = "Checks every byte of a compiled folder, and recounts its ids. They must fit the\n"
                   "sizes that are given, or else those that the folder was compiled for.\n\n"
                   "Other tools' files need a model or a size. Their structure is checked too:\n\n" TOKEN_FORMATS
                   "  input_ids    in parquet, arrow, jsonl or a folder that datasets saved\n",
    .examples = "  # After a copy\n"
                "  vocabc verify out\n\n"
                "  # Before training another model on the same shards\n"
                "  vocabc verify out --embedding-size 32000\n\n"
                "  # nanoGPT's file; the vocab shows whether 16 bits were enough\n"
                "  vocabc verify train.bin --dtype uint16 --vocab tokenizer.json \\\n"
                "      --embedding-size 50304\n",
    .job = VOCAB_VERIFY,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
