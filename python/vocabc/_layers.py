"""The tables of a torch.nn.Module, and which of its layers is the head."""

import re
import sys
from dataclasses import dataclass
from typing import Any

# vocab_tensor_use
BY_NAME, EMBEDDING, LM_HEAD, CLASS_HEAD, POSITIONS, SEGMENTS, DOUBTED_HEAD, PROMPT, STALE = range(9)

_HEAD_NAMES = re.compile(r"head|classif|score|logit|predict|^(out|output|decoder|generator)$")
_SURE_NAMES = ("classifier", "lm_head")


@dataclass
class Table:
    path: str
    module: Any
    n_rows: int
    width: int  # 0 for a Sequential
    is_lookup: bool  # an embedding, and not a linear layer
    use: int = BY_NAME

    @property
    def parent(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        """A step of a Sequential goes by the name of that."""
        return re.sub(r"(\.\d+)+$", "", self.path).rpartition(".")[2].lower()

    @property
    def is_named_as_head(self) -> bool:
        return bool(_HEAD_NAMES.search(self.own_name)) or "classif" in self.path.lower()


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


def is_inside(path: str, parent: str) -> bool:
    return not parent or f"{path}.".startswith(f"{parent}.")


def list_tables(root: Any) -> list[Table]:
    return [table for named in root.named_modules(remove_duplicate=False) if (table := _table_of(*named))]


def whole_layers(tables: list[Table]) -> list[Table]:
    """The linear layers and their Sequentials, without the parts that an adapter keeps inside a layer."""
    paths = {table.path for table in tables if table.width}
    return [
        table
        for table in tables
        if not table.is_lookup and not any(table.path[: dot.start()] in paths for dot in re.finditer(r"\.", table.path))
    ]


def without_steps(layers: list[Table]) -> list[Table]:
    """Each Sequential stands for its own layers."""
    chains = {layer.path for layer in layers if not layer.width}
    return [layer for layer in layers if layer.parent not in chains]


def _is_rival(other: Table, head: Table, widths: set[int]) -> bool:
    if other.n_rows == head.n_rows or (other.n_rows == 1 and head.own_name in _SURE_NAMES):  # pooling, or a critic
        return False
    is_beside = is_inside(head.path, other.parent)
    if other.n_rows in widths:  # it may feed another layer, so only its name speaks for it
        return is_beside and other.is_named_as_head and not head.is_named_as_head
    is_part_of_a_head = not head.is_named_as_head and bool(_HEAD_NAMES.search(other.path.lower()))
    return is_beside or other.is_named_as_head or is_part_of_a_head


def find_head(layers: list[Table], widths: set[int]) -> Table | None:
    """The layer that is named so, or else the last; unless it may as well be a hidden one, or one of several heads."""
    linear = [layer for layer in layers if layer.width]
    if not linear:
        return None
    head = ([layer for layer in linear if layer.own_name in _SURE_NAMES and layer.n_rows not in widths] or linear)[-1]
    if head.n_rows in widths and len(linear) > 1 and not head.is_named_as_head:
        return None
    chains = {layer.path for layer in layers if not layer.width and is_inside(head.path, layer.path)}
    others = (layer for layer in layers if layer.path not in chains and layer.parent not in chains)
    return None if any(_is_rival(other, head, widths) for other in others) else head
