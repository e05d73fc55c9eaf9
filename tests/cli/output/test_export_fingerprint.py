"""An export names its vocab where it can, and verify compares that with the model's, or says that it could not."""

import json
from pathlib import Path

import pytest
import xxhash
from shard_reader import read_manifest, read_vocab
from support import MODEL, ROWS, VOCAB, refusal, run, write, write_texts

MARKED, UNMARKED = ["arrow", "parquet", "mds", "datatrove"], ["npy", "llmc", "megatron"]


def exported(name):
    run("compile", write_texts(["a lamp"]), *MODEL, "-o", "out")
    return run("export", "out", "--format", name, "-o", "a" + ".npy" * (name == "npy"), "--json").report["output"]


def path_of(name):
    output = exported(name)
    return "a" if name in ("arrow", "mds") else output["files"][0]


def edited(edit):
    spec = json.loads(VOCAB.read_text())
    edit(spec)
    return ("--vocab", write("edited.json", json.dumps(spec)), "--embedding-size", ROWS)


def swap_two(spec):
    entries = spec["model"]["vocab"]
    entries["a"], entries["b"] = entries["b"], entries["a"]


def add_one_and_unmark_the_rest(spec):
    spec["added_tokens"].append(spec["added_tokens"][0] | {"id": 768, "content": "<new>"})
    for token in spec["added_tokens"]:
        token["special"] = False


def notes(*arguments):
    return " ".join(run("verify", *arguments, "--json").report["not_checked"])


@pytest.mark.parametrize("name", MARKED)
def test_another_vocab_is_refused_though_every_id_fits(name):
    path = path_of(name)
    assert "meaning" not in notes(path, *MODEL) + notes(path, *edited(add_one_and_unmark_the_rest))
    assert "no vocab was given" in notes(path, "--embedding-size", ROWS)
    finding = refusal("verify", path, *edited(swap_two))["vocab-mismatch"]
    fingerprint = run("inspect", "out", "--json").report["fields"]["input_ids"]["vocab"]["fingerprint"]
    assert "made with another vocab" in finding["message"] and fingerprint in finding["examples"][0]["detail"]


def test_a_shorter_vocab_is_named_as_the_cause():
    run("compile", write_texts(["a lamp"]), *edited(add_one_and_unmark_the_rest), "-o", "out")
    run("export", "out", "--format", "mds", "-o", "a")
    (example,) = refusal("verify", "a", *MODEL)["vocab-mismatch"]["examples"]
    assert "has 769 ids, and the model's only 768" in example["detail"]


@pytest.mark.parametrize("name", UNMARKED)
def test_a_format_with_no_room_is_said_to_be_unchecked(name):
    assert "their meaning was not checked" in notes(path_of(name), *edited(swap_two))


def test_the_line_is_as_the_docs_define_it():
    exported("datatrove")
    (entry,) = read_manifest("out")["vocabs"]
    of_tokens = 0
    for token in read_vocab("out", entry).values():
        of_tokens = xxhash.xxh3_64_intdigest(token, of_tokens)
    line = f"vocabc ids=768 fingerprint={entry['fingerprint']} tokens={of_tokens:016x}"
    assert Path("a.ds.metadata").read_text().startswith(f"{line}|2\n")
