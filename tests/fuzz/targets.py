"""What is fuzzed. A target is a family of parsers, and a case is one way to reach them."""

import json
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import support
from cli import token_files
from jinja import generators

from fuzz import seeds


class Case(NamedTuple):
    files: str  # the names of those that the fuzzer writes
    commands: str  # vocabc's, `tokenize VOCAB TEXTS OPTION...` or `render TEMPLATE VARIABLES`, between semicolons
    seeds: Iterable[Sequence[str | bytes]]  # the contents of the files


class Target(NamedTuple):
    cases: list[Case]
    is_blind: bool = False  # every checksum passes
    refuses_paths: bool = False  # its files can name other files


# Every case's folder has these, unless the case writes them.
FIXED_FILES = {
    "words.txt": seeds.vocab_txt(),
    "reviews.jsonl": '{"text": "the a", "label": 1, "ids": [1, 2], "words": ["a", "the"]}\n',
    "sizes.json": '{"rows": 9, "map": {"1": {"id": 2}, "2": {"id": 0}}, "symbols": ["a", " ", "U"]}',
}
CHEAP = "--threads=1 --device=cpu --json"
WORDS = f"--vocab=words.txt {CHEAP}"
SIZED = f"{WORDS} --embedding-size=10"
LABELLED = f"{SIZED} --label=label --head-size=3"
SIDE_FILES = "tokenizer_config.json special_tokens_map.json added_tokens.json"


def tokenizer_json() -> Target:
    specs = list(seeds.tokenizer_jsons())
    with_sides = [(*spec, *seeds.side_files()) for spec in specs[:10]]
    return Target(
        [
            Case("tokenizer.json texts", "tokenize tokenizer.json texts", specs),
            Case(f"tokenizer.json texts {SIDE_FILES}", "tokenize . texts pairs append-eos", with_sides),
            Case("a.json b.json", "diff a.json b.json --json", [(specs[i][0], specs[i + 5][0]) for i in range(5)]),
        ]
    )


def text_vocabs() -> Target:
    text, sides, bpe, txt = seeds.TEXT, seeds.side_files(), seeds.vocab_and_merges(), seeds.vocab_txt()
    return Target(
        [
            Case("a.tiktoken texts", "tokenize a.tiktoken texts pattern", [(seeds.tiktoken(), text)]),
            Case(f"vocab.txt texts {SIDE_FILES}", "tokenize vocab.txt texts", [(txt, text), (txt, text, *sides)]),
            Case(f"vocab.json merges.txt texts {SIDE_FILES}", "tokenize . texts", [(*bpe, text), (*bpe, text, *sides)]),
        ]
    )


def protobuf() -> Target:
    models = list(seeds.sentencepiece_models())
    return Target(
        [
            Case("a.model texts", "tokenize a.model texts", models),
            Case("a.model b.model", "diff a.model b.model", [(models[0][0], models[1][0])]),
        ]
    )


def csv() -> Target:
    ids = [('input_ids,labels\n"[1, 2]","[-100, 2]"\n',)]
    return Target(
        [
            Case("a.csv", f"check a.csv {LABELLED}", [*seeds.tables(","), *seeds.tables(";")]),
            Case("a.csv", f"check a.csv {LABELLED} --encoding=utf-16 --task=regression", seeds.tables(",")),
            Case("a.csv", f"verify a.csv {SIZED} --head-size=3", ids),
            Case("a.tsv", f"check a.tsv {LABELLED} --classes=0,1,b --drop-bad", seeds.tables("\t")),
            Case("a.tsv", f"check a.tsv {SIZED} --format=tsv-unquoted", seeds.tables("\t")),
            Case("a.csv", f"check a.csv {LABELLED} --columns=text,label", seeds.tables(",")),
            Case("a.conll", f"check a.conll {SIZED} --head-size=3 --words=tokens --label=tags", [(seeds.CONLL,)]),
        ]
    )


def json_and_text() -> Target:
    lines, array = seeds.json_lines(), json.dumps(seeds.ROWS, indent=1)
    tagged = [('{"a": {"words": ["the", "a"]}, "label": [0, 2]}\n',)]
    return Target(
        [
            Case("a.jsonl", f"check a.jsonl {LABELLED}", seeds.compressed(lines)),
            Case("a.jsonl", f"check a.jsonl {LABELLED} --words=a.words --max-length=4 --truncate", tagged),
            Case("a.jsonl", f"verify a.jsonl {SIZED} --head-size=9 --drop-bad", [(seeds.tokenized_lines(),)]),
            Case("a.json", f"check a.json {LABELLED} --text-pair=text --max-length=9", [(array,), (lines,)]),
            Case("a.json", f"check a.json {SIZED} --text=question --text-pair=context", [(seeds.squad(),)]),
            Case("a", f"check a {SIZED} --records=paragraph", seeds.compressed(seeds.TEXT + "\r\n \r\na")),
            Case("a.txt", f"check a.txt {SIZED} --encoding=shift_jis", [("日本語\nthe\n".encode("shift_jis"),)]),
        ]
    )


