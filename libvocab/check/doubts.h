/* The warnings that only a whole vocab or a whole histogram shows. */
#pragma once

#include "check/evidence.h"

/* Call it once the evidence has its counts. */
void vocab_raise_doubts(vocab_evidence *evidence);
