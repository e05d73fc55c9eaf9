/* The table of families. `make test-torch` runs each type in it against transformers. */
#include "model/families.h"

#define ENCODER VOCAB_MODEL_ENCODER
#define DECODER VOCAB_MODEL_DECODER
#define BOTH VOCAB_MODEL_ENCODER_DECODER
#define ANY VOCAB_POSITIONS_ANY
#define SOFT VOCAB_POSITIONS_SOFT
#define HARD VOCAB_POSITIONS_HARD
#define SEGMENTS VOCAB_SEGMENTS_TABLE
#define NO_SEGMENTS VOCAB_SEGMENTS_IGNORED
#define SEGMENTS_AS_TOKENS VOCAB_SEGMENTS_EMBEDDING

static const vocab_family families[] = {
    {"bert albert electra", ENCODER, SEGMENTS, .positions = {HARD}},
    {"distilbert", ENCODER, NO_SEGMENTS, .positions = {HARD}},
    {"roberta xlm-roberta camembert longformer", ENCODER, SEGMENTS, .positions = {HARD, .follows_pad = true}},
    {"mpnet", ENCODER, NO_SEGMENTS, .positions = {HARD, .n_reserved = 2}},
    {"deberta deberta-v2", ENCODER, SEGMENTS, .positions = {HARD, .unless = {"position_biased_input", "false", SOFT}}},
    {"modernbert", ENCODER, NO_SEGMENTS, .positions = {SOFT}},

    {"gpt2 gptj", DECODER, SEGMENTS_AS_TOKENS, .positions = {HARD, "n_positions"}},
    {"opt", DECODER, NO_SEGMENTS, .positions = {HARD, .n_extra = 2}},
    {"llama mistral qwen2 qwen3 gemma gemma2 gpt_neox", DECODER, NO_SEGMENTS, .positions = {SOFT}},
    {"mllama mllama_text_model", DECODER, NO_SEGMENTS, .positions = {SOFT}, .n_input_only = 8},
    {"bloom mamba", DECODER, NO_SEGMENTS, .positions = {ANY}},

    {"t5 mt5", BOTH, NO_SEGMENTS, .positions = {ANY}},
    {"bart mbart", BOTH, NO_SEGMENTS, .positions = {HARD, .n_extra = 2}},
    {"marian pegasus", BOTH, NO_SEGMENTS, .positions = {HARD}},
    {"whisper", BOTH, NO_SEGMENTS, .positions = {HARD, "max_target_positions"}, .reads_no_text = true},
};

vocab_str vocab_take_word(const char **words) {
    vocab_str word = {*words, strcspn(*words, " ")};
    *words += word.n + (word.at[word.n] == ' ');
    return word;
}

const vocab_family *vocab_family_find(vocab_str model_type) {
    for (size_t i = 0; i < VOCAB_COUNT(families); i++)
        for (const char *types = families[i].types; *types;)
            if (vocab_str_equal(vocab_take_word(&types), model_type)) return &families[i];
    return NULL;
}
