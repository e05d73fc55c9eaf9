"""JSON arrays, paragraphs and files; nested columns; and compression and encodings around any text."""

import gzip
import json
import lzma
import random
from pathlib import Path

import pytest
import zstandard
from corpora import LABELS, MIB, long_ids, long_texts, padded_line
from support import MODEL, compiled, dump, failure, reference_ids, refusal, run, stored_data, write, write_jsonl

COMPRESSORS = {
    "gz": lambda data: gzip.compress(data, 1),
    "zst": zstandard.ZstdCompressor(1, write_checksum=True).compress,
    "xz": lambda data: lzma.compress(data, preset=0),
}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_means_what_python_wrote(indent):
    rng = random.Random(3)
    texts = ["".join(rng.choices([*',[]{}"\\\né', "},{", "x" * 100], k=rng.randint(0, 40))) for _ in range(12_000)]
    content = json.dumps([{"tags": [[], {"a": [1, 2]}], "text": text} for text in texts], indent=indent)
    assert len(content) > 2 * MIB
    assert compiled(write("a.json", "\ufeff \n" + content + "\r\n")) == reference_ids(texts)
    assert compiled("-", input=content.encode()) == reference_ids(texts)


def test_an_array_cut_anywhere_is_refused():
    content = '[{"text": "a,]", "n": [1]}, {"text": "b\\"", "n": [2]} ]'
    for n_bytes in range(1, len(content)):
        assert "bad-record" in refusal("check", write("a.json", content[:n_bytes]), *MODEL), content[:n_bytes]


@pytest.mark.parametrize(
    "rest", [",]", ", 7]", ',, {"text": "b"}]', '][{"text": "b"}]', "]]", "] x", ' {"text": "b"}]']
)
def test_a_malformed_array_is_refused(rest):
    assert "bad-record" in refusal("check", write("a.json", '[{"text": "a"}' + rest), *MODEL)


def test_an_item_is_named_by_the_line_it_starts_on():
    corpus = write("a.json", json.dumps([{"text": "a"}, {"text": "b"}, {"text": None}], indent=1))
    (example,) = refusal("check", corpus, *MODEL)["bad-record"]["examples"]
    assert (example["record"], example["line"]) == (2, 8)
    assert list(refusal("check", write("a.json", " [\n] "), *MODEL)) == ["empty"]


def test_nested_columns_by_dotted_name():
    rows = [{"a": {"b": {"c": "deep"}}, "m": {"n": 1}}, {"a.b": {"c": "mixed"}, "m.n": 2, "m": {"n": 0}}]
    flags = ["--label", "m.n", "--head-size", 3]
    assert compiled(write_jsonl(rows), "--text", "a.b.c", *flags) == reference_ids(["deep", "mixed"])
    assert dump("out", "labels") == [1, 2]
    assert '"a.b", "m.n"' in failure("check", "corpus.jsonl", *MODEL)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_paragraphs_and_files(ending):
    content = "\n\none\n two\n\n\n\nthree \n \t\nfour\n "
    write("data/a.txt", "\ufeff" + content.replace("\n", ending))
    write("data/b.txt", "")
    write("data/c.py", '{"five": 5}')
    paragraphs = ["one\n two", "three ", "four", '{"five": 5}']
    assert compiled("data", "--records", "paragraph") == reference_ids(paragraphs)
    assert compiled("data", "--records", "file") == reference_ids([content, '{"five": 5}'])


