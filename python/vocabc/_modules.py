"""Lists the tables of a live torch.nn.Module. The library judges them, as it would a config and its weights."""

import json
import re
import sys
from typing import Any

from . import _library as c
from ._errors import UsageError
from ._layers import (
    CLASS_HEAD,
    DOUBTED_HEAD,
    EMBEDDING,
    LM_HEAD,
    POSITIONS,
    PROMPT,
    SEGMENTS,
    STALE,
    Table,
    find_head,
    is_inside,
    list_tables,
    whole_layers,
    without_steps,
)

_POSITION_NAMES = re.compile(r"(?<![a-z])(pos|position|positions|positional|wpe|pe)(?![a-z])")
_SEGMENT_NAMES = re.compile(r"(?<![a-z])(seg|segment|segments|type|types)(?![a-z])")


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def _is_pretrained(module: Any) -> bool:
    return any(kind.__name__ == "PreTrainedModel" for kind in type(module).__mro__)


def _find_transformer(root: Any) -> tuple[str, Any]:
    """The Hugging Face model that it is or wraps, and its path; or None."""
    found: dict[str, Any] = {}
    for path, module in root.named_modules():
        if _is_pretrained(module) and not any(is_inside(path, outer) for outer in found):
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


def _mark_head(layers: list[Table], tables: list[Table], is_classifier: bool = False) -> None:
    if not layers:
        return
    if not (head := find_head(layers, {table.width for table in tables})):
        layers[-1].use = DOUBTED_HEAD
        return
    n_tokens = max((table.n_rows for table in tables if table.use == EMBEDDING), default=0)
    is_vocab_sized = 0 < 3 * n_tokens <= 4 * head.n_rows and "classif" not in head.path.lower()
    is_for_tokens = not is_classifier and (is_vocab_sized or head.own_name.startswith("lm_"))
    head.use = LM_HEAD if is_for_tokens else CLASS_HEAD


def _mark_transformers_head(transformer: Any, path: str, tables: list[Table]) -> None:
    layers = whole_layers(tables)
    bodies = [name for name, part in transformer.named_modules(prefix=path) if name != path and _is_pretrained(part)]
    outer = [layer for layer in layers if not is_inside(layer.path, path)]
    own = [layer for layer in layers if is_inside(layer.path, path)]
    own = [layer for layer in own if not any(is_inside(layer.path, body) for body in bodies)]
    is_classifier = any(kind.__name__.endswith("Classification") for kind in type(transformer).__mro__)
    if lm_head := next((table for table in tables if table.use == LM_HEAD), None):
        is_subclass = not type(transformer).__module__.startswith("transformers.")
        added = [layer for layer in own if is_subclass and layer.parent == path]
        extras = [layer for layer in outer if not is_inside(path, layer.path)] + added
        for layer in without_steps(extras):
            if layer.n_rows not in (1, lm_head.n_rows):  # a critic has one row, and takes no labels
                layer.use = DOUBTED_HEAD
    elif outer and is_classifier and all(layer.n_rows == 1 for layer in without_steps(outer)):
        outer[-1].use = DOUBTED_HEAD
    elif outer:
        _mark_head(outer, tables)
    elif is_classifier:
        _mark_head(own, tables, is_classifier=True)


def _stale_sizes(transformer: Any, tables: list[Table]) -> list[Any]:
    """Sizes that its forward pass follows, and that a table no longer has."""
    text = getattr(transformer.config, "get_text_config", lambda: transformer.config)()
    key = next((key for key in ("decoder_vocab_size", "tgt_vocab_size") if getattr(text, key, None)), "vocab_size")
    stated = {
        CLASS_HEAD: ("num_labels", getattr(transformer, "num_labels", None)),
        LM_HEAD: (f"config.{key}", getattr(text, key, None)),
    }
    stale = {}
    for table in tables:
        name, n_stated = stated.get(table.use, ("", None))
        if n_stated and n_stated != table.n_rows and table.module in transformer.modules():
            stale[name] = n_stated
    n_positions = getattr(transformer.config, "max_position_embeddings", None)
    for path, module in transformer.named_modules():
        n_rows = getattr(getattr(module, "position_embeddings", None), "num_embeddings", None)
        shape = getattr(getattr(module, "position_ids", None), "shape", None)
        if n_rows and n_rows == n_positions and shape and shape[-1] < n_rows:
            stale[f"{path}.position_ids"] = shape[-1]
    return [c.Tensor(c.c_string(name), n_rows, STALE) for name, n_rows in stale.items()]


def _find_prompt(root: Any) -> tuple[str, int] | None:
    """Where PEFT keeps the layers that make its virtual tokens, and how many of those go before each record."""
    for path, module in root.named_modules():
        is_peft = hasattr(type(module), "active_peft_config")
        if is_peft and (n_tokens := getattr(module.active_peft_config, "num_virtual_tokens", None)):
            return f"{path}.prompt_encoder".lstrip("."), n_tokens
    return None


def _config_text(transformer: Any) -> bytes:
    """Its `architectures` are those of the checkpoint, which may have been loaded as another class."""
    config = json.loads(transformer.config.to_json_string(use_diff=False))
    config["architectures"] = [kind.__name__ for kind in type(transformer).__mro__]
    return json.dumps(config).encode()


def describe_module(root: Any) -> Any:
    tables, others = list_tables(root), []
    if prompt := _find_prompt(root):
        tables = [table for table in tables if not is_inside(table.path, prompt[0])]
        others.append(c.Tensor(c.c_string(prompt[0]), prompt[1], PROMPT))
    inner_path, transformer = _find_transformer(root)
    model = c.Model(name=c.c_string(type(root).__name__))
    if transformer is None:
        _mark_lookups(tables)
        _mark_head(whole_layers(tables), tables)
    else:
        _mark_declared(transformer, tables)
        _mark_transformers_head(transformer, inner_path, tables)
        others += _stale_sizes(transformer, tables)
        model.config, model.origin = _config_text(transformer), c.c_string(transformer.name_or_path or "")
    tensors = [c.Tensor(c.c_string(f"{table.path}.weight".lstrip(".")), table.n_rows, table.use) for table in tables]
    tensors += others
    model.tensors, model.n_tensors = (c.Tensor * len(tensors))(*tensors), len(tensors)
    return model
