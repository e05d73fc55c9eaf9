"""With each chat template that the trl package holds, the records are those of the plain rule."""

import copy
import json
import re
from pathlib import Path
from typing import Any

import plain_mask
import pytest
import trl
from chat_models import GREETING, TOOLS, assistant, call, chat_model, system, tool, user
from support import records, run, write_jsonl
from transformers import AutoTokenizer

TEMPLATES = {path.stem: path for path in sorted(Path(trl.__file__).with_name("chat_templates").glob("*.jinja"))}
ROUNDS = [user("One?"), assistant("The first answer."), user("Two?"), assistant("The second answer.")]
CHATS: list[dict[str, Any]] = [
    {"messages": GREETING},
    {"messages": [system("Be brief."), *ROUNDS]},
    {"messages": [{**turn, "thinking": f"Thought {i}."} if i % 2 else turn for i, turn in enumerate(ROUNDS)]},
    {"messages": [user("Sky?"), call({"city": "Oslo", "days": 1.0}), tool("Sun"), assistant("Sunny.")], "tools": TOOLS},
    {"messages": [user("\u00a0 héllo 你好\n"), assistant("\n\n ß, said the 猫\u2003 \n")]},
]
STOPS = [
    *("<|end|>", "<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>", "<|return|>", "<|call|>"),
    *("<end_of_turn>", "<turn|>", "<|tool_response>", "<|END_OF_TURN_TOKEN|>", "<｜end▁of▁sentence｜>"),
    *("<end_of_utterance>", "</assistant>", "<|content_model_end_sampling|>", "<|observation|>"),
]


def stops_of(source: str) -> list[str]:
    """The first is also the tokenizer's eos_token, which some templates write."""
    named = [stop for stop in STOPS if stop in source and not (stop == "<|end|>" and "<|return|>" in source)]
    return ["<|eos|>", *named, *(["<|user|>"] if "<|observation|>" in named else [])]


def with_arguments_as_strings(chat: dict[str, Any]) -> dict[str, Any]:
    chat = copy.deepcopy(chat)
    for message in chat["messages"]:
        for each in message.get("tool_calls", []):
            each["function"]["arguments"] = json.dumps(each["function"]["arguments"])
    return chat


def plain_records(tokenizer: Any, chat: dict[str, Any], stops: list[str]) -> list[dict[str, list[int]]]:
    try:
        tokenizer.apply_chat_template(chat["messages"], tokenize=False)
    except Exception:  # DeepSeek's adds the arguments to a string
        chat = with_arguments_as_strings(chat)
    if re.search(r"{%-?\s*generation\s*-?%}", tokenizer.chat_template):
        made = plain_mask.tagged_records_of(tokenizer, chat)
    else:
        made = plain_mask.records_of(tokenizer, chat, stops)
    plain_mask.check_calls_kept(tokenizer, chat, made)
    return made


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_records_are_those_of_the_plain_rule(name: str) -> None:
    source = TEMPLATES[name].read_text(encoding="utf-8")
    model = chat_model(source, stops := stops_of(source))
    tokenizer = AutoTokenizer.from_pretrained("model")
    want, refused = [], {}
    for i, chat in enumerate(CHATS):
        try:
            want += plain_records(tokenizer, chat, stops)
        except plain_mask.Refused as refusal:
            refused[i] = str(refusal)
    run(
        "compile",
        write_jsonl(CHATS),
        *model,
        "--drop-bad",
        "--bad-records",
        "bad.jsonl",
        "-o",
        "out",
        status=0 if want else 1,
    )
    listed = map(json.loads, Path("bad.jsonl").read_text().splitlines())
    assert {line["record"]: line["code"] for line in listed} == refused
    assert (records("out") if want else []) == want
