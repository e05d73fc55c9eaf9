/* Giving each variable a slot, by Jinja's rules of scope. */
#pragma once

#include "jinja/syntax/tree.h"

/* Fills in the slots and bindings below template->root, and the template's own summary of them. It also bounds the
 * tree's depth, and refuses statements that are out of place. */
void vocab_jinja_resolve(vocab_jinja_runtime *rt, vocab_jinja_template *template);
