/* vocabc compile */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_compile);
}

const command compile_command = {
    .name = "compile",
    .usage = "CORPUS... --model PATH -o DIR [OPTIONS]",
    .summary = "tokenize a corpus, check every id, and write shards if all fit",
    .description = "Tokenizes a corpus and checks every id against the model's tables. If all fit,\n"
                   "it writes compressed shards; if not, it says where and why, and writes nothing.\n" CORPUS_FORMATS,
    .examples = "  # Text for a language model, with an end token after each document\n"
                "  vocabc compile data/ --model my-model/ --append-eos -o out\n\n"
                "  # Labelled text for a classifier with three classes\n"
                "  vocabc compile reviews.jsonl --vocab tokenizer.json --embedding-size 30522 \\\n"
                "      --label label --head-size 3 -o out\n\n"
                "  # One split of a Hugging Face dataset, with its text in a nested column\n"
                "  vocabc compile news/ --split train --text article.body \\\n"
                "      --vocab tokenizer.json --embedding-size 50257 -o out\n",
    .job = VOCAB_COMPILE,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
