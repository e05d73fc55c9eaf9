"""No file that a run writes may spoil what it reads, or what else it writes."""

import os

import pytest
from support import MODEL, REVIEWS, VOCAB, failure, run, snapshot, write

EXPORT = ("export", "out", "--format")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((*EXPORT, "bin", "-o", "w.bin", "--html", "w.bin"), "overwrite the output"),
        ((*EXPORT, "megatron", "-o", "w.bin", "--html", "./w.idx"), "overwrite the output"),
        ((*EXPORT, "datatrove", "-o", "w", "--bad-records", "w.ds.index"), "overwrite the output"),
        ((*EXPORT, "bin", "-o", "out/manifest.json", "--force"), "lies in the output of a compile"),
        ((*EXPORT, "bin", "-o", "link/new/ids.bin"), "lies in the output of a compile"),
        (("verify", "out", "--html", "out/page.html"), "lies in the output of a compile"),
        (("merge", "out/", "--resume", "--html", "out/page.html"), "lies in the output of a compile"),
        (("check", "web", *MODEL, "--html", "web/index.html"), "would be read"),
        (("check", ".", *MODEL, "--bad-records", "web/bad.jsonl"), "would be read"),
        (("check", "web", *MODEL, "--html", "a.html", "--bad-records", "./a.html"), "would overwrite"),
    ],
)
def test_a_clash_is_refused_before_anything_is_written(words, cause):
    run("compile", REVIEWS, *MODEL, "-o", "out")
    os.symlink("out", "link")
    write("web/index.html", "<p>A page to train on.")
    before = snapshot(".")
    assert cause in failure(*words)
    assert snapshot(".") == before


def test_a_neighbour_and_a_hidden_file_are_no_clash():
    write("web/a.txt", "one\ntwo\n")
    for force in ((), ("--force",)):
        words = ("-o", "out", "--html", "out.html", "--bad-records", "web/.bad.jsonl", *force)
        assert run("compile", "web", *MODEL, *words, "--json").report["records"] == 2
    run("check", "web", *MODEL, "--html", "web.html")


def test_diff_names_a_pipe():
    os.mkfifo("old.json")
    assert "old.json is a pipe" in failure("diff", "old.json", VOCAB)
