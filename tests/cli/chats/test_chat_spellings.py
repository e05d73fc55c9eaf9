"""Every spelling of a chat, in every format, gives the same records; a malformed one names its record."""

import csv
import json
from typing import Any

import chat_models as chats
import pyarrow as pa
import pytest
from chat_models import GREETING, TOOLS, assistant, call, chat_model, marked, tool, user, write_chats
from columnar_files import write_parquet, write_stream
from support import failure, records, refusal, run, write, write_jsonl

ASKED = "Shorten this.\n\nA long text."
TURNS = [user(ASKED), assistant("A text.")]
WANT = f"<|start|><|user|>{ASKED}<|end|>\n<|assistant|>«A text.<|end|>»"


def compiled(corpus: str, *flags: object) -> list[str]:
    run("compile", corpus, "--model", "model", *flags, "--force", "-o", "out")
    return marked()


def parts(*texts: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": TURNS, "tools": [], "chat_template_kwargs": None},
        {"messages": json.dumps(TURNS)},
        {"messages": [user(parts(ASKED[:9], ASKED[9:])), assistant(parts("A text."), tool_calls=[], name=None)]},
        {"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": "A text."}]},
        {"instruction": "Shorten this.", "input": "A long text.", "output": "A text."},
        {"instruction": ASKED, "input": "", "output": "A text."},
        {"instruction": ASKED, "output": "A text."},
        {"prompt": TURNS[:1], "completion": TURNS[1:]},
    ],
)
def test_one_chat_in_many_spellings(row: dict[str, Any]) -> None:
    chat_model()
    assert compiled(write_jsonl([row])) == [WANT]


