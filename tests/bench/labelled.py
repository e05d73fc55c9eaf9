"""Times a classifier's corpus of short records beside `datasets.map`, and one in which every record is bad."""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import datasets
import tokenizers

N_CLASSES = 30


def write_corpus(path: Path, source: Path, n_records: int, first_label: int) -> Path:
    """Each record is 5 to 20 consecutive words of the source."""
    rng = random.Random(0)
    with source.open("rb") as file:
        words = [word for line in file.readlines(50_000_000) for word in json.loads(line)["text"].split()]
    with path.open("w") as file:
        for _ in range(n_records):
            start = rng.randrange(len(words))
            text = " ".join(words[start : start + rng.randint(5, 20)])
            file.write(json.dumps({"text": text, "label": first_label + rng.randrange(N_CLASSES)}) + "\n")
    return path


def time_compile(command: list[str], scratch: Path, status: int) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        start = time.perf_counter()
        done = subprocess.run([*command, "-o", f"{folder}/out"], capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(done.stderr)
    return seconds


def time_map(dataset: datasets.Dataset, vocab: Path, n_processes: int | None) -> float:
    """Of the map alone: the corpus is already in Arrow, and the tokenizer keeps no offsets."""
    tokenizer = tokenizers.Tokenizer.from_file(str(vocab))

    def encode(texts: list[str]) -> dict[str, list[list[int]]]:
        return {"input_ids": [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]}

    start = time.perf_counter()
    dataset.map(
        encode,
        batched=True,
        input_columns="text",
        remove_columns="text",
        num_proc=n_processes,
        load_from_cache_file=False,
    )
    return time.perf_counter() - start


def compare(arguments: argparse.Namespace, folder: Path) -> None:
    clean = write_corpus(folder / "clean.jsonl", arguments.corpus, arguments.records, 0)
    bad = write_corpus(folder / "bad.jsonl", arguments.corpus, arguments.records, N_CLASSES)
    start = [arguments.program, "compile", "--vocab", str(arguments.vocab), "--embedding-size", str(2**18)]
    start += ["--label", "label", "--head-size", str(N_CLASSES)]
    jobs = {
        "clean": ([str(clean)], 0),
        "every label past the head": ([str(bad)], 1),
        "the same, with --drop-bad and --bad-records": ([str(bad), "--drop-bad", f"--bad-records={folder}/list"], 1),
        "every record too long": ([str(clean), "--max-length", "1"], 1),
        "nearly every token past the embedding": ([str(clean), "--embedding-size", "1"], 1),
    }
    dataset = datasets.Dataset.from_json(str(clean), cache_dir=str(folder))
    ours: dict[str, list[float]] = {name: [] for name in jobs}
    theirs = []
    for n_processes in (len(os.sched_getaffinity(0)), None):
        theirs.append(time_map(dataset, arguments.vocab, n_processes))
        for name in [*jobs] * arguments.runs:
            ours[name].append(time_compile(start + jobs[name][0], folder, jobs[name][1]))
    base = statistics.median(ours["clean"])
    print(f"| {arguments.records:,} records | seconds | × clean |\n|---|---|---|")
    for name, seconds in [
        *((name, statistics.median(all_)) for name, all_ in ours.items()),
        ("datasets.map", min(theirs)),
    ]:
        print(f"| {name} | {seconds:.2f} | {seconds / base:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--scratch", type=Path, default=Path("build"), help="a folder on the disk to write to")
    parser.add_argument("--vocab", type=Path, required=True, help="a tokenizer.json")
    parser.add_argument("--corpus", type=Path, required=True, help='a JSONL file with a column "text"')
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3, help="of each job, after each of the peer's two")
    arguments = parser.parse_args()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        compare(arguments, Path(folder))


if __name__ == "__main__":
    main()
