"""Pairs of chats or of strings. tests/pytorch compares their ids with DPOTrainer's."""

from typing import Any

import pytest
from chat_models import GREETING, assistant, chat_model, decode, user
from support import failure, records, refusal, run, write_jsonl

PROMPT = "<|start|><|user|>Hi<|end|>\n<|assistant|>"
ANSWERS = {"chosen": [assistant("Hello.")], "rejected": [assistant("Go away.")]}
WHOLE_CHATS = {side: [user("Hi"), *answer] for side, answer in ANSWERS.items()}


def texts(row: dict[str, Any], *flags: object) -> list[str]:
    run("compile", write_jsonl([row]), *flags, "--force", "-o", "out")
    return [decode(ids) for ids in records("out")[0].values()]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": [user("Hi")], **ANSWERS},
        {"prompt": "Hi", **ANSWERS},
        {"prompt": [user("Hi")], "chosen": "Hello.", "rejected": "Go away."},
        WHOLE_CHATS,
        {"prompt": "Hi", **WHOLE_CHATS, "messages": GREETING},
        {**WHOLE_CHATS, "rejected": [{"content": "Hi", "role": "user"}, assistant("Go away.")]},
    ],
)
def test_every_spelling_of_a_pair_of_chats(row: dict[str, Any]) -> None:
    assert texts(row, *chat_model()) == [PROMPT, "Hello.<|end|>\n", "Go away.<|end|>\n"]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "The lamp is", "chosen": " good.", "rejected": " bad.<|end|>"},
        {"chosen": "The lamp is good.", "rejected": "The lamp is bad."},
    ],
)
def test_strings_need_no_template_and_end_once(row: dict[str, Any]) -> None:
    assert texts(row, *chat_model(None), "--strict") == ["The lamp is", " good.<|end|>", " bad.<|end|>"]


def test_a_reward_model_gets_whole_texts() -> None:
    model = chat_model(config={"architectures": ["LlamaForSequenceClassification"], "num_labels": 1})
    assert texts(WHOLE_CHATS, *model) == [f"{PROMPT}Hello.<|end|>\n", f"{PROMPT}Go away.<|end|>\n"]


def test_the_length_counts_the_prompt_and_a_cut_takes_from_the_sides() -> None:
    row = {"prompt": [user("Hi")], "chosen": [assistant("Well, " * 9)], "rejected": [assistant("No.")]}
    texts(row, *chat_model())
    n_prompt_ids, n_chosen_ids, n_rejected_ids = map(len, records("out")[0].values())
    job = "corpus.jsonl", "--model", "model", "--max-length"
    assert refusal("check", *job, n_prompt_ids + n_chosen_ids - 1)["too-long"]["field"] == "chosen_ids"
    assert "too-long" in refusal("check", *job, n_prompt_ids, "--truncate")
    cut = run("compile", *job, n_prompt_ids + 9, "--truncate", "--json", "-o", "cut")
    assert list(map(len, records("cut")[0].values())) == [n_prompt_ids, 9, n_rejected_ids]
    assert list(cut.findings) == ["truncated", "stop-token-cut"]


def test_sides_that_are_equal_once_cut() -> None:
    start = "Well, " * 9
    corpus = write_jsonl([{"prompt": "So", "chosen": f"{start}yes", "rejected": f"{start}no"}])
    run("check", corpus, *chat_model())
    assert "same-pair" in refusal("check", corpus, "--model", "model", "--max-length", 9, "--truncate")


@pytest.mark.parametrize(
    ("row", "detail"),
    [
        (ANSWERS, "it has no prompt"),
        ({"question": "Why?", "chosen": "Because.", "rejected": "No."}, "it has no prompt"),
        ({"prompt": [user("Hi")], **WHOLE_CHATS}, '"chosen" repeats "prompt"'),
        ({"prompt": "Hi", "chosen": "a", "rejected": None}, '"rejected" is null'),
    ],
)
def test_a_pair_in_doubt_is_refused(row: dict[str, Any], detail: str) -> None:
    assert detail in refusal("check", write_jsonl([row]), *chat_model())["bad-record"]["examples"][0]["detail"]


def test_a_pair_has_no_mask_to_choose() -> None:
    assert "--train-on" in failure("check", write_jsonl([WHOLE_CHATS]), *chat_model(), "--train-on", "last")
