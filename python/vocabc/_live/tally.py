"""What one table has been given: a histogram on the ids' own device, and the values that did not fit."""

import collections
import dataclasses

import numpy as np
import torch
from torch import Tensor

from .._counter import Counter
from .observations import Field, Offender, Table

_MAX_EXAMPLES = 5


def field_of(table: Table, values: Tensor) -> Field:
    """What one refused call was given."""
    offending = table.offends(values if values.is_floating_point() else values.long())
    examples = []
    for place in offending.nonzero()[:_MAX_EXAMPLES].tolist():
        value, where = values[tuple(place)].item(), f"at {place} of a tensor of shape {list(values.shape)}"
        if table.holds_probabilities:
            examples.append(Offender(None, detail=f"{value:g} {where}"))
        else:
            examples.append(Offender(value, detail=where))
    if table.holds_probabilities:
        return Field(table, examples=examples, n_probabilities=values.numel(), n_bad_probabilities=int(offending.sum()))
    ids, counts = values.unique(return_counts=True)
    return Field(table, collections.Counter(dict(zip(ids.tolist(), counts.tolist(), strict=True))), examples)


class Tally:
    """Without a counter, it knows only of the calls that were refused."""

    def __init__(self, table: Table, counter: Counter | None = None) -> None:
        self.counter = counter
        self._refused = Field(table)

    def count(self, ids: Tensor) -> bool:
        """Says whether all of them fit."""
        assert self.counter
        table = self._refused.table
        if table.wraps:  # an id below -n_rows stays negative, and so out of range
            ids = torch.where(ids < 0, ids + table.n_rows, ids)
        return self.counter.add(ids)

    def add_refused(self, call: Field) -> None:
        refused = self._refused
        if not refused.examples:
            refused.table = call.table  # the place of the first refused call, and not of the first call
        refused.counts.update(self._uncounted(call))
        refused.examples = (refused.examples + call.examples)[:_MAX_EXAMPLES]
        refused.n_probabilities += call.n_probabilities
        refused.n_bad_probabilities += call.n_bad_probabilities

    def _uncounted(self, field: Field) -> dict[int, int]:
        """The counter has no bin for an offender."""
        return {id: count for id, count in field.counts.items() if not self.counter or field.table.offends(id)}

    def field(self, call: Field | None = None) -> Field:
        """Every id that has fitted so far, with the offenders of one refused call, or else of all."""
        field = call or self._refused
        counts = collections.Counter(self._uncounted(field))
        if self.counter:
            histogram = self.counter.histogram()
            ids = np.flatnonzero(histogram.counts)
            counts.update(dict(zip(ids.tolist(), histogram.counts[ids].tolist(), strict=True)))
            if field.table.ignore is not None:
                counts[field.table.ignore] = histogram.ignored
        return dataclasses.replace(field, counts=counts, examples=list(field.examples))
