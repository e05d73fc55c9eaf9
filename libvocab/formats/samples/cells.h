/* A sample's bytes as a record. */
#pragma once

#include "formats/reader.h"

/* The reader's columns must have their places among the shard's. */
void vocab_sample_read(vocab_record_reader *reader, vocab_str sample, vocab_record *out);
