"""The reports that libvocab makes of what was seen in a running script."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import vocabc
from support import PACKAGES
from vocabc._live.observations import Field, Kind, Observations, Offender, Table, check_destinations


def field(ids, n_rows=3, *, bad_records=(), dataset="dataset", name="head", **table):
    table.setdefault("kind", Kind.CLASSES if "ignore" in table else Kind.ROWS)
    table = Table(name, n_rows, call="the call", file="train.py", line=7, **table)
    examples = [Offender(id) for id in ids if n_rows is not None and table.offends(id)]
    return Field(table, Counter(ids), examples, bad_records, dataset=dataset)


@pytest.mark.parametrize(
    "seen, is_sample, hint, needs, help",
    [
        (field([0, -1], ignore=-100), False, "ignore-index", None, "to -100, or give the loss ignore_index=-1"),
        (field([0, -1, -100], ignore=-1), False, "ignore-index", None, 'if -100 means "no label", change it to -1'),
        (field([1, 2, 3], ignore=-100), False, "one-based", 4, "subtract 1"),
        (field([1, 2, 3], ignore=-100), True, "off-by-one", 4, "if the classes are numbered from 1"),
        (field([0, 4, 9], ignore=-100), False, "sparse", 10, "renumber them from 0"),
        (field([0, 4, 9], ignore=-100), True, None, 10, "number the classes from 0 to 2, or give the class head 10"),
        (field([0, 1, 2, 3]), False, "off-by-one", 4, "give the table 4 rows"),
        (field([0, 3], kind=Kind.DIMENSION), False, "off-by-one", 4, "give the indexed dimension a size of 4"),
        (field([0, 1, 2, -100], kind=Kind.CLASSES), False, None, None, "never with a negative one"),
        (field(range(40)), False, None, 40, "if the ids are positions, cut each sequence"),
        (field(range(40), kind=Kind.TOKENS), False, "wrong-vocab", 40, "do not resize"),
        (field([0, -100]), False, None, None, "never with a negative one"),
        (field([-3, -4], wraps=True), False, None, None, "never with a negative one"),
        (field([-(2**63), 2**63 - 1]), False, None, None, "mend the code"),
    ],
)
def test_advice_fits_a_script(seen, is_sample, hint, needs, help):
    report = Observations([seen], is_sample=is_sample).report()
    (finding,) = report.findings
    assert (finding.code, finding.count, finding.hint, finding.needs) == ("id-range", len(seen.examples), hint, needs)
    assert help in finding.help and " --" not in finding.help and "train.py:7" in report.text


def test_a_pass_counts_records_or_else_calls():
    fields = [field([0, 2, -100], ignore=-100), field([-5, 70], None, name="lengths")]
    report = Observations(fields, n_calls=2, not_checked=["only a sample"], conditions=["it is made anew"]).report()
    assert report.text.endswith("ok: every id fits, in 2 calls; but it trains only if it is made anew\n")
    assert "after checking 2 calls" in report.html and report.not_checked == ["only a sample"]
    assert [(f.ids, f.ignored, f.min, f.max, f.size) for f in report.fields.values()] == [
        (3, 1, 0, 2, 3),
        (2, 0, -5, 70, None),
    ]
    assert Observations(fields, n_records=9, n_calls=2).report().text.endswith("in 9 records\n")


@pytest.mark.parametrize("n_bad", [2, 40])
def test_the_advised_subset_leaves_out_the_bad_records_of_every_field(n_bad):
    fields = [
        field([3], bad_records=range(n_bad, 0, -1)),
        field([3], bad_records=[1, 45]),
        field([3], bad_records=[0], dataset="eval_dataset"),
    ]
    report = Observations(fields, n_records=50).report(bad_records="bad list.jsonl", html="page.html")
    torch = SimpleNamespace(utils=SimpleNamespace(data=SimpleNamespace(Subset=lambda _, indexes: indexes)))
    for finding in report.findings[:2]:
        script = {"dataset": range(50), "torch": torch, "json": json}
        exec(finding.help.partition("\n")[2], script)
        assert script["dataset"] == [i for i in range(50) if i != 45 and not 1 <= i <= n_bad]
    listed = [json.loads(line) for line in Path("bad list.jsonl").read_text().splitlines()]
    assert len(listed) == n_bad + 2 and Path("page.html").read_text() == report.html
    assert listed[-1] == {"file": "eval_dataset", "record": 0, "line": None, "code": "id-range", "field": "head #3"}


@pytest.mark.parametrize("option", ["html", "bad_records"])
def test_no_report_overwrites_the_script(option):
    Path("train.py").write_text("import torch\n")
    with pytest.raises(vocabc.UsageError, match="would overwrite train.py"):
        check_destinations(**{option: "train.py"})


def test_fields_with_offenders_are_kept_among_too_many():
    report = Observations([field([0])] * 70 + [field([3], name="model." * 20 + "<b>é")]).report()
    assert len(report.fields) == 64 and "7 more" in report.not_checked[0]
    assert report.findings[0].field.endswith("model.<b>é") and "<b>é" not in report.html


def test_an_offender_without_an_example_is_no_pass():
    with pytest.raises(vocabc.UsageError, match="1 offenders, but 0 examples"):
        Observations([Field(Table("head", 3), Counter([3]))]).report()


def test_pytorch_is_imported_only_when_it_is_used():
    script = "import sys; from vocabc import *; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], env={"PYTHONPATH": str(PACKAGES)}, check=True)
