"""The loss mask of docs/reference/chats.md, done the plain way with transformers."""

import os
from typing import Any

from chat_models import Message


class Refused(Exception):
    """With the finding's code."""


def _turn(tokenizer: Any, chat: dict[str, Any], index: int, stops: list[str]) -> tuple[str, int]:
    """The text through the turn's stop token, and where its target starts."""

    def render(messages: list[Message], **options: bool) -> str:
        try:
            return str(tokenizer.apply_chat_template(messages, tools=chat.get("tools"), tokenize=False, **options))
        except Exception as error:
            raise Refused("template-error") from error

    history = chat["messages"][:index]
    text, prompt = render(chat["messages"][: index + 1]), render(history, add_generation_prompt=True)
    start = len(os.path.commonprefix([prompt, text]))
    if start < len(prompt) and start < len(os.path.commonprefix([prompt, render(history)])):
        raise Refused("prompt-not-prefix")
    if any(text[start:].strip() and stop.endswith(text[start:].strip()) for stop in stops):
        raise Refused("template-error")  # it has dropped the answer
    ends = [text.index(stop, start) + len(stop) for stop in stops if stop in text[start:]]
    if ends:
        return text[: min(ends)], start
    following = chat["messages"][index + 1 : index + 2] or [{"role": "user", "content": "More."}]
    longer, last_words = render([*chat["messages"][: index + 1], *following]), text[start:][-8:]
    opening = longer.rpartition(last_words)[2]
    for stop in stops:
        if opening.lstrip().startswith(stop):
            return text + opening[: opening.index(stop) + len(stop)], start
    raise Refused("template-error")


def _record(tokenizer: Any, text: str, targets: list[tuple[int, int]]) -> dict[str, list[int]]:
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    labels = [
        token if any(start < target_end and end > target_start for target_start, target_end in targets) else -100
        for token, (start, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
    ]
    return {"input_ids": encoded["input_ids"], "labels": labels}


def records_of(tokenizer: Any, chat: dict[str, Any], stops: list[str]) -> list[dict[str, list[int]]]:
    targets: dict[str, list[tuple[int, int]]] = {}  # by the record's text
    for index, message in reversed(list(enumerate(chat["messages"]))):
        if message["role"] == "assistant":
            text, start = _turn(tokenizer, chat, index, stops)
            joined = next((later for later in targets if later.startswith(text)), text)
            targets.setdefault(joined, []).append((start, len(text)))
    return [_record(tokenizer, text, spans) for text, spans in reversed(targets.items())]


def tagged_records_of(tokenizer: Any, chat: dict[str, Any]) -> list[dict[str, list[int]]]:
    try:
        made = tokenizer.apply_chat_template(
            chat["messages"], tools=chat.get("tools"), return_assistant_tokens_mask=True
        )
    except Exception as error:
        raise Refused("template-error") from error
    labels = [token if is_on else -100 for token, is_on in zip(made["input_ids"], made["assistant_masks"], strict=True)]
    return [{"input_ids": made["input_ids"], "labels": labels}]


def check_calls_kept(tokenizer: Any, chat: dict[str, Any], records: list[dict[str, list[int]]]) -> None:
    targets = tokenizer.decode([label for record in records for label in record["labels"] if label != -100])
    for message in chat["messages"]:
        if not message["content"] and any(call["function"]["name"] not in targets for call in message["tool_calls"]):
            raise Refused("template-error")
