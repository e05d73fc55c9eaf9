"""Tags beside a pretrained model, which gets a head for them only when it is loaded."""

import pytest
from small_models import DECODER, MASKED, SEQ2SEQ, TAGGER, model
from support import run, write_jsonl

VOCAB_SIZE = 30000
WORDS = [101, 2000, 3000]
TAGS = {"input_ids": WORDS, "labels": [-100, 8, 0]}
END = 1
T5 = {**SEQ2SEQ, "model_type": "t5", "architectures": ["T5ForConditionalGeneration"], "eos_token_id": END}
any_model = pytest.mark.parametrize("config", [MASKED, DECODER, T5], ids=["encoder", "decoder", "encoder-decoder"])


def severities(rows, config, *flags):
    """Of tags-as-tokens, on which the corpus and its compiled folder must agree."""
    flags = *model(config, vocab_size=VOCAB_SIZE), *flags, "--json"
    corpus = write_jsonl(rows)
    run("compile", corpus, "--embedding-size", VOCAB_SIZE, "--head-size", VOCAB_SIZE, "-o", "out", "--force")
    outcomes = run("check", corpus, *flags, status=(0, 1)), run("verify", "out", *flags, status=(0, 1))
    return {outcome.findings.get("tags-as-tokens", {}).get("severity") for outcome in outcomes}


CASES = {
    "tags": ([TAGS] * 4, "error"),
    "two tags": ([{"input_ids": WORDS, "labels": [1, 0, -100]}] * 4, "warning"),
    "tags padded like the ids": ([{"input_ids": WORDS + [0] * 9, "labels": [0, 8] + [0] * 10}] * 4, "error"),
    "too few to tell": ([TAGS] * 3, None),
    "masked words": ([{"input_ids": [101, 103, 3000], "labels": [-100, 2000, 5]}] * 4, None),
    "letters": ([{"input_ids": [2000, 32, 33], "labels": [-100, 32, 33]}] * 8, None),
    "shifted letters": ([{"input_ids": [2000, 32, 33], "labels": [32, 33, -100]}] * 8, None),
    "small ids": ([{"input_ids": [4, 5, 6], "labels": [7, 8, 9]}] * 4, None),
    "a word in the last record": ([TAGS] * 30000 + [{"input_ids": WORDS, "labels": WORDS}], None),
}


@any_model
@pytest.mark.parametrize(("rows", "severity"), CASES.values(), ids=CASES)
def test_small_labels_that_copy_no_id_are_tags(rows, severity, config):
    assert severities(rows, config) == {severity}


@any_model
@pytest.mark.parametrize("n_rows", [9, VOCAB_SIZE])
def test_a_stated_head_settles_it(config, n_rows):
    assert severities([TAGS] * 4, config, "--head-size", n_rows) == {None}


def test_tags_that_fit_the_configs_classes_get_a_warning():
    assert severities([TAGS] * 4, {**MASKED, "num_labels": 9}) == {"warning"}


@pytest.mark.parametrize("target", [[8, END], [8, 9, END], [8, END, -100], [8, END, 0], [8, 9, 7, 6]])
def test_an_encoder_decoders_short_answers_are_not_tags(target):
    assert severities([{"input_ids": WORDS, "labels": target}] * 8, T5) == {None}


@pytest.mark.parametrize("is_saved_as_tagger", [False, True])
def test_an_encoder_decoder_takes_a_tag_for_each_id_and_needs_no_end_token(is_saved_as_tagger):
    tagger = {**T5, "architectures": ["T5ForTokenClassification"], "id2label": TAGGER["id2label"]}
    flags = model(tagger if is_saved_as_tagger else T5, vocab_size=VOCAB_SIZE)
    flags += () if is_saved_as_tagger else ("--head-size", 3)
    run("check", write_jsonl([{"input_ids": WORDS, "labels": [0, 1, 2]}]), *flags, "--strict")
    short = write_jsonl([{"input_ids": WORDS, "labels": [0, 1]}])
    assert "length-mismatch" in run("check", short, *flags, "--json", status=1).findings


def test_a_decoder_learns_the_tag_of_its_first_id():
    corpus = write_jsonl([{"input_ids": WORDS, "labels": [tag, -100, -100]} for tag in range(3)])
    run("check", corpus, *model(DECODER, vocab_size=VOCAB_SIZE), "--head-size", 3, "--strict")


def test_tags_in_parts_are_judged_by_the_merge():
    command = "compile", write_jsonl([TAGS] * 4), *model(DECODER, vocab_size=VOCAB_SIZE), "-o", "out"
    for part in "0/2", "1/2":
        run(*command, "--part", part)
    assert list(run("merge", "out", "--json", status=1).findings) == ["tags-as-tokens"]
