"""Describes a live torch.nn.Module to the library, which checks it as it would a config and its weights."""

import inspect
import json
import re
import sys
from typing import Any

from . import _library as c
from ._errors import UsageError
from ._layers import (
    AMBIGUOUS_HEAD,
    CLASS_HEAD,
    EMBEDDING,
    LM_HEAD,
    POSITIONS,
    PROMPT,
    SEGMENTS,
    STALE,
    Table,
    collapse_sequentials,
    find_head,
    is_inside,
    linear_layers,
    list_tables,
)
from ._wrappers import body_of, is_setfit, library_of, setfit_head

_POSITION_NAMES = re.compile(r"(?<![a-z])(pos|position|positions|positional|wpe|pe)(?![a-z])")
_SEGMENT_NAMES = re.compile(r"(?<![a-z])(seg|segment|segments|type|types)(?![a-z])")
_MOST_EXTRA_POSITIONS = 2  # rows that some families give a position table beyond its buffer


def is_live_model(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(body_of(value), torch.nn.Module)


def _is_pretrained(module: Any) -> bool:
    return any(kind.__name__ == "PreTrainedModel" for kind in type(module).__mro__)


def _find_transformer(root: Any) -> tuple[str, Any]:
    """The path and the Hugging Face model that `root` is or wraps; ("", None) if there is none."""
    found: dict[str, Any] = {}
    for path, module in root.named_modules():
        if _is_pretrained(module) and not any(is_inside(path, outer) for outer in found):
            found[path] = module
    if len(found) > 1:
        raise UsageError(f"{type(root).__name__} holds several models ({', '.join(found)}); pass the one for this data")
    return next(iter(found.items()), ("", None))


def _mark_declared(transformer: Any, tables: list[Table]) -> None:
    """Marks the embedding and the LM head that the model's own getters return, whatever they are named."""
    getters = {"get_output_embeddings": LM_HEAD}
    if not getattr(transformer.config, "is_encoder_decoder", False):
        getters["get_input_embeddings"] = EMBEDDING
    for getter, use in getters.items():
        try:
            module = getattr(transformer, getter)()
        except NotImplementedError:
            continue
        for table in tables:
            if table.module is module and table.is_embedding == (use == EMBEDDING):
                table.use = use


def _use_by_name(name: str) -> int | None:
    if _POSITION_NAMES.search(name):
        return None if "rel" in name else POSITIONS  # relative positions do not limit a record's length
    return SEGMENTS if _SEGMENT_NAMES.search(name) else EMBEDDING


def _mark_embeddings(tables: list[Table]) -> None:
    """Marks the token, position and segment embeddings by name, unless the candidates for one differ in size."""
    by_use: dict[int, list[Table]] = {}
    for table in tables:
        if table.is_embedding and (use := _use_by_name(table.path.lower())) is not None:
            by_use.setdefault(use, []).append(table)
    for use, candidates in by_use.items():
        if len({table.n_rows for table in candidates}) == 1:
            candidates[0].use = use


def _mark_head(layers: list[Table], tables: list[Table], is_classifier: bool = False) -> None:
    if not layers:
        return
    if not (head := find_head(layers, {table.width for table in tables})):
        layers[-1].use = AMBIGUOUS_HEAD
        return
    n_tokens = max((table.n_rows for table in tables if table.use == EMBEDDING), default=0)
    has_rows_for_most_tokens = n_tokens > 0 and head.n_rows >= 0.75 * n_tokens
    is_vocab_sized = has_rows_for_most_tokens and "classif" not in head.path.lower()
    is_for_tokens = not is_classifier and (is_vocab_sized or head.own_name.startswith("lm_"))
    head.use = LM_HEAD if is_for_tokens else CLASS_HEAD


def _mark_transformers_head(transformer: Any, path: str, tables: list[Table]) -> None:
    """The head may be among the model's `own` layers, outside its backbones, or among a wrapper's `outer` layers."""
    layers = linear_layers(tables)
    backbones = [name for name, part in transformer.named_modules(prefix=path) if name != path and _is_pretrained(part)]
    outer = [layer for layer in layers if not is_inside(layer.path, path)]
    own = [layer for layer in layers if is_inside(layer.path, path)]
    own = [layer for layer in own if not any(is_inside(layer.path, backbone) for backbone in backbones)]
    is_classifier = any(kind.__name__.endswith("Classification") for kind in type(transformer).__mro__)
    if lm_head := next((table for table in tables if table.use == LM_HEAD), None):
        is_subclass = not type(transformer).__module__.startswith("transformers.")
        added = [layer for layer in own if is_subclass and layer.parent == path]
        extras = [layer for layer in outer if not is_inside(path, layer.path)] + added
        for layer in collapse_sequentials(extras):
            if layer.n_rows not in (1, lm_head.n_rows):  # a value head has one row, and takes no labels
                layer.use = AMBIGUOUS_HEAD
    elif outer and is_classifier and all(layer.n_rows == 1 for layer in collapse_sequentials(outer)):
        outer[-1].use = AMBIGUOUS_HEAD
    elif outer:
        _mark_head(outer, tables)
    elif is_classifier:
        _mark_head(own, tables, is_classifier=True)


def _class_count_in_use(transformer: Any) -> tuple[str, int | None]:
    """The count by which the forward pass reshapes the logits: the model's own attribute, the config's, or neither."""
    config = transformer.config
    try:
        source = inspect.getsource(type(transformer).forward)
    except (OSError, TypeError):  # typed at a prompt, so the usual attribute is assumed
        source = "self.num_labels"
    if getattr(config, "problem_type", None) in ("multi_label_classification", "regression"):
        return "", None
    if "self.num_labels" in source:
        return "num_labels", getattr(transformer, "num_labels", None)
    if "self.loss_function" in source or "config.num_labels" in source:
        return "config.num_labels", getattr(config, "num_labels", None)
    return "", None


def _stale_sizes(transformer: Any, tables: list[Table]) -> list[Any]:
    """Sizes that the forward pass takes from the config or a buffer, and that differ from a resized table's."""
    text = getattr(transformer.config, "get_text_config", lambda: transformer.config)()
    key = next((key for key in ("decoder_vocab_size", "tgt_vocab_size") if getattr(text, key, None)), "vocab_size")
    stated = {
        CLASS_HEAD: _class_count_in_use(transformer),
        LM_HEAD: (f"config.{key}", getattr(text, key, None)),
    }
    stale = {}
    for table in tables:
        name, n_stated = stated.get(table.use, ("", None))
        if n_stated and n_stated != table.n_rows and table.module in transformer.modules():
            stale[name] = n_stated
    for path, module in transformer.named_modules():
        n_rows = getattr(getattr(module, "position_embeddings", None), "num_embeddings", None)
        shape = getattr(getattr(module, "position_ids", None), "shape", None)
        if n_rows and shape and shape[-1] + _MOST_EXTRA_POSITIONS < n_rows:
            stale[f"{path}.position_ids"] = shape[-1]
    return [c.Tensor(c.c_string(name), n_rows, STALE) for name, n_rows in stale.items()]


def _find_prompt(root: Any) -> tuple[str, int] | None:
    """Where PEFT keeps the layers that make its virtual tokens, and how many of those go before each record."""
    for path, module in root.named_modules():
        is_peft = hasattr(type(module), "active_peft_config")
        if is_peft and (n_tokens := getattr(module.active_peft_config, "num_virtual_tokens", None)):
            return f"{path}.prompt_encoder".lstrip("."), n_tokens
    return None


def _is_dense(root: Any, table: Table) -> bool:
    """Whether it is a Dense module's layer, or the SentenceTransformer itself, which is a Sequential."""
    return not table.path or type(root.get_submodule(table.parent)).__name__ == "Dense"


def _config_of(transformer: Any, given: Any) -> dict[str, Any]:
    """`architectures` is the live class, since a checkpoint may be loaded as another."""
    config: dict[str, Any] = json.loads(transformer.config.to_json_string(use_diff=False))
    config["architectures"] = [kind.__name__ for kind in type(transformer).__mro__]
    config["library_name"] = library_of(given) or ("transformers" if given is transformer else "torch")
    config["max_seq_length"] = getattr(body_of(given), "max_seq_length", None)
    generation = getattr(transformer, "generation_config", None)
    config["generation_config"] = {"eos_token_id": getattr(generation, "eos_token_id", None)}
    return config


def describe_model(given: Any) -> Any:
    """The argument of vocab_job_describe_model."""
    root = body_of(given)
    tables, others, config = list_tables(root), [], {}
    if library_of(root) == "sentence-transformers":  # its Dense layers make a sentence's vector, and are no heads
        tables = [table for table in tables if table.is_embedding or not _is_dense(root, table)]
    if prompt := _find_prompt(root):
        tables = [table for table in tables if not is_inside(table.path, prompt[0])]
        others.append(c.Tensor(c.c_string(prompt[0]), prompt[1], PROMPT))
    inner_path, transformer = _find_transformer(root)
    model = c.Model(name=c.c_string(type(given).__name__))
    if transformer is None:
        _mark_embeddings(tables)
        _mark_head(linear_layers(tables), tables)
    else:
        _mark_declared(transformer, tables)
        _mark_transformers_head(transformer, inner_path, tables)
        others += _stale_sizes(transformer, tables)
        config, model.origin = _config_of(transformer, given), c.c_string(transformer.name_or_path or "")
    if is_setfit(given):
        n_classes, keys = setfit_head(given)
        config |= keys
        others += [c.Tensor(b"model_head", n_classes, CLASS_HEAD)] if n_classes else []
    if config:
        model.config = json.dumps(config).encode()
    tensors = [c.Tensor(c.c_string(f"{table.path}.weight".lstrip(".")), table.n_rows, table.use) for table in tables]
    tensors += others
    model.tensors, model.n_tensors = (c.Tensor * len(tensors))(*tensors), len(tensors)
    return model
