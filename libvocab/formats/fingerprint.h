/* The line by which an export names the vocab of its ids, where its format has room for one:
 *
 *     vocabc ids=50257 fingerprint=HEX tokens=HEX
 *
 * `fingerprint` is the manifest's. That also covers which tokens are special, on which two copies of one vocab may
 * differ, so `tokens` is what is compared. */
#pragma once

#include "tokenizer/tokens.h"

#define VOCAB_FINGERPRINT_KEY "vocabc" /* in an Arrow schema's metadata, and in an MDS index */

/* Zeroed, there is none. */
typedef struct {
    char text[96];
} vocab_export_fingerprint;

vocab_export_fingerprint vocab_export_fingerprint_of(const vocab_tokens *tokens, const char *of_manifest);

/* None, unless the text is such a line. */
vocab_export_fingerprint vocab_export_fingerprint_parse(vocab_str text);

/* The number of ids in the export's vocab. */
uint64_t vocab_export_fingerprint_ids(const vocab_export_fingerprint *fingerprint);

/* Whether each id of the export's vocab has the same token here. Tokens that were added at the end do not count. */
bool vocab_export_fingerprint_matches(const vocab_export_fingerprint *fingerprint, const vocab_tokens *tokens);
