"""Times torch.bincount on the cases that bench_gpu left in the current folder.

Usage: bincount.py cuda|cpu
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import torch

IGNORE = -100
N_TIMED_RUNS = 11


def time_bincount(ids: torch.Tensor, n_rows: int) -> tuple[float, list[int]]:
    """The median seconds and the counts. bincount refuses a negative id, so leaving those out is part of its job."""
    has_ignored = bool((ids == IGNORE).any())
    seconds = []
    for _ in range(1 + N_TIMED_RUNS):
        start = time.perf_counter()
        counts = torch.bincount(ids[ids != IGNORE] if has_ignored else ids, minlength=n_rows)
        if ids.is_cuda:
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), counts.tolist()


def run_case(path: Path, device: str) -> None:
    header, _, data = path.read_bytes().partition(b"\n")
    case = json.loads(header)
    tile = torch.frombuffer(bytearray(data), dtype=getattr(torch, case["type"]))
    ids = tile.to(device).repeat(case["n_tiles"])
    seconds, counts = time_bincount(ids, case["n_rows"])
    tile_counts = Counter(tile.tolist())
    if counts != [tile_counts[row] * case["n_tiles"] for row in range(case["n_rows"])]:
        sys.exit(f"torch's counts differ from the reference's for {case}")
    ours, theirs = case["ours"], len(ids) / 1e9 / seconds
    names = f"{case['shape']:14} {case['type']:5} {case['n_rows']:7}"
    print(f"{names} {ours:8.2f} {theirs:8.2f} {ours / theirs:8.2f}", flush=True)


def main() -> None:
    device = sys.argv[1]
    paths = sorted(Path().glob("*.case"))
    if not paths:
        sys.exit("bench_gpu left no case here")
    print(f"G ids/s, the median of {N_TIMED_RUNS} runs; torch {torch.__version__} on {device}")
    print(f"{'ids':14} {'type':>5} {'rows':>7} {'ours':>8} {'torch':>8} {'ratio':>8}")
    for path in paths:
        run_case(path, device)


if __name__ == "__main__":
    main()
