"""A pass has a condition just where load_dataset, asked plainly, gives other records than vocabc read."""

import functools
import json

import datasets
import pytest
import vocabc
from chat_models import assistant, chat_model, user
from support import refusal, run, write, write_jsonl
from trainer_setups import SETUPS

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = [("w7 é", 0), ("w8", 1)]
TABLE = "text,label\nw7 é,0\nw8,1\n"
LINES = '{"text": "w7 é", "label": 0}\n{"text": "w8", "label": 1}\n'
FIRST_LINE, LAST_LINE = LINES.splitlines(keepends=True)
TWO_BATCHES = FIRST_LINE.replace(",", "," + " " * 900_000) * 12 + LAST_LINE
STRING = datasets.Value("string")
FEATURES = datasets.Features(text=STRING, label=datasets.Value("int64"), note=STRING)


def noted(first, later):
    """A table whose second row is the first after load_dataset's first batch."""
    return "text,label,note\n" + f"w7 é,0,{first}\n" * 10_000 + f"w8,1,{later}\n"


def with_notes(first, later):
    return TWO_BATCHES.replace("1}", f'1, "note": {later}}}').replace("0}", f'0, "note": {first}}}')


PLAIN, TOLD, UNTIDY = "loads as it is", "loads with the printed arguments", "must be mended"
TYPED = "loads with features that the user writes"
CASTS = [("a", 1), ("", "-1e-3"), (1, ""), (1, "NA"), (1, " 2"), (1, 2.0), (2.0, 0.5), (1, 2**60 + 1)]
CASTS += [(2**63, 1), (0.5, 2**53), (0.5, "-inf"), (1, "0" * 25 + "1"), ("a", 2**63)]
CHANGES = [("", "a"), (1, "1-2"), (1, 0.5), (1, 2**63), (2**63, -1), (2**63, 0.5), (0.5, 2**53 + 1), ("", 2**60 + 1)]
CHANGES += [(0.5, "."), (0.5, "1e"), ("inf", "a"), (1, f"{2**63}.0"), (2**64, 1), ("a", 2**64), (1, -(2**63) - 1)]


