"""Work that was done for one job never ends up in another's output."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from running import wait_until
from spread import run_parts
from support import MODEL, REVIEWS, VOCAB, command_line, dump, failure, run, snapshot, write, write_labels, write_texts

LABELLED = (*MODEL, "--label", "label", "--head-size", 2)


def part(index, *job, status=0):
    return run("compile", *job, "-o", "out", "--part", f"{index}/2", "--resume", status=status)


def test_parts_with_other_end_tokens_do_not_merge():
    shutil.copy(VOCAB, write("model/tokenizer.json", ""))
    for index in range(2):
        write("model/config.json", json.dumps({"model_type": "llama", "vocab_size": 800, "eos_token_id": 7 + index}))
        part(index, REVIEWS, "--model", "model", "--append-eos")
    assert "not of one job" in failure("merge", "out")


def test_parts_that_met_a_changed_job_merge_only_once_that_is_settled():
    run_parts((write_texts(["old"]), *MODEL), 2)
    assert "has changed" in part(1, write_texts(["newer"]), *MODEL, status=2).stderr
    assert "is stale" in failure("merge", "out")
    part(1, write_texts(["old"]), *MODEL)
    run("merge", "out")


def test_the_force_of_a_refused_part_ends_with_it():
    run("compile", REVIEWS, *MODEL, "-o", "out")
    before = dump("out")
    run("compile", REVIEWS, *LABELLED, "-o", "out", "--force", "--part", "0/1", status=1)
    assert "--force replaces it" in failure(
        "compile", write_texts(["a"]), *MODEL, "-o", "out", "--part", "0/1", "--resume"
    )
    assert dump("out") == before


def test_an_input_that_changes_before_the_first_checkpoint_is_noticed():
    """The list of bad records is a pipe, at which the run waits in each of the two files."""
    names = [write_labels([0, *[5] * 20_000], name) for name in ("a.jsonl", "b.jsonl")]
    job = ("compile", *names, *LABELLED, "--drop-bad", "--shard-size", 1, "--threads", 1, "-o", "out", "--resume")
    os.mkfifo("list")
    with subprocess.Popen(command_line(*job, "--bad-records", "list")) as process, open("list") as lines:
        try:
            next(lines)
            os.rename(write_labels([1, *[5] * 20_000]), "a.jsonl")
            next(line for line in lines if "b.jsonl" in line)
            wait_until(lambda: any(Path("out/.staging").glob("*.vshard")))
        finally:
            process.kill()
    assert "content differs" in failure(*job)


def test_another_spelling_is_the_same_job():
    corpus = write_labels(["no", "yes"])
    for index, (rows, name) in enumerate([("4096", "a.txt"), ("4_096", "b.txt")]):
        part(index, corpus, *LABELLED, "--embedding-size", rows, "--classes", "@" + write(name, "no\nyes\n"))
    shutil.copytree("out", "sound")
    run("merge", "sound")
    assert "has changed" in part(1, corpus, *LABELLED, "--classes", "@" + write("b.txt", "yes\nno\n"), status=2).stderr


def test_a_second_merge_keeps_the_list():
    run_parts((REVIEWS, *LABELLED, "--drop-bad"), 2)
    run("merge", "out", "--bad-records", "bad.jsonl")
    before = snapshot(".")
    run("merge", "out", "--resume", "--bad-records", "bad.jsonl")
    assert snapshot(".") == before and before["bad.jsonl"]


def test_no_record_after_damage_gets_a_wrong_number():
    table = pa.table({"text": [f"review {i}" for i in range(4000)], "label": [0] * 3999 + [5]})
    pq.write_table(table, "a.parquet", row_group_size=100, write_page_checksum=True)
    page = pq.read_metadata("a.parquet").row_group(12).column(0).data_page_offset
    whole = Path("a.parquet").read_bytes()
    write("a.parquet", whole[:page] + bytes(40) + whole[page + 40 :])
    for index in range(2):
        part(index, "a.parquet", *LABELLED, status=1)
    findings = {f["code"]: f for f in run("merge", "out", "--json", status=1).report["findings"]}
    assert "damaged" in findings and findings["id-range"]["examples"][0]["record"] is None
