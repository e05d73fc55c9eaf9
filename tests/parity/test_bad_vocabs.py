"""A vocab that is damaged, hostile or not implemented is refused with its cause; so is text that it cannot spell."""

import base64
import json
import random
import subprocess
from pathlib import Path

import pytest
import sentencepiece
import support

from parity import components, harness, references, texts


def split(regex, behavior="Isolated"):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": False}


def nested(depth):
    return {"type": "Sequence", "normalizers": [nested(depth - 1)]} if depth else {"type": "NFC"}


def bpe(vocab, merges=(), **options):
    return {"model": {"type": "BPE", "vocab": vocab, "merges": list(merges), **options}, "added_tokens": []}


def added(*contents):
    return [{"id": 0, "content": content, "normalized": True} for content in contents]


EXPLOSION = {
    "type": "Sequence",
    "normalizers": [{"type": "Replace", "pattern": {"String": "a"}, "content": "a" * 1000}] * 5,
}
BAD_SPECS = {
    'normalizer "Rot13"': {"normalizer": {"type": "Sequence", "normalizers": [{"type": "Rot13"}]}},
    'pre-tokenizer "UnicodeScripts"': {"pre_tokenizer": {"type": "UnicodeScripts"}},
    'post-processor "Shuffle"': {"post_processor": {"type": "Shuffle"}},
    'model "Morfessor"': {"model": {"type": "Morfessor"}},
    'behavior "Sideways"': {"pre_tokenizer": split("a", "Sideways")},
    "BPE dropout": bpe({"a": 0}, dropout=0.1),
    'unknown token "b"': bpe({"a": 0}, ["a b"]),
    'unknown token "aa"': bpe({"a": 0}, [["a", "a"]]),
    "is not two tokens": bpe({"a": 0}, ["a a a"]),
    "id 0 is repeated": bpe({"a": 0, "b": 0}),
    "id 4294967297 of": bpe({"a": 2**32 + 1}),
    "id -1 of": bpe({"a": -1}),
    "limit of 256": {"normalizer": nested(200)},
    "limit of 256 steps": {"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}] * 300}},
    'pattern "(a"': {"pre_tokenizer": split("(a")},
    '"strip_left" of Strip is missing': {"normalizer": {"type": "Strip"}},
    "charsmap is damaged": {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAAAAAA" * 3 + "AAAB"}},
    '"unk_id"': {"model": {"type": "Unigram", "unk_id": 1, "vocab": [["a", -1.0]]}},
    "finite score": {"model": {"type": "Unigram", "vocab": [["a", float("nan")]]}},
    "equal once normalized": {"normalizer": {"type": "Lowercase"}, "added_tokens": added("Cat", "cat")},
    "special id is not": {
        "post_processor": components.template(random.Random(0))
        | {"single": [{"SpecialToken": {"id": "x", "type_id": 0}}], "special_tokens": {"x": {"ids": [2**24]}}}
    },
    'construct at "\\K': {"pre_tokenizer": split(r"(?<=\K..)")},
    '"byte_fallback" of BPE is a string': bpe({"a": 0}, byte_fallback="true"),
    "past all bounds": {"normalizer": EXPLOSION, "added_tokens": added("a")},
    'version "1.0"': {"version": "2.0"},
}


@pytest.mark.parametrize("words", BAD_SPECS)
def test_a_bad_tokenizer_json_is_refused_by_name(words):
    message = harness.load_failure(harness.save(harness.sample_spec() | BAD_SPECS[words]))
    assert words in message and "tokenizer.json: " in message


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tokenizer.json": ""}, "empty"),
        ({"tokenizer.json": '{"model": {"vocab": {"a'}, "cut short"),
        ({"tokenizer.json": "{}".encode("utf-16")}, "UTF-16"),
        ({"tokenizer.model": "version https://git-lfs.github.com/spec/v1\n"}, "git lfs pull"),
        ({"config.json": '{"vocab_size": 5, "model_type": "gpt2"}'}, "no tokenizer.json"),
        ({"weights.bin": "PK\x03\x04"}, "no tokenizer.json"),
        ({"vocab.json": '{"a": 0}'}, "merges.txt is missing"),
        ({"vocab.json": '{"a": 0}', "merges.txt": "a b</w>\n"}, "not GPT-2's byte-level BPE"),
        ({"vocab.json": '{"a": 0}', "merges.txt": "#version: 0.2\na b\n"}, 'merge 2, of "a" and "b"'),
        ({"vocab.json": '{"a": 0}', "merges.txt": ""}, "merges.txt: the file is empty"),
        ({"vocab.json": '{"a": 0, "aa": 1}', "merges.txt": "#version: 0.2\ra a\r"}, "CR alone"),
        ({"vocab.txt": "[CLS]\r[SEP]\r"}, "CR alone"),
        ({"vocab.txt": "[CLS]\n[SEP]\n", "added_tokens.json": '{"": 2}'}, "no content"),
        ({"vocab.txt": "[UNK]\na\n"}, "[CLS]"),
        ({"vocab.txt": "[CLS]\r\n[SEP]\n"}, "only some lines end in CR"),
        ({"vocab.txt": b"[CLS]\n\xe9\n"}, "line 2 is not UTF-8"),
        ({"ranks.tiktoken": "YQ== 0\nYg=="}, "line 2"),
        ({"ranks.tiktoken": "YQ== 0\nYg== 0\n"}, "repeated"),
        ({"ranks.tiktoken": "YQ== 99999999999\n"}, "limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(files, words):
    paths = [support.write(name, content) for name, content in files.items()]
    assert words in harness.load_failure(paths[0])


def test_a_sentencepiece_model_that_is_cut_anywhere_is_refused():
    model = harness.sentencepiece_model(model_type="char", normalization_rule_name="identity", vocab_size=8)
    for length in range(20, len(model) - 1):
        assert "cut short" in harness.load_failure(support.write("spiece.model", model[:length]))


def test_a_sentencepiece_word_model_is_refused_by_name():
    assert '"word"' in harness.load_failure(support.write("m.model", harness.sentencepiece_model(model_type="word")))


def test_a_damaged_charsmap_never_crashes():
    rng, rules = random.Random(0), base64.b64decode(harness.charsmap("nmt_nfkc"))
    corpus, statuses = support.write_texts(texts.random_texts(0, 200)), set()
    for _ in range(20):
        damaged = bytearray(rules)
        for _ in range(2000):
            damaged[rng.randrange(4, int.from_bytes(rules[:4], "little"))] = rng.randrange(256)
        normalizer = {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(damaged).decode()}
        vocab = harness.save(harness.sample_spec() | {"normalizer": normalizer})
        command = support.command_line("check", corpus, "--vocab", vocab, "--embedding-size", support.ROWS)
        statuses.add(subprocess.run(command, capture_output=True, check=False).returncode)
    assert statuses == {0}


def check(spec, records, status):
    arguments = ["--vocab", harness.save(spec), "--embedding-size", 100, "--json"]
    return support.run("check", support.write_texts(records), *arguments, status=status).findings


@pytest.mark.parametrize(
    "model",
    [
        {"type": "BPE", "vocab": {"a": 0}, "merges": [], "unk_token": "?"},
        {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "?"},
        {"type": "Unigram", "vocab": [["a", -1.0]]},
    ],
)
def test_text_on_which_the_reference_raises_is_refused(model):
    spec = {"pre_tokenizer": {"type": "Whitespace"}, "model": model}
    with pytest.raises(Exception, match="(?i)unk"):
        harness.reference(spec).encode("a b")
    finding = check(spec, ["a b", "a", "a b"], status=1)["unknown-symbol"]
    assert [example["record"] for example in finding["examples"]] == [0, 2]


def test_a_character_that_the_reference_skips_is_a_warning():
    spec = {"pre_tokenizer": {"type": "Whitespace"}} | bpe({"a": 0})
    assert check(spec, ["ab", "a", "ab"], status=0)["skipped-symbol"]["count"] == 2


def test_a_pattern_that_backtracks_without_end_is_refused():
    spec = {"pre_tokenizer": split(r"(a|aa)+\1c")} | bpe({"a": 0, "b": 1, "c": 2})
    assert "backtracks" in json.dumps(check(spec, ["a" * 80 + "bc"], status=1)["bad-record"])


def test_a_normalizer_that_multiplies_the_text_is_refused():
    assert "256 times" in json.dumps(check({"normalizer": EXPLOSION} | bpe({"a": 0}), ["a"], status=1)["bad-record"])


def test_only_a_pattern_that_depends_on_onigurumas_unicode_may_warn():
    """Either the linked Oniguruma knows these letters of Unicode 16, and the ids are right; or there is a warning."""
    text = "a\U000105d2\U00010d50 a"
    for regex, may_warn in [(r"\p{L}+", False), (r"\w+", True)]:
        spec = {"pre_tokenizer": split(regex), "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}
        warned = "unicode-version" in harness.compile_rows([{"text": text}], harness.save(spec)).findings
        assert (warned and may_warn) or (
            not warned and support.dump("out") == [harness.reference(spec).encode(text).ids]
        )


LONG_RUNS = [
    "a" * 100_000,
    " " * 100_000 + "a",
    "\n " * 50_000,
    "中" * 50_000,
    "a" + "\u0301\u0323" * 20_000,
    "7" * 99_999,
]


@pytest.mark.parametrize("pattern", ["gpt2", "llama3", "o200k"])
def test_long_runs_in_byte_bpe(pattern):
    spec = harness.unsplit_byte_bpe() | {"normalizer": {"type": "NFC"}}
    steps = [split(references.PATTERNS[pattern]), spec["pre_tokenizer"]]
    spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    harness.assert_ids(LONG_RUNS, harness.encode(harness.reference(spec), LONG_RUNS), harness.save(spec))


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
def test_long_runs_in_sentencepiece(kind):
    model = support.write("m.model", harness.sentencepiece_model(model_type=kind, byte_fallback=True))
    want = sentencepiece.SentencePieceProcessor(model_proto=Path(model).read_bytes()).encode(LONG_RUNS)
    harness.assert_ids(LONG_RUNS, want, model)
