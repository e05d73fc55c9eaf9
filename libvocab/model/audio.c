/* How many frames a speech encoder of wav2vec 2.0's kind makes of its input. */
#include "model/reading.h"

enum { USUAL_ADAPTER_LAYERS = 3, USUAL_ADAPTER_STRIDE = 2, USUAL_MASK_LENGTH = 10 };

/* Convolutions in a row act as one, with a wider window and a longer stride. */
static bool add_convolution(vocab_audio_frames *frames, uint64_t kernel, uint64_t stride) {
    uint64_t window = frames->window + (kernel - 1) * frames->stride;
    stride *= frames->stride;
    frames->window = window;
    frames->stride = stride;
    return kernel && stride && window <= UINT32_MAX && stride <= UINT32_MAX;
}

static bool add_feature_encoder(vocab_audio_frames *frames, const vocab_json *root) {
    const vocab_json *kernels = vocab_json_get(root, "conv_kernel"), *strides = vocab_json_get(root, "conv_stride");
    if (!vocab_json_is(kernels, VOCAB_JSON_ARRAY) || !vocab_json_is(strides, VOCAB_JSON_ARRAY)) return false;
    bool is_sound = kernels->n == strides->n;
    for (size_t i = 1; is_sound && i <= kernels->n; i++)
        is_sound = add_convolution(frames, vocab_config_small_number(kernels + i, 0),
                                   vocab_config_small_number(strides + i, 0));
    return is_sound;
}

/* Its layers are padded, so only their stride counts. */
static bool add_adapter(vocab_audio_frames *frames, const vocab_json *root) {
    uint32_t n_layers = vocab_config_small_number(vocab_json_get(root, "num_adapter_layers"), USUAL_ADAPTER_LAYERS);
    uint32_t stride = vocab_config_small_number(vocab_json_get(root, "adapter_stride"), USUAL_ADAPTER_STRIDE);
    bool is_sound = true;
    while (is_sound && n_layers--) is_sound = add_convolution(frames, 1, stride);
    return is_sound;
}

static uint32_t count_masked_frames(const vocab_json *root) {
    const vocab_json *share = vocab_json_get(root, "mask_time_prob");
    bool masks_none = vocab_json_is(share, VOCAB_JSON_NUMBER) && vocab_json_double(share) == 0;
    if (masks_none || !vocab_json_flag(root, "apply_spec_augment", true)) return 0;
    return vocab_config_small_number(vocab_json_get(root, "mask_time_length"), USUAL_MASK_LENGTH);
}

void vocab_read_audio_frames(vocab_model_reading *reading) {
    const vocab_json *root = reading->config.json.root;
    vocab_audio_frames frames = {
        .window = 1, .stride = 1, .zeroes_infinity = vocab_json_flag(root, "ctc_zero_infinity", false)};
    bool takes_features = vocab_str_is(vocab_config_type(&reading->config), "wav2vec2-bert");
    if (!takes_features && !add_feature_encoder(&frames, root)) return;
    uint64_t n_masked = count_masked_frames(root); /* before any adapter */
    if (n_masked) frames.n_fewest_inputs = frames.window + (n_masked - 1) * frames.stride;
    if (!vocab_json_flag(root, "add_adapter", false) || add_adapter(&frames, root)) reading->model->frames = frames;
}
