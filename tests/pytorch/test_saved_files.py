"""Checkpoints as PyTorch itself writes them, in the shapes that training scripts give them."""

import pickle

import pytest
import torch
from safetensors.torch import save_file, save_model
from support import VOCAB, failure, run, write_jsonl
from tiny_models import ROWS, build

pytestmark = pytest.mark.filterwarnings("ignore")


class Marked(torch.Tensor):
    pass


def embedding(*flags):
    found = run("check", write_jsonl([{"input_ids": [5]}]), *flags, "--json").report
    return found["fields"]["input_ids"]["size"]


def with_optimizer(model):
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.tensor([[5, 6]]), labels=torch.tensor([[5, 6]])).loss.backward()
    optimizer.step()
    return {"step": 1, "net": {"lm": model.state_dict()}, "optimizer": optimizer.state_dict()}


SHAPES = {
    "state dict": lambda model: model.state_dict(),
    "parameters": lambda model: dict(model.named_parameters()),
    "whole module": lambda model: model,
    "with an optimizer": with_optimizer,
    "in a tuple": lambda model: (3, model.state_dict()),
    "bfloat16": lambda model: model.bfloat16().state_dict(),
    "meta": lambda model: model.to("meta").state_dict(),
    "subclass": lambda model: {name: tensor.as_subclass(Marked) for name, tensor in model.state_dict().items()},
    "views of one storage": lambda model: {"wte.weight": (flat := torch.zeros(500, 4))[9 : 9 + ROWS], "b": flat[:9]},
}


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_torch_save(shape, is_zip, protocol):
    torch.save(SHAPES[shape](build("gpt2")), "a.pt", pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
    assert embedding("--model", "a.pt") == ROWS
    with open("a.pt", "r+b") as file:
        file.truncate(file.seek(-1, 2))
    assert "cut short" in failure("check", "corpus.jsonl", "--model", "a.pt")


def test_eight_bit_floats_are_not_packed():
    tensors = {"wte.weight": torch.zeros(ROWS, 4, dtype=torch.float8_e4m3fn)}
    torch.save(tensors, "a.pt")
    save_file(tensors, "a.safetensors")
    assert embedding("--model", "a.pt") == embedding("--model", "a.safetensors") == ROWS


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, torch.int32, torch.uint32])
def test_integers_are_distrusted(dtype):
    torch.save({"wte.weight": torch.zeros(ROWS, 4, dtype=dtype)}, "a.pt")
    assert "quantized" in failure("check", "--vocab", VOCAB, "--embedding-size", "a.pt#wte.weight")


@pytest.mark.parametrize("model_type", ["gpt2", "bert", "t5", "bart"])
def test_safetensors_keeps_one_of_tied_tables(model_type):
    save_model(build(model_type), "a.safetensors")
    assert embedding("--model", "a.safetensors") == ROWS
