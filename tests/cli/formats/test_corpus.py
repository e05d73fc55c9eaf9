"""Files, folders and pipes as people have them, and bad input named with its file, line and cause."""

import bz2
import gzip
import os
import subprocess
from pathlib import Path

import pytest
from corpora import LABELS, MIB, long_ids, long_texts, padded_line
from support import MODEL, compiled, failure, reference_ids, refusal, run, stored_data, write, write_texts


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "one\n two \n"),
        ("a.txt", "\ufeffone\r\n\r\n two "),
        ("a.TXT", "\n\none\n two \r\n\n"),
        ("no-suffix", "one\n two "),
        ("a.jsonl", '\ufeff{"text": "one"}\r\n \t\r\n\ufeff{"text": " two "}'),
        ("a.json", '{"text": "one"}\n{"text": " two "}\n'),
        ("no-suffix", '\n {"text": "one"}\n{"text": " two "}\n'),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(name, content):
    expected = reference_ids(["one", " two "])
    assert compiled(write(name, content)) == expected
    assert compiled("-", input=content.encode()) == expected


def test_a_cr_inside_a_line_is_text():
    assert compiled(write("a.txt", "50%\r100%\n")) == reference_ids(["50%\r100%"])


def test_format_overrides_the_name_and_the_content():
    line = '{"text": "a"}'
    assert compiled(write("a.jsonl", line), "--format", "text") == reference_ids([line])
    assert compiled(write("a.csv", line), "--format", "jsonl") == reference_ids(["a"])


def test_a_folder_is_read_in_path_order_without_its_paperwork():
    for name in ("data/b/1.txt", "data/a.txt", "data/c.txt", "data/B.txt", "last.txt"):
        write(name, name)
    for name in ("data/README.md", "data/LICENSE", "data/.DS_Store", "data/.git/config"):
        write(name, "not the corpus")
    write("data/empty.txt", "")
    expected = ["data/B.txt", "data/a.txt", "data/b/1.txt", "data/c.txt", "last.txt"]
    assert compiled("data", "last.txt") == reference_ids(expected)


def test_a_folder_of_mixed_formats_is_not_guessed_at():
    write("data/a.txt", "a")
    write_texts(["b"], "data/b.jsonl")
    assert "data/a.txt is text, but data/b.jsonl is jsonl" in failure("check", "data", *MODEL)


def test_a_folder_that_links_to_itself_is_not_read_twice():
    write("data/a.txt", "a")
    os.symlink(".", "data/again")
    assert "data/again" in failure("check", "data", *MODEL)


@pytest.mark.parametrize("first", [MIB - 1, MIB, MIB + 1, MIB + 2, 2 * MIB, 3 * MIB + 5])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_at_the_border_of_a_unit_is_read_once_from_a_file_or_a_pipe(first, ending):
    lines = [padded_line("one", first - len(ending) + 1), padded_line("two", 40), padded_line("three", MIB - 40)]
    content = ("".join(lines).replace("\n", ending) + '{"text": "four"}').encode()
    flags = ["--shard-size", 1, "--threads", 3]
    assert compiled(write("corpus.jsonl", content), *flags) == reference_ids(["one", "two", "three", "four"])
    from_file = stored_data("out")
    compiled("-", *flags, input=content)
    assert stored_data("out") == from_file


def test_a_named_pipe_gives_the_same_ids():
    os.mkfifo("pipe")
    with subprocess.Popen(["cp", write_texts(long_texts()), "pipe"]):
        assert compiled("pipe") == long_ids()


def test_places_count_within_each_file_past_blank_and_bad_lines():
    filler = padded_line("a", 1000) * 1500
    write("data/1.jsonl", filler)
    write("data/2.jsonl", "{\n\n" + filler + "\n}\n")
    outcome = run("check", "data", *MODEL, "--json", status=1)
    examples = outcome.findings["bad-record"]["examples"]
    assert [(e["file"], e["record"], e["line"]) for e in examples] == [
        ("data/2.jsonl", 0, 1),
        ("data/2.jsonl", 1501, 1504),
    ]
    assert outcome.report["records"] == 3002


