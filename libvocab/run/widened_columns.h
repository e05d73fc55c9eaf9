/* Which columns have later values that load_dataset cannot cast to the type of its first batch. */
#pragma once

#include "run/seen_columns.h"

/* The first of them, or NULL. A column counts too if its objects have more keys than were followed. */
const vocab_seen_column *vocab_find_widened_column(const vocab_seen_columns *seen);
