"""Times one Python process as it reads random windows of 2,048 ids, beside `datasets` on the same rows."""

import argparse
import math
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import vocabc

LENGTH, N_READS, N_ROUNDS = 2048, 5000, 7
CORPUS_BYTES, LEAST_IDS_A_SECOND = 100_000_000, 20e6


def bytes_read() -> int:
    return int(Path("/proc/self/io").read_text().split()[1])


def save_as_dataset(windows: vocabc.Windows, folder: Path) -> Any:
    """As int32, which is what `datasets` makes of input_ids."""
    ids = np.concatenate([row["input_ids"].astype("int32") for row in windows])
    column = pa.ListArray.from_arrays(np.arange(0, len(ids) + 1, LENGTH, dtype="int32"), ids)
    datasets.Dataset(pa.table({"input_ids": column}), fingerprint="windows").save_to_disk(folder)
    return datasets.load_from_disk(folder).with_format("numpy")


def speed(rows: Any, indexes: list[int]) -> float:
    start = time.perf_counter()
    for index in indexes:
        rows[index]["input_ids"]
    return len(indexes) * LENGTH / (time.perf_counter() - start)


def measure(corpus: Path, vocab: Path, scratch: Path) -> None:
    copies = [corpus] * math.ceil(CORPUS_BYTES / corpus.stat().st_size)
    largest_id = vocabc.check(corpus, vocab=vocab, embedding_size=2**24).fields["input_ids"].max or 0
    vocabc.compile(copies, scratch / "shards", vocab=vocab, embedding_size=largest_id + 1, shard_size="16M")
    vocabc.open(scratch / "shards")  # so that no import is counted
    before = bytes_read()
    ours = vocabc.open(scratch / "shards").windows(LENGTH)
    n_opening_bytes = bytes_read() - before
    theirs = save_as_dataset(ours, scratch / "dataset")
    os.sync()
    rounds = np.random.default_rng(0).integers(len(ours), size=(N_ROUNDS, N_READS)).tolist()
    if not all(np.array_equal(ours[index]["input_ids"], theirs[index]["input_ids"]) for index in rounds[0]):
        raise SystemExit("the two give different rows")
    speeds = [(speed(ours, indexes), speed(theirs, indexes)) for indexes in rounds]
    our_speed, their_speed = map(statistics.median, zip(*speeds, strict=True))
    ratio = statistics.median(a / b for a, b in speeds)
    shard_bytes = [path.stat().st_size for path in scratch.glob("shards/*.vshard")]
    print(f"{len(ours):,} windows in {len(shard_bytes)} shards of {sum(shard_bytes) / 1e6:.0f} MB")
    print(f"opening read {n_opening_bytes:,} bytes")
    print(f"vocabc {our_speed / 1e6:.0f} M ids/s; datasets {datasets.__version__} {their_speed / 1e6:.0f} M ids/s")
    print(f"{ratio:.1f} times datasets")
    if our_speed < LEAST_IDS_A_SECOND or ratio < 1 or n_opening_bytes >= max(shard_bytes):
        raise SystemExit("the target is 20 M ids/s, no slower than datasets, and no shard read to open")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--corpus", "--vocab", "--scratch"):
        parser.add_argument(flag, type=Path, required=True)
    arguments = parser.parse_args()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        measure(arguments.corpus, arguments.vocab, Path(scratch))


if __name__ == "__main__":
    main()
