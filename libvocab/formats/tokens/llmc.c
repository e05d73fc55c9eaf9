/* llm.c's token files: a header, then the ids. */
#include <inttypes.h>

#include "formats/export.h"
#include "formats/tokens/token_file.h"

typedef struct {
    int32_t magic, version, n_ids, unused[253];
} llmc_header;

static const llmc_header of_uint16 = {.magic = 20240520, .version = 1}, of_uint32 = {.magic = 20240801, .version = 7};

/* ---- Reading ---- */

static bool has_magic(vocab_str head, llmc_header kind) {
    return head.n >= sizeof kind.magic && vocab_load_u32(head.at) == (uint32_t)kind.magic;
}

static bool recognizes(vocab_str head) {
    return has_magic(head, of_uint16) || has_magic(head, of_uint32);
}

static vocab_status open_llmc(vocab_token_file *file, vocab_str head, vocab_error *err) {
    llmc_header header;
    if (!recognizes(head)) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it lacks llm.c's magic number");
    if (head.n < sizeof header) return vocab_fail(err, VOCAB_ERR_DAMAGED, "it is cut short inside its header");
    memcpy(&header, head.at, sizeof header);
    bool is_narrow = has_magic(head, of_uint16);
    if (header.version != (is_narrow ? of_uint16 : of_uint32).version)
        return vocab_fail(err, VOCAB_ERR_DAMAGED, "its version, %d, does not go with its magic number", header.version);
    file->dtype = is_narrow ? VOCAB_UINT16 : VOCAB_UINT32;
    file->first_byte = sizeof header;
    file->n_ids = (uint32_t)header.n_ids;
    file->is_flat = true;
    return VOCAB_OK;
}

static const vocab_token_layout layout = {.open = open_llmc};

const vocab_corpus_format vocab_format_llmc = {
    .name = "llmc", .container = &vocab_container_tokens, .recognizes = recognizes, .layout = &layout};

/* ---- Writing ---- */

static vocab_status check_llmc(vocab_export_plan *plan, vocab_error *err) {
    if (plan->stats->n_ids <= INT32_MAX) return VOCAB_OK;
    return vocab_fail(err, VOCAB_ERR_LIMIT,
                      "an llmc file holds under 2^31 ids, and there are %" PRIu64 "; export it in several, with --part",
                      plan->stats->n_ids);
}

static vocab_status add_llmc_header(const vocab_export_plan *plan, vocab_export_batch *first, vocab_buf *out,
                                    vocab_error *err) {
    llmc_header header = plan->dtype.width == 2 ? of_uint16 : of_uint32;
    (void)first, (void)err;
    header.n_ids = plan->stats->n_ids;
    vocab_buf_add(out, &header, sizeof header);
    return VOCAB_OK;
}

const vocab_export_format vocab_export_llmc = {.name = "llmc",
                                               .files = {""},
                                               .joins_records = true,
                                               .dtypes = {VOCAB_UINT16, VOCAB_UINT32},
                                               .start = check_llmc,
                                               .add_header = add_llmc_header};
