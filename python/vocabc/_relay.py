"""Runs a C call on a thread of its own, while the caller's thread runs that call's callbacks.

No exception can cross C, and Ctrl-C raises one at any point of the main thread. This way it is raised in plain Python,
as is any from the user's own code; and a stream that is tied to its thread, such as a database cursor, still works.
"""

import contextlib
import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Abandoned(Exception):
    """The caller's thread has an exception to raise, and waits for the C call to give up."""


class Relay:
    def __init__(self) -> None:
        self._requests: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._is_abandoned = False

    def call(self, function: Callable[[], T]) -> T:
        """For callbacks: has the caller's thread run a function."""
        replies: queue.SimpleQueue[T] = queue.SimpleQueue()
        self._requests.put(lambda: replies.put(function()))
        while not self._is_abandoned:
            with contextlib.suppress(queue.Empty):
                return replies.get(timeout=0.02)
        raise Abandoned

    def run(self, work: Callable[[], Any]) -> None:
        """Returns or raises only when the work has ended, unless it is interrupted twice."""
        failures: list[BaseException] = []

        def work_and_tell() -> None:
            try:
                work()
            except BaseException as failure:
                failures.append(failure)
            self._requests.put(None)

        thread = threading.Thread(target=work_and_tell, name="vocabc")
        try:
            thread.start()
            while request := self._requests.get():
                request()
        finally:
            self._is_abandoned = True
            if thread.is_alive():
                thread.join()
        if failures:
            raise failures.pop()
