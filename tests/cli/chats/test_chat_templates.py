"""Templates are found as transformers finds them, and see the variables that it gives them."""

import json
from typing import Any

import pytest
from chat_models import GREETING, TOOLS, chat_model, marked, write_chats
from support import failure, run, write, write_jsonl


def rendered(*flags: object, rows: list[dict[str, Any]] | None = None) -> list[str]:
    corpus = write_jsonl(rows or [{"messages": GREETING}])
    run("compile", corpus, "--model", "model", "--train-on", "all", *flags, "--force", "-o", "out")
    return [text.strip("«»") for text in marked()]


def test_each_place_outranks_the_one_before() -> None:
    chat_model(None)
    assert "--chat-template" in failure("check", write_chats(GREETING), "--model", "model")
    write("model/chat_template.json", json.dumps({"chat_template": "of the processor"}))
    assert rendered() == ["of the processor"]
    chat_model(None, chat_template="of the config")
    assert rendered() == ["of the config"]
    write("model/chat_template.jinja", "\ufeffof its own file")
    assert rendered() == ["\ufeffof its own file"]  # as transformers reads it
    assert rendered("--chat-template", write("given.txt", "\ufeffof the\r\nflag\r\n")) == ["of the\nflag"]
    assert rendered("--chat-template", "model/tokenizer_config.json") == ["of the config"]


@pytest.mark.parametrize("is_in_config", [True, False])
def test_chats_with_tools_get_the_template_named_for_them(is_in_config: bool) -> None:
    named = [{"name": name, "template": f"the {name} one"} for name in ("rag", "default", "tool_use")]
    if is_in_config:
        chat_model(None, chat_template=named)
    else:
        chat_model("the default one")
        write("model/additional_chat_templates/tool_use.jinja", "the tool_use one")
    rows = [{"messages": GREETING}, {"messages": GREETING, "tools": TOOLS}]
    assert rendered(rows=rows) == ["the default one", "the tool_use one"]


def test_a_template_that_does_not_parse_names_its_file_and_line() -> None:
    model = chat_model("fine\n{% if %}")
    assert "model/chat_template.jinja:2" in failure("check", write_chats(GREETING), *model)


def test_a_template_that_never_ends_fails_before_any_record() -> None:
    model = chat_model("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}")
    assert "model/chat_template.jinja:1" in failure("check", write_chats(GREETING), *model)


def test_special_tokens_are_variables() -> None:
    source = "{{ bos_token }}{{ image_token }}{{ turn_token }} {{ unk_token is defined }} {{ tools }} {{ documents }}"
    chat_model(source, image_token={"content": "<|tool|>"}, extra_special_tokens={"turn_token": "<|user|>"})
    assert rendered() == ["<|start|><|tool|><|user|> False None None"]


def test_a_record_outranks_the_flags_for_a_variable() -> None:
    chat_model("{{ think }} {{ level }}")
    flags = "--template-var", "think=true", "--template-var", 'level="low"', "--template-var", "think=false"
    rows = [{"messages": GREETING}, {"messages": GREETING, "chat_template_kwargs": {"level": [1.0]}}]
    assert rendered(*flags, rows=rows) == ["False low", "False [1.0]"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--template-var", "think"), "no NAME=JSON"),
        (("--template-var", "think=False"), "no JSON"),
        (("--template-var", "thnik=false"), "never reads that variable"),
        (("--template-var", "messages=[]"), "sets that variable itself"),
        (("--date", "2025-02-30"), "takes a day such as"),
        (("--append-eos",), "is not for chats"),
    ],
)
def test_an_option_that_would_do_nothing_or_the_wrong_thing(flags: tuple[str, ...], message: str) -> None:
    assert message in failure("check", write_chats(GREETING), *chat_model("{{ think }}{{ messages }}"), *flags)
