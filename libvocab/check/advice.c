/* A finding has the catalogue's words, unless the evidence allows closer ones. */
#include "check/advice.h"

void vocab_advise(vocab_finding *finding, const vocab_evidence *evidence) {
    if (finding->code == VOCAB_ID_RANGE) {
        vocab_advise_range(finding, evidence);
        return;
    }
    const vocab_entry *entry = vocab_entry_at(finding->code);
    const char *message = entry->message, *help = entry->help;
    if (finding->code == VOCAB_UNKNOWN_SYMBOL && !evidence->fields[finding->field].tokens) {
        message = "a label is a string, not a number";
        help = "replace each label with the number of its class, counted from 0, without quotes";
    }
    if (finding->code == VOCAB_DAMAGED && evidence->is_compiled) {
        message = "the stored data is damaged";
        help = "copy the folder again from a sound copy, or compile it again with --force";
    }
    vocab_buf_add_text(&finding->message, message ? message : entry->summary);
    if (message && entry->counts) {
        vocab_buf_add_text(&finding->message, " in ");
        vocab_buf_add_count(&finding->message, finding->count, entry->counts);
    }
    vocab_buf_add_text(&finding->help, help ? help : entry->fixes);
}
