"""A mock of as much of the Hugging Face Hub as huggingface_hub uses for reading."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from remote.servers import Reply, Request, file_reply

TOKEN = "hf_mock-token"

_API = re.compile(
    r"/api/(?:models|datasets)/(?P<repo>[^/]+/[^/]+)(?:/(?P<verb>revision|tree)/(?P<revision>[^/]+))?/?(?P<path>.*)"
)
_FILE = re.compile(r"/(?:datasets/)?(?P<repo>[^/]+/[^/]+)/(?P<verb>resolve)/(?P<revision>[^/]+)/(?P<path>.*)")


def _hash(content: bytes) -> str:
    return hashlib.sha1(content).hexdigest()


def _json(value: object) -> Reply:
    return Reply(200, json.dumps(value).encode(), {"content-type": "application/json"})


def _failure(status: int, code: str) -> Reply:
    return Reply(status, b"", {"x-error-code": code})


@dataclass
class Repo:
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)
    is_gated: bool = False


class Hub:
    def __init__(self) -> None:
        self.repos: dict[str, Repo] = {}
        self.n_bytes_sent: dict[str, int] = {}  # by file
        self.before: Callable[[Request], object] = lambda _: None

    def push(self, name: str, files: dict[str, bytes], branch: str = "main") -> Repo:
        repo = self.repos.setdefault(name, Repo())
        commit = repo.branches[branch] = _hash(f"{name} {len(repo.commits)}".encode())
        repo.commits[commit] = files
        return repo

    def _tree(self, files: dict[str, bytes], folder: str, is_recursive: bool) -> Reply:
        start = f"{folder}/".lstrip("/")
        entries: dict[str, dict[str, object]] = {}
        for path in (path for path in files if path.startswith(start)):
            name, slash, _ = path.removeprefix(start).partition("/")
            if slash:
                entries[start + name] = {"type": "directory", "oid": "0"}
            if is_recursive or not slash:
                entries[path] = {"type": "file", "size": len(files[path]), "oid": _hash(files[path])}
        listing = [{"path": path, **entry} for path, entry in entries.items()]
        return _json(listing) if listing else _failure(404, "EntryNotFound")

    def answer(self, request: Request) -> Reply:
        self.before(request)
        address, _, query = request.path.partition("?")
        asked = _API.fullmatch(address) or _FILE.fullmatch(address)
        if not asked or not (repo := self.repos.get(asked["repo"])):
            return _failure(401, "RepoNotFound")
        revision, path = unquote(asked["revision"] or "main"), unquote(asked["path"])
        if (files := repo.commits.get(commit := repo.branches.get(revision, revision))) is None:
            return _failure(404, "RevisionNotFound")
        if asked["verb"] == "tree":
            return self._tree(files, path, "recursive=true" in query.lower())
        if asked["verb"] != "resolve":
            return _json({"id": asked["repo"], "sha": commit, "siblings": [{"rfilename": name} for name in files]})
        if repo.is_gated and request.headers.get("authorization") != f"Bearer {TOKEN}":
            return _failure(401, "GatedRepo")
        if path not in files:
            return _failure(404, "EntryNotFound")
        reply = file_reply(request, files[path])
        reply.headers["x-repo-commit"] = commit
        self.n_bytes_sent[path] = self.n_bytes_sent.get(path, 0) + len(reply.body) * (request.method == "GET")
        return reply
