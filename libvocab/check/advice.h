/* The words of each finding: what is wrong, and what to do about it. */
#pragma once

#include "check/findings.h"

/* Fills in the message, the notes, the help and the size needed, from the code, the count and the examples. */
void vocab_advise(vocab_finding *finding, const vocab_evidence *evidence);

/* The same for VOCAB_ID_RANGE. */
void vocab_advise_range(vocab_finding *finding, const vocab_evidence *evidence);
