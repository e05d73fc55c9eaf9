"""Runs the program as a user does, and writes its inputs. Every test starts in an empty folder of its own."""

import functools
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from report_schema import validate_json

ROOT = Path(__file__).resolve().parents[1]
TESTDATA = ROOT / "testdata"
VOCAB = TESTDATA / "tokenizer.json"
REVIEWS = TESTDATA / "reviews.jsonl"
VOCABC = Path(os.environ.get("VOCABC", ROOT / "build" / "vocabc")).absolute()
PACKAGES = VOCABC.parent / "python"  # holds the vocabc of the same build

ROWS = 4096  # holds every id of VOCAB
MODEL = ("--vocab", VOCAB, "--embedding-size", ROWS)


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    @functools.cached_property
    def report(self):
        """What --json printed."""
        return json.loads(self.stdout)

    @property
    def findings(self):
        """The report's findings by code. Use report["findings"] where several fields share one."""
        return {finding["code"]: finding for finding in self.report["findings"]}


def command_line(*args):
    return [os.fspath(VOCABC), *(arg if isinstance(arg, bytes) else str(arg) for arg in args)]


def run(*args, status=0, env=None, **popen):
    """Runs vocabc, and checks any JSON, and its exit status against one or a tuple.

    `env` adds to the environment; `input` is bytes."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if "input" not in popen:
        streams["stdin"] = subprocess.DEVNULL
    options = {"timeout": 300, **streams, **popen}
    process = subprocess.run(command_line(*args), env={**os.environ, **(env or {})}, check=False, **options)
    outcome = Outcome(process.returncode, (process.stdout or b"").decode(), (process.stderr or b"").decode())
    is_expected = outcome.status in (status if isinstance(status, tuple) else (status,))
    assert is_expected, f"exit status {outcome.status}, expected {status}:\n{outcome.stderr[-3000:]}"
    if "--json" in args and outcome.stdout.startswith("{"):
        validate_json(outcome.report)
    return outcome


def refusal(*args, **options):
    """The findings, by code, of a command that must be refused."""
    outcome = run(*args, "--json", status=1, **options)
    assert not outcome.report["ok"]
    return outcome.findings


def failure(*args, **options):
    """The message of a command that must be unable to run."""
    return run(*args, status=2, **options).stderr


def records(folder, *flags):
    """Every record of a compiled folder, as a dict."""
    return [json.loads(line) for line in run("dump", folder, *flags).stdout.splitlines()]


def dump(folder, field="input_ids"):
    """One field of every record."""
    return [record[field] for record in records(folder)]


def compiled(*args, **options):
    """The ids that compile gives with MODEL, in the folder `out`. Its flags may be overridden."""
    run("compile", *MODEL, "-o", "out", "--force", *args, **options)
    return dump("out")


def snapshot(folder):
    """All that lies below a folder: the bytes of each file, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): None if path.is_dir() else path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def stored_data(folder):
    """A compiled folder's snapshot, without the lines of the manifest that depend on how the job was spelt."""
    files = snapshot(folder)
    lines = files["manifest.json"].splitlines()
    return files | {
        "manifest.json": [line for line in lines if not line.startswith((b'  "provenance"', b'  "checksum"'))]
    }


def write(name, content):
    """Writes bytes, or a string as UTF-8 with its line endings as they are. Gives back the name."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def write_tokenizer_config(folder, **settings):
    """Names the generic class, so that the vocab need not have the special tokens of the model type's."""
    write(f"{folder}/tokenizer_config.json", json.dumps({"tokenizer_class": "PreTrainedTokenizerFast", **settings}))


def write_jsonl(rows, name="corpus.jsonl"):
    """Every third line spells non-ASCII text in escapes, so that both spellings are read."""
    return write(name, "".join(json.dumps(row, ensure_ascii=i % 3 == 2) + "\n" for i, row in enumerate(rows)))


def write_texts(texts, name="corpus.jsonl"):
    return write_jsonl([{"text": text} for text in texts], name)


def write_labels(labels, name="corpus.jsonl"):
    return write_jsonl([{"text": "a review", "label": label} for label in labels], name)


def reviews():
    """The rows of the sample corpus."""
    return [json.loads(line) for line in REVIEWS.read_bytes().splitlines()]


@functools.cache
def _reference():
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(VOCAB))


def reference_ids(texts):
    """The ids that Hugging Face's library gives with VOCAB, for texts or for pairs of them."""
    return [encoding.ids for encoding in _reference().encode_batch_fast(list(texts))]
