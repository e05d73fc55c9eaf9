/* vocabc merge */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_merge_parts);
}

const command merge_command = {
    .name = "merge",
    .usage = "DIR [OPTIONS]",
    .summary = "publish the parts of a cluster run, if all are there and fit",
    .description = "Joins what `compile --part` or `mix --part` has staged in DIR, and gives one\n"
                   "report for the whole. It rewrites no shard, and reads no corpus, vocab or model.\n"
                   "If a part is missing or refused, it publishes nothing and removes nothing.\n",
    .examples = "  # When every part of a compile into out has run\n"
                "  vocabc merge out --html report.html\n\n"
                "  # To list each bad record, with its place in the whole corpus\n"
                "  vocabc merge out --bad-records bad.jsonl\n",
    .job = VOCAB_MERGE,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
