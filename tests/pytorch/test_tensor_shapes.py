"""For each type in the table of sounds and pictures: a plain ok runs, and a refusal crashes."""

import re

import numpy as np
import pytest
import torch
import transformers
import vocabc
from support import ROOT
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES

pytestmark = pytest.mark.filterwarnings("ignore")

SOURCE = (ROOT / "libvocab/model/tensors.c").read_text()
ROWS = re.findall(r'^    \{((?:"[^"]+"\s*)+),\s*"(\w+)"', SOURCE, re.MULTILINE)
COLUMNS = {name: column for names, column in ROWS for name in re.findall(r"[\w-]+", names)}
SOUNDS = {
    "audio-spectrogram-transformer": (1024, 128),
    "speech_to_text": (100, 80),
    "wav2vec2-bert": (100, 160),
    "whisper": (80, 3000),
}
VIDEOS = {"timesformer": 8, "videomae": 16, "vivit": 32}


def usual_shape(config):
    if COLUMNS[config.model_type] != "pixel_values":
        return SOUNDS.get(config.model_type, (8000,))
    vision = getattr(config, "vision_config", config)
    side = getattr(vision, "image_size", None) or getattr(vision, "input_size", 224)
    frames = [VIDEOS[config.model_type]] if config.model_type in VIDEOS else []
    return (*frames, 3, *(side if isinstance(side, list | tuple) else (side, side)))


def other_shapes(usual):
    yield (2, *usual)
    for axis, length in enumerate(usual):
        yield (*usual[:axis], length // 2, *usual[axis + 1 :])
    yield (*usual[:-1], usual[-1] + 64)
    if len(usual) > 2:
        yield from ((*usual[:-2], side, side) for side in (8, 32, 96))


def runs(encoder, column, shape):
    """On the meta device, which has shapes and no values. A step that needs values comes after the shapes fit."""
    try:
        with torch.device("meta"):
            encoder(**{column: torch.zeros(2, *shape)})
    except (AssertionError, IndexError, RuntimeError, ValueError) as error:
        return "meta" in str(error).lower()
    return True


def encoder_of(config):
    name = MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES.get(config.model_type)
    with torch.device("meta"):
        if name:
            return getattr(transformers, name if isinstance(name, str) else name[0])(config).eval()
        model = transformers.AutoModel.from_config(config).eval()
    parts = ("vision_model", "image_encoder", *(["encoder"] if config.is_encoder_decoder else []))
    return next((getattr(model, part) for part in parts if hasattr(model, part)), model)


def verdict(column, shape):
    row = {"input_ids": [5, 6], "labels": [5, 6]} | {column: np.zeros(shape, np.float16)}
    report = vocabc.check([row], model="model", embedding_size=50, head_size=50)
    return {finding.code for finding in report.findings} & {"bad-tensor", "unusual-tensor"}


@pytest.mark.parametrize("model_type", COLUMNS)
def test_shapes(model_type):
    config, column = transformers.AutoConfig.for_model(model_type), COLUMNS[model_type]
    config.save_pretrained("model")
    encoder, usual = encoder_of(config), usual_shape(config)
    assert runs(encoder, column, usual) and not verdict(column, usual)
    for shape in other_shapes(usual):
        codes = verdict(column, shape)
        assert codes == {"unusual-tensor"} or runs(encoder, column, shape) == (not codes), shape


@pytest.mark.parametrize(("shape", "codes"), [((3, 16, 32), set()), ((3, 32, 16), {"bad-tensor"})])
def test_the_encoder_of_an_encoder_decoder(shape, codes):
    halves = transformers.ViTConfig(image_size=[16, 32]), transformers.GPT2Config()
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(*halves)
    config.save_pretrained("model")
    assert verdict("pixel_values", shape) == codes
    assert runs(encoder_of(config.encoder), "pixel_values", shape) == (not codes)
