"""A chat that splits is still one record of the corpus, and a job has one date, however it is run."""

import json
import os
import shutil
from pathlib import Path

import chat_models as chats
from chat_models import GREETING, assistant, chat_model, marked, user, write_chats
from support import failure, records, refusal, run, snapshot

# These zones are 26 hours apart, so they never have the same date.
TODAY, ANOTHER_DAY = {"TZ": "AAA+12"}, {"TZ": "BBB-14"}


def splitting(last_answer: str) -> list[chats.Message]:
    return [user("Hi"), assistant("Hello.", thinking="Greet"), user("Well?"), assistant(last_answer)]


def dated_job() -> tuple[object, ...]:
    """Three files, each of whose second chat is too long in its second record only."""
    for i in range(3):
        write_chats(splitting(f"Fine {i}."), splitting("Well, " * 99), GREETING, name=f"corpus/{i}.jsonl")
    model = chat_model("{{ strftime_now('%Y-%m-%d') }}" + chats.DROPS_REASONING)
    return "corpus", *model, "--max-length", 60, "--drop-bad", "--shard-size", 1, "--json", "-o", "out"


def test_a_bad_chat_is_dropped_whole_and_listed_by_its_own_number() -> None:
    report = run("compile", *dated_job(), "--bad-records", "bad.jsonl").report
    assert (report["records"], report["chats"]["added_records"], len(records("out"))) == (9, 3, 9)
    listed = [json.loads(line) for line in Path("bad.jsonl").read_text().splitlines()]
    assert [(line["record"], line["line"], line["code"]) for line in listed] == [(1, 2, "too-long")] * 3
    assert marked()[0].startswith(report["chats"]["date"])
    assert f"--date={report['chats']['date']}" in Path("out/manifest.json").read_text()


def test_parts_on_different_days_merge_into_the_one_run() -> None:
    job = dated_job()
    whole = run("compile", *job, env=TODAY).report, records("out")
    shutil.rmtree("out")
    for part, day in ("1/2", TODAY), ("0/2", ANOTHER_DAY):
        run("compile", *job, "--part", part, env=day)
    merged = run("merge", "out", "--json").report
    assert (merged["chats"], merged["findings"], records("out")) == (whole[0]["chats"], whole[0]["findings"], whole[1])


def test_a_run_that_is_resumed_on_another_day_keeps_its_date() -> None:
    job = dated_job()
    unbroken = run("compile", *job, env=TODAY).stdout, snapshot("out")
    assert run("compile", *job, "--resume", env=ANOTHER_DAY).stdout == unbroken[0]
    shutil.rmtree("out")
    os.makedirs("out/.staging/manifest.json")  # which fails the run after its last shard
    assert "--resume continues" in failure("compile", *job, "--resume", env=TODAY)
    os.rmdir("out/.staging/manifest.json")
    assert "--date differs" in failure("compile", *job, "--resume", "--date", "2001-01-01")
    assert (run("compile", *job, "--resume", env=ANOTHER_DAY).stdout, snapshot("out")) == unbroken


def test_another_template_is_another_job() -> None:
    job = dated_job()
    run("compile", *job, "--part", "0/2")
    chat_model("{{ strftime_now('%Y') }}" + chats.DROPS_REASONING)
    run("compile", *job, "--part", "1/2")
    assert "not of one job" in failure("merge", "out")


def test_an_id_is_quoted_from_the_record_that_has_it() -> None:
    turns = [user("Hi"), assistant("Hello.", thinking="<|tool|>"), user("Well, " * 9), assistant("Fine.")]
    model = chat_model(chats.DROPS_REASONING)
    rows = json.loads(Path("model/config.json").read_text())["vocab_size"] - 1
    (example,) = refusal("check", write_chats(turns), *model, "--embedding-size", rows)["id-range"]["examples"]
    assert (example["record"], example["quote"]["at"]) == (0, "<|tool|>")
