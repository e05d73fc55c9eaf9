"""A model by its name on the Hub.

Its config and tokenizer go into the standard cache. Its weights stay on the Hub, and are read in ranges: those are kept
among the cache's assets, since a part of a file in the model's own folder would break every other library's load.
"""

import json
import os
import re
import tempfile
from pathlib import Path

from huggingface_hub import HfApi, cached_assets_path, constants, errors, hf_hub_download, try_to_load_from_cache
from huggingface_hub.hf_api import RepoFile

from .hub import LOG_IN, HubStore, explain_gate
from .store import Entry, absence, digest

_BLOCK_BYTES = 64 << 10

# All of them and not just those that this job reads, since a later job may take a missing one for absent.
_SMALL_FILE = re.compile(r"(0_\w+/|additional_chat_templates/)?[^/]+\.(json|txt|model|jinja|tiktoken|spm|codes|pkl)")
_SMALL_FILE_BYTES = 64 << 20  # twice the largest tokenizers; predictions and pickled weights have the same suffixes


def _save(path: Path, content: bytes) -> None:
    """Whole or not at all, since the parts of a cluster run share the cache."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    os.chmod(file.name, path.parent.stat().st_mode & 0o666)
    os.replace(file.name, path)


def _assets(repo: str, commit: str) -> Path:
    return Path(cached_assets_path("vocabc", namespace=repo, subfolder=commit))


class ModelStore(HubStore):
    """One commit of a model, as the folder `root`."""

    def __init__(self, repo: str, commit: str, is_offline: bool) -> None:
        self._repo, self._commit, self._is_offline = repo, commit, is_offline or constants.HF_HUB_OFFLINE
        listing = json.loads((_assets(repo, commit) / "files.json").read_bytes())
        self._sizes: dict[str, int] = listing["sizes"]
        self.root = f"hf://{listing['id']}@{commit}"
        super().__init__(self.root)

    def _name(self, url: str) -> str:
        return url.removeprefix(self.root).lstrip("/")

    def _cached_path(self, name: str) -> str | None:
        path = try_to_load_from_cache(self._repo, name, revision=self._commit)
        return path if isinstance(path, str) else None

    def stat(self, url: str) -> Entry:
        name = self._name(url)
        if name in self._sizes:
            path = self._cached_path(name)  # which its owner may have edited
            return Entry(os.path.getsize(path) if path else self._sizes[name], digest(self._commit, name))
        if name and not any(each.startswith(f"{name}/") for each in self._sizes):
            raise absence()
        return Entry(is_folder=True)

    def list_folder(self, url: str) -> dict[str, Entry]:
        start = self._name(f"{url}/")
        names = {each.removeprefix(start).partition("/")[0] for each in self._sizes if each.startswith(start)}
        return {name: self.stat(f"{url}/{name}") for name in names}

    def _read_blocks(self, url: str, first: int, end: int) -> bytes:
        name, folder = self._name(url), _assets(self._repo, self._commit)
        paths = [folder / f"{digest(name):016x}-{block}" for block in range(first, end)]
        if all(path.exists() for path in paths):
            return b"".join(path.read_bytes() for path in paths)
        if self._is_offline:
            raise FileNotFoundError("that part of it is not cached, and the Hub is out of reach")
        start, stop = first * _BLOCK_BYTES, min(end * _BLOCK_BYTES, self._sizes[name])
        if len(data := self._fetch(url, start, stop)) != stop - start:
            raise OSError(f"{len(data):,} bytes came where {stop - start:,} were asked for")
        for index, path in enumerate(paths):
            _save(path, data[index * _BLOCK_BYTES : (index + 1) * _BLOCK_BYTES])
        return data

    def read(self, url: str, stamp: int, start: int, end: int) -> bytes:
        if path := self._cached_path(self._name(url)):
            with open(path, "rb") as file:
                return os.pread(file.fileno(), end - start, start)
        blocks = self._read_blocks(url, start // _BLOCK_BYTES, -(-end // _BLOCK_BYTES))
        return blocks[start % _BLOCK_BYTES :][: end - start]


def _download_small_files(repo: str, revision: str | None) -> str:
    """Gives the commit."""
    info = HfApi().model_info(repo, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    tree = HfApi().list_repo_tree(repo, revision=(commit := str(info.sha)), recursive=True)
    sizes = {file.path: file.size for file in tree if isinstance(file, RepoFile)}
    small_files = [name for name in sizes if _SMALL_FILE.fullmatch(name) and sizes[name] <= _SMALL_FILE_BYTES]
    for name in small_files:
        hf_hub_download(repo, name, revision=commit)
    _save(_assets(repo, commit) / "files.json", json.dumps({"id": info.id, "sizes": sizes}).encode())
    for name in small_files[:1]:  # this points the revision at the commit, now that its folder is complete
        hf_hub_download(repo, name, revision=revision)
    return commit


def _explain(error: Exception, repo: str, revision: str) -> OSError:
    if isinstance(error, errors.GatedRepoError):
        return explain_gate(repo)
    if isinstance(error, errors.RevisionNotFoundError):
        return FileNotFoundError(f"{repo} has no revision {revision}")
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return FileNotFoundError(f"no file, folder or model on the Hub has that name; if it is private, {LOG_IN}")
    if isinstance(error, errors.OfflineModeIsEnabled):
        return FileNotFoundError("it is no file or folder, it is not in the cache, and HF_HUB_OFFLINE is set")
    return OSError(f"it is no file or folder, it is not in the cache, and asking the Hub failed: {error}")


def _open_listed(repo: str, commit: str, is_offline: bool) -> ModelStore | None:
    try:
        return ModelStore(repo, commit, is_offline)
    except OSError:  # another library made this snapshot
        return None


def fetch_model(name: str, snapshot: str) -> ModelStore | None:
    """`snapshot` is the cache's folder of org/name@revision, or empty. Only the Hub can tell what that lacks, such as a
    chat template. Where the Hub does not answer, the cache does, as in transformers; None means the snapshot as it is.
    """
    repo, _, revision = name.partition("@")
    cached_commit = os.path.basename(snapshot)
    if snapshot and any(file.endswith((".safetensors", ".bin")) for file in os.listdir(snapshot)):
        if model := _open_listed(repo, cached_commit, is_offline=False):
            return model
        revision = cached_commit  # the files that go with these weights
    try:
        return ModelStore(repo, _download_small_files(repo, revision or None), is_offline=False)
    except Exception as error:
        if not snapshot:
            raise _explain(error, repo, revision) from None
    return _open_listed(repo, cached_commit, is_offline=True)
