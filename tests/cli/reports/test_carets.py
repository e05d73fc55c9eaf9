"""Carets stand under the offending token, or are left out. Hugging Face's offsets say where that is."""

import random
import re
import unicodedata

import pytest
from corpora import MIB, review_texts
from small_models import DECODER, ID, ROWS, SEQ2SEQ, model
from support import VOCAB, refusal, run, write, write_jsonl, write_texts
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers


def trained(kind, trainer, normalizer, splitter):
    made = Tokenizer(kind)
    made.normalizer, made.pre_tokenizer = normalizer, splitter
    made.train_from_iterator(review_texts(), trainer)
    return made


VOCABS = {
    "bytes": lambda: Tokenizer.from_file(str(VOCAB)),
    "wordpiece": lambda: trained(
        models.WordPiece(unk_token="[UNK]"),
        trainers.WordPieceTrainer(vocab_size=400, special_tokens=["[UNK]"], show_progress=False),
        normalizers.BertNormalizer(),
        pre_tokenizers.BertPreTokenizer(),
    ),
    "metaspace": lambda: trained(
        models.BPE(unk_token="<unk>"),
        trainers.BpeTrainer(vocab_size=400, special_tokens=["<unk>"], show_progress=False),
        normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()]),
        pre_tokenizers.Metaspace(),
    ),
}


def quotes(finding):
    return [example["quote"] for example in finding["examples"]]


@pytest.mark.parametrize("kind", VOCABS)
def test_spans_are_the_librarys_offsets(kind):
    vocab, rng = VOCABS[kind](), random.Random(3)
    vocab.save("vocab.json")
    for _ in range(12):
        text = " ".join(rng.choices(review_texts(), k=rng.choice([1, 5, 200])))
        encoding = vocab.encode(text, add_special_tokens=False)
        size = sorted(encoding.ids)[-rng.randint(1, 5)]
        flags = ["--vocab", "vocab.json", "--embedding-size", size, "--no-special-tokens"]
        for example in refusal("check", write_texts([text]), *flags)["id-range"]["examples"]:
            start, end = encoding.offsets[example["position"]]
            quote = example["quote"]
            assert (quote["of"], quote["at"].strip()) == ("text", text[start:end].strip())
            assert text[:end].endswith(quote["before"] + quote["at"]) and text[end:].startswith(quote["after"])


def width(text):
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def under_the_carets(report):
    line, carets = re.search(r"\| (.*)\n *\| ( *\^+)", report).groups()
    start = carets.count(" ")
    return "".join(c for i, c in enumerate(line) if start < width(line[: i + 1]) <= len(carets))


@pytest.mark.parametrize("before", ["", "猫猫 ", "e\u0301\u0301 ", "\x1b[2J\t\n\u202e ", "🙂 ", "a " * 500, "猫" * 500])
def test_carets_follow_display_width_through_normalization(before):
    corpus = write_texts([f"{before}b H\u0301 b" + " a" * 100])
    report = run("check", corpus, *model(DECODER), "--embedding-size", ID["h"], status=1).stderr
    assert under_the_carets(report) == "H\u0301"
    assert "\x1b" not in report and "\u202e" not in report
    assert all(width(line) <= 80 for line in report.splitlines() if line.startswith(" 1 |"))


def sides(*args):
    """Of the first offender: what is before it, itself, and what is after it."""
    quote = quotes(refusal("check", *args, "--embedding-size", ID["h"], "--head-size", ID["h"])["id-range"])[0]
    return quote["before"], quote["at"], quote["after"]


def test_each_text_of_a_record_is_quoted():
    corpus = write_jsonl([{"text": "a b", "other": "c h d"}])
    assert sides(corpus, *model(), "--text-pair", "other") == ("c ", "h", " d")
    assert sides(corpus, *model(DECODER), "--target", "other") == ("c ", "h", " d")
    assert sides(corpus, *model(SEQ2SEQ), "--target", "other") == ("c ", "h", " d")
    assert sides(write_jsonl([{"w": ["a", "h", "c"]}]), *model(), "--words", "w") == ("a ", "h", " c")


def test_a_cut_before_the_token_is_allowed_for():
    corpus = write_jsonl([{"text": "a " * 30, "other": "b " * 3 + "h" + " c" * 30}])
    assert sides(corpus, *model(), "--text-pair", "other", "--truncate")[:2] == ("b b b ", "h")


def test_a_token_that_the_text_does_not_hold_is_shown_among_its_neighbours():
    (quote,) = quotes(refusal("check", write_texts(["z"]), *model(), "--embedding-size", ID["[SEP]"])["id-range"])
    assert (quote["of"], quote["before"], quote["at"]) == ("tokens", '"[CLS]" "[UNK]" ', '"[SEP]"')


@pytest.mark.parametrize("n_words, kind", [(MIB // 4, "text"), (2 * MIB, "tokens")])
def test_the_search_in_a_huge_record_is_bounded(n_words, kind):
    corpus = write("long.txt", "a " * n_words + "h b")
    (quote,) = quotes(refusal("check", corpus, *model(DECODER), "--embedding-size", ID["h"])["id-range"])
    assert (quote["of"], quote["at"].strip('"')) == (kind, "h")


def test_a_label_is_marked_only_where_it_is_certain():
    corpus = write("a.csv", "n,text,label\n17,a,7.0\r\n7,a, 7\r\n7,a,+7\r\n")
    marks = quotes(refusal("check", corpus, *model())["id-range"])
    assert [quote["at"] for quote in marks] == ["7.0", "7", ""] and marks[1]["before"] == "7,a, "


def test_a_report_is_the_same_on_any_number_of_threads():
    rng = random.Random(5)
    rows = [
        {"text": "a z h z z" if i % 9 == 8 else "a", "label": rng.randrange(5000), "pad": "x" * 200_000}
        for i in range(60)
    ]
    command = ["check", write_jsonl(rows), *model(), "--embedding-size", ID["h"], "--json"]
    one, many = (run(*command, "--head-size", 4 * ROWS, "--threads", n, status=1) for n in (1, 7))
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)
    assert [finding["hint"] for finding in one.report["findings"][:2]] == ["sparse", "off-by-one"]
    assert [quote["at"] for quote in quotes(one.findings["unknown-rate"])] == ["z"] * 5
