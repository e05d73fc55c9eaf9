"""The text of every finding and hint. After a change of wording, run this with UPDATE_SNAPSHOTS=1 and read the diff."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from faulty import CASES
from support import command_line, run

SNAPSHOTS = Path(__file__).with_name("snapshots")


def test_every_code_and_hint_has_a_case_and_every_snapshot_a_test():
    names = re.findall(r"^  ([a-z0-9-]+) ", run("explain").stdout, re.MULTILINE)
    assert set(names) == {name.split(".")[0] for name in CASES}
    assert {path.stem for path in SNAPSHOTS.iterdir()} == set(CASES)


@pytest.mark.parametrize("case", CASES)
def test_snapshot(case):
    name = case.split(".")[0]
    done = subprocess.run(command_line(*CASES[case](), "--json"), capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    findings = json.loads(done.stdout)["findings"]
    texts = [
        text
        for found, text in zip(findings, done.stderr.split("\n\n"), strict=False)
        if name == (found["hint"] or found["code"])
    ]
    if name == "unicode-version" and not texts:
        pytest.skip("the linked Oniguruma knows every character that vocabc does")
    (text,) = texts
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / f"{case}.txt").write_text(text + "\n", encoding="utf-8")
    assert text + "\n" == (SNAPSHOTS / f"{case}.txt").read_text(encoding="utf-8")


OF_ONE_RECORD = """id-range.no-token unknown-symbol bad-label bad-record bad-utf8 too-long no-targets length-mismatch
    skipped-symbol special-in-text double-bos truncated replaced bad-span placeholder-count blank-in-target
    audio-too-short bad-tensor unusual-tensor misaligned-labels unmasked-padding"""


@pytest.mark.parametrize("case", OF_ONE_RECORD.split())
def test_drop_bad_takes_every_fault_of_one_record(case):
    findings = run(*CASES[case](), "--strict", "--drop-bad", "--json", status=1).report["findings"]
    codes = {found["code"] for found in findings}
    assert "dropped" in codes and case.split(".")[0] not in codes
