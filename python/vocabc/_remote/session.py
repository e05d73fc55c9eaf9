"""What a job has looked up. One listing answers for all files of a folder, which would take a request each."""

import contextlib
import functools
import itertools
import os
import re
import threading

from .._errors import UsageError
from .._urls import has_secrets
from .ranges import RangeCache, Version
from .store import Changed, Entry, Store, absence, is_in_bucket, protocol_of

_N_FILES_AHEAD = 8


def _check_url(url: str) -> None:
    if "://" not in url:
        raise UsageError(f"{url}// names no bucket or host")
    if re.search(r"::[\w+]+://", url):
        raise UsageError(f"{url} is a URL of several file systems in a chain, which vocabc does not take")
    # An argument has lost its secrets by now. A bucket may list a key such as a.jsonl?download=true, as wget names it.
    if has_secrets(url.partition("?")[0] if is_in_bucket(url) else url):
        raise UsageError(f"{url}: a URL with a password or a query may be an argument, but may not stand in a file")


def _open_store(url: str) -> Store:
    if (protocol := protocol_of(url)) in ("http", "https"):
        from .http import HttpStore

        return HttpStore(url)
    if protocol == "hf":
        from .hub import HubStore

        return HubStore(url)
    return Store(url)


def folder_of(url: str) -> str:
    return url.rpartition("/")[0]


class Session:
    def __init__(self) -> None:
        self._stores: dict[str, Store] = {}
        self._stores_lock = threading.Lock()
        self._models: dict[str, Store] = {}  # by the URL of their folder
        self._entries: dict[str, Entry | str] = {}
        self._listings: dict[str, dict[str, Entry] | None] = {}  # None for one to be made when it is next needed
        self._next_file: dict[str, str] = {}  # of the same kind, in the same folder
        self._ranges = RangeCache()

    def store(self, url: str) -> Store:
        _check_url(url)
        if model := self._models.get("/".join(url.split("/")[:4])):
            return model
        with self._stores_lock:
            if (protocol := protocol_of(url)) not in self._stores:
                self._stores[protocol] = _open_store(url)
            return self._stores[protocol]

    def find_model(self, name: str, snapshot: str) -> str:
        """The folder of org/name@revision. `snapshot` is that in the cache, or empty."""
        from .model import fetch_model

        if not (model := fetch_model(name, snapshot)):
            return snapshot
        self._models[model.root] = model
        return model.root

    def refresh(self, prefix: str = "") -> None:
        """The URLs that start with the prefix will be looked up again."""
        self._entries = {url: found for url, found in list(self._entries.items()) if not url.startswith(prefix)}
        self._listings |= {url: None for url in list(self._listings) if url.startswith(prefix)}

    def forget(self, url: str) -> None:
        """After a change to an object, which may also have made or ended the folders above it."""
        while "://" in url:
            self._entries.pop(url, None)
            self._listings.pop(url, None)
            url = folder_of(url)

    # ---- Looking up ----

    def _look_up(self, url: str) -> Entry | str:
        """The entry, or why there is none."""
        folder, _, name = url.rpartition("/")
        try:
            if folder in self._listings:
                return self.list_folder(folder).get(name) or str(absence())
            found = self._entries.get(url) or self.store(url).stat(url)
        except FileNotFoundError as error:
            found = str(error)
        self._entries[url] = found
        return found

    def stat(self, url: str) -> Entry:
        if isinstance(found := self._look_up(url), str):
            raise FileNotFoundError(found)
        return found

    def list_folder(self, url: str) -> dict[str, Entry]:
        if (entries := self._listings.get(url)) is not None:
            return entries
        store = self.store(url)
        entries = store.list_folder(url)
        if store.lists_all:
            self._listings[url] = entries
        names = sorted(name for name, entry in entries.items() if not entry.is_folder)
        for name, following in itertools.pairwise(names):
            if os.path.splitext(name)[1] == os.path.splitext(following)[1]:
                self._next_file[f"{url}/{name}"] = f"{url}/{following}"
        return entries

    def glob(self, pattern: str) -> set[str]:
        """As a shell does, but that a name which exists is never a pattern, and that ** gives no file twice."""
        with contextlib.suppress(FileNotFoundError):
            if "*" not in pattern and self.stat(pattern):
                return {pattern}
        folder = folder_of(re.split(r"[*?[]", pattern)[0])
        if "://" not in folder:
            raise UsageError(f"{pattern} has a wildcard in the name of its bucket or host")
        rest = pattern[len(folder) + 1 :]
        matches = {
            f"{folder}/{path}"
            for path, is_folder in self.store(folder).glob(folder, rest).items()
            if path and ("/." in f"/{rest}" or "/." not in f"/{path}") and not (is_folder and "**" in rest)
        }
        if not matches:
            self.stat(folder)  # a missing folder or bucket is the better reason
            raise FileNotFoundError("nothing matches it")
        for url in matches:
            self._listings.setdefault(folder_of(url), None)
        return matches

    # ---- Reading ----

    def _version(self, url: str, entry: Entry) -> Version:
        return Version(url, entry.stamp, entry.n_bytes, functools.partial(self.store(url).read, url, entry.stamp))

    def _prefetch_next_files(self, url: str) -> None:
        """The library opens a folder's files one by one, and would wait for each."""
        listing = self._listings.get(folder_of(url)) or {}
        for _ in range(_N_FILES_AHEAD):
            url = self._next_file.get(url, "")
            if entry := listing.get(url.rpartition("/")[2]):
                self._ranges.prefetch_ends(self._version(url, entry))

    def read(self, url: str, stamp: int, start: int, out: memoryview) -> None:
        entry = self._look_up(url)
        if not isinstance(entry, Entry) or entry.stamp != stamp:
            raise Changed
        if start == 0:
            self._prefetch_next_files(url)
        self._ranges.read(self._version(url, entry), start, out)