@pytest.mark.parametrize(
    "line, code, cause",
    [
        (b'{"text": "cut sh', "bad-record", "cut short"),
        (b'{"text": "a"} {"text": "b"}', "bad-record", "follows the closing bracket"),
        (b'{"text": 7}', "bad-record", '"text" is a number'),
        (b'{"txet": "a"}', "bad-record", '"text" is missing'),
        (b'["a"]', "bad-record", "a list"),
        (b'{"text": "caf\xe9"}', "bad-utf8", "byte 14 of the line is 0xE9"),
        (b'{"text": "\\ud83d"}', "bad-utf8", "lone surrogate"),
    ],
)
def test_a_bad_line_is_named_and_the_scan_goes_on(line, code, cause):
    write("corpus.jsonl", b'{"text": "a", "label": 0}\n\n' + line + b'\n{"text": "b", "label": 7}\n')
    outcome = run("compile", "corpus.jsonl", *MODEL, *LABELS, "-o", "out", "--json", status=1)
    (example,) = outcome.findings[code]["examples"]
    assert (example["record"], example["line"]) == (1, 3) and cause in example["detail"]
    assert "corpus.jsonl:3" in outcome.stderr and cause in outcome.stderr
    assert outcome.findings["id-range"]["examples"][0]["line"] == 4
    assert os.listdir() == ["corpus.jsonl"]


def test_a_missing_column_lists_those_there_are():
    corpus = write("a.jsonl", 'broken\n{"id": 1, "content": "a"}\n')
    message = failure("compile", corpus, *MODEL, "-o", "out")
    assert 'a.jsonl has no column "text" for --text' in message and '"id", "content"' in message
    assert 'no column "label" for --label' in failure("check", write("a.txt", "a"), *MODEL, *LABELS)
    assert not Path("out").exists()


def test_a_column_that_only_some_records_lack_is_their_fault():
    corpus = write("a.jsonl", '{"text": "a"}\n{"text": "b", "label": 1}\n')
    assert refusal("check", corpus, *MODEL, *LABELS)["bad-label"]["examples"][0]["line"] == 1


def test_an_empty_corpus_is_refused():
    Path("folder").mkdir()
    for corpus in (write("a.jsonl", ""), write("b.jsonl", "\n \r\n"), write("c.txt", "\ufeff\n"), "folder", "-"):
        assert list(refusal("compile", corpus, *MODEL, "-o", "out")) == ["empty"]
    assert not Path("out").exists()


def test_an_empty_text_is_a_record():
    assert compiled(write_texts(["", "", "a"]))[:2] == [[], []]


def test_a_file_that_cannot_be_opened_is_named():
    assert "cannot open absent.txt: No such file" in failure("check", write("a.txt", "a"), "absent.txt", *MODEL)
    write("data/a.txt", "a")
    os.symlink("gone", "data/b.txt")
    assert "cannot open data/b.txt" in failure("check", "data", *MODEL)


def test_a_failed_read_is_no_shorter_corpus():
    descriptor = os.open(write("a.txt", "a"), os.O_WRONLY)
    assert "cannot read <stdin>" in failure("check", "a.txt", "-", *MODEL, stdin=descriptor)
    os.close(descriptor)


@pytest.mark.parametrize(
    "name, content, kind",
    [
        ("a.xlsx", b"", "Excel"),
        ("misnamed.csv", b"PK\x03\x04", "zip"),
        ("misnamed.txt", bz2.compress(b"a"), "bzip2"),
        ("a.gz", gzip.compress(bytes(257) + b"ustar  "), "tar"),
        ("a.gz", gzip.compress(b"PAR1\x15"), "parquet"),
        ("a.bin.gz", gzip.compress(b"ab"), "not compressed"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.txt", b"one\rtwo\r", "CR alone"),
    ],
    ids=["excel", "zip", "bzip2", "tar", "packed-parquet", "packed-ids", "lfs", "old-mac"],
)
def test_other_kinds_of_file_never_pass_for_text(name, content, kind):
    assert kind in failure("check", write(name, content), *MODEL)


def test_a_line_past_the_limit_is_named():
    os.truncate(write("a.txt", "first\n\n"), (1 << 30) + 100)
    assert "a.txt:3: the line reaches the limit of 1 GiB" in failure("check", "a.txt", *MODEL)
