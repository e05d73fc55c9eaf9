"""The Hugging Face Hub. Each repository is read at the commit that it had when the job first asked for it."""

import threading
from typing import Any

from huggingface_hub import HfApi, HfFileSystem, constants, errors

from .store import Store

LOG_IN = "run `hf auth login`, or set HF_TOKEN"


def explain_gate(repo: str) -> PermissionError:
    return PermissionError(f"it is gated; accept its terms at {constants.ENDPOINT}/{repo}, and then {LOG_IN}")


class HubStore(Store):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._files = HfFileSystem(skip_instance_cache=True)  # its listings are of commits, and so never go stale
        self._commits: dict[tuple[str, str, str], str | None] = {}
        self._lock = threading.Lock()

    def locate(self, url: str) -> tuple[Any, str]:
        place: Any = self._files.resolve_path(url)
        if not hasattr(place, "repo_id"):  # one of the Hub's buckets, which have no commits
            self._files.invalidate_cache()
            return self._files, place.unresolve()
        key = (place.repo_type, place.repo_id, place.revision)
        with self._lock:
            if key not in self._commits:
                self._commits[key] = HfApi().repo_info(key[1], repo_type=key[0], revision=key[2]).sha
        root = f"{constants.REPO_TYPES_URL_PREFIXES.get(place.repo_type, '')}{place.repo_id}@{self._commits[key]}"
        return self._files, f"{root}/{place.path_in_repo}".rstrip("/")

    def _fetch(self, url: str, start: int, end: int) -> bytes:
        files, path = self.locate(url)
        try:
            return bytes(files.cat_file(path, start=start, end=end, cache_type="none"))
        except errors.GatedRepoError:
            raise explain_gate(path.partition("@")[0]) from None
