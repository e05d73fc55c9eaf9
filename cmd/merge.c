/* vocabc merge */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_merge_parts);
}

const command merge_command = {
    .name = "merge",
    .usage = "DIR [OPTIONS]",
    .summary = "publish the parts of a cluster run, if all are there and fit",
    .description = "Joins what `compile --part` has staged in DIR, and gives one report for the\n"
                   "whole corpus. It rewrites no shard, and reads no corpus, vocab or model. If a\n"
                   "part is missing or refused, it publishes nothing and removes nothing.\n",
    .examples = "  # Two parts, which may run at once on different machines\n"
                "  vocabc compile data/ --model gpt2/ -o out --part 0/2\n"
                "  vocabc compile data/ --model gpt2/ -o out --part 1/2\n"
                "  vocabc merge out --html report.html\n",
    .job = VOCAB_MERGE,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
