"""Compiled folders for `mix` to read."""

import random

from support import run, write_jsonl

ROWS = 1000


def compile_rows(name, rows, *flags, n_rows=ROWS):
    corpus = write_jsonl(rows, f"{name}.jsonl")
    sizes = ("--embedding-size", n_rows, "--head-size", n_rows) if "--model" not in flags else ()
    run("compile", corpus, *sizes, "-o", name, *flags)
    return name


def numbered(name, n_records, *flags, first=0, longest=20):
    """Text whose records start with their own numbers."""
    rng = random.Random(name)
    rows = [{"input_ids": [first + i, *rng.choices(range(ROWS), k=rng.randrange(longest))]} for i in range(n_records)]
    return compile_rows(name, rows, *flags)
