"""Checks of the training code itself. Only this module and `observations` can be imported without PyTorch."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

    from .callback import GuardCallback
    from .guarding import Guard


def guard(model: torch.nn.Module | None = None) -> Guard:
    """A context in which an index that does not fit its table raises BadId, before PyTorch's kernel runs.

    It holds for every thread of the process. `model` only names the tables. Its `report` shows what each table saw.
    """
    from .guarding import Guard

    return Guard(model)


def guard_callback(*, skip: bool = False) -> GuardCallback:
    """The guard as a callback for the Trainer of transformers.

    With `skip`, a training batch that has a bad id adds nothing to the gradients, and is counted in `n_skipped`.
    """
    from .callback import GuardCallback

    return GuardCallback(skip)


def zero_loss(model: torch.nn.Module) -> torch.Tensor:
    """A loss to use in place of that of a batch that raised BadId. Its gradients are all zero.

    Under DistributedDataParallel, pass the wrapped model: the other ranks wait for this one's backward pass.
    """
    from .skipping import zero_loss

    return zero_loss(model)
