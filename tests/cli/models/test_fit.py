"""A model against its vocab, its special ids, and shards that were compiled for another."""

import pyarrow as pa
import pyarrow.parquet
import pytest
from small_models import CLASSIFIER, DECODER, ID, ROWS, codes, compile_, labelled, model, tokenizer
from support import dump, failure, refusal, run, write, write_jsonl, write_texts, write_tokenizer_config


def test_a_resized_embedding_takes_its_tied_head_along():
    flags = (write_texts(["ac"]), *model(DECODER, vocab_size=ROWS - 1))
    assert "id-range" in refusal("check", *flags)
    assert codes(*flags, "--embedding-size", ROWS) == []


def test_with_no_corpus_the_vocab_must_fit():
    assert codes(*model()) == []
    assert refusal("check", *model(vocab_size=ROWS - 2))["vocab-exceeds-table"]["count"] == 2
    assert "no corpus" in failure("compile", "--model", "model", "-o", "out")


@pytest.mark.parametrize(("key", "severity"), [("pad_token_id", "error"), ("eos_token_id", "warning")])
def test_a_special_id_that_only_the_config_declares(key, severity):
    outcome = run("check", write_texts(["a"]), *model(**{key: ROWS}), "--json", status=severity == "error")
    assert outcome.findings["special-id-range"]["severity"] == severity


@pytest.mark.parametrize("declared_by", ["padding", "tokenizer_config.json", "special_tokens_map.json", "nothing"])
def test_a_special_token_counts_only_if_it_is_declared(declared_by):
    vocab = tokenizer()
    vocab.add_special_tokens(["<new>"])
    if declared_by == "padding":
        vocab.enable_padding(pad_id=ROWS, pad_token="<new>")
    flags = model(vocab=vocab)
    write(f"model/{declared_by}", '{"eos_token": "<new>"}')
    outcome = run("check", write_texts(["a"]), *flags, "--json", status=declared_by != "nothing")
    assert ("special-id-range" in outcome.findings) == (declared_by != "nothing")


def test_a_token_listed_twice():
    write("v/vocab.txt", "[UNK]\n[CLS]\n[SEP]\nA\nb\nA\n")
    finding = run("check", "--vocab", "v", "--embedding-size", 6, "--json").findings["vocab-duplicate"]
    assert [(example["id"], example["token"]) for example in finding["examples"]] == [(3, "A")]


def test_compiled_shards_are_verified_against_another_model():
    compile_(write_jsonl([{"text": "a b c", "b": "d", "label": 2}]), *model(), "--text-pair", "b")
    run("verify", "out", "--model", "model")
    other = model(name="other", max_position_embeddings=6, type_vocab_size=1, id2label=None, label2id=None)
    found = run("verify", "out", *other, "--json", status=1).report["findings"]
    assert {(f["code"], f["field"]) for f in found if f["severity"] == "error"} == {
        ("too-long", "input_ids"),
        ("id-range", "token_type_ids"),
        ("id-range", "labels"),
    }
    assert dump("out", "labels") == [2]


@pytest.mark.parametrize(
    ("config", "flags", "complaint"),
    [
        (CLASSIFIER, ["--target", "text", "--label", "label"], "contradict"),
        (CLASSIFIER, ["--words", "text", "--text", "text"], "contradict"),
        (CLASSIFIER, ["--target", "text"], "--head-size"),
        (CLASSIFIER, ["--no-label", "--classes", "a"], "--label"),
        ({**CLASSIFIER, "vocab_size": None}, [], "--embedding-size"),
    ],
)
def test_what_cannot_be_planned(config, flags, complaint):
    assert complaint in failure("check", labelled([0]), *model(config), *flags)


def test_chats_for_a_model_with_no_template_name_the_flag():
    corpus = write_jsonl([{"messages": [{"role": "user", "content": "a"}]}])
    pyarrow.parquet.write_table(pa.table({"messages": [[{"role": "user"}]]}), "chat.parquet")
    for path in (corpus, "chat.parquet"):
        assert "--chat-template" in failure("check", path, *model(DECODER))


def test_a_pad_token_that_only_a_side_file_names_is_appended():
    flags = model()
    write_tokenizer_config("model", pad_token="<pad>")
    findings = refusal("check", write_texts(["a <pad>"]), *flags)
    assert (findings["special-id-range"]["needs"], findings["id-range"]["hint"]) == (ROWS + 1, "added-token")


def test_padding_with_the_unknown_token_is_no_unknown_text():
    flags = (write_jsonl([{"input_ids": [4] + [ID["[UNK]"]] * 11}]), *model(), "--no-label")
    assert codes(*flags) == ["unknown-rate"]
    write_tokenizer_config("model", pad_token="[UNK]")
    assert codes(*flags) == []


@pytest.mark.parametrize(
    ("label", "flags", "other", "code"),
    [
        (0, [], {"problem_type": "multi_label_classification"}, "bad-label"),
        ([0, 1, 0], ["--task", "multi-label"], {"problem_type": "single_label_classification"}, "bad-label"),
        ([0, 1], ["--allow", "length-mismatch"], {}, "length-mismatch"),
        ("no", [], {"label2id": {"yes": 0, "maybe": 1, "no": 2}}, "vocab-mismatch"),
    ],
)
def test_stored_labels_against_another_model(label, flags, other, code):
    compile_(labelled([label]), *model(), *flags)
    assert code in refusal("verify", "out", *model(name="other", **other))


def test_a_stored_vocab_against_a_smaller_table():
    compile_(write_texts(["a"]), *model())
    assert run("verify", "out", "--embedding-size", 5, "--json").findings["vocab-exceeds-table"]["needs"] == ROWS
