/* C has no call for the shortest digits that read back as the same double, and C++ has. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { VOCAB_SHORTEST_FLOAT_BYTES = 32 };

/* Writes a finite number as Python's repr does, and then NUL. */
void vocab_shortest_float(double number, char out[VOCAB_SHORTEST_FLOAT_BYTES]);

#ifdef __cplusplus
}
#endif
