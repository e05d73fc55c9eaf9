"""Parts and resumed runs give the records of one unbroken mix, and its two folders are published together."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mix_sources import numbered
from support import ROOT, VOCABC, failure, records, refusal, run, snapshot

JOB = ("mix", "a:2", "b:1", "--tokens", "4K", "--dedup", "--shard-size", "2K")
SPLIT = (*JOB, "--validation", "10%", "--pack", 32)


@pytest.fixture(autouse=True)
def sources(empty_working_folder):
    numbered("a", 150)
    numbered("b", 150, first=500)


def all_records(folder):
    return [records(manifest.parent) for manifest in sorted(Path(folder).rglob("manifest.json"))]


def run_parts(job, n_parts, *flags):
    for index in reversed(range(n_parts)):
        run(*job, "-o", "out", "--part", f"{index}/{n_parts}", *flags)


def stop_before_publishing(job, folder):
    """A folder in the way of the staged manifest fails the run after its last shard."""
    os.makedirs(f"{folder}/.staging/manifest.json")
    assert "--resume continues" in failure(*job, "-o", "out", "--resume")
    os.rmdir(f"{folder}/.staging/manifest.json")


@pytest.mark.parametrize(
    ("job", "n_parts"), [(JOB, 3), (SPLIT, 2), ((*SPLIT, "--pack", 200), 4)], ids=["plain", "split", "empty parts"]
)
def test_parts_give_the_records_and_the_report_of_one_run(job, n_parts):
    whole = run(*job, "-o", "whole", "--json").report
    run_parts(job, n_parts)
    assert not all_records("out")
    merged = run("merge", "out", "--json").report
    assert all_records("out") == all_records("whole")
    assert merged | {"output": None} == whole | {"output": None}
    assert not list(Path("out").rglob(".*"))
    run("merge", "out", "--resume")


def test_the_slurm_script_runs_the_parts_of_a_mix():
    run(*JOB, "-o", "whole")
    for index in "01":
        env = os.environ | {"VOCABC": str(VOCABC), "VOCABC_COMMAND": "mix", "SLURM_ARRAY_TASK_ID": index}
        subprocess.run([ROOT / "tools/vocabc-sbatch", "part", "2", "out", *JOB[1:]], env=env, check=True)
    run("merge", "out")
    assert all_records("out") == all_records("whole")


def test_a_missing_part_of_either_folder_publishes_neither():
    run_parts(SPLIT, 2)
    for side in ("train", "validation"):
        shutil.rmtree(f"out/{side}/.parts/1-of-2")
        assert "part 1/2" in refusal("merge", "out")["damaged"]["examples"][0]["detail"]
        assert not all_records("out")
        run(*SPLIT, "-o", "out", "--part", "1/2", "--resume")
    assert "the folder that the parts in out/train were given" in failure("merge", "out/train")
    run("merge", "out")


def test_parts_of_different_mixes_are_not_merged():
    run(*JOB, "-o", "out", "--part", "0/2")
    run("mix", "a:3", *JOB[2:], "-o", "out", "--part", "1/2")
    assert "a weight differs" in failure("merge", "out")


def test_a_validation_set_of_another_seed_is_not_merged():
    run_parts((*SPLIT, "--seed", 1), 2)
    os.rename("out/validation", "other")
    run_parts(SPLIT, 2, "--force")
    shutil.rmtree("out/validation")
    os.rename("other", "out/validation")
    assert "--seed differs" in failure("merge", "out")


@pytest.mark.parametrize(("job", "folder"), [(JOB, "out"), (SPLIT, "out/train")], ids=["plain", "split"])
def test_a_resumed_run_keeps_its_finished_shards(job, folder):
    whole = run(*job, "-o", "whole", "--json").report
    stop_before_publishing(job, folder)
    assert not all_records("out")
    shards = sorted(Path(folder, ".staging").glob("*.vshard"))
    shards[2].unlink()
    kept = {path.name: path.stat().st_ino for path in shards[:2]}
    resumed = run(*job, "-o", "out", "--resume", "--threads", 3, "--json")
    assert "resuming after 2 finished shards" in resumed.stderr
    assert {name: Path(folder, name).stat().st_ino for name in kept} == kept
    assert snapshot("out") == snapshot("whole") and resumed.report | {"output": None} == whole | {"output": None}


def test_a_changed_source_or_seed_is_not_resumed():
    stop_before_publishing(JOB, "out")
    assert "--seed differs" in failure(*JOB, "--seed", 1, "-o", "out", "--resume")
    numbered("b", 150, "--force", first=501)
    assert "the job has changed" in failure(*JOB, "-o", "out", "--resume")


def test_a_failure_to_replace_the_training_set_leaves_the_old_validation_set():
    run(*SPLIT, "-o", "out")
    before = all_records("out")
    stop_before_publishing((*SPLIT, "--seed", 1, "--force"), "out/train")
    assert all_records("out") == before
