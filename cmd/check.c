/* vocabc check */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_check);
}

const command check_command = {
    .name = "check",
    .usage = "[CORPUS...] --model PATH [OPTIONS]",
    .summary = "make the same checks, and write nothing",
    .description = "Tokenizes a corpus and checks every id against the model's tables. With no\n"
                   "corpus, checks the vocab and its special tokens.\n" CORPUS_FORMATS,
    .examples = "  # Start training only if the data fits\n"
                "  vocabc check data/ --model my-model/ && ./train.sh\n\n"
                "  # A model of your own, whose fields and sizes are in a plan file\n"
                "  vocabc check data/ --plan plan.yaml\n\n"
                "  # Sizes by number, and labels in which -1 marks a record that has none\n"
                "  vocabc check reviews.jsonl --vocab tokenizer.json --embedding-size 30522 \\\n"
                "      --label label --head-size 3 --ignore-index=-1 --json > report.json\n",
    .job = VOCAB_CHECK,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
