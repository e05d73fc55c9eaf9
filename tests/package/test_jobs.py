"""check, compile and verify from Python: the command line's answers, for files and for tables in memory."""

import errno
import itertools
import json
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import vocabc
from support import MODEL, PACKAGES, REVIEWS, ROWS, VOCAB, failure, reference_ids, reviews, run, snapshot, write

SIZES = {"vocab": VOCAB, "embedding_size": ROWS}
LABELS = {**SIZES, "label": "label", "head_size": 3}


def test_a_report_is_the_command_lines():
    printed = run("check", REVIEWS, *MODEL, "--label", "label", "--head-size", 2, "--json", status=1)
    report = vocabc.check(REVIEWS, **{**LABELS, "head_size": np.int64(2)}, html="page.html")
    assert not report and not report.ok and f"{report}\n" == printed.stderr and report.json == printed.stdout
    (finding,) = report.findings
    assert (finding.code, finding.count, finding.needs, finding.examples[0].record) == ("id-range", 91, 3, 9)
    assert (report.records, report.fields["labels"].max) == (300, 2)
    assert Path("page.html").read_text() == report.html and "&lt;html" in report._repr_html_()


def test_a_page_replaces_no_data_and_is_refused_before_the_run():
    corpus = write("a.jsonl", '{"text": "a"}')
    pytest.raises(vocabc.UsageError, vocabc.check, corpus, **SIZES, html=corpus).match("would overwrite")
    pytest.raises(vocabc.FileError, vocabc.compile, corpus, "out", **SIZES, html=Path("missing/page.html"))
    assert snapshot(".") == {corpus: b'{"text": "a"}'}


def test_a_refusal_raises_and_writes_nothing():
    with pytest.raises(vocabc.Refused, match="label 2 does not fit") as raised:
        vocabc.compile(REVIEWS, "out", **{**LABELS, "head_size": 2})
    assert pickle.loads(pickle.dumps(raised.value)).report == raised.value.report and not Path("out").exists()


def test_keywords_are_flags():
    flags = [
        "--append-eos=a",
        "--truncate",
        "--allow",
        "too-long",
        "--allow",
        "unused-class",
        "--max-length",
        9,
        "--level",
        "small",
    ]
    run("compile", REVIEWS, *MODEL, "-o", "expected", *flags)
    keywords = {"allow": ["too-long", "unused-class"], "max_length": 9, "level": "small", "split": None}
    assert vocabc.compile([REVIEWS], Path("out"), **SIZES, append_eos="a", truncate=True, strict=False, **keywords)
    assert snapshot("out") == snapshot("expected")
    assert vocabc.export(vocabc.open("out"), "ids.bin", format="bin", dtype=np.uint32).output["dtype"] == "uint32"
    assert vocabc.diff(VOCAB, "out").ok and "id-range" in vocabc.explain("id-range")


@pytest.mark.parametrize("names", [["no", "yes"], ["@no", "yes, very"], [7, 3]])
def test_classes_as_a_list(names):
    vocabc.compile({"text": ["a", "b"], "label": names[::-1]}, "out", **LABELS, classes=names)
    assert [row["labels"] for row in vocabc.open("out")] == [1, 0]


def test_a_live_tokenizer_brings_its_added_tokens():
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(VOCAB))
    n_rows = tokenizer.get_vocab_size()
    tokenizer.add_tokens(["<new>"])
    finding = vocabc.check({"text": ["a <new>"]}, vocab=tokenizer, embedding_size=n_rows).findings[0]
    assert (finding.hint, finding.examples[0].token) == ("added-token", "<new>")


@pytest.mark.parametrize(
    "source, options, kind, message",
    [
        (REVIEWS, {"embeding_size": 5}, TypeError, "did you mean embedding_size"),
        (REVIEWS, {"strict": "yes"}, TypeError, "strict takes True or False"),
        (REVIEWS, {"head_size": True}, TypeError, "head_size takes SIZE, not bool"),
        (REVIEWS, {"model": object()}, TypeError, "not object"),
        (REVIEWS, {"classes": {"a", "b"}}, TypeError, "not set"),
        (REVIEWS, {"head_size": 2.5}, ValueError, "--head-size"),
        (REVIEWS, {"force": True}, vocabc.UsageError, "--force does not apply to check"),
        (REVIEWS, {"text": "a\0b"}, ValueError, "NUL"),
        ("absent.jsonl", {}, FileNotFoundError, "cannot open absent.jsonl"),
        ([], {}, vocabc.UsageError, "is empty"),
        ({"text": "abc"}, {}, TypeError, "it is one text"),
        (7, {}, TypeError, "not int"),
        (pa.chunked_array([["a"]]), {}, TypeError, "no table of named columns"),
        ({"text": {"a", "b"}}, {}, TypeError, 'the column "text".*it is a set'),
        ({"text": {0: "a"}}, {}, TypeError, 'the column "text".*it is a dict'),
        ({"body": ["a"], "n": [object()]}, {}, vocabc.UsageError, 'no column "text".*it has "body", "n"'),
        (pa.table({"a": [{"b": "c"}]}), {}, vocabc.UsageError, '<Table> has no column "text".*it has "a.b"'),
    ],
)
def test_mistakes_raise(source, options, kind, message):
    with pytest.raises(kind, match=message):
        vocabc.check(source, **SIZES, **options)


