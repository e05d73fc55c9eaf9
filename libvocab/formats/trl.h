/* What TRL's SFTTrainer must be told, to train on packed rows as they are. */
#pragma once

#include "schema/field.h"

/* Static text in Python; NULL unless the fields are of packed rows. */
const char *vocab_trl_config(const vocab_field *fields, size_t n_fields);
