"""A test's own folder in the bucket, and what the tests put there."""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from support import PACKAGES, ROWS, VOCAB, Outcome

MODEL: dict[str, Any] = {"vocab": VOCAB, "embedding_size": ROWS}
SMALL_SHARDS: dict[str, Any] = {**MODEL, "shard_size": "1M"}


class Bucket:
    def __init__(self, files: Any, path: str) -> None:
        self.files, self._path = files, path

    def url(self, name: str = "") -> str:
        return f"s3://{self._path}/{name}"

    def put(self, name: str, content: bytes) -> str:
        self.files.pipe_file(self.url(name), content)
        return self.url(name)

    def put_folder(self, name: str) -> str:
        for path, content in contents(name).items():
            self.put(f"{name}/{path}", content)
        return self.url(name)

    def contents(self, name: str) -> dict[str, bytes]:
        keys = self.files.find(path := f"{self._path}/{name}")
        return {key.removeprefix(f"{path}/"): self.files.cat_file(key) for key in keys if key != path}


def contents(folder: str) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def without_manifest(files: dict[str, bytes]) -> dict[str, bytes]:
    """A manifest names its inputs. The names of the other files hold their hashes."""
    assert "manifest.json" in files
    return {name: content for name, content in files.items() if name != "manifest.json"}


def texts(n_bytes: int, seed: int = 0) -> list[str]:
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(500)]
    return [" ".join(rng.choices(words, k=170)) for _ in range(n_bytes // 1000)]


def jsonl(n_bytes: int, seed: int = 0) -> bytes:
    return "".join(json.dumps({"text": text}) + "\n" for text in texts(n_bytes, seed)).encode()


def start_command(*args: object, **env: str) -> "subprocess.Popen[str]":
    """The command that pip installs. `env` adds to the environment."""
    command = ["env", *(f"{name}={value}" for name, value in env.items()), f"PYTHONPATH={PACKAGES}", sys.executable]
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command, "-m", "vocabc", *map(str, args)], text=True, **pipes)


def command(*args: object, status: int = 0, **env: str) -> Outcome:
    process = start_command(*args, **env)
    stdout, stderr = process.communicate(timeout=300)
    assert process.returncode == status, stderr
    return Outcome(status, stdout, stderr)
