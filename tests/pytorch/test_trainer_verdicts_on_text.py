"""The same for files of raw text, which are loaded by `datasets` and tokenized as each task's tutorial does."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import datasets
import pytest
from support import run, write
from tiny_models import CLASSES, END, POSITIONS
from trainer_setups import FAILS, REPAIRED, RUNS, SETUPS, tokenizer

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("frozen_imports")]

# ---- What a tutorial maps over its dataset ----


def text(row):
    return tokenizer()(row["text"])


def pair(row):
    return tokenizer()(row["sentence1"], row["sentence2"], return_token_type_ids=True)


def summary(row):
    return tokenizer()(row["text"], text_target=row["summary"])


def completion(row):
    prompt, answer = (tokenizer()(row[name])["input_ids"] for name in ("text", "summary"))
    return {"input_ids": [*prompt, *answer, END], "labels": [-100] * len(prompt) + [*answer, END]}


def tags(row):
    encoded = tokenizer()(row["tokens"], is_split_into_words=True)
    return {**encoded, "labels": [row["ner_tags"][word] for word in encoded.word_ids()]}


@dataclass(frozen=True)
class Task:
    setup: str
    preprocess: Callable = text
    flags: str = ""
    removes_columns: bool = False


TASKS = {
    **{name: Task(name, removes_columns=True) for name in ("causal", "masked")},
    **{name: Task(name) for name in ("classes", "classes-decoder", "regression", "multi-label")},
    "pairs": Task("pairs", pair, "--text sentence1 --text-pair sentence2"),
    "summaries": Task("seq2seq", summary, "--target summary"),
    "completion": Task("completion", completion, "--target summary"),
    "tags": Task("tags", tags, "--words tokens --label ner_tags"),
}

# ---- Files ----


def csv(*lines):
    return {"data.csv": "".join(f"{line}\n" for line in lines)}


def jsonl(*lines):
    return {"data.jsonl": "".join(f"{line}\n" for line in lines)}


def labelled_csv(last):
    return csv("text,label", "w7 w8,0", "w9 w8 w7,1", last)


def labelled_jsonl(last):
    return jsonl('{"text": "w7 w8", "label": 0}', '{"text": "w9 w8 w7", "label": 1}', last)


def tagged(last):
    return jsonl('{"id": "0", "tokens": ["w7", "w8"], "ner_tags": [0, 1], "pos_tags": [22, 42]}', last)


def words(n_words):
    return " ".join(["w7"] * n_words)


LONG = " w7" * 9
CLASSIFIERS = "classes classes-decoder"

TABLE = [
    # Language models
    ("causal masked", "lines", {"data.txt": f"w7 w8 w9{LONG}\n\nw8 w9\n"}, RUNS),
    ("causal masked", "a table", csv("id,title,text", f'7000,w7,"w7 w8,\n w9{LONG}"', "7001,,w8 w9"), RUNS),
    ("causal masked", "metadata", jsonl(f'{{"text": "{LONG}", "meta": {{"id": 7000}}, "url": null}}'), RUNS),
    ("masked", "too long", {"data.txt": words(POSITIONS + 1)}, FAILS),
    ("causal masked", "null text", jsonl(f'{{"text": "{LONG}"}}', '{"text": null}'), FAILS),
    ("causal masked", "text under another name", csv("content", LONG), FAILS),
    ("causal", "a class left over", csv("text,label", f"{LONG},4"), RUNS),
    ("causal", "a class name left over", csv("text,label", f"{LONG},fear"), RUNS),
    ("masked", "one of two classes left over", csv("text,label", f"{LONG},1"), RUNS),
    ("masked", "one of five classes left over", csv("text,label", f"{LONG},4"), "a classifier may start from it"),
    ("causal masked", "no text", jsonl('{"text": ""}', '{"text": " "}'), FAILS),
    # Classifiers
    (CLASSIFIERS, "sound", labelled_csv(f"w7,{CLASSES - 1}"), RUNS),
    (CLASSIFIERS, "sound as JSONL", labelled_jsonl('{"label": 2, "text": "w7"}'), RUNS),
    ("classes", "an index column", csv(",text,label,label_text", "0,w7,0,anger", "1,w8 w9,1,fear"), RUNS),
    ("classes", "as a spreadsheet saves it", csv("\ufefftext,label\r", '"w7, w8","0"\r', "\r", "w9,1\r"), RUNS),
    ("classes", "as labels", csv("text,labels", "w7,0", "w8,1"), RUNS),
    ("classes", "padded label", labelled_csv("w7, 2"), RUNS),
    ("classes", "label with a leading zero", labelled_csv("w7,02"), RUNS),
    ("classes", "a number among the texts", labelled_csv("1984,2"), RUNS),
    ("classes", "longest", labelled_csv(f"{words(POSITIONS)},2"), RUNS),
    (CLASSIFIERS, "too long", labelled_csv(f"{words(POSITIONS + 1)},2"), FAILS),
    (CLASSIFIERS, "class past the head", labelled_csv(f"w7,{CLASSES}"), FAILS),
    ("classes", "class of -1", labelled_csv("w7,-1"), FAILS),
    ("classes regression", "empty label", labelled_csv("w7,"), FAILS),
    ("classes", "label as a float", labelled_csv("w7,2.0"), REPAIRED),
    ("classes", "label as a float in JSONL", labelled_jsonl('{"text": "w7", "label": 2.0}'), REPAIRED),
    ("classes", "label as digits", jsonl('{"text": "w7", "label": "2"}'), FAILS),
    ("classes", "labels as names", csv("text,label", "w7,anger", "w8,fear"), REPAIRED),
    ("classes", "labels as booleans", csv("text,label", "w7,True", "w8,False"), FAILS),
    ("classes", "label under another name", csv("text,rating", "w7,0", "w8,1"), FAILS),
    ("classes", "label in capitals", csv("text,Label", "w7,0", "w8,1"), REPAIRED),
    ("classes", "a space in the header", csv("text, label", "w7, 0", "w8, 1"), REPAIRED),
    ("classes", "empty text", labelled_csv(",2"), REPAIRED),
    ("classes", "a row of empty cells", labelled_csv(","), REPAIRED),
    ("classes", "NA as text", labelled_csv("NA,2"), REPAIRED),
    ("classes", "numbers as texts", csv("text,label", "1984,0", "7,1"), REPAIRED),
    ("classes", "an unquoted comma", labelled_csv("w7, w8,2"), FAILS),
    ("classes", "a repeated header", labelled_csv("text,label"), FAILS),
    ("classes", "no label in a record", labelled_jsonl('{"text": "w7"}'), FAILS),
    ("classes", "no text in a record", labelled_jsonl('{"label": 2}'), FAILS),
    ("classes", "a number as text", labelled_jsonl('{"text": 1984, "label": 2}'), FAILS),
    ("classes", "a list of texts", labelled_jsonl('{"text": ["w7", "w8"], "label": 2}'), FAILS),
    ("classes", "a line cut short", labelled_jsonl('{"text": "w7", "lab'), FAILS),
    ("classes", "a column that starts late", labelled_jsonl('{"text": "w7", "label": 2, "source": "a"}'), RUNS),
    ("classes", "two files", {"a.csv": "text,label\nw7,0\n", "b.csv": "text,label\nw8,1\n"}, RUNS),
    ("classes", "a file with no labels", {"a.csv": "text,label\nw7,0\n", "b.csv": "text\nw8\n"}, FAILS),
    ("regression", "scores", labelled_csv("w7,3.8e0"), RUNS),
    ("regression", "whole scores", labelled_csv("w7,3"), RUNS),
    ("regression", "a score of NaN", labelled_csv("w7,NaN"), FAILS),
    ("regression", "a decimal comma", labelled_csv('w7,"3,8"'), FAILS),
    ("multi-label", "sound", jsonl('{"text": "w7", "labels": [0.0, 1.0, 0.0, 0.0, 1.0]}'), RUNS),
    ("multi-label", "integers", jsonl('{"text": "w7", "labels": [0, 1, 0, 0, 1]}'), REPAIRED),
    ("multi-label", "lists in a table", csv("text,labels", 'w7,"[0.0, 1.0, 0.0, 0.0, 1.0]"'), REPAIRED),
    ("multi-label", "a column for each class", csv("text,anger,fear,joy,love,shame", "w7,0,1,0,0,1"), FAILS),
    ("pairs", "sound", csv("idx,sentence1,sentence2,label", "0,w7,w8 w9,0", "1,w8,w7,4"), RUNS),
    ("pairs", "too long together", csv("sentence1,sentence2,label", f"{words(POSITIONS - 1)},w7 w8,0"), FAILS),
    ("tags", "sound", tagged('{"tokens": ["w9"], "ner_tags": [4]}'), RUNS),
    ("tags", "tag past the head", tagged(f'{{"tokens": ["w9"], "ner_tags": [{CLASSES}]}}'), FAILS),
    ("tags", "a tag missing", tagged('{"tokens": ["w9", "w8"], "ner_tags": [4]}'), FAILS),
    ("tags", "tags as names", jsonl('{"tokens": ["w9"], "ner_tags": ["fear"]}'), REPAIRED),
    ("tags", "lists in a table", csv("tokens,ner_tags", '"[""w7"", ""w8""]","[0, 1]"'), FAILS),
    # Targets
    ("summaries completion", "sound", csv("title,text,summary", "w9,w7 w8 w9,w7", ",w8,w8 w9"), RUNS),
    ("summaries completion", "long target", csv("text,summary", f"w7,{words(POSITIONS + 1)}"), FAILS),
    ("summaries completion", "null target", jsonl('{"text": "w7", "summary": "w8"}', '{"text": "w7"}'), FAILS),
    ("summaries completion", "numbers as targets", csv("text,summary", "w7,42", "w8,-3.5"), REPAIRED),
    ("summaries", "empty targets", jsonl('{"text": "w7", "summary": ""}'), FAILS),
    ("completion", "too long together", csv("text,summary", f"{words(POSITIONS - 1)},w8"), FAILS),
]
CASES = [
    pytest.param(TASKS[task], files, verdict, id=f"{task}: {name}")
    for tasks, name, files, verdict in TABLE
    for task in tasks.split()
]
LOADERS = {".txt": datasets.Dataset.from_text, ".csv": datasets.Dataset.from_csv, ".jsonl": datasets.Dataset.from_json}


def failure(task, paths):
    """Why loading the files, tokenizing them or one step on all the records fails; or None."""
    try:
        loaded = LOADERS[Path(paths[0]).suffix](paths, cache_dir="cache")
        tokenized = loaded.map(task.preprocess, remove_columns=loaded.column_names if task.removes_columns else None)
    except (datasets.exceptions.DatasetsError, IndexError, KeyError, TypeError, ValueError) as error:
        return repr(error)
    return SETUPS[task.setup].failure(tokenized)


@pytest.mark.parametrize(("task", "files", "verdict"), CASES)
def test_the_verdict_is_the_trainers(task, files, verdict, saved):
    paths, setup = [write(name, content) for name, content in files.items()], SETUPS[task.setup]
    arguments = *paths, "--model", saved(setup), *task.flags.split()
    why, outcome = failure(task, paths), run("check", *arguments, status=(0, 1, 2))
    assert bool(why) == (verdict in (FAILS, REPAIRED)), why
    assert (outcome.status == 0) == (verdict in (RUNS, REPAIRED)), f"{why}\n{outcome.stderr}"
    assert ("fits-only-compiled" in outcome.stderr) == (verdict == REPAIRED), why
    if verdict == REPAIRED:
        run("compile", *arguments, "-o", "out")
        run("export", "out", "--format", "arrow", "-o", "exported")
        assert not setup.failure(datasets.load_from_disk("exported"))


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("classes", "input_ids, Label", '"[7, 8]", 1'),
        ("multi-label", "input_ids,labels", '"[7, 8]","[0, 1, 0, 0, 1]"'),
    ],
)
def test_the_printed_repair_of_a_table_makes_it_train(name, header, row, saved):
    path, setup = write("data.csv", f"{header}\n{row}\n"), SETUPS[name]
    finding = run("check", path, "--model", saved(setup), "--json").findings["fits-only-compiled"]
    scope = {"dataset": datasets.Dataset.from_csv(path, cache_dir="cache")}
    assert setup.failure(scope["dataset"])
    exec(finding["help"].partition("\n")[2], scope)
    assert not setup.failure(scope["dataset"])