@pytest.mark.parametrize("url", ["s9://bucket/a.jsonl", Path("s9://bucket/a.jsonl")], ids=["str", "Path"])
def test_a_url_of_an_unknown_scheme_is_refused(url):
    """A Path has lost one of the two slashes."""
    vocabc.compile(REVIEWS, "out", **SIZES)
    before = snapshot(".")
    calls = [
        lambda: vocabc.check(url, **SIZES),
        lambda: vocabc.check([{"text": ["a"]}, url], **SIZES),
        lambda: vocabc.check(REVIEWS, vocab=url, embedding_size=ROWS),
        lambda: vocabc.check(REVIEWS, model=url),
        lambda: vocabc.check(REVIEWS, **SIZES, html=url),
        lambda: vocabc.check(REVIEWS, **SIZES, bad_records=url),
        lambda: vocabc.compile(REVIEWS, url, **SIZES),
        lambda: vocabc.verify(url, **SIZES),
        lambda: vocabc.export(url, "ids.bin", format="bin"),
        lambda: vocabc.export("out", url, format="bin"),
        lambda: vocabc.merge(url),
        lambda: vocabc.diff(VOCAB, url),
    ]
    for call in calls:
        pytest.raises(vocabc.UsageError, call).match(r"s9://bucket\S* is a URL")
    assert snapshot(".") == before


def test_an_error_has_the_command_lines_message():
    error = pytest.raises(vocabc.Error, vocabc.check, "absent.jsonl", **SIZES).value
    assert f"error: {error}\n" == failure("check", "absent.jsonl", *MODEL) and error.errno == errno.ENOENT


# ---- Tables ----


def stream_of(batches, schema):
    return pa.RecordBatchReader.from_batches(schema, batches)


SOURCES = {
    "table": lambda table: table,
    "columns": lambda table: {**table.to_pydict(), "unread": [object()] * len(table)},
    "rows": lambda table: table.to_pylist(),
    "slices": lambda table: [table[:1000], table[:0], table[1000:]],
    "stream of few rows at a time": lambda table: stream_of(table.to_batches(50), table.schema),
}


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_a_table_longer_than_a_unit(make):
    rows = reviews()
    texts = [row["text"] for row in rows]
    table = pa.table({"text": texts * 60, "meta": [{"label": row["label"]} for row in rows] * 60})
    report = vocabc.compile(make(table), "out", **{**LABELS, "label": "meta.label"}, shard_size=1)
    data, expected = vocabc.open("out"), reference_ids(texts)
    assert 2 < report.output["shards"] < 9 and len(data) == len(table)
    for index in range(0, len(data), 37):
        assert data[index]["input_ids"].tolist() == expected[index % 300]
        assert data[index]["labels"] == rows[index % 300]["label"]


@pytest.mark.parametrize(
    "odd, code, cause",
    [(5, "bad-record", "is a number"), (object(), "bad-record", "cannot be read"), ("\ud800", "bad-utf8", "0xED")],
)
def test_an_odd_value_is_a_finding_for_its_row(odd, code, cause):
    texts = ["a b", "c", odd, "d"]
    for source, text in (({"text": texts}, "text"), ([{"in": {"text": each}} for each in texts], "in.text")):
        (finding,) = vocabc.check(source, **SIZES, text=text).findings
        assert (finding.code, finding.examples[0].record) == (code, 2) and cause in finding.examples[0].detail
    vocabc.compile({"text": texts}, "out", **SIZES, drop_bad=True, max_dropped=1)
    assert [row["input_ids"].tolist() for row in vocabc.open("out")] == reference_ids(["a b", "c", "d"])


def test_rows_that_were_read_from_shards():
    vocabc.compile({"input_ids": [[1, 2], [3]], "labels": [0, 2]}, "out", embedding_size=9, head_size=3)
    (finding,) = vocabc.check(vocabc.open("out")[:], embedding_size=9, head_size=2).findings
    assert (finding.code, finding.examples[0].record) == ("id-range", 1)


def test_batches_whose_dictionaries_cannot_be_joined():
    texts = [f"text {index}" for index in range(300)]
    parts = [pa.array(texts[at : at + 100], pa.dictionary(pa.int8(), pa.string())) for at in (0, 100, 200)]
    vocabc.compile(pa.table({"text": pa.chunked_array(parts)}), "out", **SIZES)
    assert [row["input_ids"].tolist() for row in vocabc.open("out")] == reference_ids(texts)


def test_a_record_is_an_index_into_its_table():
    table = pa.table({"input_ids": [[1, 2]] * 50_000 + [[1, 99]]})
    example = vocabc.verify(table[10:], embedding_size=9).findings[0].examples[0]
    assert (example.file, example.record, example.position, example.id) == ("<Table>", 49_990, 1, 99)
    assert vocabc.verify({"input_ids": np.array([[1, 2], [3, 9]])}, embedding_size=9).findings[0].count == 1
    assert [finding.code for finding in vocabc.verify(table[:0], embedding_size=9).findings] == ["empty"]


