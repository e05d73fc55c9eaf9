/* The fields of a plan file that one chat or one preference pair fills together. */
#pragma once

#include "plan/file/spec.h"

/* Fails unless such fields come first, in their number, and only the first names columns. */
vocab_status vocab_chat_fields_check(const vocab_plan_spec *spec, vocab_error *err);

/* Gives the field at that index its part, whatever its name. `spec` is in a plan that has passed the check. */
void vocab_chat_field_set_part(const vocab_field_spec *spec, size_t index, vocab_field *field);
