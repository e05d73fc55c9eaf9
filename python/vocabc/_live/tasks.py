"""What vocabc.check reads and how it runs a batch, for each kind of source."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

import torch
from torch.utils.data import DataLoader, Dataset, default_collate

from .._errors import UsageError
from .._values import is_from
from .batches import members

Step = Callable[[Any], object]

_PASS_A_STEP = "pass step=, a function that works out a batch's loss"


class Task(NamedTuple):
    loader: Iterable[Any]
    step: Step
    dataset: str = "dataset"  # as the user's code would spell it
    name: str = ""  # in the report; the training set has none
    max_batches: int | None = None
    not_checked: tuple[str, ...] = ()


# ---- A model with no step ----


def _moved(value: Any, device: torch.device | None) -> Any:
    if type(value) is dict:
        return {key: _moved(member, device) for key, member in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_moved(item, device) for item in value)
    return value.to(device) if isinstance(value, torch.Tensor) else value


def _holds_loss(output: Any) -> bool:
    if named := members(output):
        return any("loss" in str(key) for key in named)
    if isinstance(output, list | tuple):
        return any(map(_holds_loss, output))
    return output.ndim < 2 if isinstance(output, torch.Tensor) else hasattr(output, "loss")


def _call_with_keywords(model: torch.nn.Module, batch: dict[str, Any]) -> Any:
    """A model of transformers takes any keyword, and so passes over labels that it has no loss for."""
    output = model(**batch)
    labels = [key for key in batch if "label" in key or "target" in key]
    if labels and not _holds_loss(output):
        raise UsageError(f"the model gave no loss, so the batch's {labels[0]} would go unchecked; {_PASS_A_STEP}")
    return output


def _call_with_arguments(model: torch.nn.Module, batch: list[Any] | tuple[Any, ...]) -> Any:
    """Labels must not be taken for an optional argument, such as a mask."""
    parameters = inspect.signature(model.forward).parameters.values()
    n_required = sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
    if len(batch) not in (1, n_required):
        raise UsageError(f"a batch has {len(batch)} items, but the model requires {n_required}; {_PASS_A_STEP}")
    return model(*batch)


def calling(model: torch.nn.Module, conditions: list[str]) -> Step:
    device = next((parameter.device for parameter in model.parameters() if not parameter.is_meta), None)

    def step(batch: Any) -> None:
        batch = _moved(members(batch) or batch, device)
        if isinstance(batch, dict):
            output = _call_with_keywords(model, batch)
        elif isinstance(batch, list | tuple):
            output = _call_with_arguments(model, batch)
        else:
            output = model(batch)
        if not _holds_loss(output):
            conditions.append("the labels fit your loss, which the model does not compute; step= would check them")

    return step


# ---- A loader, a dataset or any iterable ----


def _is_numeric(items: list[Any]) -> bool:
    return all(_is_numeric(item) if isinstance(item, list) else isinstance(item, int | float) for item in items)


def _with_tensors(value: Any) -> Any:
    """default_collate would turn a list of ids on its side."""
    if (named := members(value)) is not None:
        return {key: _with_tensors(member) for key, member in named.items()}
    if isinstance(value, list) and value and _is_numeric(value):
        return torch.tensor(value)
    return tuple(map(_with_tensors, value)) if isinstance(value, tuple) else value


def _collate(records: list[Any]) -> Any:
    return default_collate([_with_tensors(record) for record in records])


def task_for(source: Any, step: Step) -> Task:
    if is_from("tqdm.std", source, "tqdm"):
        source = source.iterable
    if isinstance(source, Dataset) or is_from("datasets", source, "Dataset"):
        caveat = "each record was a batch of its own; check the DataLoader to cover your collator"
        return Task(DataLoader(source, collate_fn=_collate), step, not_checked=(caveat,))
    if not isinstance(source, Iterable) or isinstance(source, str | Mapping):
        raise UsageError(f"a {type(source).__name__} has no batches to read; pass a loader, or run `vocabc trace`")
    if hasattr(source, "base_dataloader") and (device := getattr(source, "device", None)):
        from accelerate.utils import send_to_device

        return Task(source, lambda batch: step(send_to_device(batch, device)))
    return Task(source, step)


# ---- A Trainer of transformers ----


def evaluation_tasks(trainer: Any) -> Iterator[Task]:
    def evaluate(batch: Any) -> None:
        trainer.model.eval()
        trainer.prediction_step(trainer.model, batch, prediction_loss_only=True)

    if isinstance(trainer.eval_dataset, dict):
        for key in trainer.eval_dataset:
            name = f"eval_dataset[{key!r}]"
            yield Task(trainer.get_eval_dataloader(key), evaluate, name, name)
    elif trainer.eval_dataset is not None:
        yield Task(trainer.get_eval_dataloader(), evaluate, "eval_dataset", "eval_dataset")


def tasks_of(trainer: Any, undo: ExitStack) -> Iterator[Task]:
    def train(batch: Any) -> None:
        trainer.model.train()
        with trainer.compute_loss_context_manager():
            trainer.compute_loss(trainer.model, trainer._prepare_inputs(batch))

    if trainer.train_dataset is None and not trainer.eval_dataset:
        raise UsageError("the Trainer has no train_dataset and no eval_dataset")
    # Accelerate would save the state of these loaders in each checkpoint.
    undo.callback(setattr, trainer.accelerator, "_dataloaders", list(trainer.accelerator._dataloaders))
    if trainer.train_dataset is not None:
        n_trained = trainer.args.max_steps * trainer.args.gradient_accumulation_steps
        is_stream = n_trained > 0 and not hasattr(trainer.train_dataset, "__len__")
        yield Task(trainer.get_train_dataloader(), train, "train_dataset", max_batches=n_trained if is_stream else None)
    yield from evaluation_tasks(trainer)
