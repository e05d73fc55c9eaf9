"""The guard as a callback of the Trainer of transformers."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

from transformers import Trainer, TrainerCallback

from .._errors import BadId
from .._report import Report
from .guarding import Guard
from .skipping import check_can_skip, zero_loss
from .stack import calling_trainer


class GuardCallback(TrainerCallback):  # type: ignore[misc]
    """See vocabc.guard_callback. The counts and the report are those of this process, in the latest `train()`."""

    def __init__(self, skip: bool) -> None:
        self.n_batches = self.n_skipped = 0
        self._skips = skip
        self._guard = Guard()
        self._originals: dict[str, Callable[..., Any]] = {}

    @property
    def report(self) -> Report:
        return self._guard.report

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        trainer = calling_trainer()  # a callback is shown the model, but not the Trainer whose steps it must wrap
        self._unwrap(trainer)  # after a run that ended in an exception
        self.n_batches = self.n_skipped = 0
        self._guard = Guard(trainer.model)
        # The guard is entered for each step, since no callback is told of an exception that ends training.
        wrappers: dict[str, Callable[..., Any]] = dict.fromkeys(("training_step", "prediction_step"), self._guarded)
        if self._skips:
            check_can_skip(trainer.model_wrapped)
            wrappers["compute_loss"] = self._loss_or_zero
        for name, wrapper in wrappers.items():
            method = self._originals[name] = getattr(trainer, name)
            setattr(trainer, name, functools.wraps(method)(functools.partial(wrapper, method)))

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self._unwrap(calling_trainer())
        if self.n_skipped:
            warnings.warn(f"vocabc skipped {self.n_skipped} of {self.n_batches} batches\n{self.report}", stacklevel=1)

    def _unwrap(self, trainer: Trainer) -> None:
        while self._originals:
            name, method = self._originals.popitem()
            if getattr(getattr(trainer, name), "__wrapped__", None) is method:
                setattr(trainer, name, method)

    def _guarded(self, step: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        with self._guard:
            return step(*arguments, **keywords)

    def _loss_or_zero(self, compute_loss: Callable[..., Any], model: Any, *arguments: Any, **keywords: Any) -> Any:
        """An evaluation is never skipped, since its metrics would then be of other data."""
        if not model.training or keywords.get("return_outputs"):
            return compute_loss(model, *arguments, **keywords)
        self.n_batches += 1
        try:
            return compute_loss(model, *arguments, **keywords)
        except BadId as bad:
            self.n_skipped += 1
            if self.n_skipped == 1:
                warnings.warn(f"vocabc skips this batch, and will count any others\n{bad}", stacklevel=1)
        return zero_loss(model)
