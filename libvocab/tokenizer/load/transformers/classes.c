/* The table of tokenizer classes, as of transformers 5.27, and AutoTokenizer's choice among them. */
#include "tokenizer/load/transformers/classes.h"

#include "tokenizer/normalizer/normalizers.h"

const char *const vocab_role_keys[VOCAB_N_ROLES] = {"bos_token", "eos_token", "unk_token", "sep_token",
                                                    "pad_token", "cls_token", "mask_token"};

/* ---- Steps ---- */

static const vocab_class_step bert_steps[] = {
    {.kind = VOCAB_STEP_BERT_NORMALIZER},
    {.kind = VOCAB_STEP_BERT_SPLIT},
    {0},
};

static const vocab_class_step gpt2_steps[] = {
    {.kind = VOCAB_STEP_PREFIX_SPACE, .only_if = "add_prefix_space"},
    {.kind = VOCAB_STEP_NAMED_SPLIT, .pattern = "gpt2"},
    {.kind = VOCAB_STEP_BYTE_LEVEL},
    {0},
};

static const vocab_class_step qwen2_steps[] = {
    {.kind = VOCAB_STEP_NFC},
    {.kind = VOCAB_STEP_NAMED_SPLIT, .pattern = "qwen2"},
    {.kind = VOCAB_STEP_PREFIX_SPACE, .only_if = "add_prefix_space"},
    {.kind = VOCAB_STEP_BYTE_LEVEL},
    {0},
};

static const vocab_class_step clip_steps[] = {
    {.kind = VOCAB_STEP_NFC},
    {.kind = VOCAB_STEP_REPLACE, .pattern = "\\s+", .content = " "},
    {.kind = VOCAB_STEP_LOWERCASE},
    {.kind = VOCAB_STEP_KEEP_MATCHES,
     .pattern = "<\\|startoftext\\|>|<\\|endoftext\\|>|'s|'t|'re|'ve|'m|'ll|'d|[\\p{L}]+|[\\p{N}]|[^\\s\\p{L}\\p{N}]+"},
    {.kind = VOCAB_STEP_NAMED_SPLIT, .pattern = "gpt2"},
    {.kind = VOCAB_STEP_BYTE_LEVEL},
    {0},
};

static const vocab_class_step llama_steps[] = {
    {.kind = VOCAB_STEP_METASPACE, .keeps_whole = true, .only_if = "add_prefix_space legacy"},
    {.kind = VOCAB_STEP_METASPACE,
     .scheme = VOCAB_PREPEND_FIRST,
     .keeps_whole = true,
     .only_if = "add_prefix_space",
     .unless = "legacy"},
    {.kind = VOCAB_STEP_METASPACE, .scheme = VOCAB_PREPEND_NEVER, .keeps_whole = true, .unless = "add_prefix_space"},
    {0},
};

static const vocab_class_step t5_steps[] = {
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_WHITESPACE_SPLIT},
    {.kind = VOCAB_STEP_METASPACE},
    {0},
};

static const vocab_class_step xlm_roberta_steps[] = {
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_WHITESPACE_SPLIT},
    {.kind = VOCAB_STEP_METASPACE, .only_if = "add_prefix_space"},
    {.kind = VOCAB_STEP_METASPACE, .scheme = VOCAB_PREPEND_NEVER, .unless = "add_prefix_space"},
    {0},
};

static const vocab_class_step deberta_v2_steps[] = {
    {.kind = VOCAB_STEP_LOWERCASE, .only_if = "do_lower_case"},
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_REPLACE, .pattern = "\\s{2,}|[\\n\\r\\t]", .content = " ", .unless = "charsmap"},
    {.kind = VOCAB_STEP_NFC, .unless = "charsmap"},
    {.kind = VOCAB_STEP_STRIP_RIGHT},
    {.kind = VOCAB_STEP_REPLACE, .pattern = " {2,}", .content = " ", .only_if = "charsmap"},
    {.kind = VOCAB_STEP_PUNCTUATION, .only_if = "split_by_punct"},
    {.kind = VOCAB_STEP_METASPACE, .only_if = "add_prefix_space"},
    {.kind = VOCAB_STEP_METASPACE, .scheme = VOCAB_PREPEND_FIRST, .unless = "add_prefix_space"},
    {0},
};

static const vocab_class_step albert_steps[] = {
    {.kind = VOCAB_STEP_REPLACE, .pattern = "``", .content = "\""},
    {.kind = VOCAB_STEP_REPLACE, .pattern = "''", .content = "\""},
    {.kind = VOCAB_STEP_NFKD, .unless = "keep_accents"},
    {.kind = VOCAB_STEP_STRIP_ACCENTS, .unless = "keep_accents"},
    {.kind = VOCAB_STEP_LOWERCASE, .only_if = "do_lower_case"},
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_WHITESPACE_SPLIT},
    {.kind = VOCAB_STEP_METASPACE, .only_if = "add_prefix_space"},
    {.kind = VOCAB_STEP_METASPACE, .scheme = VOCAB_PREPEND_NEVER, .unless = "add_prefix_space"},
    {0},
};

