/* The tokenizer classes of transformers 5. A class supplies what a folder's vocab file leaves unsaid. Lists of names
 * are strings, with a space between two names. */
#pragma once

#include "base/words.h"
#include "parse/json.h"

typedef enum {
    VOCAB_STEP_END,
    /* Normalizers. */
    VOCAB_STEP_BERT_NORMALIZER,
    VOCAB_STEP_CHARACTER_MAP, /* the SentencePiece model's, if it has one */
    VOCAB_STEP_LOWERCASE,
    VOCAB_STEP_NFC,
    VOCAB_STEP_NFKD,
    VOCAB_STEP_REPLACE,
    VOCAB_STEP_STRIP_ACCENTS,
    VOCAB_STEP_STRIP_RIGHT,
    /* Pre-tokenizers. */
    VOCAB_STEP_BERT_SPLIT,
    VOCAB_STEP_BYTE_LEVEL,
    VOCAB_STEP_KEEP_MATCHES,
    VOCAB_STEP_METASPACE,
    VOCAB_STEP_NAMED_SPLIT,
    VOCAB_STEP_PREFIX_SPACE,
    VOCAB_STEP_PUNCTUATION,
    VOCAB_STEP_WHITESPACE_SPLIT,
} vocab_class_step_kind;

typedef struct {
    vocab_class_step_kind kind;
    const char *pattern, *content;
    int scheme;                   /* a vocab_prepend_scheme */
    bool keeps_whole;             /* Metaspace does not split */
    const char *only_if, *unless; /* switches of tokenizer_config.json, or "charsmap" for having a character map */
} vocab_class_step;

typedef enum {
    VOCAB_CLASS_JSON_ONLY, /* it is followed only beside a tokenizer.json */
    VOCAB_CLASS_WORDPIECE,
    VOCAB_CLASS_BYTE_BPE,
    VOCAB_CLASS_PIECE_BPE,
    VOCAB_CLASS_UNIGRAM,
    /* The classes of these are written in Python, and read no tokenizer.json. */
    VOCAB_CLASS_CHARACTERS,
    VOCAB_CLASS_RENUMBERED_PIECES,
} vocab_class_model;

/* In the order in which transformers appends them. */
enum { VOCAB_BOS, VOCAB_EOS, VOCAB_UNK, VOCAB_SEP, VOCAB_PAD, VOCAB_CLS, VOCAB_MASK, VOCAB_N_ROLES };
extern const char *const vocab_role_keys[VOCAB_N_ROLES];

/* Each has the words $A, $B, a role's key, "language" and "whisper_prefix". ":1" after a word is its segment. */
typedef struct {
    const char *single, *pair;
} vocab_class_template;

typedef struct {
    const char *names;       /* without "Tokenizer" or "TokenizerFast" */
    const char *model_types; /* that have this class if no file names one */
    const char *file;
    const vocab_class_step *steps;
    const char *true_by_default, *true_if_null; /* switches */
    const char *const *tokens;                  /* the default of each role, or NULL */

    vocab_class_template template;        /* if it has none, add_bos_token and add_eos_token make one */
    vocab_class_template legacy_template; /* under the switch legacy_behaviour */
    const char *default_language;
    const char *languages;      /* tokens that follow the pieces */
    const char *language_codes; /* whose tokens, such as __en__, have the ids after the vocab's, listed or not */

    const char *word_suffix; /* of BPE, which then also has an unknown token */
    vocab_class_model model;
    uint32_t unknown_id;    /* of Unigram; 0 for that of its unk_token */
    bool has_fairseq_order; /* <s> <pad> </s> <unk> replace the first three pieces, and <mask> comes last */
    bool has_extra_ids;     /* T5's sentinels follow the pieces */

    bool mask_strips_left, resets_special_flags, trims_offsets;
    bool template_yields;        /* to add_bos_token and add_eos_token */
    bool template_outranks_file; /* it depends on a language, which is chosen for each run */
    bool is_refused;             /* even beside a tokenizer.json, which does not hold its languages */
} vocab_tokenizer_class;

static inline bool vocab_class_is_python(const vocab_tokenizer_class *class) {
    return class && class->model >= VOCAB_CLASS_CHARACTERS;
}

/* The class that AutoTokenizer picks, from the two configs, which may be NULL. NULL if it is not in the table. */
const vocab_tokenizer_class *vocab_class_choose(const vocab_json *tokenizer_config, const vocab_json *model_config);

/* The class that the configs name; empty if they name none. */
vocab_str vocab_class_named(const vocab_json *tokenizer_config, const vocab_json *model_config);

/* The class that the configs name, or else the model type; empty if they have neither. */
vocab_str vocab_class_stated(const vocab_json *tokenizer_config, const vocab_json *model_config);

/* A Whisper language's place among the language tokens, by its code or its name; -1 if there is no such language. */
int vocab_whisper_language(vocab_str language);
