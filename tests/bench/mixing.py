"""Times `mix --pack` beside `compile`, beside datasets with TRL, and on ten times the input. Measures its memory, and
how full its rows are."""

import argparse
import json
import math
import multiprocessing
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from bench.formats import Timing, time_command
from bench.jobs import N_CORES, Job, parser_for, print_head, print_row

LENGTH = 4096


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def pack_with_trl(source: Path, output: Path) -> tuple[float, float]:
    """The seconds and the CPU seconds that it takes, without the imports."""
    import datasets
    from trl.data_utils import pack_dataset

    datasets.disable_progress_bars()
    start = os.times()
    shuffled = datasets.load_from_disk(source).shuffle(seed=0)
    pack_dataset(shuffled, LENGTH, strategy="bfd_split", map_kwargs={"num_proc": N_CORES}).save_to_disk(output)
    end = os.times()
    return end.elapsed - start.elapsed, sum(end[:4]) - sum(start[:4])


def write_made_up_records(path: Path, n_records: int, median_ids: int) -> None:
    """Random ids, in records whose lengths are log-normal, as those of web pages are."""
    import numpy as np
    import pyarrow as pa

    rng = np.random.default_rng(0)
    with pa.ipc.new_stream(path, pa.schema({"input_ids": pa.list_(pa.uint16())})) as writer:
        for _ in range(100):
            lengths = np.ceil(rng.lognormal(math.log(median_ids), 1, n_records // 100)).astype("int32")
            ids = rng.integers(50_000, size=lengths.sum(), dtype="uint16")
            writer.write_table(pa.table({"input_ids": pa.ListArray.from_arrays([0, *np.cumsum(lengths)], ids)}))


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        self.program, self.job = arguments.program, Job(arguments.program, arguments.vocabs[0], folder)

    def compile(self, corpus: Path, name: str) -> tuple[Path, Timing]:
        timing = min(self.job.time(corpus) for _ in range(self.arguments.runs))
        return self.job.out.rename(self.folder / name), timing

    def made_up(self, n_records: int, median_ids: int) -> Path:
        corpus, compiled = self.folder / "made-up.arrow", self.folder / f"made-up-{n_records}-{median_ids}"
        apart(write_made_up_records, corpus, n_records, median_ids)
        time_command(self.program, "compile", corpus, "--embedding-size", 50_000, "--device", "cpu", "-o", compiled)
        return compiled

    def mix_command(self, source: Path, *flags: object) -> list[str]:
        shutil.rmtree(self.folder / "mixed", ignore_errors=True)
        return list(map(str, [self.program, "mix", source, "--device", "cpu", "-o", self.folder / "mixed", *flags]))

    def mix(self, source: Path, *flags: object) -> Timing:
        return min(
            time_command(*self.mix_command(source, "--pack", LENGTH, *flags)) for _ in range(self.arguments.runs)
        )

    def fill(self, source: Path, length: int) -> str:
        done = subprocess.run(self.mix_command(source, "--pack", length, "--json"), capture_output=True, check=True)
        return f"{json.loads(done.stdout)['mixture']['packing']['fill']:.2%}"

    def write_text(self, n_bytes: float) -> Path:
        """An equal share of each corpus, which is repeated as needed."""
        path = self.folder / "text.jsonl"
        with path.open("wb") as text:
            for number, corpus in enumerate(self.arguments.corpora, 1):
                while text.tell() < (end := n_bytes * number / len(self.arguments.corpora)):
                    with corpus.open("rb") as lines:
                        while text.tell() < end and (line := lines.readline()):
                            text.write(line)
        return path


def print_timing(what: str, timing: Timing, result: str = "", target: str = "") -> None:
    print_row(what, f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{timing.peak_mib:.0f}", result, target)


def measure_time(bench: Bench) -> Path:
    megabytes = bench.arguments.megabytes
    tenth, _ = bench.compile(bench.write_text(megabytes * 1e5), "tenth")
    whole, compiling = bench.compile(bench.write_text(megabytes * 1e6), "whole")
    small, mixing, all_steps = bench.mix(tenth), bench.mix(whole), bench.mix(whole, "--dedup", "--validation", "1%")
    print_head(f"{megabytes:.0f} MB of text, {N_CORES} threads", "seconds", "CPU seconds", "peak MiB", "", "target")
    print_timing("`compile`", compiling)
    print_timing(f"`mix --pack {LENGTH}`", mixing, f"{mixing.seconds / compiling.seconds:.2f} × `compile`", "at most 1")
    print_timing("with `--dedup --validation 1%`", all_steps)
    print_timing(
        "a tenth of the text", small, f"all takes {mixing.seconds / small.seconds:.1f} × as long", "at most 12"
    )
    if not bench.arguments.no_peer:
        time_command(bench.program, "export", whole, "--format", "arrow", "-o", bench.folder / "dataset")
        seconds, cpu_seconds = apart(pack_with_trl, bench.folder / "dataset", bench.folder / "packed")
        ratio = f"{seconds / mixing.seconds:.1f} × `mix`"
        print_row("datasets and TRL", f"{seconds:.2f}", f"{cpu_seconds:.2f}", "", ratio, "at least 10")
    return whole


def measure_memory(bench: Bench) -> None:
    """With records so short that they, and not the buffers, take the memory."""
    n_records = int(bench.arguments.megabytes * 20_000)
    print_head("made-up records of about 8 ids", "seconds", "CPU seconds", "peak MiB", "", "target")
    few, many = (bench.mix(bench.made_up(n, 4), "--dedup") for n in (n_records // 10, n_records))
    growth = (many.peak_mib - few.peak_mib) * 2**20 / (0.9 * n_records)
    print_timing(f"{n_records // 10:,}", few, target=f"{512 + 48 * n_records / 10 / 2**20:.0f} MiB")
    result = f"{growth:.0f} bytes for each further record, and {many.seconds / few.seconds:.1f} × the time"
    print_timing(f"{n_records:,}", many, result, f"{512 + 48 * n_records / 2**20:.0f} MiB")


def measure_fill(bench: Bench, whole: Path) -> None:
    lengths = (2048, 4096, 8192)
    sources = {corpus.name: bench.compile(corpus, f"corpus-{i}")[0] for i, corpus in enumerate(bench.arguments.corpora)}
    sources |= {"all of them": whole, "made-up log-normal lengths, median 500": bench.made_up(50_000, 500)}
    print_head("fill; the target is over 99.8%", *(f"`--pack {length}`" for length in lengths))
    for name, source in sources.items():
        print_row(name, *(bench.fill(source, length) for length in lengths))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--megabytes", type=float, default=1000, help="of text; the other inputs grow with it")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true", help="leave out datasets and TRL")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        bench = Bench(arguments, Path(folder))
        whole = measure_time(bench)
        measure_memory(bench)
        measure_fill(bench, whole)


if __name__ == "__main__":
    main()
