"""Runs the fuzzer on one target after another, for so many seconds of CPU time each.

What it learns stays in the folder --kept: a corpus for each target, the inputs that failed, and the totals of all runs.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import support

from fuzz.targets import FIXED_FILES, TARGETS, Target

CUT = b"\n-8<-\n"
# -close_fd_mask hides what vocabc prints. The timeout is on the wall clock, so it is loose.
FLAGS = ["-close_fd_mask=3", "-max_len=8192", "-timeout=60", "-rss_limit_mb=3000", "-print_final_stats=1"]


def lay_out(target: Target, scratch: Path) -> None:
    """Makes each case's folder, and the folder of seeds."""
    for number, case in enumerate(target.cases):
        for name, content in {**FIXED_FILES, **dict.fromkeys(case.files.split(), "")}.items():
            support.write(scratch / str(number) / name, content)
        for i, parts in enumerate(case.seeds):
            joined = CUT.join(part.encode() if isinstance(part, str) else part for part in parts)
            support.write(scratch / "seeds" / f"{number}-{i}", bytes([number]) + joined)


def environment(target: Target, scratch: Path, seconds: float) -> dict[str, str]:
    return os.environ | {
        "FUZZ_CASES": "\n".join(f"{case.files}\t{case.commands}" for case in target.cases),
        "FUZZ_SCRATCH": str(scratch),
        "FUZZ_SECONDS": str(seconds),
        "FUZZ_BLIND": str(int(target.is_blind)),
        "FUZZ_REFUSES_PATHS": str(int(target.refuses_paths)),
        "VOCABC_NO_CACHE": "1",  # clearing one would take most of the time; `tokenize` has a small one of its own
        "ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=8",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def add_to_totals(kept: Path, name: str, seconds: float, n_inputs: int) -> str:
    path = kept / "totals.json"
    totals = json.loads(path.read_text()) if path.exists() else {}
    seconds_before, n_before = totals.get(name, (0, 0))
    totals[name] = (round(seconds_before + seconds), n_before + n_inputs)
    path.write_text(json.dumps(totals))
    return "{1:,} inputs in {0} s".format(*totals[name])


def fuzz(name: str, options: argparse.Namespace, scratch: Path) -> bool:
    """Says whether nothing was found."""
    os.chdir(scratch)
    target = TARGETS[name]()
    lay_out(target, scratch)
    env = environment(target, scratch, options.seconds)
    if options.replay:
        return subprocess.run([options.fuzzer, options.replay], env=env, check=False).returncode == 0
    corpus, log = options.kept / name, options.kept / f"{name}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    command = [options.fuzzer, *FLAGS, f"-artifact_prefix={corpus}-", corpus, scratch / "seeds"]
    before = children_seconds()
    with open(log, "wb") as stream:
        status = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stderr=stream, check=False).returncode
    seconds, text = children_seconds() - before, log.read_text(errors="replace")
    n_inputs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
    is_clean = status == 0 and n_inputs > 0
    totals = add_to_totals(options.kept, name, seconds, n_inputs)
    verdict = "nothing found" if is_clean else f"FAILED: see {log}"
    print(f"{name}: {n_inputs:,} inputs in {seconds:.0f} s ({totals} in all); {verdict}", flush=True)
    return is_clean


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--fuzzer", type=absolute, required=True)
    parser.add_argument("--kept", type=absolute, required=True)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--replay", type=absolute, help="run only this input, and show what vocabc prints")
    options = parser.parse_args()
    results = []
    for name in options.targets or TARGETS:
        with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as scratch:
            results.append(fuzz(name, options, Path(scratch)))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