static const vocab_class_step mbart_steps[] = {
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_STRIP_RIGHT},
    {.kind = VOCAB_STEP_REPLACE, .pattern = " {2,}", .content = VOCAB_METASPACE},
    {.kind = VOCAB_STEP_WHITESPACE_SPLIT},
    {.kind = VOCAB_STEP_METASPACE},
    {0},
};

static const vocab_class_step mbart50_steps[] = {
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_STRIP_RIGHT},
    {.kind = VOCAB_STEP_REPLACE, .pattern = " {2,}", .content = " "},
    {.kind = VOCAB_STEP_METASPACE},
    {0},
};

static const vocab_class_step nllb_steps[] = {
    {.kind = VOCAB_STEP_CHARACTER_MAP},
    {.kind = VOCAB_STEP_REPLACE, .pattern = " {2,}", .content = " ", .only_if = "charsmap"},
    {.kind = VOCAB_STEP_METASPACE},
    {0},
};

/* ---- Default tokens, in the order of vocab_role_keys ---- */

typedef const char *const role_tokens[VOCAB_N_ROLES];

static role_tokens bert_tokens = {NULL, NULL, "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"};
static role_tokens mpnet_tokens = {"<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>"};
static role_tokens gpt2_tokens = {"<|endoftext|>", "<|endoftext|>", "<|endoftext|>"};
static role_tokens roberta_tokens = {"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"};
static role_tokens qwen2_tokens = {NULL, "<|endoftext|>", "<|endoftext|>", NULL, "<|endoftext|>"};
static role_tokens clip_tokens = {"<|startoftext|>", "<|endoftext|>", "<|endoftext|>", NULL, "<|endoftext|>"};
static role_tokens llama_tokens = {"<s>", "</s>", "<unk>"};
static role_tokens t5_tokens = {NULL, "</s>", "<unk>", NULL, "<pad>"};
static role_tokens deberta_tokens = {"[CLS]", "[SEP]", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"};
static role_tokens albert_tokens = {"[CLS]", "[SEP]", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"};
static role_tokens mbart50_tokens = {NULL, "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"};
static role_tokens m2m100_tokens = {"<s>", "</s>", "<unk>", "</s>", "<pad>"};
static role_tokens ctc_tokens = {"<s>", "</s>", "<unk>", NULL, "<pad>"};

/* ---- Classes ---- */

#define BERT_TEMPLATE                                                                                                  \
    { .single = "cls_token $A sep_token", .pair = "cls_token $A sep_token $B:1 sep_token:1" }
#define ROBERTA_TEMPLATE                                                                                               \
    { .single = "cls_token $A sep_token", .pair = "cls_token $A sep_token sep_token $B sep_token" }
#define BOS_EOS_TEMPLATE                                                                                               \
    { .single = "bos_token $A eos_token", .pair = "bos_token $A eos_token eos_token $B eos_token" }
#define LANGUAGE_FIRST                                                                                                 \
    { .single = "language $A eos_token", .pair = "language $A $B eos_token" }
#define LANGUAGE_LAST                                                                                                  \
    { .single = "$A eos_token language", .pair = "$A $B eos_token language" }
#define MBART_LANGUAGES                                                                                                \
    "ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT lv_LV my_MM ne_NP "     \
    "nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN"

static const vocab_tokenizer_class classes[] = {
    {.names = "Bert DistilBert Electra MobileBert SqueezeBert ConvBert",
     .model_types = "align bark bert blip bros chinese_clip convbert distilbert electra ernie flava git grounding-dino "
                    "layoutlm megatron-bert mm-grounding-dino nezha nomic_bert qdqbert realm retribert squeezebert tvp "
                    "vilt visual_bert mobilebert",
     .file = "vocab.txt",
     .model = VOCAB_CLASS_WORDPIECE,
     .steps = bert_steps,
     .true_by_default = "do_lower_case tokenize_chinese_chars",
     .tokens = bert_tokens,
     .template = BERT_TEMPLATE},
    {.names = "MPNet",
     .model_types = "mpnet",
     .file = "vocab.txt",
     .model = VOCAB_CLASS_WORDPIECE,
     .steps = bert_steps,
     .true_by_default = "do_lower_case tokenize_chinese_chars",
     .tokens = mpnet_tokens,
     .mask_strips_left = true,
     .template = ROBERTA_TEMPLATE,
     .trims_offsets = true},
    {.names = "GPT2",
     .model_types = "blip-2 codegen dbrx emu3 gpt2 gpt_neo gptj hyperclovax_vision_v2 instructblip instructblipvideo "
                    "jais2 opt phi starcoder2",
     .file = "vocab.json",
     .model = VOCAB_CLASS_BYTE_BPE,
     .steps = gpt2_steps,
     .tokens = gpt2_tokens},
    {.names = "Roberta Bart Longformer",
     .model_types = "bart bridgetower clap data2vec-text ibert lilt longformer mega mra roberta roberta-prelayernorm",
     .file = "vocab.json",
     .model = VOCAB_CLASS_BYTE_BPE,
     .steps = gpt2_steps,
     .tokens = roberta_tokens,
     .template = ROBERTA_TEMPLATE,
     .trims_offsets = true},
    {.names = "Qwen2",
     .model_types =
         "audioflamingo3 colqwen2 cosmos3_omni dots3_note fun_asr_nano hunyuan_vl internvl lighton_ocr "
         "llava_onevision1_5 moss_transcribe_diarize ovis2 qianfan_ocr qwen2 qwen2_5_omni qwen2_5_vl qwen2_audio "
         "qwen2_moe qwen2_vl qwen3 qwen3_asr qwen3_moe qwen3_next qwen3_omni_moe qwen3_vl qwen3_vl_moe vibevoice",
     .file = "vocab.json",
     .model = VOCAB_CLASS_BYTE_BPE,
     .steps = qwen2_steps,
     .tokens = qwen2_tokens,
     .resets_special_flags = true},
    {.names = "CLIP",
     .model_types = "aimv2 clip clipseg groupvit omdet-turbo oneformer owlv2 owlvit sam3 sam3_video xclip",
     .file = "vocab.json",
     .model = VOCAB_CLASS_BYTE_BPE,
     .steps = clip_steps,
     .tokens = clip_tokens,
     .template = BOS_EOS_TEMPLATE,
     .word_suffix = "</w>"},
    {.names = "Whisper",
     .model_types = "whisper",
     .file = "vocab.json",
     .model = VOCAB_CLASS_BYTE_BPE,
     .steps = gpt2_steps,
     .tokens = gpt2_tokens,
     .template = {.single = "whisper_prefix $A eos_token", .pair = "whisper_prefix $A $B:1 eos_token:1"},
     .template_outranks_file = true},
    {.names = "Llama",
     .model_types = "idefics idefics2",
     .file = "tokenizer.model",
     .model = VOCAB_CLASS_PIECE_BPE,
     .steps = llama_steps,
     .true_by_default = "add_prefix_space",
     .true_if_null = "add_prefix_space",
     .tokens = llama_tokens},
    {.names = "T5",
     .model_types = "mt5 musicgen musicgen_melody switch_transformers t5",
     .file = "spiece.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = t5_steps,
     .tokens = t5_tokens,
     .template = {.single = "$A eos_token", .pair = "$A eos_token $B eos_token"},
     .unknown_id = 2,
     .has_extra_ids = true},
    {.names = "XLMRoberta",
     .model_types = "gte jina_embeddings_v3 metaclip_2 trocr xlm-roberta xmod",
     .file = "sentencepiece.bpe.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = xlm_roberta_steps,
     .true_by_default = "add_prefix_space",
     .tokens = roberta_tokens,
     .template = BOS_EOS_TEMPLATE,
     .unknown_id = 3,
     .has_fairseq_order = true},
    {.names = "DebertaV2",
     .model_types = "deberta-v2",
     .file = "spm.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = deberta_v2_steps,
     .true_by_default = "add_prefix_space",
     .tokens = deberta_tokens,
     .template = BERT_TEMPLATE},
    {.names = "Albert",
     .model_types = "albert yoso",
     .file = "spiece.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = albert_steps,
     .true_by_default = "do_lower_case add_prefix_space",
     .tokens = albert_tokens,
     .template = BERT_TEMPLATE,
     .template_yields = true,
     .unknown_id = 1},
    {.names = "MBart",
     .model_types = "mbart",
     .file = "sentencepiece.bpe.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = mbart_steps,
     .tokens = roberta_tokens,
     .mask_strips_left = true,
     .template = LANGUAGE_LAST,
     .template_outranks_file = true,
     .default_language = "en_XX",
     .unknown_id = 3,
     .has_fairseq_order = true,
     .languages = MBART_LANGUAGES},
    {.names = "MBart50",
     .model_types = "mbart50",
     .file = "sentencepiece.bpe.model",
     .model = VOCAB_CLASS_UNIGRAM,
     .steps = mbart50_steps,
     .tokens = mbart50_tokens,
     .mask_strips_left = true,
     .template = LANGUAGE_FIRST,
     .template_outranks_file = true,
     .default_language = "en_XX",
     .unknown_id = 3,
     .has_fairseq_order = true,
     .languages =
         MBART_LANGUAGES " af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF "
                         "pt_XX sv_SE sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI"},
    {.names = "Nllb",
     .model_types = "nllb nllb-moe",
     .steps = nllb_steps,
     .tokens = roberta_tokens,
     .mask_strips_left = true,
     .template = LANGUAGE_FIRST,
     .legacy_template = LANGUAGE_LAST,
     .template_outranks_file = true,
     .default_language = "eng_Latn"},
    {.names = "Wav2Vec2CTC",
     .model_types = "data2vec-audio hubert unispeech unispeech-sat wav2vec2 wav2vec2-bert wav2vec2-conformer",
     .file = "vocab.json",
     .model = VOCAB_CLASS_CHARACTERS,
     .tokens = ctc_tokens},
    {.names = "M2M100",
     .model_types = "m2m_100",
     .file = "sentencepiece.bpe.model",
     .model = VOCAB_CLASS_RENUMBERED_PIECES,
     .tokens = m2m100_tokens,
     .template = LANGUAGE_FIRST,
     .default_language = "en",
     .language_codes =
         "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr ht "
         "hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps "
         "pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu"},
    {.names = "Marian PLBart SeamlessM4T",
     .model_types = "marian plbart seamless_m4t seamless_m4t_v2",
     .is_refused = true},
};

/* For these AutoTokenizer ignores the class that the files name, and takes a tokenizer.json as it is. */
static const char types_without_class[] =
    "EvollaModel arctic aria beam bigbird_pegasus canary chatlm cohere_asr ernie4_5 ernie4_5_moe flex_olmo fuyu glm "
    "glm4 glm4_moe glm4_moe_lite glm4v glm4v_moe glm_image glmasr got_ocr2 gpt_bigcode gradium_phonon_tts granite "
    "granitemoe granitemoehybrid granitemoeshared h2ovl_chat hyperclovax hyperclovax_vlm internlm2 internlm3 "
    "iquestcoder jamba kimi_k25 kimi_linear kosmos-2 llava llava_next mimo_v2_flash minicpm3 minicpm_ocr minicpmv "
    "minicpmv4_6 minicpmv4_7 minimax_m2 ministral ministral3 mistral mistral3 mistral_large4 mixtral modernbert "
    "modernbert-decoder molmo molmo2 nemo_speechlm nemotron nvfp4 nystromformer olmo2 olmo3 olmo_hybrid omniasr "
    "opencua openvla paddleocr_vl pegasus_x persimmon phi3 phi3_v phimoe pix2struct pixtral pocket_tts smolvlm "
    "stablelm step3_vl umt5 vipllava voxtral voxtral_realtime xlm-roberta-xl";

/* For these it takes the model type's class. */
static const char types_with_own_class[] =
    "hyperclovax_vision_v2 qwen2 qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen4_exp siglip2";

static vocab_str without_suffix(vocab_str name, const char *suffix) {
    return vocab_str_ends(name, vocab_str_of(suffix)) ? vocab_str_slice(name, 0, name.n - strlen(suffix)) : name;
}

vocab_str vocab_class_named(const vocab_json *tokenizer_config, const vocab_json *model_config) {
    vocab_str name = vocab_json_string(vocab_json_get(tokenizer_config, "tokenizer_class"));
    return name.n ? name : vocab_json_string(vocab_json_get(model_config, "tokenizer_class"));
}

vocab_str vocab_class_stated(const vocab_json *tokenizer_config, const vocab_json *model_config) {
    vocab_str name = vocab_class_named(tokenizer_config, model_config);
    return name.n ? name : vocab_json_string(vocab_json_get(model_config, "model_type"));
}

const vocab_tokenizer_class *vocab_class_choose(const vocab_json *tokenizer_config, const vocab_json *model_config) {
    vocab_str name =
        without_suffix(without_suffix(vocab_class_named(tokenizer_config, model_config), "Fast"), "Tokenizer");
    vocab_str type = vocab_json_string(vocab_json_get(model_config, "model_type"));
    const vocab_json *code = vocab_json_get(tokenizer_config, "auto_map");
    bool has_own_code = vocab_json_is(code, VOCAB_JSON_ARRAY) || vocab_json_get(code, "AutoTokenizer");
    if (has_own_code || vocab_words_have(types_without_class, type)) return NULL;
    bool goes_by_type = !name.n || vocab_words_have(types_with_own_class, type);
    for (const vocab_tokenizer_class *c = classes; c < classes + VOCAB_COUNT(classes); c++)
        if (goes_by_type ? vocab_words_have(c->model_types, type) : vocab_words_have(c->names, name)) return c;
    return NULL;
}
