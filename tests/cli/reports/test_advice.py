"""Each hint's help, followed to the letter, makes the data pass, and offers nothing that would only hide the fault.

tests/pytorch runs the lines on real models.
"""

import itertools
import json
import re
import subprocess
from pathlib import Path

import pytest
from faulty import CASES, grown, labelled, new_head
from small_models import DECODER, ROWS, ids, model
from support import refusal, run, write, write_jsonl


class Dataset(list):
    """As much of `datasets.Dataset` as the advice uses."""

    def map(self, function, input_columns=None):
        return Dataset({**row, **function(row[input_columns] if input_columns else row)} for row in self)

    def remove_columns(self, name):
        return Dataset({key: value for key, value in row.items() if key != name} for row in self)


def through_a_shell(words):
    printed = subprocess.run(["bash", "-c", f"printf '%s\\0' {words}"], capture_output=True, check=True).stdout
    return printed.decode().split("\0")[:-1]


def follow(finding, command):
    """Changes the files as the help says, and gives the command that it calls for."""
    sentence, *lines = finding["help"].split("\n")
    if any("dataset" in line for line in lines):
        names = {"dataset": Dataset(map(json.loads, Path(command[1]).read_text().splitlines()))}
        exec("\n".join(lines), names)
        write_jsonl(names["dataset"], command[1])
    if key := re.search(r"the plan's field (\w+): (.*)", sentence):
        plan = json.loads(Path("plan.json").read_text())
        (field,) = plan["fields"].values()
        field[key[1]] = json.loads(key[2])
        write("plan.json", json.dumps(plan))
    if flag := re.search(r"leave out (--\w+)", sentence):
        at = command.index(flag[1])
        return command[:at] + command[at + 2 :]
    flags = re.search(r"only then pass (--.*)", sentence)
    return [*command, *through_a_shell(flags[1].replace(" N", f" {finding['needs']}"))] if flags else command


def repair_flags(help_text):
    return through_a_shell(re.search(r"; or train on the output of compile with (.*)", help_text)[1])


HINTED = list(itertools.takewhile(lambda case: case != "id-range", CASES))


def test_every_hint_is_followed():
    hints = re.findall(r"^  ([a-z-]+) ", run("explain").stdout.split("Hints")[1], re.MULTILINE)
    assert set(hints) == {case.split(".")[0] for case in HINTED}


# Only the data's owner knows what these should be, so the help prints neither code nor a value.
LEFT_TO_THE_OWNER = {"small-head", "sparse.trained", "off-by-one.plan-sized-by-the-model"}
ONLY_A_FLAG = {"one-based.names"}


@pytest.mark.parametrize("case", [case for case in HINTED if case not in LEFT_TO_THE_OWNER | ONLY_A_FLAG])
def test_the_advice_works(case):
    command = list(CASES[case]())
    finding = refusal(*command)["id-range"]
    assert finding["hint"] == case.split(".")[0]
    if case == "input-only.text":
        write_jsonl([{"input_ids": ids("a a ##c b")}])
    findings = run(*follow(finding, command), "--json").findings
    assert "id-range" not in findings and "fits-only-compiled" not in findings


@pytest.mark.parametrize(
    "case", ["ignore-index", "one-based", "one-based.names", "sparse", "default-head.codes", "too-long"]
)
def test_a_repair_comes_after_the_change_to_the_data_and_its_pass_says_so(case):
    command = CASES[case]()
    (finding,) = refusal(*command).values()
    flags = repair_flags(finding["help"])
    assert "--" not in finding["help"].split("; or train")[0]
    assert "only if your code repairs the data" in run(*command, *flags).stderr.splitlines()[-1]
    (finding,) = refusal("compile", *command[1:], "-o", "out").values()
    assert f"; or pass {flags[0]}" in finding["help"]
    assert "repairs the data" not in run("compile", *command[1:], *flags, "-o", "out").stderr


@pytest.mark.parametrize("case", ["special-id-range", "vocab-exceeds-table.no-corpus"])
def test_the_advice_of_other_findings_works(case):
    command = [*CASES[case](), "--strict"]
    code = case.split(".")[0]
    command = follow(refusal(*command)[code], command)
    assert code not in run(*command, "--allow", "unknown-rate", "--json").findings


