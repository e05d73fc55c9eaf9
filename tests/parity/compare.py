"""Compares vocabc's ids with those of each vocab's own library: on corpora, on random text and on all of Unicode."""

import argparse
import array
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import xxhash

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


def digest(ids: list[int]) -> int:
    return xxhash.xxh3_64_intdigest(array.array("I", ids))


def reference_digests(vocab: Path, corpus: Path, kept: Path) -> list[int]:
    """A digest of each record's ids. The references are slow, so their answers are kept, by the inputs' content."""
    key = xxhash.xxh3_128(f"{references.VERSIONS} {vocab.name}".encode())
    for file in [corpus, *references.files_of(vocab)]:
        key.update(file.read_bytes())
    path = kept / f"{key.hexdigest()}.json"
    if not path.exists():
        encode = references.encoder_for(vocab)
        digests = [digest(ids) for batch in read_batches(corpus) for ids in encode(batch)]
        kept.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps(digests))
        path.with_suffix(".part").rename(path)
    return list(json.loads(path.read_bytes()))


def compiled_ids(program: str, vocab: Path, corpus: Path) -> Iterator[list[int]]:
    with tempfile.TemporaryDirectory() as scratch:
        out = f"{scratch}/out"
        command = [program, "compile", str(corpus), "--vocab", str(vocab), "--embedding-size", str(2**24), "-o", out]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        with subprocess.Popen([program, "dump", out], stdout=subprocess.PIPE) as dump:
            yield from (json.loads(line)["input_ids"] for line in dump.stdout or ())


def show_difference(vocab: Path, corpus: Path, index: int, got: list[int]) -> None:
    text = next(itertools.islice(itertools.chain.from_iterable(read_batches(corpus)), index, None))
    [want] = references.encoder_for(vocab)([text])
    at = next(i for i, (a, b) in enumerate(itertools.zip_longest(got, want)) if a != b)
    print(f"  record {index}, {text[:200]!a}: from position {at}, {got[at : at + 8]} and not {want[at : at + 8]}")


def count_differences(program: str, kept: Path, vocab: Path, corpus: Path) -> int:
    n_ids = n_differing = 0
    pairs = zip(reference_digests(vocab, corpus, kept), compiled_ids(program, vocab, corpus), strict=True)
    for index, (want, got) in enumerate(pairs):
        n_ids += len(got)
        if digest(got) != want:
            n_differing += 1
            if n_differing <= 3:
                show_difference(vocab, corpus, index, got)
    size = corpus.stat().st_size / 1e6
    print(f"{vocab}\t{corpus.name}\t{size:.0f} MB\t{n_ids} ids\t{n_differing} records differ", flush=True)
    return n_differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--kept", type=Path, default=Path("build/parity"), help="for the references' answers")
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
        for vocab, corpus in itertools.product(arguments.vocabs, corpora):
            n_differing += count_differences(arguments.program, arguments.kept, vocab, corpus)
    return 1 if n_differing else 0


if __name__ == "__main__":
    sys.exit(main())
