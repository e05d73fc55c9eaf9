"""Compiles a shard for each of many small files, in parts, and measures all that must cope with their number."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

FILES_IN_A_FOLDER = 1000


def write_corpus(folder: Path, n_files: int) -> None:
    for i in range(n_files):
        path = folder / f"{i // FILES_IN_A_FOLDER:04}" / f"{i:07}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"record number {i}\n")


def measure(name: str | None, *command: str | Path) -> None:
    started = time.monotonic()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        if status:
            raise SystemExit(log.read().decode())
    if name:
        wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | {usage.ru_maxrss / 1024:.0f} MiB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--vocab", type=Path, required=True)
    parser.add_argument("--rows", default="4096", help="of the embedding")
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--shards", type=int, default=100_000)
    parser.add_argument("--parts", type=int, default=4)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        corpus, out = Path(scratch, "corpus"), Path(scratch, "out")
        write_corpus(corpus, args.shards)
        job = [args.program, "compile", corpus, "--vocab", args.vocab, "--embedding-size", args.rows, "-o", out]
        job += ["--shard-size", "1", "--part"]
        print("| step | wall | CPU | peak memory |\n|---|---|---|---|")
        for i in range(args.parts):
            measure(None if i else f"one part of {args.parts}", *job, f"{i}/{args.parts}")
        measure("that part again, with `--resume`", *job, f"0/{args.parts}", "--resume")
        n_journal_bytes = sum(path.stat().st_size for path in out.glob(".parts/*/journal"))
        measure("`merge`", args.program, "merge", out)
        measure("`inspect`", args.program, "inspect", out)
        measure("`verify`", args.program, "verify", out)
        manifest = (out / "manifest.json").read_bytes()
        n_shards = len(json.loads(manifest)["shards"])
        print(f"\n{n_shards:,} shards; manifest {len(manifest) / 1e6:.1f} MB; journals {n_journal_bytes / 1e6:.1f} MB")
        if n_shards != args.shards:
            raise SystemExit(f"there should be {args.shards:,} shards")


if __name__ == "__main__":
    main()
