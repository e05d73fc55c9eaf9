"""Follows a running script to its training loop, and ends the process as soon as there is a verdict."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils.data import DataLoader

from .._errors import BadId, UsageError
from . import restraints, verdicts
from .loops import Loop
from .observations import Observations
from .scan import Unpacked
from .state import idle_optimizers, parameters_with_gradients
from .steps import Steps

_MOST_LOOSE_PASSES = 100  # backward passes outside any loop, as of a warm-up
_NO_LOOP = "trace needs a loop over a DataLoader with a backward pass inside; else use vocabc.check or vocabc.guard"


class _Batches:
    """What the script gets from iter(loader)."""

    def __init__(self, tracer: "Tracer", loop: Loop) -> None:
        self._tracer, self._loop = tracer, loop

    def __iter__(self) -> "_Batches":
        return self

    def __len__(self) -> int:
        return len(self._loop.scan.loader.source)

    def __next__(self) -> Any:
        return self._tracer.next_batch(self._loop, sys._getframe(1).f_globals.get("__name__", ""))

    def __del__(self) -> None:
        self._loop.is_open = False


class Tracer:
    """`end` is given the observations or an error, and ends the process."""

    def __init__(
        self, loader_number: int, max_batches: int | None, lists_all: bool, end: Callable[[Any], NoReturn]
    ) -> None:
        self._loader_number, self._max_batches, self._end = loader_number, max_batches, end
        self._steps = Steps(None, lists_all)
        self._process = os.getpid()
        self._loops: list[Loop] = []  # the last to ask for a batch comes first
        self._asked: set[Loop] = set()  # for a batch, since the last loop began
        self._followed: list[Loop] = []  # those that train; several if the script zips loaders
        self._cut_short: list[list[DataLoader]] = []  # the loaders of each earlier phase of training
        self._evaluated: list[DataLoader] = []  # to their end, under the guard
        self._refusal: verdicts.Refusal | None = None
        self._is_busy = False  # with vocabc's own work, in which the script's dataset and collator also run
        self._is_in_backward = False
        self._n_loose_passes = self._n_calls_seen = 0

    def install(self) -> None:
        restraints.intercept(DataLoader, "__iter__", self._iterate)
        restraints.intercept(torch.autograd, "backward", self._backward)
        restraints.skip_saving(self._has_trained)
        restraints.on_writing(self._conclude_if_over)
        register_optimizer_step_pre_hook(self._before_optimizer_step)
        idle_optimizers(ExitStack())  # for the rest of the process
        self._steps.running = lambda: [] if self._is_busy else [fed for _, fed in self._running()]
        self._steps.guard.on_bad_id = self._note_refusal
        self._steps.guard.__enter__()

    def _is_script(self) -> bool:
        return not self._is_busy and os.getpid() == self._process

    @contextmanager
    def _busy(self) -> Iterator[None]:
        """The guarded calls before this are the script's steps, and those inside are its dataset's."""
        guard = self._steps.guard
        for loop in self._loops:
            loop.n_calls += guard.n_calls - self._n_calls_seen
        self._is_busy = True
        try:
            yield
        finally:
            self._is_busy, self._n_calls_seen = False, guard.n_calls

    # ---- What the script does ----

    def _iterate(self, iterate: Callable[[DataLoader], Iterator[Any]], loader: DataLoader) -> Iterator[Any]:
        if not self._is_script():
            return iterate(loader)
        self._conclude_if_over()
        with self._busy():
            loop = Loop(loader, self._steps, self._max_batches)
        self._loops = [loop, *(each for each in self._loops if each.is_open)]
        self._asked.clear()
        return _Batches(self, loop)

    def next_batch(self, loop: Loop, asking_module: str) -> Any:
        self._conclude_if_over()
        self._asked.add(loop)
        loop.n_requests += 1
        if (may_end := loop in self._followed) and not loop.is_scanned():
            with self._unguarded():
                loop.scan_the_rest()
            may_end = len(self._followed) == 1  # the other loaders of a zip are yet to be scanned
        if may_end and all(each.is_past_needed() for each in self._active()):
            self.conclude()
        try:
            with self._busy():
                self._loops.sort(key=lambda each: each is not loop)
                if loop.n_given and self._is_cut_short(loop):
                    raise StopIteration
                return loop.give()
        except StopIteration:
            loop.is_open = False
            is_evaluation = loop.n_calls and loop not in self._followed
            if is_evaluation and not self._is_cut_short(loop):
                self._evaluated.append(loop.scan.loader.source)
            loop.is_read_ahead = asking_module.startswith("accelerate.") and not is_evaluation
            raise

    def _backward(self, backward: Callable[..., None], *arguments: Any, **keywords: Any) -> None:
        if os.getpid() != self._process:
            self._end(UsageError("the script trains in a process that it forked, but trace follows one process"))
        if self._is_busy or self._is_in_backward:  # gradient checkpointing nests them
            return backward(*arguments, **keywords)
        self._conclude_if_over()
        self._is_in_backward = True
        try:
            backward(*arguments, **keywords)
        finally:
            self._is_in_backward = False
        if not self._followed:
            self._find_training_loops()
        for loop in self._followed:
            loop.n_backward += 1
            if loop.is_read_ahead and not loop.is_scanned():
                with self._unguarded():
                    loop.scan_the_rest()
        # A loop that counts its batches asks for none after the epoch's last.
        if self._followed and all(loop.has_trained_on_epoch() for loop in self._active()):
            self.conclude()

    def _before_optimizer_step(self, optimizer: torch.optim.Optimizer, *_: Any) -> None:
        """Without a loop to follow, the script would run to its end, and save a model that was never trained."""
        is_after_warm_up = self._n_loose_passes and self._training()  # a closure is yet to run its backward pass
        is_expected = self._followed or self._cut_short or is_after_warm_up
        if self._is_script() and not is_expected and parameters_with_gradients(optimizer):
            self._end(UsageError(f"the script steps its optimizer with no backward pass in a loop; {_NO_LOOP}"))

    def _note_refusal(self, bad: BadId) -> None:
        """The verdict waits until PyTorch is left, since this may be the middle of a backward pass."""
        if not self._refusal and not self._is_busy:
            self._refusal = verdicts.Refusal(bad, self._running(), is_in_evaluation=not torch.is_grad_enabled())
            restraints.skip_saving(self._has_trained)

    # ---- Which loops train ----

    def _running(self) -> list[tuple[Loop, Unpacked]]:
        """The batches that the script may be working on, the likeliest first."""
        return [(loop, fed) for loop in self._loops if loop.is_running() for fed in loop.unfinished()]

    def _is_cut_short(self, loop: Loop) -> bool:
        return any(loop.scan.loader.source in loaders for loaders in self._cut_short)

    def _training(self) -> list[Loop]:
        """Lightning leaves the loop of its sanity check open, so the loops that asked most lately are preferred."""
        loops = [loop for loop in self._loops if loop.is_running() and not self._is_cut_short(loop)]
        return [loop for loop in loops if loop in self._asked] or loops

    def _find_training_loops(self) -> None:
        if not (loops := self._training()):
            self._n_loose_passes += not self._cut_short
            if self._n_loose_passes > _MOST_LOOSE_PASSES:
                self._end(UsageError(f"the script trains outside any loader's loop; {_NO_LOOP}"))
        elif len(self._cut_short) + 1 < self._loader_number:
            self._cut_short.append([loop.scan.loader.source for loop in loops])
        elif any(loop.thread != threading.get_ident() for loop in loops):
            self._end(UsageError("another thread fetches the loader's batches; trace the script without prefetching"))
        else:
            self._followed = loops
        if self._followed or self._n_loose_passes == 1:
            restraints.skip_saving(self._has_trained)

    def _active(self) -> list[Loop]:
        """An iterator that was left open by a look at one batch is never asked again."""
        return [loop for loop in self._followed if loop.is_scanned()] or self._followed

    def _has_trained(self) -> bool:
        is_past_start = self._followed or self._refusal or self._n_loose_passes and not self._cut_short
        return self._is_script() and bool(is_past_start)

    # ---- The verdict ----

    @contextmanager
    def _unguarded(self) -> Iterator[None]:
        """For long work of vocabc's own. An error in it goes past the script, which might swallow it."""
        with self._busy():
            self._steps.guard.__exit__()
            try:
                yield
            except Exception as error:
                self._end(error)
            self._steps.guard.__enter__()

    def _conclude_if_over(self) -> None:
        """The script may have caught the BadId, or left its loop. It gets no further than its next step or write."""
        has_left = self._followed and not any(loop.is_running() for loop in self._active())
        if (self._refusal or has_left) and self._is_script() and threading.current_thread() is threading.main_thread():
            self.conclude(sys.exc_info()[1])

    def conclude(self, error: BaseException | None = None) -> NoReturn:
        """`error` is what the script raised."""
        if isinstance(error, StopIteration | GeneratorExit) or isinstance(error, SystemExit) and not error.code:
            error = None
        with self._unguarded():
            if self._refusal:
                self._end(verdicts.refused(self._steps, self._refusal, self._followed))
            self._end(verdicts.located(error, self._active()) if error else self._passed())

    def _passed(self) -> Observations:
        if not self._followed and self._cut_short:
            raise UsageError(f"--loader is too large: the script trained on only {len(self._cut_short)}")
        if not self._followed:
            raise UsageError(f"the script ended without training on a loader; {_NO_LOOP}")
        self._steps.not_checked.append(
            "the script was ended before its later steps and any other training loader, "
            f"which --loader {self._loader_number + 1} would follow"
        )
        return verdicts.passed(self._steps, self._active(), self._evaluated, self._max_batches)
