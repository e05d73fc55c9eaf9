/* Python's json.dumps, which transformers puts in the place of Jinja's `tojson`. */
#pragma once

#include "jinja/python/types.h"

/* The keyword arguments of json.dumps. */
typedef struct {
    vocab_jinja_value ensure_ascii, indent, separators, sort_keys;
} vocab_jinja_json_options;

vocab_jinja_value vocab_jinja_json_dumps(vocab_jinja_runtime *rt, vocab_jinja_value value,
                                         const vocab_jinja_json_options *options);
