"""vocabc.check of a DataLoader, a torch Dataset, an iterable of batches or a Trainer."""

from collections.abc import Callable
from typing import Any

import torch

from .._errors import UsageError
from .._progress import Progress
from .._report import Report
from .._values import is_from
from .observations import Destination, check_destinations
from .runs import Run
from .state import left_as_it_was
from .steps import Steps
from .tasks import Step, calling, task_for, tasks_of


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
        tasks = tasks_of(source, undo) if is_trainer else [task_for(source, step or calling(model, steps.conditions))]
        for task in tasks:
            runs.append(Run(task, steps, undo))
            runs[-1].run(max_batches, show)
        observations = steps.observations([run.scan for run in runs], sum(run.n_steps for run in runs))
    return observations.report(html=html, bad_records=bad_records)
