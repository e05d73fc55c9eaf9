/* Python's str(), which shows the insides of lists and dicts by repr(). */
#pragma once

#include "jinja/python/types.h"

void vocab_jinja_write_str(vocab_jinja_runtime *rt, vocab_jinja_value value);

/* A string comes back as it is, so it stays marked safe. */
vocab_jinja_value vocab_jinja_str(vocab_jinja_runtime *rt, vocab_jinja_value value);
