"""Times another library's whole job, in a process of its own: after its imports, from a JSONL file to ids on disk."""

import argparse
import importlib
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

N_CORES = len(os.sched_getaffinity(0))


def datatrove(vocab: Path, parts: list[Path], out: Path) -> Callable[[], object]:
    """A task for each core, without shuffling."""
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.tokens import DocumentTokenizer

    steps = [JsonlReader(str(parts[0].parent)), DocumentTokenizer(str(out), str(vocab), None, shuffle_documents=False)]
    executor = LocalPipelineExecutor(steps, tasks=len(parts), logging_dir=str(out / "logs"), start_method="fork")
    return lambda: executor.run()


def datasets_map(vocab: Path, parts: list[Path], out: Path) -> Callable[[], object]:
    """In batches, which `tokenizers` spreads over the cores. The result is the cache file that `map` writes."""
    import datasets
    from parity import references

    def run() -> object:
        tokenizer = references.hugging_face(vocab)
        records = datasets.Dataset.from_json([str(part) for part in parts], cache_dir=str(out))
        return records.map(
            lambda texts: {"input_ids": [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]},
            input_columns="text",
            remove_columns=records.column_names,
            batched=True,
            new_fingerprint="bench",
        )

    return run


PIPELINES = {"datatrove": datatrove, "datasets.map": datasets_map}


def write_parts(corpus: Path, most_bytes: float, folder: Path) -> list[Path]:
    with corpus.open("rb") as file:
        lines = file.readlines(int(most_bytes))
    folder.mkdir()
    parts = [folder / f"{i}.jsonl" for i in range(min(N_CORES, len(lines)))]
    for i, part in enumerate(parts):
        part.write_bytes(b"".join(lines[i :: len(parts)]))
    return parts


def measure(name: str, vocab: Path, corpus: Path, most_bytes: float, scratch: Path) -> dict[str, float]:
    """A run on one line stands for loading; the rest is scaled to the whole corpus."""
    importlib.import_module("tokenizers")
    seconds = []
    for n_wanted in [1, 1, most_bytes]:  # the first run pays for imports that are put off
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            parts = write_parts(corpus, n_wanted, Path(folder, "in"))
            n_bytes = sum(part.stat().st_size for part in parts)
            run = PIPELINES[name](vocab, parts, Path(folder, "out"))
            start = time.perf_counter()
            run()
            seconds.append(time.perf_counter() - start)
    return {"loading": seconds[1], "seconds": (seconds[2] - seconds[1]) * corpus.stat().st_size / n_bytes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument, kind in [("name", str), ("vocab", Path), ("corpus", Path), ("most_bytes", float), ("scratch", Path)]:
        parser.add_argument(argument, type=kind)
    print(json.dumps(measure(**vars(parser.parse_args()))))
