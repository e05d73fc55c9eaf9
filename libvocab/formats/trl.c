/* By default SFTTrainer cuts a row at 1,024 ids without its seq_lengths, and ignores completion_mask. */
#include "formats/trl.h"

#include "diagnostics/faults.h"

#define AS_THEY_ARE "SFTConfig(max_length=None, packing=False"

const char *vocab_trl_config(const vocab_field *fields, size_t n_fields) {
    if (vocab_find_field(fields, n_fields, "seq_lengths") == VOCAB_NO_FIELD) return NULL;
    if (vocab_find_field(fields, n_fields, "completion_mask") != VOCAB_NO_FIELD)
        return AS_THEY_ARE ", completion_only_loss=True)";
    if (vocab_find_field(fields, n_fields, "loss_mask") == VOCAB_NO_FIELD) return AS_THEY_ARE ")";
    return AS_THEY_ARE ")  # and dataset.rename_column(\"loss_mask\", \"assistant_masks\")";
}
