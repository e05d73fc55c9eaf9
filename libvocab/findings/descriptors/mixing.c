/* Findings on the shares of a mix's sources. */
#include "findings/catalogue.h"

static void say_unused_source(const vocab_wording *w) {
    vocab_say_subject(w, "source", "gives nothing to the mixture", "give nothing to the mixture");
}

VOCAB_DESCRIBE(VOCAB_UNUSED_SOURCE) = {
    .name = "unused-source",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "source",
    .write_message = say_unused_source,
    .help = "check the weights, --tokens and the sources' paths",
    .summary = "a source of a mix gives no record",
    .causes = "Its share of the ids is less than half a record, or `--dedup` and `--validation` have left it none.",
    .fixes = "Raise its weight or `--tokens`, or leave the source out.",
};

static void say_many_epochs(const vocab_wording *w) {
    vocab_say_subject(w, "source", "is used more than 4 times over", "are used more than 4 times over");
}

VOCAB_DESCRIBE(VOCAB_MANY_EPOCHS) = {
    .name = "many-epochs",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "source",
    .write_message = say_many_epochs,
    .help = "lower --tokens or the source's weight, unless the model should learn it by heart",
    .summary = "a mix uses a source more than four times over",
    .causes =
        "`--tokens` and the weights ask a source for more than four times the ids that it has. Each further epoch "
        "teaches a model less, and it begins to memorize the text.",
    .fixes = "Lower `--tokens` or the source's weight, or add data of that kind.",
};