def long_batch(*notes):
    """Its first batch, of which each note fills an equal share, spans several mebibytes. Then comes a text."""
    rows = [f"w7 é,0,{note},{'p' * 400}\n" for note in notes for _ in range(10_000 // len(notes))]
    return "text,label,note,padding\n" + "".join(rows) + "w8,1,a,p\n"


def wide(n_columns, first, later):
    """pandas types the last row apart from the others, if there are 64 columns or more."""
    names, rest = "".join(f",c{i}" for i in range(n_columns - 3)), ",1" * (n_columns - 3)
    return f"text,label,note{names}\n" + f"w7 é,0,{first}{rest}\n" * 8192 + f"w8,1,{later}{rest}\n"


def array(lines):
    return "[" + ",".join(lines.splitlines()) + "]"


def with_columns(first, last):
    return FIRST_LINE.replace("}", f", {first}}}") + LAST_LINE.replace("}", f", {last}}}")


MIXED = with_columns('"note": 1', '"note": "a"')
OTHER_KEYS = with_columns('"note": {"a": 1}', '"note": {"b": 1}')


def keys(numbers, last=1):
    return json.dumps({f"k{i}": 1 for i in numbers} | {"last": last})


NESTED_CASTS = [
    ("[1, 0.5, 3]", "[0.5, 2, 1e+30]"),
    ("[1, 2, 3]", "[1, null, 2.0, -3]"),
    ('["2020-01-01", "soon", "2020-01-01"]', '["a"]'),
    (f"[{keys(range(200))}, {keys(range(200, 400))}]", f"[{keys([900], 0.5)}]"),
    (keys(range(300)), "null"),
    ('["a"]', "[]"),
    ("[0.5, 1]", "[1, 2]"),
    ('{"a": 1, "b": 2}', '{"a": 1}'),
    ("{}", '{"a": 1}'),
    ('[{"a": 1}, {"b": 1}]', '[{"c": [1]}]'),
    ('"a"', "true"),
    ('"a"', '"2020-01-01"'),
    ('"2021-02-29"', '"soon"'),
    ('"2020-02-29"', '"2020-01-01T10:11+0130"'),
    ("[0.5]", f"[{2**60 + 1}, 0.5]"),
]
NESTED_CHANGES = [
    ("[]", '["a"]'),
    ("[1]", "[1, 0.5]"),
    ("[1, 2, 3]", "[1, 0.5, 3]"),
    ("[1, 2, 3]", '[1, "a", 3]'),
    ("[0.5, 2, 3]", "[0.5, [], 3]"),
    ('["2020-01-01"]', '["2020-01-01", "soon", "2020-01-01"]'),
    ("1", 2**63),
    ("[1]", f"[1, {2**63}, 1]"),
    (keys(range(3)), keys(range(300))),
    (keys(range(300)), keys(range(300), "a")),
    ("[[1], []]", '[[], ["a"]]'),
    ('{"a": 1}', '{"a": 1, "b": 2}'),
    ('{"a": {"b": null}}', '{"a": {"b": "c"}}'),
    ('[{"role": "user"}]', '[{"role": "user"}, {"role": "assistant", "tool_calls": []}]'),
    ("[1]", '"a"'),
    ('"a"', "[1]"),
    ("true", '"a"'),
    ('"2020-01-01"', '"soon"'),
    *(('"2020-01-01"', f'"{day}"') for day in ["0000-00-00", "2021-02-29", "2020-01-01T24", "2020-01-01T10+1"]),
    ('"0000-01-01"', "null"),
    ('"9999-12-31T23:59:59-05:00"', "null"),
    ("0.5", 2**60 + 1),
    ("[0.5]", f"[1, {2**53 + 1}]"),
    ("1", f"{2**63}.0"),
]
FILES = [
    ("clean.csv", TABLE, PLAIN),
    ("spreadsheet.csv", "\ufeff" + TABLE.replace("\n", ",\r\n"), PLAIN),
    ("blank lines.csv", "\n \n" + TABLE + "\t\n\n", PLAIN),
    ("old Mac.csv", TABLE.replace("\n", "\r"), PLAIN),
    *((f"delimiter {ord(delimiter)}.csv", TABLE.replace(",", delimiter), TOLD) for delimiter in ";\t|"),
    ("title.csv", 'My reviews\n\n"of\nfilms"\n\n' + TABLE, TOLD),
    ("empty first row.csv", ",\n" + TABLE, TOLD),
    ("title.tsv", "My reviews\n" + TABLE.replace(",", "\t"), TOLD),
    ("no header.csv", TABLE.partition("\n")[2], TOLD, "--columns", "text,label"),
    ("GLUE.tsv", 'text\tlabel\tnote\nw7 é\t0\t"a\nw8\t1\tb\n', TOLD, "--format", "tsv-unquoted"),
    ("Windows.csv", TABLE.replace(",", ";").encode("cp1252"), TOLD, "--encoding", "cp1252"),
    ("wide.csv", TABLE.encode("utf-16"), TOLD, "--encoding", "utf-16"),
    ("trailing comma.csv", TABLE.replace("0", "0,"), UNTIDY),
    ("later trailing comma.csv", TABLE.replace("1", "1,"), UNTIDY),
    ("empty row.csv", TABLE + ",\n", UNTIDY),
    ("decimal comma.csv", TABLE.replace("1", '"1,0"'), UNTIDY),
    ("carriage return.csv", TABLE.replace(" ", "\r"), UNTIDY),
    ("joined.csv", TABLE.replace("w8", "\ufeffw8"), UNTIDY),
    *((f"{first} then {later}.csv", noted(first, later), PLAIN) for first, later in CASTS),
    *((f"{first} then {later}.csv", noted(first, later), TOLD) for first, later in CHANGES),
    ("unsigned, negative, then floats.csv", long_batch(*[2**63, -1] * 5, *[0.5] * 10), TYPED),
    ("unsigned and negative.csv", long_batch(2**63, -1), PLAIN),
    ("past 64 bits, then text.csv", long_batch(2**64, "a"), PLAIN),
    ("63 columns.csv", wide(63, 1, "a"), PLAIN),
    ("64 columns.csv", wide(64, 1, "a"), TYPED),
    ("64 columns of numbers.csv", wide(64, 1, 0.5), PLAIN),
    ("64 columns with gaps.csv", wide(64, "", "a"), PLAIN),
    ("a long number among texts.csv", noted("a", f"{2**64}\nw8,1,b"), PLAIN),
    ("large ids with gaps.csv", noted("", f"{2**60 + 1}\nw8,1,"), PLAIN),
    ("a boolean then text.csv", noted("True", "a"), TOLD),
    ("booleans.csv", noted("True", "false"), PLAIN),
    ("double spaced.csv", noted("1" + " " * 200, 0.5).replace("w7 é,0,1", "", 1).replace("\n", "\n\n"), PLAIN),
    ("both.csv", noted("", "a").replace(",", ";"), TOLD),
    ("in the first batch.csv", noted("", "a").replace("w7 é,0,\n", "", 1), PLAIN),
    ("clean.jsonl", "\ufeff" + LINES + "\n", PLAIN),
    ("Latin.jsonl", LINES.encode("latin1"), TOLD, "--encoding", "latin1"),
    ("joined.jsonl", LINES.replace("\n", "\n\ufeff", 1), UNTIDY),
    ("NaN.jsonl", LINES.replace("}", ', "meta": {"score": NaN}}'), UNTIDY),
    ("NaN in a list.jsonl", LINES.replace("}", ', "scores": [0.5, NaN, 0.5]}'), UNTIDY),
    ("NaN.json", "[" + LINES.replace("}", ', "score": NaN}').replace("\n", ",", 1) + "]", PLAIN),
    ("repeated key.jsonl", LINES.replace("}", ', "id": 1, "id": 2}'), UNTIDY),
    ("repeated inner key.jsonl", LINES.replace("}", ', "meta": [{"id": 1, "id": 2}]}'), UNTIDY),
    ("one key in two objects.jsonl", LINES.replace("}", ', "meta": [{"text": 1}, {"text": 2}]}'), PLAIN),
    ("surrogate.jsonl", LINES.replace("}", ', "title": "\\ud83d"}'), UNTIDY),
    ("hash.jsonl", LINES.replace("}", f', "hash": {2**127}}}'), UNTIDY),
    *((f"number {n}.jsonl", LINES.replace("}", f', "n": {n}}}'), UNTIDY) for n in [2**64, -(2**63) - 1, "1e400"]),
    *(
        (f"number {n}.jsonl", LINES.replace("}", f', "n": {n}}}'), PLAIN)
        for n in [2**64 - 1, -(2**63), "1.7e308", "1e-400"]
    ),
    ("hash.json", array(LINES.replace("}", f', "hash": {2**64}}}')), UNTIDY),
    ("NUL in a key.jsonl", with_columns('"n\\u0000": 1', '"n": 1'), UNTIDY),
    ("mixed.jsonl", MIXED.replace("\n", "\r\n"), PLAIN),
    ("mixed with a blank line.jsonl", MIXED + "\n", UNTIDY),
    ("mixed with two returns.jsonl", MIXED.replace("\n", "\r\r\n"), UNTIDY),
    ("mixed after a space.json", " " + array(MIXED), UNTIDY),
    ("other keys and long in escapes.jsonl", OTHER_KEYS.replace('"b": 1', f'"b": "{"é" * 200_000}"'), UNTIDY),
    ("other keys and long.jsonl", OTHER_KEYS.replace('"b": 1', f'"b": "{"a" * 900_000}"'), PLAIN),
    ("mixed in a long batch.jsonl", MIXED.replace("\n", "\n" + FIRST_LINE * 300_000, 1), PLAIN),
    ("a list far apart.jsonl", MIXED.replace('"a"', "[1]").replace("\n", "\n" + FIRST_LINE * 12_000, 1), PLAIN),
    ("long and mixed.json", array(with_columns('"note": [1]', f'"note": {json.dumps(["a"] * 300_000)}')), UNTIDY),
    ("other keys with a blank line.jsonl", OTHER_KEYS + "\n", PLAIN),
    ("other keys and a late blank line.jsonl", with_notes("{}", "{}") + "\n", UNTIDY),
    ("agent.jsonl", OTHER_KEYS.replace('"note"', '"type": "a", "payload"'), TOLD),
    ("no agent.jsonl", with_columns(*['"type": "a", "payload": {"a": 1}'] * 2), PLAIN),
    ("long numbers.jsonl", LINES.replace("}", f', "hash": {2**63 - 1}, "p": -0.00012345678901234567}}'), PLAIN),
    ("text then a number.jsonl", with_notes('"a"', 1), PLAIN),
    ("a number then null.jsonl", with_notes(1, "null"), PLAIN),
    ("null then text.jsonl", with_notes("null", '"a"'), TOLD),
    ("a fraction.jsonl", with_notes(1, 0.5), TOLD),
    *((f"cast {i}.jsonl", with_notes(*notes), PLAIN) for i, notes in enumerate(NESTED_CASTS)),
    *((f"change {i}.jsonl", with_notes(*notes), TYPED) for i, notes in enumerate(NESTED_CHANGES)),
    ("late key.jsonl", TWO_BATCHES.replace("1}", '1, "note": "web"}'), TOLD),
    ("late key.json", "[" + TWO_BATCHES.replace("1}", '1, "note": "web"}').replace("0}\n", "0},") + "]", PLAIN),
]


def loaded_rows(path, *_, **arguments):
    """The first and the last, and how many there are."""
    builder = "json" if ".json" in path else "csv"
    try:
        dataset = datasets.load_dataset(builder, data_files=path, split="train", cache_dir="cache", **arguments)
        return [(row.get("text"), row.get("label")) for row in (dataset[0], dataset[-1])], len(dataset)
    except (datasets.exceptions.DatasetsError, ValueError, OverflowError, ImportError):
        return None


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


@pytest.mark.parametrize("case", FILES, ids=lambda case: case[0])
def test_the_condition_is_the_loaders(case, saved):
    name, content, expected, *flags = case
    path = write(name, content)
    outcome = run("check", path, "--model", saved(SETUPS["classes"]), *flags, "--json")
    as_read = ROWS, outcome.report["records"]
    assert (loaded_rows(path) == as_read) == (not outcome.report["conditions"]) == (expected == PLAIN)
    if expected == TOLD:
        scope = {"load_dataset": functools.partial(loaded_rows, path), "features": FEATURES}
        exec(outcome.findings["fits-only-compiled"]["help"].partition("\n")[2], scope)
        assert scope["dataset"] == as_read


TEXTS = [
    ("12", "007"),
    ("+1", ".5"),
    ("True", "false"),
    ("True", "1"),
    ("2020-01-01", "2020-01-02 10"),
    ("2020-01-01T10:11:12Z", "2020-01-01T10:11+01:00"),
    ("2020-01-01", "2020-01-01T10:11:12.5"),
    ("2020-01-01", "2020-01-01 was a day"),
]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("texts", TEXTS, ids=" and ".join)
def test_texts_that_load_as_another_type(texts, suffix, saved):
    dataset, path = datasets.Dataset.from_dict({"text": texts, "label": [0, 1]}), f"texts.{suffix}"
    builder = suffix.removesuffix("l")
    getattr(dataset, f"to_{builder}")(path)
    loaded = datasets.load_dataset(builder, data_files=path, split="train", cache_dir="cache")
    conditions = run("check", path, "--model", saved(SETUPS["classes"]), "--json").report["conditions"]
    assert (not conditions) == isinstance(loaded[0]["text"], str)


def test_texts_that_a_later_batch_respells(saved):
    path = write("texts.csv", "text,label\n" + "w7,0\n" * 10_000 + "007,1\n")
    assert loaded_rows(path)[0][-1] == ("7", 1)
    assert run("check", path, "--model", saved(SETUPS["classes"]), "--json").report["conditions"]


def test_types_that_are_mixed_far_apart(saved):
    """Whether it loads, fails or crashes depends on Arrow's threads, so the loader is not asked."""
    path = write("mixed.jsonl", MIXED.replace("\n", "\n" + FIRST_LINE * 12_000, 1))
    outcome = run("check", path, "--model", saved(SETUPS["classes"]), "--json")
    assert 'or cast: "note"' in outcome.findings["fits-only-compiled"]["help"]


@pytest.mark.parametrize("answer", ["2", " true", "[1]", "two", "[a] or b"])
@pytest.mark.parametrize("question", ["Sky?", [{"type": "text", "text": "Sky?"}]], ids=["text", "parts"])
def test_an_answer_that_loads_as_json(question, answer):
    chat_model()
    path = write_jsonl([{"messages": [user(question), assistant(answer)]}])
    (row,) = datasets.load_dataset("json", data_files=path, split="train", cache_dir="cache")
    outcome = run("check", path, "--model", "model", "--json")
    assert (row["messages"][1]["content"] == answer) == ("fits-only-compiled" not in outcome.findings)


def test_a_line_past_what_pyarrow_27_reads(saved):
    """Other releases load it, so the loader is not asked."""
    path = write("long.jsonl", LINES.replace("}", f', "note": "{"a" * 10**6}"}}'))
    outcome = run("check", path, "--model", saved(SETUPS["classes"]), "--json")
    assert "over a megabyte" in json.dumps(outcome.findings["fits-only-compiled"])


def encoded(*names):
    return datasets.Dataset.from_dict({"text": ["w7"] * len(names), "label": names}).class_encode_column("label")


def test_splits_whose_classes_were_encoded_apart(saved):
    """The test split lacks a class, so its "c" gets the id that "b" has in training."""
    flags = "--model", saved(SETUPS["classes"])
    splits = datasets.DatasetDict(train=encoded("a", "b", "c"), test=encoded("a", "c"))
    splits.save_to_disk("apart")
    assert "vocab-mismatch" in str(vocabc.check(splits, model=flags[1]))
    scope = {"dataset": splits, "label2id": {"a": 0, "b": 1, "c": 2}}
    exec(refusal("check", "apart", *flags)["vocab-mismatch"]["help"].partition("\n")[2], scope)
    assert list(scope["dataset"]["test"]["label"]) == [0, 2]
    scope["dataset"].save_to_disk("aligned")
    run("check", "aligned", *flags)


def test_a_card_names_the_classes(saved):
    folder = saved(SETUPS["classes"])
    with open(f"{folder}/config.json") as config:
        names = list(json.load(config)["id2label"].values())[::-1]
    card = datasets.info.DatasetCardData()
    features = datasets.Features(text=STRING, label=datasets.ClassLabel(names=names))
    datasets.info.DatasetInfosDict(default=datasets.DatasetInfo(features=features)).to_dataset_card_data(card)
    write("set/README.md", f"---\n{card}\n---\n")
    write("set/train.jsonl", LINES)
    assert datasets.load_dataset("set", split="train", cache_dir="cache").features["label"].names == names
    assert "vocab-mismatch" in refusal("check", "set", "--model", folder)
