"""vocabc.check of a DataLoader, a torch Dataset, an iterable of batches or a Trainer."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import torch
from torch.utils.data import DataLoader, Dataset, default_collate

from .._errors import BadId, UsageError
from .._progress import Progress
from .._report import Report
from .._values import is_from
from .batches import members
from .loaders import Batch, Loader
from .observations import Destination, check_destinations
from .offenders import Fed, Search
from .scan import Extremes, Scan, extremes_of
from .state import keep_order, left_as_it_was
from .steps import Steps

Step = Callable[[Any], object]


class _Task(NamedTuple):
    """A loader, and what to do with its batches."""

    loader: Iterable[Any]
    step: Step
    dataset: str = "dataset"  # as the user's code would spell it
    name: str = ""  # in the report; the training set has none
    max_batches: int | None = None


# ---- What to read, and how to run it ----


def _map_tensors(function: Callable[[torch.Tensor], Any], value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return function(value)
    if type(value) is dict:
        return {key: _map_tensors(function, member) for key, member in value.items()}
    return type(value)(_map_tensors(function, item) for item in value) if type(value) in (list, tuple) else value


def _calling(model: torch.nn.Module) -> Step:
    device = next((parameter.device for parameter in model.parameters() if not parameter.is_meta), None)
    parameters = inspect.signature(model.forward).parameters.values()
    n_required = sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)

    def step(batch: Any) -> object:
        batch = _map_tensors(lambda tensor: tensor.to(device), members(batch) or batch)
        if isinstance(batch, dict):
            return model(**batch)
        if not isinstance(batch, list | tuple):
            return model(batch)
        if len(batch) not in (1, n_required):  # labels would go unchecked, or be taken for a mask
            raise UsageError(f"a batch is a tuple of {len(batch)}; pass step=, a function that gives a batch's loss")
        return model(*batch)

    return step


def _with_tensors(value: Any) -> Any:
    """default_collate would turn a list of ids on its side."""
    if (named := members(value)) is not None:
        return {key: _with_tensors(member) for key, member in named.items()}
    if isinstance(value, list) and value and _is_numeric(value):
        return torch.tensor(value)
    return tuple(map(_with_tensors, value)) if isinstance(value, tuple) else value


def _is_numeric(items: list[Any]) -> bool:
    return all(_is_numeric(item) if isinstance(item, list) else isinstance(item, int | float) for item in items)


def _collate_one(records: list[Any]) -> Any:
    return default_collate([_with_tensors(record) for record in records])


def _trainer_tasks(trainer: Any, undo: ExitStack) -> Iterator[_Task]:
    def train(batch: Any) -> object:
        trainer.model.train()
        with trainer.compute_loss_context_manager():
            return trainer.compute_loss(trainer.model, trainer._prepare_inputs(batch))

    def evaluate(batch: Any) -> object:
        trainer.model.eval()
        return trainer.prediction_step(trainer.model, batch, prediction_loss_only=True)

    # Accelerate would save the state of these loaders in each checkpoint.
    undo.callback(setattr, trainer.accelerator, "_dataloaders", list(trainer.accelerator._dataloaders))
    if trainer.train_dataset is None and trainer.eval_dataset is None:
        raise UsageError("the Trainer has no train_dataset and no eval_dataset")
    if trainer.train_dataset is not None:
        n_trained = trainer.args.max_steps * trainer.args.gradient_accumulation_steps
        is_endless = n_trained > 0 and not hasattr(trainer.train_dataset, "__len__")
        yield _Task(trainer.get_train_dataloader(), train, "train_dataset", "", n_trained if is_endless else None)
    if isinstance(trainer.eval_dataset, dict):
        for key in trainer.eval_dataset:
            name = f"eval_dataset[{key!r}]"
            yield _Task(trainer.get_eval_dataloader(key), evaluate, name, name)
    elif trainer.eval_dataset is not None:
        yield _Task(trainer.get_eval_dataloader(), evaluate, "eval_dataset", "eval_dataset")


def _task(source: Any, step: Step, steps: Steps) -> _Task:
    if isinstance(source, Dataset) or is_from("datasets", source, "Dataset"):
        steps.not_checked.append("each record was a batch of its own; check the DataLoader to cover your collator")
        return _Task(DataLoader(source, collate_fn=_collate_one), step)
    if not isinstance(source, Iterable):
        raise UsageError(f"a {type(source).__name__} has no batches to read; run `vocabc trace` on its script instead")
    if isinstance(source, Iterator):
        steps.conditions.append("you make the iterator of batches anew, since this check has used it up")
    if device := getattr(source, "device", None) if hasattr(source, "base_dataloader") else None:
        from accelerate.utils import send_to_device

        return _Task(source, lambda batch: step(send_to_device(batch, device)))
    return _Task(source, step)


# ---- Running it ----


class _Run:
    """Scans one loader, and gives its first batch and its extreme ones to the step."""

    def __init__(self, task: _Task, steps: Steps, undo: ExitStack) -> None:
        self.scan = undo.enter_context(closing(Scan(Loader(task.loader), task.name, task.dataset)))
        self.n_steps = 0
        self._task, self._steps = task, steps
        self._passed: list[dict[str, Extremes]] = []
        self._refused: dict[tuple[str, int | None], tuple[BadId, Fed]] = {}  # by table
        self._n_idle = 0
        keep_order(self.scan.loader.source, undo)

    def run(self, max_batches: int | None, show: Callable[[Progress], object]) -> None:
        scan, steps, whose = self.scan, self._steps, self._task.name or "the loader"
        batches = scan.loader.batches()
        if (first := next(batches, None)) is None:
            raise UsageError(f"{whose} gave no batch; it is empty, or an iterator that was already used up")
        steps.add_to_scan(scan, [self._feed(first)])
        scan.read(batches, max_batches or self._task.max_batches, show)
        for batch in scan.extreme_batches(after=first.number):
            self._feed(batch)
        if self._n_idle == self.n_steps:
            raise UsageError(
                f"the step ran no embedding, loss over classes or other indexing on {whose}, so nothing was checked"
            )
        if self._n_idle:
            steps.not_checked.append(
                f"the step skipped {self._n_idle} extreme batches, and the next most extreme were not run"
            )
        for bad, fed in self._refused.values():
            steps.add_refusal(bad, scan, fed, steps.cause(bad, fed, self._passed))

    def _feed(self, batch: Batch) -> Fed:
        fed, guard = Fed(batch, self.scan.arrays(batch)), self._steps.guard
        refusals: list[BadId] = []
        guard.on_bad_id, n_calls = refusals.append, guard.n_calls  # a step may catch BadId itself
        try:
            with guard:
                self._task.step(batch.content)
        except Exception as error:
            if not refusals:
                self._fail(error, batch)
        else:
            if not refusals:
                self._passed.append(extremes_of(fed.arrays))
        self.n_steps += 1
        self._n_idle += guard.n_calls == n_calls
        for bad in refusals:
            self._refused.setdefault((bad.table.name, bad.table.n_rows), (bad, fed))
        return fed

    def _fail(self, error: Exception, batch: Batch) -> None:
        if self._refused:
            self._steps.not_checked.append(f"batch {batch.number} raised {error!r}")
            return
        Search(self.scan, lists_all=False).annotate(error, batch)
        raise error


def check_batches(
    source: Any,
    show: Callable[[Progress], object],
    *,
    model: Any = None,
    step: Step | None = None,
    max_batches: int | None = None,
    html: Destination = None,
    bad_records: Destination = None,
    **others: Any,
) -> Report:
    for keyword in others:
        raise UsageError(f"{keyword} does not apply to batches, whose limits are those of the model's own calls")
    is_trainer = is_from("transformers.trainer", source, "Trainer")
    if is_trainer and (model is not None or step is not None):
        raise UsageError("a Trainer is checked with its own model and loss, so leave out model= and step=")
    model = source.model if is_trainer else model
    if not (isinstance(model, torch.nn.Module) or model is None and step):
        raise UsageError("to check batches, pass model=, a torch.nn.Module, or step=, a function that runs one batch")
    if max_batches is not None and max_batches < 1:
        raise UsageError(f"max_batches must be 1 or more, not {max_batches}")
    check_destinations(html=html, bad_records=bad_records)
    steps, runs = Steps(model, lists_all=bool(bad_records)), []
    with left_as_it_was(model, is_own_step=step is not None) as undo:
        for task in _trainer_tasks(source, undo) if is_trainer else [_task(source, step or _calling(model), steps)]:
            runs.append(_Run(task, steps, undo))
            runs[-1].run(max_batches, show)
        observations = steps.observations([run.scan for run in runs], sum(run.n_steps for run in runs))
    return observations.report(html=html, bad_records=bad_records)
