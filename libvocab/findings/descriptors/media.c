/* Sounds and pictures. */
#include "findings/catalogue.h"

VOCAB_DESCRIBE(VOCAB_PLACEHOLDER_COUNT) = {
    .name = "placeholder-count",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "the image placeholders do not match the images",
    .help = "make the ids with the model's processor, from the record's own images, and do not truncate them",
    .summary = "a record has too few or too many image placeholders",
    .causes = "A vision-language model replaces each placeholder id with a piece of an image, and needs exactly as "
              "many as its images have pieces. Truncation is the usual cause; so is a tokenizer used without its "
              "processor.",
    .fixes = "Make the ids with the model's processor and no truncation, and leave out the records that are too long.",
    .symptoms = {{VOCAB_ON_CPU, "ValueError: Image features and image tokens do not match, tokens: 12, features: 16"}},
};

VOCAB_DESCRIBE(VOCAB_AUDIO_TOO_SHORT) = {
    .name = "audio-too-short",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "the audio has too few frames",
    .help = "check that the audio is whole and at the model's sampling rate, or leave those records out",
    .repair = "--drop-bad",
    .summary = "a CTC target needs more frames than its audio gives",
    .causes = "CTC needs a frame for each label, and one more between equal neighbours. The audio was cut, is at too "
              "low a sampling rate, or has another clip's transcript. The loss is infinite, and PyTorch raises no "
              "error. With `ctc_zero_infinity` the record teaches nothing, which is a warning. SpecAugment crashes on "
              "a batch with fewer frames than `mask_time_length`.",
    .fixes = "Mend or leave out those records. In a corpus without the audio, an integer `input_length` must be the "
             "length of the model's input.",
};

VOCAB_DESCRIBE(VOCAB_BAD_TENSOR) = {
    .name = "bad-tensor",
    .severity = VOCAB_SEVERITY_ERROR,
    .counts = "record",
    .is_droppable = true,
    .message = "the model cannot take the sound or picture",
    .help = "make it with this model's own processor, and keep one record's tensor in each row. If a transform or "
            "your collator changes it first, pass --allow bad-tensor",
    .summary = "a sound or a picture is not the tensor that the model takes",
    .causes = "`input_features`, `input_values` or `pixel_values` is missing, has another shape than the config gives "
              "or the first record has, or holds anything but finite floats. The usual causes are another checkpoint's "
              "processor, as Whisper large-v3 has 128 mel bins and the others 80; audio that was not padded and cut to "
              "30 seconds; a picture that was not resized or converted to RGB; and the batch axis that "
              "`return_tensors` adds. NaN raises no error, and makes the loss NaN.",
    .fixes = "Load the processor from the model's own folder, and take `[0]` of what it gives for one record. With "
             "`interpolate_pos_encoding`, pass `--allow bad-tensor`.",
    .symptoms = {{VOCAB_ON_CPU, "ValueError: Whisper expects the mel input features to be of length 3000"},
                 {VOCAB_ON_CPU, "ValueError: Input image size (256*256) doesn't match model (224*224)."},
                 {VOCAB_ON_CPU, "ValueError: Make sure that the channel dimension of the pixel values match"}},
};

VOCAB_DESCRIBE(VOCAB_UNUSUAL_TENSOR) = {
    .name = "unusual-tensor",
    .severity = VOCAB_SEVERITY_WARNING,
    .counts = "record",
    .is_droppable = true,
    .message = "the sound or picture has an unusual shape",
    .help = "try one batch with `vocabc trace`, which runs your own collator and model",
    .summary = "a sound or a picture has a shape that only some collators or models take",
    .causes = "Speech is still in a batch of one, which only some tutorials' collators unpack. Or a picture is under "
              "32 pixels a side, or has another size than the config's for a model such as Swin, which runs on only "
              "some sizes. The pass then has that as a condition.",
    .fixes = "Take `[0]` of the processor's output, or resize the pictures with the model's own processor.",
};
