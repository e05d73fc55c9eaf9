/* vocabc export */
#include "cmd/job.h"

static int run(const arguments *args) {
    return run_job(args, vocab_export);
}

const command export_command = {
    .name = "export",
    .usage = "DIR... --format NAME -o PATH [OPTIONS]",
    .summary = "write compiled shards in a trainer's format",
    .description = "Verifies a compiled folder and writes its ids for a trainer, whole or not at\n"
                   "all. The formats are:\n\n"
                   "  bin, npy, llmc   one flat file: bare ids, a NumPy array, or for llm.c\n"
                   "  megatron         PATH.bin and PATH.idx\n"
                   "  datatrove        PATH.ds, with its index and metadata\n"
                   "  arrow            a folder for datasets.load_from_disk, with every field\n"
                   "  parquet          one file, with every field\n"
                   "  mds              a folder for MosaicML's StreamingDataset, with every field\n",
    .examples = "  # For nanoGPT\n"
                "  vocabc export out --format bin -o train.bin\n\n"
                "  # For Megatron, which then takes data/web as its data path\n"
                "  vocabc export out --format megatron -o data/web\n",
    .job = VOCAB_EXPORT,
    .own = {&report_json_option, &report_html_option},
    .run = run,
};
