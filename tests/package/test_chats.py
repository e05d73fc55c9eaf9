"""Chats in Python's own lists and dicts, and the options for them."""

import datetime
import json

import vocabc
from chat_models import GREETING, call, chat_model, marked, user


def test_rows_keep_their_order_of_keys_their_types_and_their_nulls() -> None:
    chat_model()
    arguments = [{"a": 1, "b": None, "c": 1e21}, {"c": "x", "a": 2.5}]
    vocabc.compile([{"messages": [user("Sky?"), call(each)]} for each in arguments], "out", model="model")
    assert [text.split("«")[1] for text in marked()] == [f"weather{json.dumps(each)}<|end|>»" for each in arguments]


def test_python_takes_a_dict_of_variables_and_a_date() -> None:
    chat_model("{{ think }} {{ strftime_now('%a %d %b %Y') }}<|end|>")
    options = {"template_var": {"think": False}, "date": datetime.date(2024, 2, 29), "stop_token": ["<|end|>"]}
    report = vocabc.compile([{"messages": GREETING}], "out", model="model", train_on="all", **options)
    assert marked() == ["«False Thu 29 Feb 2024<|end|>»"] and json.loads(report.json)["chats"]["date"] == "2024-02-29"
