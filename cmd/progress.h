/* How a long run is going: a bar on a terminal, an occasional plain line in a log, and nothing for a short run. */
#pragma once

#include "vocab.h"

/* Times are in seconds. */
typedef struct {
    double started, next_log_line;
    bool is_terminal, has_bar, has_told_error;
} meter;

meter meter_start(void);
void meter_show(meter *m, const vocab_progress *progress);

/* Removes the bar. */
void meter_clear(meter *m);
