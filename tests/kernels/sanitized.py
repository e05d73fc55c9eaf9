"""Runs the histogram's tests under ThreadSanitizer, and under AddressSanitizer with UBSan.

Usage, from the project's root: sanitized.py FOLDER, where FOLDER is to hold the two builds.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

THREAD, ADDRESS = "thread", "address,undefined"
GROUPS = ("lazy", "eager", "driver", "cpu")
N_JOBS = 2


@cache
def without_aslr() -> list[str]:
    """A command's prefix. Older sanitizers cannot start where addresses are as random as newer kernels make them."""
    prefix = ["setarch", os.uname().machine, "-R"]
    is_allowed = subprocess.run([*prefix, "true"], capture_output=True).returncode == 0  # containers often forbid it
    return prefix if is_allowed else []


@dataclass(frozen=True)
class Run:
    sanitizer: str
    status: int
    output: str

    @property
    def could_not_start(self) -> bool:
        """Whether ThreadSanitizer gave up before main(), which announces each group."""
        return self.sanitizer == THREAD and self.status != 0 and not re.search("^group ", self.output, re.MULTILINE)


@dataclass(frozen=True)
class Build:
    """The tests and the stand-in driver, made from one tree with one sanitizer."""

    root: Path
    builds: Path
    sanitizer: str

    @property
    def folder(self) -> Path:
        return self.builds / self.sanitizer.split(",")[0]

    def make(self, *settings: str) -> None:
        targets = [self.folder / "kernels/test_count", self.folder / "standin/libcuda.so.1"]
        settings += (f"BUILD={self.folder}", f"SANITIZE={self.sanitizer}", "NVCC=", "CFLAGS=-O1 -g", "CXXFLAGS=-O1 -g")
        environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        command = ["make", f"-j{N_JOBS}", *settings, *map(str, targets)]
        subprocess.run(command, cwd=self.root, env=environment, stdout=subprocess.DEVNULL, check=True)

    def run(self, group: str) -> Run:
        """Runs a group of tests as far as its first failure."""
        folder = self.root / self.folder
        libraries = filter(None, [str(folder / "standin"), os.environ.get("LD_LIBRARY_PATH")])
        done = subprocess.run(
            [*without_aslr(), folder / "kernels/test_count", group],
            env={
                **os.environ,
                "LD_LIBRARY_PATH": ":".join(libraries),
                "TSAN_OPTIONS": "halt_on_error=1",
                "CMOCKA_TEST_ABORT": "1",
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=300,
        )
        return Run(self.sanitizer, done.returncode, done.stdout)


def passes_or_is_not_run(build: Build, group: str) -> bool:
    run = build.run(group)
    what = f"group {group} with -fsanitize={build.sanitizer}"
    if run.could_not_start:
        print(f"NOT RUN: {what}, which cannot start here: {run.output.strip() or f'status {run.status}'}")
    elif run.status:
        print(f"{run.output}\nFAILED: {what}")
    else:
        print(f"passed: {run.output.count('OK ]')} tests of {what}")
    return run.could_not_start or not run.status


def main() -> int:
    builds = [Build(Path.cwd(), Path(sys.argv[1]), sanitizer) for sanitizer in (THREAD, ADDRESS)]
    for build in builds:
        build.make()
    with ThreadPoolExecutor(N_JOBS) as pool:
        runs = [pool.submit(passes_or_is_not_run, build, group) for build, group in product(builds, GROUPS)]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
