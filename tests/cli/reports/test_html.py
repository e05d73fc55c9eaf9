"""--html: what the page says, and how its file is written. tests/browser checks how it looks."""

import html.parser
import os
import re
import resource
from pathlib import Path

import pytest
from pages import SCENES, added_token, hostile, make_page, many_faults, passing, targets
from support import MODEL, REVIEWS, failure, run, snapshot, write, write_jsonl, write_texts

OUR_TAGS = (
    "html|head|meta|title|style|body|main|header|footer|section|h[123]|p|div|span|b|i|small|code|pre|mark|ol|ul|li|"
    "dl|dt|dd|table|tr|th|td|figure|svg|g|line|rect|text"
)


class Page(html.parser.HTMLParser):
    """Each piece of text, with the open elements around it as "tag.class"."""

    def __init__(self, name="page.html"):
        super().__init__()
        self.open, self.pieces = [], []
        self.feed(Path(name).read_text(encoding="utf-8"))
        assert not self.open

    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(OUR_TAGS, tag) and not any(re.match("on|src|href", name) for name, _ in attributes)
        if tag != "meta":
            self.open.append(".".join([tag, *dict(attributes).get("class", "").split()]))

    def handle_endtag(self, tag):
        assert self.open.pop().split(".")[0] == tag

    def handle_data(self, data):
        self.pieces.append((tuple(self.open), data))

    def within(self, element):
        return [text for around, text in self.pieces if element in around]

    def bars(self, element, noun):
        """The count in the title of each bar."""
        found = (re.fullmatch(rf".*: ([\d,]+) {noun}s?", text) for text in self.within(element))
        return [int(match[1].replace(",", "")) for match in found if match]


@pytest.mark.parametrize("scene", SCENES)
def test_a_page_says_all_that_the_json_does(scene):
    report = make_page(scene)
    page = Page()
    assert page.within("h1")[0].startswith("OK" if report["ok"] else "Refused")
    assert page.within("p.kicker")[1:] == [f"{f['severity']}[{f['code']}]" for f in report["findings"]]
    assert set(report["not_checked"]) <= set(page.within("li"))
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", Path("page.html").read_text(encoding="utf-8"))


def test_the_bars_add_up_on_each_side_of_the_limits():
    report = make_page(many_faults)
    page = Page()
    offenders = sum(f["count"] for f in report["findings"] if f["code"] == "id-range")
    (too_long,) = [f["count"] for f in report["findings"] if f["code"] == "too-long"]
    assert sum(page.bars("rect.bad", "id")) == offenders
    assert sum(page.bars("rect.bar", "id")) == sum(field["ids"] for field in report["fields"].values()) - offenders
    assert (sum(page.bars("rect.bad", "record")), sum(page.bars("rect.bar", "record"))) == (too_long, 300 - too_long)
    assert page.within("g.limit") == ["limit: 500 rows", "limit: 32 ids", "limit: 3 rows"]


def test_a_pass_shows_classes_and_common_and_unseen_tokens():
    statistics = make_page(passing)["statistics"]
    page, counts = Page(), statistics["input_ids"]["counts"]
    assert page.within("code.token") == [entry["token"] for entry in counts["commonest"] + counts["some_unseen"]]
    assert {str(entry["count"]) for entry in statistics["labels"]["counts"]["balance"]} <= set(page.within("table"))


def test_the_offending_text_is_highlighted():
    make_page(added_token)
    assert Page().within("mark") == ["<|user|>"]


def test_users_text_stays_text():
    make_page(hostile)
    page = Page()
    assert "<i>" in page.within("code.token") and "<b>" in page.within("table.named")
    assert any(text.startswith("<u>\"'&w") for text in page.within("p.place"))


def test_the_first_records_are_shown_with_their_targets():
    make_page(targets)
    page = Page()
    marked = page.within("mark")
    assert len(marked) == 3 and marked[0].startswith("⟦</pre></title>") and "\\u202e\\x1b\\n\n    \\u27e7" in marked[0]
    assert re.search(r"Say it again.*\[… \d+ ids …\].*again", page.within("pre")[0], re.DOTALL)
    make_page(passing)
    assert not Page().within("section.records.ok")


def test_the_page_is_the_same_on_any_thread_count():
    corpus = write("big.jsonl", REVIEWS.read_bytes() * 60)
    for threads in (1, 3):
        run("check", corpus, *MODEL, "--embedding-size", 700, "--threads", threads, "--html", threads, status=1)
    assert Path("1").read_bytes() == Path("3").read_bytes()


def test_verify_and_export_write_one_too():
    run("compile", REVIEWS, *MODEL, "-o", "out")
    for words in (["verify", "out"], ["export", "out", "--format", "npy", "-o", "flat"]):
        run(*words, "--html", "page.html")
        assert Page().within("p.kicker")[0] == f"vocabc {words[0]}"


@pytest.mark.parametrize(
    "name, cause",
    [
        ("missing/page.html", "No such file"),
        (".", "is a folder"),
        ("", "needs the name"),
        ("corpus.jsonl", "would overwrite"),
        ("other.jsonl", "would overwrite"),
        ("out/page.html", "lies in the output"),
    ],
)
def test_a_bad_name_is_refused_before_anything_is_written(name, cause):
    Path("out").mkdir()
    write_texts(["a"], "other.jsonl")
    command = ["compile", write_texts(["a"]), *MODEL, "-o", "out", "--html", name]
    before = snapshot(".")
    assert cause in failure(*command)
    assert snapshot(".") == before


def test_a_failed_write_or_run_leaves_the_old_page():
    write("page.html", "old")
    failure("check", "missing.jsonl", *MODEL, "--html", "page.html")
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    assert "page.html" in failure("check", REVIEWS, *MODEL, "--html", "page.html", **limited)
    assert snapshot(".") == {"page.html": b"old"}


def test_a_link_and_a_pipe_are_written_through():
    os.symlink(write("real.html", "old"), "page.html")
    run("check", REVIEWS, *MODEL, "--html", "page.html")
    assert Path("page.html").is_symlink()
    assert run("check", REVIEWS, *MODEL, "--html", "/dev/stdout").stdout == Path("real.html").read_text()


def test_a_packed_record_is_not_set_against_the_limit_of_its_sequences():
    flags = ("--embedding-size", 9, "--max-length", 4, "--json", "--html")
    for row, limit in [({"input_ids": [5] * 4}, 4), ({"input_ids": [5] * 8, "seq_lengths": [4, 4]}, None)]:
        report = run("check", write_jsonl([row]), *flags, f"{limit}.html").report
        assert report["statistics"]["input_ids"]["max_length"] == limit
        page = Path(f"{limit}.html").read_text(encoding="utf-8")
        assert ("limit: 4 ids" in page) == bool(limit) and 'class="bad"' not in page