@pytest.mark.parametrize("labels", [[1, 2, 3], [0, 4, 9], [1, -1], ["no", "Yes"], [0, 2]])
def test_a_trained_head_is_offered_no_order_of_classes(labels):
    (finding,) = run("check", labelled(labels), *model(), "--strict", "--json", status=1).report["findings"]
    assert "--classes" not in " ".join([finding["help"], *finding["notes"]])


def test_a_class_head_with_no_label_is_not_told_to_mask_the_text():
    command = CASES["small-head"]()
    help_text = refusal(*command)["id-range"]["help"]
    assert "--label" in help_text and "mask" not in help_text
    run(*command, "--label", "rating")


def test_a_resize_fits_data_that_was_not_seen():
    flags = model(DECODER, vocab_size=8)
    command = ["check", write_jsonl([{"input_ids": [9]}]), *flags]
    command = follow(refusal(*command)["id-range"], command)
    write_jsonl([{"input_ids": [ROWS - 1]}])
    run(*command)


@pytest.mark.parametrize("case", ["id-range.no-token", "off-by-one.plan-sized-by-the-model", "default-head.codes"])
def test_no_table_is_grown_for_a_stray_value(case):
    assert not re.search(r"resize|-size|num_labels=", refusal(*CASES[case]())["id-range"]["help"])


@pytest.mark.parametrize(
    "case, is_offered",
    [("too-long.tokenized", True), ("too-long", False), ("too-long.choice", False), ("too-long.with-prompt", False)],
)
def test_packing_is_offered_only_for_a_language_models_rows(case, is_offered):
    command = CASES[case]()
    assert ("--packed" in refusal(*command)["too-long"]["help"]) == is_offered
    if is_offered:
        assert "only if the trainer packs" in run(*command, "--packed").stderr.splitlines()[-1]


def test_sizes_alone_get_no_call_of_transformers():
    assert "\n" not in refusal(*CASES["off-by-one.both-sizes"]())["id-range"]["help"]


def test_names_reach_a_shell_unchanged():
    names = {"a\x1b[2J'b": 1, "$(touch x)\\": 2, "\u202e`c`": 3}
    command = ["check", labelled(names), *model(label2id=names)]
    flags = repair_flags(run(*command, status=1).stderr)
    assert flags[-1] == ",".join(names)
    run(*command, *flags)
    assert not Path("x").exists()


@pytest.mark.parametrize("labels", [(-100, -1, 0), (1, 2, 3, -100), (0, 50, 70, -100)])
def test_a_column_reaches_python_unchanged(labels):
    column = 'a"\n\\b'
    corpus = write_jsonl([{"text": "a", column: label} for label in labels])
    command = ["check", corpus, *new_head(3), "--label", column, "--allow", "no-targets"]
    run(*follow(refusal(*command)["id-range"], command))


@pytest.mark.parametrize(
    "labels, size, hint",
    [
        ([0, -1, -2, 1], 2, None),
        ([0, -1, -2], 3, "sparse"),
        ([1, 3], 3, "one-based"),
        ([2, 3], 3, "sparse"),
        ([0, 1, 2, 7], 3, None),
        ([-1, 0, 1, 2, 3], 3, "off-by-one"),
        ([0, 2**64, 2**65], 3, None),
        (range(100), 3, None),
    ],
)
def test_the_first_hint_that_applies(labels, size, hint):
    assert refusal("check", labelled(labels), *model(), "--head-size", size)["id-range"]["hint"] == hint


@pytest.mark.parametrize(
    "held, hint", [(range(1000, 1020), None), (range(1100, 1115), None), (range(1100, 1116), "wrong-vocab")]
)
def test_a_wrong_vocab_needs_ids_that_are_both_many_and_far(held, hint):
    corpus = write_jsonl([{"input_ids": list(held)}])
    assert refusal("check", corpus, "--embedding-size", 1000)["id-range"]["hint"] == hint


def test_added_tokens_are_known_past_the_bound_of_the_map():
    flags = model(DECODER, grown(*(f"<{i}>" for i in range(1500))), n_positions=2048)
    added = list(range(ROWS, ROWS + 1500))
    assert refusal("check", write_jsonl([{"input_ids": added}]), *flags)["id-range"]["hint"] == "added-token"
    assert refusal("check", write_jsonl([{"input_ids": [*added, 9999]}]), *flags)["id-range"]["hint"] == "wrong-vocab"
