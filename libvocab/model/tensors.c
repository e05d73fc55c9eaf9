/* The tensor that each type of model takes for a sound or a picture. `make test-torch` runs each type in the table
 * against transformers. */
#include "model/reading.h"

/* The length is the config's `key` times `factor`. Configs leave out a key that has its usual value. */
typedef struct {
    vocab_axis_kind kind;
    const char *key;
    uint16_t usual, factor;
} axis_rule;

/* clang-format off */
#define FIXED(key, usual) {VOCAB_AXIS_FIXED, key, usual, 1}
#define USUAL(key, usual) {VOCAB_AXIS_USUAL, key, usual, 1}
#define FROM(least) {VOCAB_AXIS_FROM, "", least, 1}
#define PADDED {VOCAB_AXIS_PADDED, "", 1, 1}
#define PICTURE(side) FIXED("num_channels", 3), side, side
/* clang-format on */

static const struct {
    const char *types, *column;
    axis_rule axes[VOCAB_MAX_AXES];
} inputs[] = {
    {"altclip chinese_clip clip deit git hiera ijepa levit metaclip_2 pvt siglip vit vit_msn",
     "pixel_values",
     {PICTURE(FIXED("image_size", 224))}},
    {"layoutlmv3", "pixel_values", {PICTURE(FIXED("input_size", 224))}},
    {"blip", "pixel_values", {PICTURE(USUAL("image_size", 384))}},
    {"donut-swin mobilevitv2 swin", "pixel_values", {PICTURE(USUAL("image_size", 224))}},
    {"align beit bit convnext convnextv2 cvt data2vec-vision dinov2 dinov2_with_registers efficientnet focalnet "
     "hgnet_v2 mobilenet_v1 mobilenet_v2 mobilevit poolformer pp_lcnet pvt_v2 regnet resnet segformer swiftformer "
     "swinv2 textnet",
     "pixel_values",
     {PICTURE(FROM(32))}},
    {"videomae vivit", "pixel_values", {FIXED("num_frames", 16), PICTURE(FIXED("image_size", 224))}},
    {"timesformer", "pixel_values", {FROM(1), PICTURE(USUAL("image_size", 224))}},

    {"data2vec-audio hubert moonshine sew sew-d unispeech unispeech-sat wav2vec2 wav2vec2-conformer wavlm",
     "input_values",
     {PADDED}},
    {"audio-spectrogram-transformer", "input_values", {FIXED("max_length", 1024), FIXED("num_mel_bins", 128)}},
    {"wav2vec2-bert", "input_features", {PADDED, FIXED("feature_projection_input_dim", 160)}},
    {"speech_to_text", "input_features", {PADDED, FIXED("input_feat_per_channel", 80)}},
    {"whisper", "input_features", {FIXED("num_mel_bins", 80), {VOCAB_AXIS_FIXED, "max_source_positions", 1500, 2}}},
};

/* `is_last` tells a picture's width from its height, where the key gives both. */
static vocab_axis read_axis(const vocab_json *section, const axis_rule *rule, bool is_last) {
    const vocab_json *length = vocab_json_get(section, rule->key);
    if (vocab_json_is(length, VOCAB_JSON_ARRAY) && length->n == 2 && length->n_inside == 2) length += 1 + is_last;
    return (vocab_axis){.kind = rule->kind, .n = vocab_config_small_number(length, rule->usual) * rule->factor};
}

void vocab_read_tensor_input(vocab_model_reading *reading) {
    const vocab_json *section = reading->config.json.root, *vision = vocab_json_get(section, "vision_config");
    vocab_tensor_input *input = &reading->model->tensor;
    if (vocab_str_ends(vocab_config_type(&reading->config), vocab_str_of("-encoder-decoder")))
        section = vocab_json_get(section, "encoder");
    vocab_str type = vocab_json_string(vocab_json_get(section, "model_type"));
    for (size_t i = 0; i < VOCAB_COUNT(inputs); i++) {
        if (!vocab_words_have(inputs[i].types, type)) continue;
        input->column = inputs[i].column;
        input->is_sound = strcmp(input->column, "pixel_values") != 0;
        while (input->n_axes < VOCAB_MAX_AXES && inputs[i].axes[input->n_axes].key) input->n_axes++;
        for (size_t k = 0; k < input->n_axes; k++)
            input->axes[k] = read_axis(vision ? vision : section, &inputs[i].axes[k], k + 1 == input->n_axes);
    }
}
