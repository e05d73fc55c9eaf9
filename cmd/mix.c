/* vocabc mix */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_mix_folders);
}

const command mix_command = {
    .name = "mix",
    .usage = "DIR[:WEIGHT]... -o DIR [OPTIONS]",
    .summary = "weight, deduplicate, split, pack and shuffle compiled folders",
    .description = "Reads compiled folders and writes one that is ready to train on, without\n"
                   "tokenizing again. Weights are shares of the ids. The total is the most that\n"
                   "repeats no source, unless --tokens sets it. With no weights, all is taken.\n",
    .examples = "  # Shuffle two folders into one\n"
                "  vocabc mix web code -o all\n\n"
                "  # For pre-training: writes run1/train and run1/validation\n"
                "  vocabc mix web:0.6 code:0.3 books:0.1 --tokens 10B --dedup \\\n"
                "      --validation 0.1% --pack 4096 -o run1\n",
    .job = VOCAB_MIX,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
