/* vocabc check */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_check);
}

const command check_command = {
    .name = "check",
    .usage = "CORPUS... --vocab PATH --embedding-size N [OPTIONS]",
    .summary = "make the same checks, and write nothing",
    .description = "Tokenizes a corpus and checks every id against the model's tables.\n" CORPUS_FORMATS,
    .examples = "  # Start training only if the data fits\n"
                "  vocabc check data/ --vocab tokenizer.json --embedding-size 50257 && ./train.sh\n\n"
                "  # Labels too, where -1 marks a record that has none\n"
                "  vocabc check reviews.jsonl --vocab tokenizer.json --embedding-size 30522 \\\n"
                "      --label label --head-size 3 --ignore-index=-1 --json > report.json\n",
    .job = VOCAB_CHECK,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
