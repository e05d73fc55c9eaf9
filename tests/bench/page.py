"""Measures the --html page for a vocab of 200,000 long tokens, when the data fits and when it does not."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

N_TOKENS, N_RECORDS, MOST_BYTES = 200_000, 2000, 1_000_000
SIZES = {"fits": (N_TOKENS, 0), "1,000 ids past the table": (N_TOKENS - 1000, 1), "half past it": (N_TOKENS // 2, 1)}


def write_inputs(folder: Path) -> None:
    """Every character of a token needs an escape, so that the page is as large as a vocab can make it."""
    rng = random.Random(0)
    tokens = ['"' * 64 + str(i) for i in range(N_TOKENS)]
    model = {"type": "WordLevel", "unk_token": tokens[0], "vocab": {token: i for i, token in enumerate(tokens)}}
    (folder / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}))
    with (folder / "corpus.jsonl").open("w") as corpus:
        for _ in range(N_RECORDS):
            print(json.dumps({"text": " ".join(rng.choices(tokens, k=int(2 ** rng.uniform(0, 10))))}), file=corpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    arguments = parser.parse_args()
    print("| data | page |\n|---|---|")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        folder = Path(scratch)
        write_inputs(folder)
        for name, (rows, status) in SIZES.items():
            page = folder / f"{rows}.html"
            flags = ["--vocab", scratch, "--embedding-size", str(rows), "--max-length", "1024", "--html", str(page)]
            command = [arguments.program, "check", str(folder / "corpus.jsonl"), *flags]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != status:
                raise SystemExit(done.stderr)
            print(f"| {name} | {page.stat().st_size / 1000:.0f} kB |")
            if page.stat().st_size >= MOST_BYTES:
                raise SystemExit("the page must stay under 1 MB")


if __name__ == "__main__":
    main()
