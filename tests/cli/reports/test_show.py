"""dump --show and --limit."""

import json
import os
import pty
import subprocess

import pytest
from support import MODEL, REVIEWS, command_line, failure, records, reference_ids, run, write, write_jsonl
from tokenizers import Tokenizer, models

A, B, C = reference_ids(["Who?\n", "Me.", " And you?"])


def shown(rows, *flags):
    run("compile", write_jsonl(rows), *(flags or (*MODEL, "--head-size", 4096)), "-o", "out")
    return run("dump", "out", "--show").stdout


def ignored(ids):
    return [-100] * len(ids)


@pytest.mark.parametrize(
    "targets",
    [
        {"labels": ignored(A) + B + ignored(C)},
        {"assistant_masks": [0] * len(A) + [1] * len(B) + [0] * len(C)},
        {"labels": ignored(A) + B + C, "completion_mask": [1] * len(A + B) + [0] * len(C)},
    ],
    ids=["labels", "mask", "both"],
)
def test_targets_are_marked(targets):
    record = "  input_ids:\n    Who?\\n\n    ⟦Me.⟧ And you?\n"
    assert shown([{"input_ids": A + B + C, **targets}] * 2) == f"record 0\n{record}\nrecord 1\n{record}"


def test_labels_that_are_not_the_input_are_shown_apart():
    text = shown([{"input_ids": A + [B[0]] * len(B), "labels": ignored(A) + B}])
    assert text.count("⟦") == 1 and text.endswith(f"  labels:\n    [… {len(A)} ids …]⟦Me.⟧\n")


def test_both_answers_of_a_pair_are_targets():
    text = shown([{"prompt_ids": A, "chosen_ids": B, "rejected_ids": C}], *MODEL)
    assert text == "record 0\n  prompt_ids:\n    Who?\\n\n  chosen_ids:\n    ⟦Me.⟧\n  rejected_ids:\n    ⟦ And you?⟧\n"


def test_classes_are_named_and_ids_without_a_vocab_are_numbers():
    flags = ["--embedding-size", 9, "--head-size", 2, "--classes", "no,yes"]
    assert (
        shown([{"input_ids": [7, 8], "label": "yes"}], *flags) == "record 0\n  input_ids:\n    7 8\n  label:\n    yes\n"
    )


def test_users_text_stays_text():
    assert shown([{"text": "é\x1b[2J\r\u202e⟦x⟧\nrecord 1"}], *MODEL) == (
        "record 0\n  input_ids:\n    é\\x1b[2J\\r\\u202e\\u27e6x\\u27e7\\n\n    record 1\n"
    )


@pytest.mark.parametrize(
    "tokens, text",
    [
        (["▁no", "t", "▁so", "<0xC3>", "<0xA9>"], " not soé"),
        (["no", "##t", "so"], "not so"),
        (["no", "t</w>", "so</w>"], "not so "),
        (["not", "so"], "not so"),
    ],
)
def test_tokens_are_joined_as_their_vocab_spells_them(tokens, text):
    vocab = write("v.json", Tokenizer(models.WordLevel({t: i for i, t in enumerate(tokens)}, tokens[0])).to_str())
    row = {"input_ids": list(range(len(tokens)))}
    assert shown([row], "--vocab", vocab, "--embedding-size", len(tokens)) == f"record 0\n  input_ids:\n    {text}\n"


@pytest.mark.parametrize("no_color, marked", [("", "\x1b[32m⟦Me.⟧\x1b[0m\r\n"), ("1", " ⟦Me.⟧\r\n")])
def test_a_terminal_gets_colour(no_color, marked):
    shown([{"input_ids": A + B, "labels": ignored(A) + B}])
    screen, device = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run(command_line("dump", "out", "--show"), stdout=device, env=env, check=True)
    assert os.read(screen, 4096).decode().endswith(marked)
    os.close(screen)
    os.close(device)


def test_limit():
    run("compile", REVIEWS, *MODEL, "-o", "out", "--shard-size", "4K")
    every = records("out")
    for limit in (0, 2, len(every) - 1, len(every) + 1):
        assert [json.loads(line) for line in run("dump", "out", "--limit", limit).stdout.splitlines()] == every[:limit]
    assert run("dump", "out", "--show", "--limit", 2).stdout.count("  input_ids:\n") == 2
    assert "whole number" in failure("dump", "out", "--limit", "-1")
    assert "--show" in failure("dump", "out", "--show", "--decode")