def test_a_stream_runs_on_the_callers_thread_and_its_exception_comes_through():
    database = sqlite3.connect(":memory:")

    def batches():
        for _ in range(5):
            yield pa.record_batch({"text": database.execute("select 'a b'").fetchone() * 100_000})
        raise KeyError("the source's own")

    with pytest.raises(KeyError, match="the source's own"):
        vocabc.compile(stream_of(batches(), pa.schema({"text": pa.string()})), "out", **SIZES)
    assert not Path("out").exists()


# ---- Progress and Ctrl-C ----


def endless():
    batch = pa.record_batch({"text": ["a b c"] * 100_000})
    return stream_of(itertools.repeat(batch), batch.schema)


def test_progress_reaches_the_end():
    for source in (REVIEWS, pa.Table.from_pylist(reviews())):
        seen = []
        vocabc.check(source, **SIZES, progress=seen.append)
        assert seen[-1] == vocabc.Progress(300, 1.0, None, None)


def test_ctrl_c_from_a_thread_that_runs_meanwhile(capsys, monkeypatch):
    monkeypatch.setattr("vocabc._progress._QUIET_SECONDS", 0)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    shown = []

    def interrupt_once_shown():
        while "records" not in "".join(shown):
            shown.append(capsys.readouterr().err)
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt_once_shown, daemon=True)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        vocabc.compile(endless(), "out", **SIZES, progress=True, threads=1)
    thread.join()
    signal.signal(signal.SIGINT, before)
    assert not Path("out").exists() and "vocabc" not in [thread.name for thread in threading.enumerate()]


# ---- Parquet and Arrow files, through pyarrow ----


def write_ipc(table, name):
    with (pa.ipc.new_file if name.endswith("feather") else pa.ipc.new_stream)(name, table.schema) as writer:
        writer.write_table(table, max_chunksize=9000)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.feather"])
def test_pyarrow_gives_the_plugins_bytes_and_finds_its_damage(name):
    table = pa.Table.from_pylist([{"unread": 1.5, "a": row} for row in reviews()] * 40)
    (pq.write_table if name.endswith("parquet") else write_ipc)(table, name)
    options = {**LABELS, "text": "a.text", "label": "a.label"}
    run("compile", name, *MODEL, "--text", "a.text", "--label", "a.label", "--head-size", 3, "-o", "expected")
    vocabc.compile(name, "out", **options)
    assert snapshot("out") == snapshot("expected")
    whole = Path(name).read_bytes()
    for n_bytes in (3, len(whole) // 2, len(whole) - 8):
        assert [finding.code for finding in vocabc.check(write(name, whole[:n_bytes]), **options).findings] == [
            "damaged"
        ]


def test_row_groups_that_are_read_ahead_come_in_their_turn():
    pq.write_table(pa.Table.from_pylist(reviews() * 20), "a.parquet", row_group_size=90, write_page_checksum=True)
    run("compile", "a.parquet", "a.parquet", *MODEL, "--threads", 1, "-o", "expected")
    vocabc.compile(["a.parquet", "a.parquet"], "out", **SIZES, threads=6)
    assert snapshot("out") == snapshot("expected")
    whole = Path("a.parquet").read_bytes()
    write("a.parquet", whole[: len(whole) // 2] + bytes(999) + whole[len(whole) // 2 + 999 :])
    one, many = (vocabc.check("a.parquet", **SIZES, threads=n) for n in (1, 6))
    assert one.json == many.json and one.findings[0].code == "damaged" and one.records > 1000


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_parts_of_one_file_are_the_programs_parts(name):
    table = pa.Table.from_pylist(reviews() * 70)
    pq.write_table(table, name, row_group_size=4000) if name.endswith("parquet") else write_ipc(table, name)
    for part in ("0/2", "1/2"):
        run("compile", name, *MODEL, "-o", "expected", "--part", part)
        assert 0 < vocabc.compile(name, "out", **SIZES, part=part).records < len(table)
    run("merge", "expected")
    assert vocabc.merge("out").records == len(table) and snapshot("out") == snapshot("expected")
    pytest.raises(vocabc.UsageError, vocabc.compile, table, "other", **SIZES, part="0/2").match("--part")


@pytest.mark.parametrize("name", ["arrow", "parquet"])
def test_pyarrow_exports_the_plugins_bytes(name):
    vocabc.compile(REVIEWS, "out", **LABELS)
    run("export", "out", "--format", name, "-o", "expected/a")
    vocabc.export("out", "found/a", format=name)
    assert snapshot("found") == snapshot("expected")


def test_the_command_is_the_program_with_pyarrow():
    pq.write_table(pa.Table.from_pylist(reviews()), "a.parquet")
    words = ["check", "a.parquet", "--vocab", str(VOCAB), "--embedding-size", "99", "--json"]
    environment = {**os.environ, "PYTHONPATH": str(PACKAGES), "VOCABC_ARROW_PLUGIN": "absent"}
    done = subprocess.run([sys.executable, "-m", "vocabc", *words], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and json.loads(done.stdout) == run(*words, status=1).report
