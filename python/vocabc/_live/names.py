"""Finds the module that holds a table, and the name by which its owner knows it."""

import contextlib
import itertools
import threading
import weakref
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor, nn

# By class name, the attribute that holds the model. The owner's names do not include these.
_WRAPPERS = {"OptimizedModule": "_orig_mod", "DistributedDataParallel": "module", "DataParallel": "module"}


class Name(NamedTuple):
    text: str
    holds_tokens: bool


def _token_tables(module: nn.Module) -> list[nn.Module]:
    """Those that a model of transformers resizes for a vocab. A model of sound or pictures has none."""
    with contextlib.suppress(AttributeError, NotImplementedError):
        return [module.get_input_embeddings(), module.get_output_embeddings()]
    return []


def _unwrapped(model: nn.Module) -> nn.Module:
    while attribute := _WRAPPERS.get(type(model).__name__):
        model = getattr(model, attribute)
    return model


class Names:
    """Knows the given model, and each other one once it is seen to run. It keeps none of them alive."""

    def __init__(self, model: nn.Module | None) -> None:
        self._modules: weakref.WeakKeyDictionary[nn.Module, Name] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()
        if model is not None:
            self._learn(_unwrapped(model), prefix="")

    def _learn(self, model: nn.Module, prefix: str) -> None:
        token_tables = {table for module in model.modules() for table in _token_tables(module)}
        with self._lock:
            for path, module in model.named_modules(prefix=prefix):
                self._modules.setdefault(module, Name(path or type(module).__name__, module in token_tables))

    def _known(self, running: Sequence[nn.Module]) -> list[tuple[nn.Module, Name]]:
        self._learn_running(running)
        with self._lock:
            return list(self._modules.items())

    def _learn_running(self, running: Sequence[nn.Module]) -> None:
        for module in map(_unwrapped, reversed(running)):
            if module not in self._modules:
                self._learn(module, prefix=type(module).__name__)

    def of_tensor(self, tensor: Tensor, running: Sequence[nn.Module]) -> Name | None:
        """`running` are the modules on the stack, the innermost first."""
        if running and isinstance(running[0], nn.Embedding | nn.EmbeddingBag):
            self._learn_running(running)
            return self._modules[running[0]]  # a sharded or replicated model indexes a copy of its parameter
        for module, name in self._known(running):
            for key, own in itertools.chain(
                module.named_parameters(recurse=False), module.named_buffers(recurse=False)
            ):
                if own is tensor:
                    return name if key == "weight" else Name(f"{name.text}.{key}", False)
        return None

    def of_head(self, n_classes: int, running: Sequence[nn.Module]) -> Name | None:
        """A loss is given only the scores, so this is the one layer that makes so many, if there is just one."""
        heads = {name for module, name in self._known(running) if getattr(module, "out_features", None) == n_classes}
        heads = {name for name in heads if name.holds_tokens} or heads
        return heads.pop() if len(heads) == 1 else None
