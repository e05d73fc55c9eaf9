"""Batches that other threads decode ahead, given as if each were being read in its turn."""

import collections
import itertools
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import pyarrow as pa

_MOST_TASKS = 32
_SLACK = 2  # how many times its stated weight a task may turn out to hold


class Step(NamedTuple):
    batch: pa.RecordBatch
    n_bytes_read: int = 0


class Task(NamedTuple):
    n_bytes: float  # about, once decoded
    steps: Iterator[Step]  # which does nothing until it is iterated, on any thread


def _fail_after(steps: list[Step], failure: Exception) -> Iterator[Step]:
    yield from steps
    raise failure


def _with_failure_last(tasks: Iterator[Task]) -> Iterator[Task]:
    """A failure to list the tasks comes in its turn too."""
    try:
        yield from tasks
    except Exception as failure:
        yield Task(math.inf, _fail_after([], failure))


def _begin(task: Task) -> Iterator[Step]:
    """A task that is far heavier than it said leaves the rest to whoever takes its batches."""
    done, n_bytes_left = [], _SLACK * task.n_bytes
    try:
        for step in task.steps:
            done.append(step)
            if (n_bytes_left := n_bytes_left - step.batch.get_total_buffer_size()) < 0:
                break
    except Exception as failure:
        return _fail_after(done, failure)
    return itertools.chain(done, task.steps)


def read_ahead(tasks: Iterator[Task], most_bytes: int) -> Iterator[Step]:
    ahead: collections.deque[tuple[float, Future[Iterator[Step]]]] = collections.deque()
    with ThreadPoolExecutor(_MOST_TASKS) as pool:
        for task in _with_failure_last(tasks):
            while ahead and (len(ahead) == _MOST_TASKS or task.n_bytes + sum(n for n, _ in ahead) > most_bytes):
                yield from ahead.popleft()[1].result()
            if task.n_bytes < most_bytes:
                ahead.append((task.n_bytes, pool.submit(_begin, task)))
            else:
                yield from task.steps
        while ahead:
            yield from ahead.popleft()[1].result()
