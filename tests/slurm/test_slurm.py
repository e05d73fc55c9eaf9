"""The shipped script, on a real Slurm."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

from support import MODEL, REVIEWS, ROOT, VOCABC, run, snapshot, write

N_PARTS = 3
LABELS = ("--label", "label", "--head-size", 3)

# Stands in for a node's failure: kills task 1 once it has a few shards, and has Slurm requeue it.
FAILING_NODE = f"""\
#!/bin/sh
[ "${{SLURM_ARRAY_TASK_ID:-}}:${{SLURM_RESTART_COUNT:-0}}" = 1:0 ] || exec '{VOCABC}' "$@"
'{VOCABC}' "$@" &
until ls out/.parts/1-of-{N_PARTS}/shard-00002-* > /dev/null 2>&1; do :; done
kill -KILL $!
wait $!
echo $? > killed
scontrol requeue "$SLURM_JOB_ID"
sleep 600
"""


def ask(*command, **options):
    return subprocess.run([*map(str, command)], stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def submit(*args, program=VOCABC):
    """Waits for all, and gives the parts' exit statuses, the merge's, and its log."""
    environment = {**os.environ, "VOCABC": str(program)}
    parts, merge = ask(ROOT / "tools/vocabc-sbatch", N_PARTS, "out", *args, env=environment).split()
    deadline = time.monotonic() + 300
    while queue := ask("squeue", "--noheader"):
        assert time.monotonic() < deadline, queue
        time.sleep(0.3)
    jobs = [*(f"{parts}_{i}" for i in range(N_PARTS)), merge]
    statuses = [int(re.search(r"ExitCode=(\d+):0", ask("scontrol", "show", "job", job))[1]) for job in jobs]
    return statuses[:-1], statuses[-1], Path(f"vocabc-merge-{merge}.log").read_text()


def large_corpus(n_bytes, last_line=b""):
    sample = REVIEWS.read_bytes()
    return write("a corpus.jsonl", sample * (n_bytes // len(sample)) + last_line)


def test_a_task_that_is_killed_and_requeued_resumes():
    job = (large_corpus(120 << 20), *MODEL, *LABELS, "--shard-size", "1M", "--threads", 1)
    Path(write("failing-node", FAILING_NODE)).chmod(0o755)
    parts, merge, log = submit(*job, program=Path("failing-node").absolute())
    assert (parts, merge) == ([0, 0, 0], 0), log
    assert Path("killed").read_text() == "137\n"
    assert "resuming after" in next(Path().glob("vocabc-[0-9]*-1.log")).read_text()

    for i in range(N_PARTS):
        run("compile", *job, "-o", "unbroken", "--part", f"{i}/{N_PARTS}")
    run("merge", "unbroken")
    assert snapshot("out") == snapshot("unbroken")


def test_a_refused_task_is_reported_by_the_merge_at_its_place():
    corpus = large_corpus(6 << 20, json.dumps({"text": "a", "label": 3}).encode() + b"\n")
    n_lines = Path(corpus).read_bytes().count(b"\n")
    parts, merge, log = submit(corpus, *MODEL, *LABELS)
    assert (parts, merge) == ([0, 0, 1], 1), log
    assert "error[id-range]" in log and f"{corpus}:{n_lines}" in log
    assert "id-range" in next(Path().glob("vocabc-merge-*.html")).read_text()
    assert os.listdir("out") == [".parts"]


def test_submitting_again_changes_nothing_and_another_job_is_not_taken_for_done():
    job = (large_corpus(4 << 20), *MODEL)
    assert submit(*job)[:2] == ([0, 0, 0], 0)
    published = snapshot("out")
    assert submit(*job)[:2] == ([0, 0, 0], 0)
    assert submit(*job, *LABELS)[:2] == ([2, 2, 2], 2)
    assert snapshot("out") == published
