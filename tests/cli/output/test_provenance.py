"""What a manifest says of the job that made it, and what it must not say."""

import shutil
from pathlib import Path

import pytest
from shard_reader import read_manifest
from support import MODEL, ROWS, TESTDATA, VOCAB, run, snapshot, write, write_labels, write_texts


def provenance(folder="out"):
    return run("inspect", folder, "--json").report["provenance"]


def test_inputs_and_options_are_recorded_and_shown():
    corpora = write_texts(["a"], "web/a b.jsonl"), write_texts(["b"], "code/a.jsonl")
    flags = ("--allow", "too-long", "--append-eos=a", "--truncate", "--allow", "unused-class", "--max-length", 9)
    run("compile", *corpora, *MODEL, *flags, "-o", "out")
    options = f"--vocab=tokenizer.json --embedding-size={ROWS} --max-length=9 --truncate"
    options += " --allow=too-long --allow=unused-class --append-eos=a"
    assert provenance() == {"command": "compile", "inputs": list(corpora), "options": options.split()}
    assert f"made by: vocabc compile 'web/a b.jsonl' code/a.jsonl {options}\n" in run("inspect", "out").stdout


def test_no_folder_of_the_machine_is_recorded():
    home = Path("home").absolute()
    write_labels(["no", "yes"], home / "data/a.jsonl")
    write(home / "classes.txt", "no\nyes\n")
    write(home / "sizes.json", '{"head": 2}')
    flags = ("--label", "label", "--classes", f"@{home}/classes.txt", "--head-size", f"{home}/sizes.json#head")
    run("compile", f"{home}/data/", "home/../home/data/a.jsonl", *MODEL, *flags, "-o", home / "out")
    found = provenance(home / "out")
    assert found["inputs"] == ["data/", "a.jsonl"]
    assert {"--classes=@classes.txt", "--head-size=sizes.json#head"} < set(found["options"])
    assert "home" not in (home / "out/manifest.json").read_text()


@pytest.mark.parametrize("folder", ["home", "home/" * 60])
def test_nor_is_the_folder_of_a_model(folder):
    config = write(
        Path(folder, "config.json").absolute(), f'{{"model_type": "gpt2", "vocab_size": {ROWS}, "n_positions": 9}}'
    )
    run("compile", write_texts(["a"]), "--model", config, "--vocab", VOCAB, "-o", "out")
    (field,) = read_manifest("out")["fields"]
    assert (field["size_from"], field["positions"]) == ("config.json#vocab_size", 9)


@pytest.mark.parametrize(
    "flags", [["--threads", 3, "--device", "cpu"], ["--resume", "--force"], ["--bad-records", "b"]]
)
def test_how_a_job_runs_is_not_recorded(flags):
    run("compile", write_texts(["a"]), *MODEL, "-o", "plain")
    run("compile", "corpus.jsonl", *MODEL, *flags, "-o", "out")
    assert snapshot("out") == snapshot("plain")


def test_merged_parts_record_the_whole_job():
    job = ("compile", write_texts(["a"]), write_texts(["b"], "b.jsonl"), *MODEL)
    run(*job, "-o", "whole")
    for part in ("0/2", "1/2"):
        run(*job, "--part", part, "-o", "out")
    run("merge", "out")
    assert provenance() == provenance("whole")


def test_resume_accepts_the_same_records_under_other_names():
    run("compile", write_texts(["a"]), *MODEL, "-o", "out")
    before = snapshot("out")
    run(
        "compile",
        Path("corpus.jsonl").absolute(),
        *MODEL,
        "--vocab",
        shutil.copy(VOCAB, "v.json"),
        "-o",
        "out",
        "--resume",
    )
    assert snapshot("out") == before


def test_many_inputs_are_all_recorded_but_not_all_printed():
    run("compile", *[write_texts(["a"])] * 20, *MODEL, "-o", "out")
    assert len(provenance()["inputs"]) == 20 and "(and 12 more)" in run("inspect", "out").stdout


def test_a_released_folder_has_none():
    assert provenance(TESTDATA / "golden/v1-text") is None
    assert "made by" not in run("inspect", TESTDATA / "golden/v1-text").stdout
