"""Which run may write to an output.

A store has no lock that ends with its process. So the lock is an object with a random token, and a run that resumes
or forces just overwrites it. Each run looks for its own token before every change, and makes none once that is gone.
"""

import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from .session import folder_of
from .store import IF_ABSENT, Store

_N_MOVES_AT_ONCE = 16  # a move is a copy inside the store, and takes seconds for a shard


class Lock:
    def __init__(self, store: Store, url: str, takes_over: bool) -> None:
        self.staging, self.output = folder_of(url), url.rpartition("/.")[0]
        self._store, self._url, self._token = store, url, secrets.token_hex(16).encode()
        self._pool = ThreadPoolExecutor(_N_MOVES_AT_ONCE, "vocabc-move")
        self._pending: list[Future[None]] = []
        self._failure: BaseException | None = None
        store.put(url, self._token, {} if takes_over else IF_ABSENT)

    def change(self, work: Callable[[], None], is_in_output: bool) -> None:
        """A change to the output that failed may still have been made, and a manifest may now name our files. So no
        other follows it: in particular, they are not taken back."""
        if is_in_output and self._failure:
            raise OSError(str(self._failure))
        try:
            if self._store.get(self._url) != self._token:
                raise OSError(f"another run has taken over {self.output}")
            work()
        except BaseException as failure:
            if is_in_output:
                self._failure = self._failure or failure
            raise

    def start_change(self, work: Callable[[], None]) -> None:
        self._pending.append(self._pool.submit(self.change, work, is_in_output=True))

    def wait(self) -> None:
        for change in self._pending[:]:
            change.exception()
        self._pending = [change for change in self._pending if not change.done()]

    def check(self) -> None:
        """Fails unless the lock is still ours, and all changes to the output have been made."""
        self.wait()
        self.change(lambda: None, is_in_output=True)
