/* The figures of a run that made labels of chats. */
#pragma once

#include "findings/findings.h"

/* A sentence, without its end. The report must have chats. */
void vocab_chats_describe(vocab_buf *out, const vocab_report *report);

/* An object, or null if the report has no chats. */
void vocab_chats_add_json(vocab_buf *out, const vocab_report *report);