def test_one_chat_in_many_formats() -> None:
    chat_model()
    table = pa.Table.from_pylist([{"messages": TURNS}])
    with open("a.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["Instruction", "input ", "OUTPUT"], ["Shorten this.", "A long text.", "A text."]])
    for corpus in write("a.json", json.dumps(table.to_pylist())), write_parquet(table), write_stream(table), "a.csv":
        assert compiled(corpus) == [WANT]


def test_prompts_and_completions_as_strings_use_no_template() -> None:
    chat_model(None)
    assert compiled(write_jsonl([{"prompt": "It is", "completion": " good."}])) == ["It is« good.<|end|>»"]


def test_completions_that_may_be_marked_as_bad_are_not_taken_unasked() -> None:
    corpus = write_jsonl([{"prompt": TURNS[:1], "completion": TURNS[1:], "label": False}])
    assert "--no-label" in failure("check", corpus, *chat_model())
    assert compiled(corpus, "--no-label") == [WANT]


def test_text_and_ids_outrank_messages_unless_they_are_named() -> None:
    corpus = write_jsonl([{"text": "a", "turns": TURNS, "messages": GREETING}])
    assert run("check", corpus, *chat_model(), "--json").report["columns"]["left_out"] == ["turns", "messages"]
    assert compiled(corpus, "--messages", "turns") == [WANT]
    assert "is for chats" in failure("check", corpus, "--model", "model", "--template-var", "a=1")


def test_tools_and_inputs_may_start_in_a_later_file() -> None:
    chat_model()
    write_jsonl([{"instruction": "Hi", "output": "Hello."}], "corpus/0.jsonl")
    write_jsonl([{"instruction": "Hi", "input": "there", "output": "Hello.", "tools": TOOLS}], "corpus/1.jsonl")
    assert f"{json.dumps(TOOLS)}<|user|>Hi\n\nthere" in compiled("corpus")[1]


def with_call(arguments: Any) -> dict[str, Any]:
    return {"messages": [user("Sky?"), call(arguments), tool("Sun"), assistant("Fine.")], "tools": TOOLS}


def test_arguments_in_a_string_are_not_quoted_twice() -> None:
    chat_model()
    (as_object,) = compiled(write_jsonl([with_call({"days": 1.0, "city": "Å"})]))
    assert '«weather{"days": 1.0, "city": "Å"}<|end|>»' in as_object
    corpus = write_jsonl([{**with_call('{"days":1.0,"city":"\\u00c5"}'), "tools": json.dumps(TOOLS)}])
    assert compiled(corpus) == [as_object]
    assert list(run("check", corpus, "--model", "model", "--train-on", "all", "--json").findings) == ["dropped-content"]


def test_forms_that_the_template_takes_reach_it_as_they_are() -> None:
    turn = (
        "{% for part in m.content %}[{{ part.text }}]{% endfor %}{% for c in m.tool_calls %}{{ c.function.name }}"
        "{{ c.function.arguments if c.function.arguments is string else c.function.arguments | tojson }}{% endfor %}"
    )
    chat_model(chats.template(turn + "<|end|>", prompt=""))
    corpus = write_chats([user(parts("a", "b")), call('{"n":1}')])
    assert compiled(corpus) == ['<|start|>[a][b]<|end|>«weather{"n":1}<|end|>»']


def test_a_call_gets_the_forms_without_which_the_template_fails() -> None:
    turn = "{{ '' + m.content }}{% for c in m.tool_calls %}{{ c.function.name + c.function.arguments }}{% endfor %}"
    chat_model(chats.template(turn + "<|end|>", prompt=""))
    corpus = write_chats([user("Sky?"), {**call({"city": "Å", "days": 1.0}), "content": None}])
    assert compiled(corpus) == ['<|start|>Sky?<|end|>«weather{"city": "Å", "days": 1.0}<|end|>»']


@pytest.mark.parametrize("row", [{"conversations": TURNS}, {"instruction": ASKED, "output": "A text."}])
def test_sharegpt_and_alpaca_have_a_column_for_the_system_prompt(row: dict[str, Any]) -> None:
    chat_model()
    corpus = write_jsonl([{**row, "system": text} for text in ("", "Be brief.", None)])
    assert compiled(corpus) == [WANT, WANT.replace("<|user|>", "<|system|>Be brief.<|end|>\n<|user|>"), WANT]


def test_a_system_message_outranks_the_column() -> None:
    rows = [{"conversations": [chats.system("Be brief."), *TURNS], "system": text} for text in ("Be brief.", "Sing.")]
    finding = run("compile", write_jsonl(rows), *chat_model(), "--json", "-o", "out").findings["dropped-content"]
    assert [example["record"] for example in finding["examples"]] == [1] and len(set(marked())) == 1


def test_chats_under_another_name_get_the_flag_for_them() -> None:
    assert "--messages conversation" in failure("check", write_jsonl([{"conversation": TURNS}]), *chat_model())


def test_a_struct_loses_the_keys_that_other_rows_gave_it() -> None:
    chat_model()
    rows = [with_call({"city": "Oslo"}), with_call({"days": 2.0, "rain": 0.1}), {"messages": GREETING, "tools": None}]
    assert compiled(write_parquet(pa.Table.from_pylist(rows))) == compiled(write_jsonl(rows))


def test_json_columns_keep_order_types_and_nulls() -> None:
    chat_model()
    rows = [with_call({"a": 1, "b": None, "c": 1e21}), with_call({"c": "x", "a": 2.5})]
    want = compiled(write_jsonl(rows))
    assert '{"a": 1, "b": null, "c": 1e+21}' in want[0] and '{"c": "x", "a": 2.5}' in want[1]
    turns = pa.array([json.dumps(turn) for row in rows for turn in row["messages"]], pa.json_())
    table = pa.table({"messages": pa.ListArray.from_arrays([0, 4, 8], turns), "tools": [TOOLS] * 2})
    assert compiled(write_parquet(table)) == compiled(write_stream(table)) == want


MALFORMED = {
    '"messages" is a number, not a list': 7,
    '"messages" is a string that is no JSON': str(GREETING),
    '"messages" has no messages': [],
    "messages[1] is no object": [user("Hi"), "Hello."],
    "messages[0] has no role": [{"content": "Hi"}],
    'messages[1] has the role "bot"': [user("Hi"), {"role": "bot", "content": "Hello."}],
    "messages[1] has no content": [user("Hi"), assistant(None)],
    "messages[0] has content that is no string": [user(7), assistant("Hello.")],
    "messages[0] has a part that is no text": [user([{"type": "image"}, *parts("Hi")]), assistant("Hello.")],
    'messages[1] has a "weight" that is not 0 or 1': [user("Hi"), assistant("Hello.", weight="0")],
    'messages[1] has a "function_call"': [user("Hi"), assistant("", function_call={"name": "weather"})],
    "messages[1] has a tool call with no name": [user("Hi"), assistant("", tool_calls=[{}])],
    "messages[1] has tool arguments that are no JSON object": [user("Hi"), call("{")],
}


@pytest.mark.parametrize("detail", MALFORMED)
def test_a_malformed_chat_names_its_record_and_turn(detail: str) -> None:
    corpus = write_jsonl([{"messages": GREETING}, {"messages": MALFORMED[detail]}])
    (example,) = refusal("check", corpus, *chat_model())["bad-record"]["examples"]
    assert example["record"] == 1 and example["detail"].startswith(detail)


def test_a_lone_surrogate_is_bad_utf8() -> None:
    corpus = write("corpus.jsonl", json.dumps({"messages": [user("\ud800"), assistant("Hello.")]}))
    assert list(refusal("check", corpus, *chat_model())) == ["bad-utf8"]


def test_a_model_that_writes_no_text_takes_no_chats() -> None:
    model = chat_model(config={"model_type": "bert", "architectures": ["BertForMaskedLM"]})
    assert "no decoder-only language model" in failure("check", write_chats(GREETING), *model)


def write_plan(encode: str, column: Any, *names: str) -> tuple[str, str]:
    fields = {names[0]: {"encode": encode, "column": column}, **{name: {"encode": encode} for name in names[1:]}}
    return "--plan", write("plan.json", json.dumps({"fields": fields}))


@pytest.mark.parametrize("column", ["turns", ["ask", "say"], ["task", "more", "say"]])
def test_a_plan_file_names_any_columns(column: Any) -> None:
    chat_model()
    row = {"turns": TURNS, "ask": ASKED, "task": "Shorten this.", "more": "A long text.", "say": "A text."}
    assert compiled(write_jsonl([row]), *write_plan("chat", column, "input_ids", "labels")) == [WANT]


@pytest.mark.parametrize("names", [("prompt_ids", "chosen_ids", "rejected_ids"), ("chosen_ids", "rejected_ids")])
def test_a_plan_file_gives_the_pairs_of_flags(names: tuple[str, ...]) -> None:
    scorer = {"architectures": ["LlamaForSequenceClassification"], "num_labels": 1}
    model = chat_model(config=scorer if len(names) == 2 else None)
    corpus = write_jsonl([{"prompt": TURNS[:1], "chosen": TURNS[1:], "rejected": [assistant("No.")]}])
    run("compile", corpus, *model, "-o", "flags")
    run("compile", corpus, *model, *write_plan("preference", ["prompt", "chosen", "rejected"], *names), "-o", "plan")
    assert records("plan") == records("flags") and tuple(records("plan")[0]) == names


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (("chat", "messages", "input_ids"), "it takes two fields"),
        (("preference", "messages", "a", "b"), "it must be [chosen, rejected]"),
        (("chat", "turns", "input_ids", "labels"), 'has no column "turns"'),
    ],
)
def test_a_plan_that_cannot_be_meant(plan: tuple[str, ...], message: str) -> None:
    assert message in failure("check", write_chats(GREETING), *chat_model(), *write_plan(*plan))