def token_headers() -> Target:
    def case(files, write, *dtypes):
        names = files.split()
        return Case(files, f"verify {names[0]} {SIZED}", [seeds.token_file(write, t, *names) for t in dtypes])

    return Target(
        [
            Case("a.npy", f"verify a.npy {SIZED}", seeds.npy_rows()),
            case("a.bin a.idx", token_files.write_megatron, "uint16", "int32", "int64"),
            case("a.ds a.ds.index a.ds.metadata", token_files.write_datatrove, "uint16", "uint32"),
            case("a.bin", token_files.write_llmc, "uint16", "uint32"),
        ]
    )


def mds() -> Target:
    files = ["a/index.json", "a/shard.00000.mds"]
    case = Case(" ".join(files), f"verify a {SIZED}", [seeds.contents(*files) for _ in seeds.mds_folders()])
    return Target([case], refuses_paths=True)


def pickle() -> Target:
    checkpoints = list(seeds.checkpoints())
    return Target(
        [
            Case("a.pkl", f"check {WORDS} --embedding-size=a.pkl#model.size", seeds.pickles()),
            Case("a.pkl", f"check {WORDS} --embedding-size=a.pkl#*.a.0", seeds.pickles()),
            Case("a.pt", f"check {WORDS} --embedding-size=a.pt#classifier.weight", checkpoints),
            Case("a.pt", f"check {WORDS} --model=a.pt", checkpoints),
        ]
    )


def safetensors_and_configs() -> Target:
    weights, configs, command = seeds.safetensors(), seeds.configs(), f"check reviews.jsonl {WORDS} --model=."
    sharded = [(configs[0], seeds.weights_index(), weights)]
    return Target(
        [
            Case("a.safetensors", f"check {WORDS} --model=a.safetensors", [(weights,)]),
            Case("config.json model.safetensors", command, [*((c, weights) for c in configs), *zip(configs)]),
            Case("config.json model.safetensors.index.json a.safetensors", command, sharded),
        ],
        refuses_paths=True,
    )


PLAN = """\
base: &base {size: "sizes.json#rows", role: input}
fields:
  text: {<<: *base, encode: chars, vocab: "sizes.json#symbols", unknown: U, max_length: 5}
  ids:
    encode: ids  # a comment
    role: label
    also: [2]
    remap: sizes.json#map.*.id
    size: 0x10
  words: {encode: words, vocab: entries, unknown: a, overflow: unknown, size: 11}
  label: {encode: classes, vocab: [0, 1], size: 2}
  joined: {column: words, join: " ", encode: subword, vocab: words.txt, size: 12}
"""
PARALLEL_PLAN = "fields:\n  a: {file: entries, encode: words, vocab: {a: 0}, unknown: 0, size: 2}\n"
PARALLEL_PLAN += "  b: {file: words.txt, encode: chars, vocab: entries, unknown: 0, size: 12}\n"


def plans() -> Target:
    entries = ["a\nthe\n", 'symbol,id\n"a",0\nthe,1\n', "a\t0\r\nthe\t5\r\n", '{"a": 0, "the": 1}']
    return Target(
        [
            Case("a.yaml entries", f"check reviews.jsonl --plan=a.yaml {CHEAP}", [(PLAN, e) for e in entries]),
            Case("a.yaml entries", f"check --plan=a.yaml {CHEAP}", [(PARALLEL_PLAN, entries[0]), (PLAN, entries[0])]),
        ],
        refuses_paths=True,
    )


def chat_templates() -> Target:
    def seed(chance):
        return generators.template(chance), json.dumps(generators.variables(chance))

    return Target([Case("a.jinja a.json", "render a.jinja a.json", [seed(Random(i)) for i in range(200)])])


def shards() -> Target:
    def case(folder):
        files = seeds.without_checksums(folder)
        commands = [f"verify out {CHEAP}", "dump out --decode", "dump out --show"]
        commands += ["inspect out", "inspect out --histogram=input_ids"]
        return Case(" ".join(f"out/{name}" for name in files), ";".join(commands), [list(files.values())])

    support.write("words.txt", FIXED_FILES["words.txt"])
    corpus = support.write_jsonl(seeds.ROWS)
    support.run("compile", corpus, *LABELLED.split(), "--embedding-size=12", "-o", "small", "--force")
    wide = ["--embedding-size=70000", "--task=regression", "--head-size=1"]
    support.run("compile", corpus, *LABELLED.split(), *wide, "-o", "wide")
    return Target([case("small"), case("wide")], is_blind=True)


TARGETS = {
    make.__name__.replace("_", "-"): make
    for make in (
        *(tokenizer_json, text_vocabs, protobuf, csv, json_and_text),
        *(token_headers, mds, pickle, safetensors_and_configs, plans, chat_templates, shards),
    )
}
