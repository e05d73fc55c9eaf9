/* The code of each kind of finding. To add one, list it here, describe it in findings/descriptors/, and count it with
 * diagnostics/faults.h where it is found. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The order is only that in which `vocabc explain` lists them: published files name a code and never number it. */
#define VOCAB_FOR_EACH_CODE(X)                                                                                         \
    X(VOCAB_ID_RANGE)                                                                                                  \
    X(VOCAB_UNKNOWN_SYMBOL)                                                                                            \
    X(VOCAB_BAD_LABEL)                                                                                                 \
    X(VOCAB_BAD_RECORD)                                                                                                \
    X(VOCAB_BAD_UTF8)                                                                                                  \
    X(VOCAB_EMPTY)                                                                                                     \
    X(VOCAB_DAMAGED)                                                                                                   \
    X(VOCAB_WIDTH_TOO_SMALL)                                                                                           \
    X(VOCAB_SPECIAL_ID_RANGE)                                                                                          \
    X(VOCAB_NO_PAD_TOKEN)                                                                                              \
    X(VOCAB_TOO_LONG)                                                                                                  \
    X(VOCAB_NO_TARGETS)                                                                                                \
    X(VOCAB_LENGTH_MISMATCH)                                                                                           \
    X(VOCAB_MISALIGNED_LABELS)                                                                                         \
    X(VOCAB_BAD_SPAN)                                                                                                  \
    X(VOCAB_PLACEHOLDER_COUNT)                                                                                         \
    X(VOCAB_BLANK_IN_TARGET)                                                                                           \
    X(VOCAB_BAD_TENSOR)                                                                                                \
    X(VOCAB_UNUSUAL_TENSOR)                                                                                            \
    X(VOCAB_AUDIO_TOO_SHORT)                                                                                           \
    X(VOCAB_TAGS_AS_TOKENS)                                                                                            \
    X(VOCAB_TEMPLATE_ERROR)                                                                                            \
    X(VOCAB_PROMPT_NOT_PREFIX)                                                                                         \
    X(VOCAB_SAME_PAIR)                                                                                                 \
    X(VOCAB_SIZE_CONFLICT)                                                                                             \
    X(VOCAB_VOCAB_MISMATCH)                                                                                            \
    X(VOCAB_SKIPPED_SYMBOL)                                                                                            \
    X(VOCAB_UNICODE_VERSION)                                                                                           \
    X(VOCAB_VOCAB_CONFLICT)                                                                                            \
    X(VOCAB_WIDER_DTYPE)                                                                                               \
    X(VOCAB_NO_SEPARATOR)                                                                                              \
    X(VOCAB_VOCAB_EXCEEDS_TABLE)                                                                                       \
    X(VOCAB_VOCAB_DUPLICATE)                                                                                           \
    X(VOCAB_VOCAB_HOLES)                                                                                               \
    X(VOCAB_UNTRAINED_ROWS)                                                                                            \
    X(VOCAB_SPECIAL_IN_TEXT)                                                                                           \
    X(VOCAB_DOUBLE_BOS)                                                                                                \
    X(VOCAB_UNKNOWN_RATE)                                                                                              \
    X(VOCAB_NO_END_TOKEN)                                                                                              \
    X(VOCAB_UNMASKED_PADDING)                                                                                          \
    X(VOCAB_PROMPT_DIFFERS)                                                                                            \
    X(VOCAB_DROPPED_CONTENT)                                                                                           \
    X(VOCAB_STOP_TOKEN_CUT)                                                                                            \
    X(VOCAB_UNUSED_CLASS)                                                                                              \
    X(VOCAB_UNUSED_SOURCE)                                                                                             \
    X(VOCAB_MANY_EPOCHS)                                                                                               \
    X(VOCAB_UNCHECKED_COLUMN)                                                                                          \
    X(VOCAB_DROPPED)                                                                                                   \
    X(VOCAB_TRUNCATED)                                                                                                 \
    X(VOCAB_FITS_ONLY_COMPILED)                                                                                        \
    X(VOCAB_REPLACED)

#define VOCAB_ENUMERATOR(code) code,
typedef enum { VOCAB_FOR_EACH_CODE(VOCAB_ENUMERATOR) VOCAB_N_CODES } vocab_code;
#undef VOCAB_ENUMERATOR

typedef uint64_t vocab_codes; /* a set, with a bit for each code */
_Static_assert(VOCAB_N_CODES <= 64, "a set of codes fits one word");

static inline vocab_codes vocab_code_bit(vocab_code code) {
    return (vocab_codes)1 << code;
}

/* What the lower layers may ask of a code. findings/catalogue.c answers from its descriptor. */
const char *vocab_code_name(vocab_code code);            /* "id-range" and so on */
bool vocab_code_is_error(vocab_code code);               /* by default; otherwise it is a warning */
bool vocab_code_is_droppable(vocab_code code);           /* --drop-bad may leave out a record that has it */
const char *vocab_code_why_not_allowed(vocab_code code); /* NULL if --allow takes it */