def test_paragraphs_across_units_keep_their_lines():
    texts = [text.replace(" the ", "\nthe ") for text in long_texts() if text]
    content = "\n\n".join(texts).encode()
    assert compiled(write("a.txt", content), "--records", "paragraph") == reference_ids(texts)
    findings = refusal("check", write("a.txt", content + b"\n\na\nb\xff"), *MODEL, "--records", "paragraph")
    (example,) = findings["bad-utf8"]["examples"]
    assert (example["record"], example["line"]) == (len(texts), content.count(b"\n") + 4)
    assert example["detail"] == "byte 2 of the line is 0xFF"


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_several_members_give_the_plain_files_shards(suffix):
    content = Path(write_jsonl({"text": text} for text in long_texts())).read_bytes()
    assert compiled("corpus.jsonl", "--shard-size", 1) == long_ids()
    plain = stored_data("out")
    packed = b"".join(map(COMPRESSORS[suffix], [content[:7], b"", content[7:MIB], content[MIB:]]))
    for corpus in (write(f"a.jsonl.{suffix}", packed), write("misnamed.jsonl", packed), "-"):
        run("compile", corpus, *MODEL, "-o", "out", "--force", "--shard-size", 1, input=packed)
        assert stored_data("out") == plain


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_data_that_is_cut_or_corrupt_is_never_a_shorter_corpus(suffix):
    packed = COMPRESSORS[suffix](b"one\ntwo\n")
    flipped = [
        packed[:at] + bytes([packed[at] ^ 1]) + packed[at + 1 :] for at in (0, len(packed) // 2, len(packed) - 1)
    ]
    for content in [*(packed[:n] for n in range(0, len(packed), 3)), packed + packed[:-1], packed + b"junk", *flipped]:
        assert list(refusal("compile", write(f"a.txt.{suffix}", content), *MODEL, "-o", "out")) == ["damaged"], content
    assert not Path("out").exists()


def test_late_damage_is_named_and_the_next_file_is_read():
    write("a.jsonl.gz", gzip.compress(padded_line("a", MIB).encode() * 3)[:-1])
    write("b.jsonl", '{"text": 1}')
    findings = refusal("check", "a.jsonl.gz", "b.jsonl", *MODEL)
    assert [findings[code]["examples"][0]["file"] for code in ("damaged", "bad-record")] == ["a.jsonl.gz", "b.jsonl"]


def test_a_window_past_the_limit_is_refused_with_a_way_out():
    packer = zstandard.ZstdCompressor(compression_params=zstandard.ZstdCompressionParameters(window_log=31))
    stream = packer.compressobj()
    assert "--long=31" in failure("check", write("a.zst", stream.compress(b"a") + stream.flush()), *MODEL)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16le", "utf-16be", "utf-32"])
@pytest.mark.parametrize(
    "name, content", [("a.csv", "text\r\nCafé\r\n"), ("a.txt", "Café\n"), ("a", '{"text":"Café"}')]
)
def test_another_encoding_is_refused_until_it_is_named(name, content, encoding):
    corpus = write(name, content.encode(encoding))
    assert "--encoding" in refusal("check", corpus, *MODEL)["bad-utf8"]["help"]
    assert compiled(corpus, "--encoding", encoding) == reference_ids(["Café"])


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be"])
@pytest.mark.parametrize("text", ["hello", "Привет, как дела у вас\nхорошо"])
def test_utf16_with_no_mark_is_noticed_though_it_is_valid_utf8(text, encoding):
    text.encode(encoding).decode()
    for corpus, options in [(write("a.txt", text.encode(encoding)), {}), ("-", {"input": text.encode(encoding)})]:
        (example,) = refusal("check", corpus, *MODEL, **options)["bad-utf8"]["examples"]
        assert f"--encoding {encoding}" in example["detail"]


def test_some_nuls_do_not_make_utf16():
    assert compiled(write("a.txt", "a\0 b\0 c and d\0 e\n")) == reference_ids(["a\0 b\0 c and d\0 e"])


def test_characters_that_straddle_reads_are_decoded():
    texts = ["日本語 a😀" * n for n in range(1, 400)]
    corpus = write("a.txt.gz", gzip.compress("\n".join(texts).encode("gb18030")))
    assert compiled(corpus, "--encoding", "gb18030") == reference_ids(texts)


@pytest.mark.parametrize("content, encoding", [(b"a\nb\nc\x81", "cp1252"), ("a\nb\nc".encode("utf-16")[:-1], "utf-16")])
def test_a_byte_that_the_named_encoding_lacks_is_never_dropped(content, encoding):
    (example,) = refusal("check", write("a.txt", content), *MODEL, "--encoding", encoding)["bad-utf8"]["examples"]
    assert example["line"] == 3 and encoding in example["detail"]


def test_formats_can_be_mixed_where_they_are_named():
    files = [write("a.csv", "text,label\na,0\n"), write_jsonl([{"text": "b", "label": 1}])]
    assert compiled(*files, *LABELS) == reference_ids(["a", "b"])
    assert run("verify", "out", "--json").report["records"] == 2
