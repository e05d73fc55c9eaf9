"""Compares vocabc's ids with those of each vocab's own library: on corpora, on random text and on all of Unicode."""

import argparse
import functools
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from parity import references, texts

BATCH = 1000


def write_corpus(path: Path, records: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in records)
    return path


def read_batches(corpus: Path) -> Iterator[list[str]]:
    with corpus.open("rb") as lines:
        while batch := [json.loads(line)["text"] for line in itertools.islice(lines, BATCH)]:
            yield batch


def compiled_ids(program: str, vocab: Path, corpus: Path) -> Iterator[list[int]]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        command = [
            program,
            "compile",
            str(corpus),
            "--vocab",
            str(vocab),
            "--embedding-size",
            str(2**24),
            "-o",
            str(out),
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        with subprocess.Popen([program, "dump", out], stdout=subprocess.PIPE) as dump:
            yield from (json.loads(line)["input_ids"] for line in dump.stdout or ())


def count_differences(program: str, vocab: Path, encode: references.Encoder, corpus: Path) -> int:
    n_ids = n_differing = 0
    expected = (pair for batch in read_batches(corpus) for pair in zip(batch, encode(batch), strict=True))
    for (text, want), got in zip(expected, compiled_ids(program, vocab, corpus), strict=True):
        n_ids += len(want)
        n_differing += got != want
        if got != want and n_differing <= 3:
            at = next(i for i, (a, b) in enumerate(itertools.zip_longest(got, want)) if a != b)
            print(f"  {text[:200]!a}: from position {at}, {got[at : at + 8]} and not {want[at : at + 8]}")
    size = corpus.stat().st_size / 1e6
    print(f"{vocab}\t{corpus.name}\t{size:.0f} MB\t{n_ids} ids\t{n_differing} records differ", flush=True)
    return n_differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--vocabs", type=Path, nargs="+", required=True, help="vocab files of any kind")
    parser.add_argument("--corpora", type=Path, nargs="*", default=[], help='JSONL files with a column "text"')
    arguments = parser.parse_args()
    n_differing = 0
    with tempfile.TemporaryDirectory() as scratch:
        corpora = [
            write_corpus(Path(scratch, "random.jsonl"), texts.random_texts(seed=0, count=50_000)),
            write_corpus(Path(scratch, "unicode.jsonl"), itertools.chain(*map(texts.scalar_texts, texts.CONTEXTS))),
            *arguments.corpora,
        ]
        for vocab in arguments.vocabs:
            compare = functools.partial(count_differences, arguments.program, vocab, references.encoder_for(vocab))
            n_differing += sum(map(compare, corpora))
    return 1 if n_differing else 0


if __name__ == "__main__":
    sys.exit(main())
