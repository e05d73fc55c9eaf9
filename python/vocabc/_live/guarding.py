"""The guard: judges each lookup before its kernel runs, and keeps a tally for each table."""

import dataclasses
import functools
import operator
import os
import warnings
from collections.abc import Callable, Hashable

import torch
from torch import Tensor

from .._counter import Counter
from .._errors import BadId
from .._histogram import MAX_ROWS
from .._report import Report
from . import dispatcher
from .lookups import Lookup
from .names import Names
from .observations import Field, Kind, Observations, Table
from .stack import Stack, read_stack
from .tally import Tally, field_of

_MAX_HISTOGRAMS = 64  # as many as a report shows; a loss over a batch's own positions has a new size at every step

_SAMPLED = "the guard saw only the calls that ran under it, and nothing inside custom kernels such as fused losses"
_RAN_EAGERLY = "code under torch.compile ran uncompiled while it was guarded, since compiled kernels cannot be checked"
_CAPTURED = "calls that were captured in a CUDA graph cannot be checked, and were not"


def _all_fit(lookups: list[Lookup]) -> bool:
    """With one wait for the GPU. An index for gather is often an expanded one, whose repeats need no second look."""
    verdicts = []
    for table, values, _ in lookups:
        values = values[tuple(slice(None if stride else 1) for stride in values.stride())]
        verdicts.append(table.offends(values if values.is_floating_point() else values.long()).any())
    return not functools.reduce(operator.or_, verdicts)


class Guard:
    """See vocabc.guard. It may be entered many times, and its report covers them all."""

    def __init__(self, model: torch.nn.Module | None = None) -> None:
        self.n_calls = 0
        self.on_lookup: Callable[[Table, Tensor], None] | None = None  # is shown the values of each call
        self.on_bad_id: Callable[[BadId], None] | None = None  # is shown each BadId before it is raised
        self._names = Names(model)
        self._tallies: dict[Hashable, Tally] = {}
        self._not_checked = [_SAMPLED]
        self._used_gpu = False
        self._n_entered = 0

    def __enter__(self) -> "Guard":
        if not self._n_entered:
            dispatcher.add_checker(self._check)
        self._n_entered += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._n_entered -= 1
        if not self._n_entered:
            dispatcher.remove_checker(self._check)

    @property
    def report(self) -> Report:
        """What each table has seen so far. It is `ok` if no call was refused."""
        return self.observations().report()

    def observations(self) -> Observations:
        return self._observations([tally.field() for tally in list(self._tallies.values())])

    def _observations(self, fields: list[Field]) -> Observations:
        return Observations(
            fields, n_calls=self.n_calls, is_sample=True, not_checked=list(self._not_checked), used_gpu=self._used_gpu
        )

    def _warn_once(self, sentence: str) -> None:
        if sentence not in self._not_checked:
            self._not_checked.append(sentence)
            warnings.warn(f"vocabc.guard: {sentence}", stacklevel=1)

    # ---- Judging a call ----

    def _check(self, call: str, lookups: list[Lookup]) -> BadId | None:
        if any(lookup.values.is_cuda for lookup in lookups):
            if torch.cuda.is_current_stream_capturing():  # waiting for the GPU is then an error
                self._warn_once(_CAPTURED)
                return None
            self._used_gpu = True
        self.n_calls += 1
        stack = read_stack()
        if stack.is_compiled:
            self._warn_once(_RAN_EAGERLY)
        if self.on_lookup:
            for lookup in lookups:
                self.on_lookup(self._named(call, lookup, stack), lookup.values)
        tally = self._counting_tally(call, lookups[0], stack) if len(lookups) == 1 else None
        fits = tally.count(lookups[0].values) if tally else _all_fit(lookups)
        return None if fits else self._refuse(call, next(one for one in lookups if not _all_fit([one])), stack)

    def _counting_tally(self, call: str, lookup: Lookup, stack: Stack) -> Tally | None:
        """A backward pass only repeats the ids of the forward pass, so it is checked and not counted."""
        n_rows, is_backward = lookup.table.n_rows or 0, torch._C._current_graph_task_id() != -1
        if is_backward or lookup.table.kind not in (Kind.ROWS, Kind.CLASSES) or not 0 < n_rows <= MAX_ROWS:
            return None
        key = self._key(call, lookup, stack)
        if key not in self._tallies and len(self._tallies) < _MAX_HISTOGRAMS:
            self._tallies.setdefault(key, Tally(self._named(call, lookup, stack), Counter(n_rows, lookup.table.ignore)))
        tally = self._tallies.get(key)
        return tally if tally and tally.counter else None

    def _refuse(self, call: str, lookup: Lookup, stack: Stack) -> BadId:
        table, values = self._named(call, lookup, stack), lookup.values.detach().to("cpu", copy=True)
        refused = field_of(table, values)
        tally = self._tallies.setdefault(self._key(call, lookup, stack), Tally(table))
        tally.add_refused(refused)
        bad = BadId(self._observations([tally.field(refused)]).report(), table, values)
        if self.on_bad_id:
            self.on_bad_id(bad)
        return bad

    # ---- Telling tables apart ----

    def _key(self, call: str, lookup: Lookup, stack: Stack) -> Hashable:
        """A learned table with a name is one field wherever it is used. Any other is one for each line that uses it."""
        name = self._names.of_tensor(lookup.source, stack.modules) if lookup.table.kind is Kind.ROWS else None
        return name or (call, stack.caller), lookup.table

    def _named(self, call: str, lookup: Lookup, stack: Stack) -> Table:
        table, name = lookup.table, None
        if lookup.source is not None:
            name = self._names.of_tensor(lookup.source, stack.modules)
        elif table.n_rows is not None:
            name = self._names.of_head(table.n_rows, stack.modules)
        holds_tokens = name and name.holds_tokens and (table.kind is Kind.ROWS or table.ignore is not None)
        call = stack.function or call
        where = f" at {os.path.basename(stack.caller.file)}:{stack.caller.line}" if stack.caller.line else ""
        return dataclasses.replace(
            table,
            name=name.text if name else call,
            kind=Kind.TOKENS if holds_tokens else table.kind,
            call=call + where,
            file=stack.user.file,
            line=stack.user.line,
        )
