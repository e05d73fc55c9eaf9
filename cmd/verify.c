/* vocabc verify */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_verify);
}

const command verify_command = {
    .name = "verify",
    .usage = "DIR... [OPTIONS]",
    .summary = "decode and recount compiled shards, for damage or for another model",
    .description = "Checks every byte of a compiled folder, and recounts its ids. They must fit the\n"
                   "sizes that are given, or else those that the folder was compiled for.\n",
    .examples = "  # After a copy\n"
                "  vocabc verify out\n\n"
                "  # Before training another model on the same shards\n"
                "  vocabc verify out --embedding-size 32000\n",
    .job = VOCAB_VERIFY,
    .own = {&report_json_option},
    .run = run,
};
