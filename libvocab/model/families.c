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
    /* Encoders with a position table. */
    {"albert bert big_bird convbert electra ernie fnet megatron-bert mobilebert rembert roc_bert roformer "
     "squeezebert",
     ENCODER, SEGMENTS, .positions = {.kind = HARD}},
    {"distilbert", ENCODER, NO_SEGMENTS, .positions = {.kind = HARD}},
    {"mra nystromformer yoso", ENCODER, SEGMENTS, .positions = {.kind = HARD, .n_extra = 2}},
    {"camembert data2vec-text ibert longformer luke roberta roberta-prelayernorm xlm-roberta xlm-roberta-xl xmod",
     ENCODER, SEGMENTS, .positions = {.kind = HARD, .follows_pad = true}},
    {"mpnet", ENCODER, NO_SEGMENTS, .positions = {.kind = HARD, .n_reserved = 2}},
    {"flaubert xlm", ENCODER, SEGMENTS_AS_TOKENS, .positions = {.kind = HARD}, .embedding = "embeddings",
     .head = "pred_layer.proj"},
    {"deberta deberta-v2", ENCODER, SEGMENTS,
     .positions = {.kind = HARD, .unless = {"position_biased_input", "false", SOFT}}},
    {"esm", ENCODER, NO_SEGMENTS,
     .positions = {.kind = HARD, .follows_pad = true, .unless = {"position_embedding_type", "rotary", SOFT}}},

    /* Encoders of documents, which also take a box for each token. */
    {"layoutlm layoutlmv2", ENCODER, SEGMENTS, .positions = {.kind = HARD}, .boxes = VOCAB_BOXES_TABLES},
    {"lilt", ENCODER, SEGMENTS, .positions = {.kind = HARD, .follows_pad = true}, .boxes = VOCAB_BOXES_TABLES},
    {"layoutlmv3", ENCODER, SEGMENTS, .positions = {.kind = HARD, .follows_pad = true},
     .boxes = VOCAB_BOXES_SIZES_CLIPPED},
    {"markuplm", ENCODER, SEGMENTS, .positions = {.kind = HARD, .follows_pad = true}},

    /* The text halves of models that match text with pictures or sound. */
    {"blip", ENCODER, NO_SEGMENTS, .positions = {.kind = HARD, .n_default = 512}},
    {"clip clip_text_model clipseg metaclip_2", ENCODER, NO_SEGMENTS, .positions = {.kind = HARD, .n_default = 77}},
    {"owlv2 owlvit", ENCODER, NO_SEGMENTS, .positions = {.kind = HARD, .n_default = 16}},
    {"siglip siglip_text_model siglip2 siglip2_text_model", ENCODER, NO_SEGMENTS,
     .positions = {.kind = HARD, .n_default = 64}},
    {"align chinese_clip", ENCODER, SEGMENTS, .positions = {.kind = HARD}},
    {"altclip clap", ENCODER, SEGMENTS, .positions = {.kind = HARD, .follows_pad = true}},

    /* Encoders with rotary or relative positions. */
    {"eurobert modernbert", ENCODER, NO_SEGMENTS, .positions = {.kind = SOFT}, .head = "decoder"},
    {"gte jina_embeddings_v3 nomic_bert", ENCODER, SEGMENTS, .positions = {.kind = SOFT}},
    {"funnel", ENCODER, NO_SEGMENTS, .positions = {.kind = ANY}},
    {"xlnet", ENCODER, NO_SEGMENTS, .positions = {.kind = ANY}, .embedding = "word_embedding", .head = "lm_loss"},

    /* Decoders with a table: of positions, of the sines of rotary ones, or of MPT's biases. */
    {"codegen gpt-sw3 gpt2 gpt_bigcode gpt_neo gptj openai-gpt", DECODER, SEGMENTS_AS_TOKENS,
     .positions = {.kind = HARD, "n_positions"}},
    {"ctrl", DECODER, SEGMENTS_AS_TOKENS, .positions = {.kind = HARD, "n_positions"}, .embedding = "w"},
    {"biogpt opt", DECODER, NO_SEGMENTS, .positions = {.kind = HARD, .n_extra = 2}, .head = "output_projection"},
    {"trocr", DECODER, NO_SEGMENTS, .head = "output_projection", .takes_shifted_labels = true,
     .positions = {.kind = HARD, .n_extra = 2, .unless = {"use_learned_position_embeddings", "false", SOFT}}},
    {"bert-generation git", DECODER, NO_SEGMENTS, .positions = {.kind = HARD}},
    {"mpt", DECODER, NO_SEGMENTS, .positions = {.kind = HARD, "max_seq_len"}},

    /* Decoders whose positions are computed for each length. */
    {"apertus arcee bamba bitnet cohere cohere2 deepseek_v2 deepseek_v3 deepseek_v32 diffllama ernie4_5 ernie4_5_moe "
     "exaone exaone4 falcon falcon_h1 gemma gemma2 gemma3_text gemma4_text glm glm4 glm4_moe gpt_neox "
     "gpt_neox_japanese gpt_oss granite granitemoe granitemoehybrid granitemoeshared helium hunyuan_v1_dense "
     "hunyuan_v1_moe internlm3 jamba jetmoe lfm2 llama llama4_text minicpm3 minimax minimax_m2 ministral ministral3 "
     "mistral mixtral nanochat nemotron olmo olmo2 olmo3 olmoe persimmon phi phi3 phimoe qwen2 qwen2_moe qwen2_vl "
     "qwen2_5_vl qwen3 qwen3_5_moe_text qwen3_5_text qwen3_moe qwen3_next qwen3_vl seed_oss smollm3 stablelm "
     "starcoder2 vaultgemma xglm",
     DECODER, NO_SEGMENTS, .positions = {.kind = SOFT}},
    {"cohere2_moe deepseek_v4 dots1 exaone_moe flex_olmo glm4_moe_lite glm4v glm4v_moe lfm2_moe qwen3_vl_moe "
     "solar_open",
     DECODER, NO_SEGMENTS, .positions = {.kind = SOFT}},
    {"modernbert-decoder", DECODER, NO_SEGMENTS, .positions = {.kind = SOFT}, .head = "decoder"},
    {"mllama mllama_text_model", DECODER, NO_SEGMENTS, .positions = {.kind = SOFT}, .n_input_only = 8},
    {"nemotron_h", DECODER, NO_SEGMENTS, .positions = {.kind = SOFT}, .embedding = "embeddings"},
    {"rwkv", DECODER, NO_SEGMENTS, .positions = {.kind = SOFT, "context_length"}, .embedding = "embeddings",
     .head = "head"},

    /* Decoders with no length. */
    {"bloom recurrent_gemma", DECODER, NO_SEGMENTS, .positions = {.kind = ANY}},
    {"falcon_mamba mamba mamba2", DECODER, NO_SEGMENTS, .positions = {.kind = ANY}, .embedding = "embeddings"},

    /* Encoder-decoders. */
    {"longt5 mt5 switch_transformers t5 umt5", BOTH, NO_SEGMENTS, .positions = {.kind = ANY}},
    {"bart mbart mvp plbart", BOTH, NO_SEGMENTS, .positions = {.kind = HARD, .n_extra = 2}},
    {"bigbird_pegasus blenderbot blenderbot-small marian pegasus", BOTH, NO_SEGMENTS, .positions = {.kind = HARD}},
    {"led", BOTH, NO_SEGMENTS, .positions = {.kind = HARD, "max_encoder_position_embeddings"},
     .decoder_positions = {.kind = HARD, "max_decoder_position_embeddings"}},
    {"m2m_100 nllb-moe pegasus_x seamless_m4t seamless_m4t_v2 t5gemma", BOTH, NO_SEGMENTS, .positions = {.kind = SOFT}},
    {"whisper", BOTH, NO_SEGMENTS, .positions = {.kind = HARD, "max_target_positions"}, .reads_no_text = true},
    {"moonshine", BOTH, NO_SEGMENTS, .positions = {.kind = SOFT}, .reads_no_text = true},
};

const vocab_family *vocab_family_find(vocab_str model_type) {
    for (size_t i = 0; i < VOCAB_COUNT(families); i++)
        if (vocab_words_have(families[i].types, model_type)) return &families[i];
    return NULL;
}
