"""Lists the tables of a live torch.nn.Module. The library judges them, as it would a config and its weights."""

import json
import re
import sys
from dataclasses import dataclass
from typing import Any

from . import _library as c
from ._errors import UsageError

BY_NAME, EMBEDDING, LM_HEAD, CLASS_HEAD, POSITIONS, SEGMENTS = range(6)  # vocab_tensor_use

_POSITION_NAMES = re.compile(r"(?<![a-z])(pos|position|positions|positional|wpe|pe)(?![a-z])")
_SEGMENT_NAMES = re.compile(r"(?<![a-z])(seg|segment|segments|type|types)(?![a-z])")
_HEAD_NAMES = re.compile(r"head|classif|score|logit|predict|^(out|output|decoder|generator)$")


@dataclass
class Table:
    path: str
    module: Any
    n_rows: int
    width: int
    is_lookup: bool  # an embedding, and not a linear layer
    use: int = BY_NAME

    @property
    def parent(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        return self.path.rpartition(".")[2].lower()


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def _table_of(path: str, module: Any) -> Table | None:
    """The weight's shape decides, since code may have replaced it; but not if it is quantized, or spread over GPUs."""
    if isinstance(module, sys.modules["torch"].nn.Sequential):  # a head of several layers has the rows of its last
        last = next(filter(None, (_table_of(path, layer) for layer in reversed(module))), None)
        return Table(path, module, last.n_rows, 0, False) if last and not last.is_lookup else None
    layer = getattr(module, "base_layer", module)  # under an adapter
    for rows, columns in (("num_embeddings", "embedding_dim"), ("out_features", "in_features")):
        n_rows, width = getattr(layer, rows, None), getattr(layer, columns, None)
        if isinstance(n_rows, int) and isinstance(width, int):
            weight: Any = getattr(layer, "weight", None)
            if getattr(weight, "ndim", 0) == 2 and weight.is_floating_point() and weight.shape[1] == width:
                n_rows = weight.shape[0]
            return Table(path, module, n_rows, width, rows == "num_embeddings")
    return None


def _is_inside(path: str, parent: str) -> bool:
    return not parent or f"{path}.".startswith(f"{parent}.")


def _find_transformer(root: Any) -> tuple[str, Any]:
    """The Hugging Face model that it is or wraps, and its path; or None."""
    found: dict[str, Any] = {}
    for path, module in root.named_modules():
        is_pretrained = any(kind.__name__ == "PreTrainedModel" for kind in type(module).__mro__)
        if is_pretrained and not any(_is_inside(path, outer) for outer in found):
            found[path] = module
    if len(found) > 1:
        raise UsageError(f"{type(root).__name__} holds several models ({', '.join(found)}); pass the one for this data")
    return next(iter(found.items()), ("", None))


def _mark_declared(transformer: Any, tables: list[Table]) -> None:
    """For a model whose tables have names of their own."""
    getters = {"get_output_embeddings": LM_HEAD}
    if not getattr(transformer.config, "is_encoder_decoder", False):
        getters["get_input_embeddings"] = EMBEDDING
    for getter, use in getters.items():
        try:
            module = getattr(transformer, getter)()
        except NotImplementedError:
            continue
        for table in tables:
            if table.module is module and table.is_lookup == (use == EMBEDDING):
                table.use = use


def _mark_lookups(tables: list[Table]) -> None:
    """Each use goes to a table only if no table of another size could have it."""
    by_use: dict[int, list[Table]] = {}
    for table in tables:
        name = table.path.lower()
        use = POSITIONS if _POSITION_NAMES.search(name) else SEGMENTS if _SEGMENT_NAMES.search(name) else EMBEDDING
        if table.is_lookup and not (use == POSITIONS and "rel" in name):
            by_use.setdefault(use, []).append(table)
    for use, rivals in by_use.items():
        if len({table.n_rows for table in rivals}) == 1:
            rivals[0].use = use


def _find_head(layers: list[Table], tables: list[Table]) -> Table | None:
    """The last layer, unless it may as well be a hidden one, or one of several heads."""
    widths = {table.width for table in tables}
    if not layers:
        return None
    last = layers[-1]
    if last.n_rows in widths and len(layers) > 1 and not _HEAD_NAMES.search(last.own_name):
        return None
    rivals = (other for other in layers if (other.parent, other.width) == (last.parent, last.width))
    return None if any(other.n_rows not in (last.n_rows, *widths) for other in rivals) else last


def _mark_head(layers: list[Table], tables: list[Table]) -> None:
    if not (head := _find_head(layers, tables)):
        return
    n_tokens = max((table.n_rows for table in tables if table.use == EMBEDDING), default=0)
    is_vocab_sized = 0 < 3 * n_tokens <= 4 * head.n_rows and "classif" not in head.path.lower()
    head.use = LM_HEAD if is_vocab_sized or head.own_name.startswith("lm_") else CLASS_HEAD


def _config_text(transformer: Any) -> bytes:
    """Its `architectures` are those of the checkpoint, which may have been loaded as another class."""
    config = json.loads(transformer.config.to_json_string(use_diff=False))
    config["architectures"] = [kind.__name__ for kind in type(transformer).__mro__]
    return json.dumps(config).encode()


def describe_module(root: Any) -> Any:
    tables = [table for named in root.named_modules(remove_duplicate=False) if (table := _table_of(*named))]
    inner_path, transformer = _find_transformer(root)
    layers = [table for table in tables if table.width and not table.is_lookup]
    model = c.Model(name=c.c_string(type(root).__name__))
    if transformer is None:
        _mark_lookups(tables)
    else:
        _mark_declared(transformer, tables)
        has_head = any(table.use == LM_HEAD for table in tables)  # so a layer beside it is an extra, such as a critic
        layers = [layer for layer in layers if not has_head and not _is_inside(layer.path, inner_path)]
        model.config, model.origin = _config_text(transformer), c.c_string(transformer.name_or_path or "")
    _mark_head(layers, tables)
    tensors = [c.Tensor(c.c_string(f"{table.path}.weight".lstrip(".")), table.n_rows, table.use) for table in tables]
    model.tensors, model.n_tensors = (c.Tensor * len(tensors))(*tensors), len(tensors)
    return model
