/* Python's arithmetic operators, on numbers, strings and lists. */
#pragma once

#include "jinja/python/types.h"

/* The symbol is one of + - * / // % and **. */
vocab_jinja_value vocab_jinja_compute(vocab_jinja_runtime *rt, const char *symbol, vocab_jinja_value a,
                                      vocab_jinja_value b);
