"""A scan whose steps vocabc calls itself, where a traced script would call its own."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from .._errors import BadId, UsageError
from .._progress import Progress
from .loaders import Batch, Loader
from .offenders import Search
from .profiles import Extremes, extremes_of
from .scan import Scan, Unpacked
from .state import keep_order
from .steps import Steps
from .tasks import Task


class Run:
    """Scans one loader, and gives its first batch and its extreme ones to the step."""

    def __init__(self, task: Task, steps: Steps, undo: ExitStack) -> None:
        self.scan = undo.enter_context(closing(Scan(Loader(task.loader), task.name, task.dataset)))
        self.n_steps = 0
        self._task, self._steps = task, steps
        self._passed: list[dict[str, Extremes]] = []
        self._refused: dict[tuple[str, int | None], tuple[BadId, Unpacked]] = {}  # by table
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
        self._note_doubts(whose)
        for bad, fed in self._refused.values():
            steps.add_refusal(bad, scan, fed, steps.cause(bad, fed, self._passed))

    def _note_doubts(self, whose: str) -> None:
        steps, loader = self._steps, self.scan.loader
        if self._n_idle == self.n_steps:
            raise UsageError(f"the step ran no embedding, loss or other indexing on {whose}, so nothing was checked")
        if self._n_idle:
            steps.conditions.append(f"the step means to skip the {self._n_idle} batches that indexed nothing")
        steps.not_checked += self._task.not_checked
        is_used_up = self.scan.is_whole and not loader.has_indexes and next(loader.batches(), None) is None
        if is_used_up or isinstance(loader.source, Iterator):
            steps.conditions.append(f"you make {whose} anew, since this check has used it up")

    def _feed(self, batch: Batch) -> Unpacked:
        fed, guard = self.scan.unpack(batch), self._steps.guard
        self._steps.running = lambda: [fed]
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
