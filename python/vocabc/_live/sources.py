"""Tells batches, which a scan reads, from a corpus, which the library reads."""

import os
from collections.abc import Mapping
from typing import Any

from .._values import is_from


def _is_corpus(source: Any) -> bool:
    return (
        isinstance(source, str | bytes | os.PathLike | Mapping)
        or hasattr(source, "__arrow_c_stream__")
        or is_from("pandas", source, "DataFrame")
        or is_from("datasets", source, "Dataset", "IterableDataset")
    )


def _is_collated(item: Mapping[str, Any]) -> bool:
    """Every tensor of a batch has an axis of records, and its ids have one more. A row's label has none."""
    if not all(is_from("torch", value, "Tensor") and value.ndim for value in item.values()):
        return False
    return any(value.ndim > 1 for value in ([item["input_ids"]] if "input_ids" in item else item.values()))


def holds_batches(source: Any, model: Any) -> bool:
    if source is None or _is_corpus(source):
        return False
    if is_from("torch.utils.data", source, "DataLoader", "Dataset"):
        return True
    if hasattr(source, "train_dataset") or hasattr(source, "fit_loop"):  # a trainer, of any library
        return True
    if not is_from("torch.nn", model, "Module"):
        return False
    if not isinstance(source, list | tuple):
        return True
    return any(_is_collated(first) if isinstance(first, Mapping) else not _is_corpus(first) for first in source[:1])
