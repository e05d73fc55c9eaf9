"""Times vocabc's whole job, from process start to synced shards, beside other libraries' tokenizing alone."""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEERS_BY_SUFFIX = {
    ".json": ["tokenizers", "gigatoken", "tokie"],
    ".model": ["tokenizers", "sentencepiece", "gigatoken"],
    ".tiktoken": ["tokenizers", "tiktoken", "gigatoken"],
}


def time_job(program: str, vocab: Path, corpus: Path, scratch: Path) -> tuple[float, float]:
    """Seconds, and peak MiB."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        command = [program, "compile", str(corpus), "--vocab", str(vocab), "--embedding-size", str(2**18)]
        start = time.perf_counter()
        with subprocess.Popen([*command, "-o", f"{folder}/out"], stderr=subprocess.PIPE, text=True) as process:
            messages = process.stderr.read() if process.stderr else ""
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
    if status:
        raise SystemExit(messages)
    return seconds, usage.ru_maxrss / 1024


def peer_speed(peer: str, vocab: Path, corpus: Path, most_bytes: float) -> float | None:
    command = [sys.executable, "-m", "bench.peers", peer, str(vocab), str(corpus), str(most_bytes)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"{peer} did not run on {vocab.name}: {done.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
    return None if done.returncode else float(done.stdout)


def compare(arguments: argparse.Namespace, vocab: Path, corpus: Path) -> str:
    """Our runs go before, between and after the peers', so that a change in the machine's load hits both."""
    jobs, peers = [], {}
    for peer in [*PEERS_BY_SUFFIX.get(vocab.suffix, []), None]:
        jobs += [time_job(arguments.program, vocab, corpus, arguments.scratch) for _ in range(arguments.runs)]
        if peer:
            peers[peer] = peer_speed(peer, vocab, corpus, arguments.peer_megabytes * 1e6)
    ours = corpus.stat().st_size / statistics.median(seconds for seconds, _ in jobs)
    ratios = "; ".join(f"{ours / speed:.3g} × {peer} ({speed / 1e6:.3g})" for peer, speed in peers.items() if speed)
    return f"| {vocab.name} | {corpus.name} | {ours / 1e6:.0f} | {max(mib for _, mib in jobs):.0f} | {ratios} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/vocabc")
    parser.add_argument("--scratch", type=Path, default=Path("build"), help="a folder on the disk to write to")
    parser.add_argument("--vocabs", type=Path, nargs="+", required=True)
    parser.add_argument("--corpora", type=Path, nargs="+", required=True, help='JSONL files with a column "text"')
    parser.add_argument("--runs", type=int, default=2, help="of vocabc, around each peer")
    parser.add_argument("--peer-megabytes", type=float, default=1e9, help="time slow peers on only this much")
    arguments = parser.parse_args()
    print(
        f"{len(os.sched_getaffinity(0))} cores\n\n| vocab | corpus | MB/s | peak MiB | against (their MB/s) |\n"
        + "|---" * 5
        + "|"
    )
    for vocab, corpus in itertools.product(arguments.vocabs, arguments.corpora):
        print(compare(arguments, vocab, corpus), flush=True)


if __name__ == "__main__":
    main()
