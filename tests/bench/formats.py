"""Times compile on one text in each input format, and verify on its ids, each beside its yardstick."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

GROUP_BYTES = 64_000_000
BINCOUNT = """
import sys, numpy
ids, counts = numpy.memmap(sys.argv[1], "uint16", "r"), numpy.zeros(2**16, "int64")
for start in range(0, len(ids), 2**18):
    counts += numpy.bincount(ids[start : start + 2**18], minlength=2**16)
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float


def time_command(*command: object) -> Timing:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(messages.decode())
    return Timing(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def printed_lines(*command: object) -> list[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout.splitlines()


def write_json_array(jsonl: Path, path: Path) -> None:
    with jsonl.open("rb") as lines, path.open("wb") as array:
        array.write(b"[" + next(lines))
        array.writelines(b"," + line for line in lines)
        array.write(b"]")


def write_inputs(corpus: Path, folder: Path, n_bytes: float) -> None:
    """The corpus, repeated to that size, in each format."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"text": pa.string()})
    with (
        (folder / "a.jsonl").open("wb") as jsonl,
        (folder / "a.csv").open("w", encoding="utf-8", newline="") as table,
        pq.ParquetWriter(folder / "a.parquet", schema, use_dictionary=False) as parquet,
    ):
        csv.writer(table).writerow(["text"])
        while jsonl.tell() < n_bytes:
            with corpus.open("rb") as source:
                while jsonl.tell() < n_bytes and (lines := source.readlines(GROUP_BYTES)):
                    texts = [json.loads(line)["text"] for line in lines]
                    jsonl.writelines(line.rstrip(b"\n") + b"\n" for line in lines)
                    csv.writer(table).writerows(zip(texts))
                    parquet.write_table(pa.table({"text": texts}, schema))
    write_json_array(folder / "a.jsonl", folder / "a.json")
    packers = [subprocess.Popen([packer, "-q", "-k", folder / "a.jsonl"]) for packer in ("gzip", "zstd")]
    if any([packer.wait() for packer in packers]):
        raise SystemExit("gzip or zstd failed")


def time_all(commands: dict[str, list[object]], n_runs: int) -> dict[str, Timing]:
    """The quickest run of each. They take turns, so that a change in the machine's load hits all."""
    rounds = [{name: time_command(*command) for name, command in commands.items()} for _ in range(n_runs)]
    return {name: min(timings[name] for timings in rounds) for name in commands}


def print_rows(timings: dict[str, Timing], yardsticks: dict[str, str]) -> None:
    for name, timing in timings.items():
        ratio = (
            f"{timings[yardsticks[name]].seconds / timing.seconds:.2f} × {yardsticks[name]}"
            if name in yardsticks
            else ""
        )
        print(
            f"| {name} | {timing.seconds:.2f} | {timing.cpu_seconds:.2f} | {timing.peak_mib:.0f} | {ratio} |",
            flush=True,
        )


def compare(arguments: argparse.Namespace, folder: Path) -> None:
    program, model = arguments.program, ["--vocab", arguments.vocab, "--embedding-size", 2**18]
    inputs = {"JSONL": "a.jsonl", "CSV": "a.csv", "Parquet": "a.parquet", "zstd": "a.jsonl.zst", "gzip": "a.jsonl.gz"}
    output = ["-o", folder / "out", "--force"]
    commands = {name: [program, "compile", folder / file, *model, *output] for name, file in inputs.items()}
    commands["gzip -dc"] = ["gzip", "-dc", folder / inputs["gzip"]]
    print("| input | seconds | CPU seconds | peak MiB | speed |\n" + "|---" * 5 + "|")
    print_rows(
        time_all(commands, arguments.runs), {**dict.fromkeys(["CSV", "Parquet", "zstd"], "JSONL"), "gzip": "gzip -dc"}
    )

    ids = [folder / "ids.bin", "--dtype", "uint16"]
    time_command(program, "export", folder / "out", "--format", "bin", "-o", *ids)
    commands = {
        "verify": [program, "verify", *ids, "--embedding-size", 2**16, "--device", "cpu"],
        "numpy.bincount": [sys.executable, "-c", BINCOUNT, ids[0]],
    }
    print_rows(time_all(commands, arguments.runs), {"verify": "numpy.bincount"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--scratch", type=Path, default=Path("build"), help="a folder on the disk to write to")
    parser.add_argument("--vocab", type=Path, required=True, help="one whose ids fit 16 bits")
    parser.add_argument("--corpus", type=Path, required=True, help='a JSONL file with a column "text"')
    parser.add_argument("--megabytes", type=float, default=1000, help="to which the corpus is repeated")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{len(os.sched_getaffinity(0))} cores, {arguments.megabytes:g} MB of {arguments.corpus.name}\n")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        # Apart, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, arguments.corpus, Path(folder), arguments.megabytes * 1e6).result()
        compare(arguments, Path(folder))


if __name__ == "__main__":
    main()
