"""Flags, plan files and manifests state one plan, so the same data gets the same verdict through each."""

import json
import random

import pytest
from small_models import CLASSIFIER, DECODER, MASKED, ROWS, SEQ2SEQ, TAGGER, compile_, ids, model
from support import run, write, write_jsonl

# ---- check against verify ----

MODELS = [CLASSIFIER, TAGGER, MASKED, DECODER, SEQ2SEQ]
LOOSE = ("--embedding-size", 64, "--head-size", 64, "--allow", "no-targets", "--allow", "length-mismatch")


def random_rows(rng):
    """Mostly sound records with one set of columns. Each kind of fault is likely in a few datasets."""
    extras = ["decoder_input_ids", "token_type_ids", "attention_mask", "loss_mask", "seq_lengths", "position_ids"]
    columns = [rng.choice(["labels", "label", None]), *(name for name in extras if rng.random() < 0.25)]

    def rarely():
        return rng.random() < 0.08

    def values(n, end):
        return [rng.randrange(end + 3 * rarely()) for _ in range(n + rarely())]

    def row():
        n = rng.randint(13, 15) if rarely() else rng.randint(2, 12)
        made = {
            "labels": [-100] * n if rarely() else values(n, rng.choice([3, ROWS])),
            "label": rng.randrange(5 if rarely() else 3),
            "decoder_input_ids": [rng.randrange(4, ROWS) for _ in range(n + rarely())],
            "token_type_ids": values(n, 2),
            "attention_mask": [1] * (n + rarely()),
            "loss_mask": [0 if rarely() else 1] * (n + rarely()),
            "seq_lengths": [n - 1, 1 + rarely()],
            "position_ids": values(n, 12),
        }
        input_ids = [rng.randrange(4, ROWS + 2 * rarely()) for _ in range(n)]
        return {"input_ids": input_ids, **{name: made[name] for name in columns if name}}

    return [row() for _ in range(rng.randint(1, 6))]


def verdict(*command):
    outcome = run(*command, "--json", status=(0, 1))

    def facts(finding):
        places = [(example["record"], example["position"], example["id"]) for example in finding["examples"]]
        return json.dumps([*(finding[key] for key in ("code", "severity", "field", "hint", "count")), places])

    return outcome.status, sorted(map(facts, outcome.report["findings"]))


def test_check_and_verify_give_the_same_findings():
    codes = set()
    for seed in range(150):
        rng = random.Random(seed)
        flags = [*model(rng.choice(MODELS), name=f"model{seed}")]
        flags += rng.choice([[], [], ["--head-size", 3], ["--max-length", 8], ["--embedding-size", ROWS + 1]])
        rows = random_rows(rng)
        has_labels = "label" in rows[0] or "labels" in rows[0]
        if not has_labels:
            flags += ["--max-length", 12]  # else a compiled folder may be packed, and rows of ids may not
        corpus = write_jsonl(rows)
        labels = ["--label", "label"] if "label" in rows[0] else [] if has_labels else ["--no-label"]
        run("compile", corpus, *LOOSE, *labels, "-o", "out", "--force")
        checked = verdict("check", corpus, *flags, *labels)
        assert verdict("verify", "out", *flags) == checked, f"seed {seed}"
        codes |= {json.loads(finding)[0] for finding in checked[1]} or {"ok"}
    assert codes >= {"ok", "id-range", "too-long", "no-targets", "length-mismatch", "unused-class"}


# ---- A plan file against flags ----

TEXTS = [{"a": "a b", "b": "c d e", "label": "yes", "score": 0.5}, {"a": "f", "b": "g h", "label": "no", "score": 2}]
WORDS = [{"words": ["ab", "c"], "tags": [2, 1]}, {"words": ["d"], "tags": ["no"]}]
TOKENIZED = [{"input_ids": ids("a b c"), "labels": [-100, *ids("b c")], "loss_mask": [0, 1, 1], "seq_lengths": [2, 1]}]
REGRESSOR = {**CLASSIFIER, "id2label": {0: "score"}, "label2id": {"score": 0}}
TEXT = "input_ids: {column: a, encode: subword}"
TASKS = {
    "text": (DECODER, TEXTS, "--text a", [TEXT]),
    "classes": (CLASSIFIER, TEXTS, "--text a", [TEXT, "labels: {column: label, encode: classes}"]),
    "regression": (REGRESSOR, TEXTS, "--text a --label score", [TEXT, "labels: {column: score, encode: floats}"]),
    "the model's task": (REGRESSOR, TEXTS, "--text a --label score", [TEXT, "labels: {column: score, encode: ids}"]),
    "pair": (
        MASKED,
        TEXTS,
        "--text a --text-pair b --no-label",
        ["input_ids: {column: [a, b], encode: subword}", "token_type_ids: {encode: segments}"],
    ),
    "tags": (
        TAGGER,
        WORDS,
        "--words words --label tags",
        ["input_ids: {column: words, encode: pretokenized}", "labels: {column: tags, encode: classes}"],
    ),
    "completion": (DECODER, TEXTS, "--text a --target b", [TEXT, "labels: {column: b, encode: completion}"]),
    "target": (SEQ2SEQ, TEXTS, "--text a --target b", [TEXT, "labels: {column: b, encode: subword}"]),
    "tokenized": (DECODER, TOKENIZED, "", [f"{name}: {{encode: ids}}" for name in TOKENIZED[0]]),
}


def plan(*fields):
    write("plan.yaml", "fields:\n" + "".join(f"  {field}\n" for field in fields))
    return "--plan", "plan.yaml"


@pytest.mark.parametrize("repair", [[], ["--max-length", 5, "--truncate"]], ids=["whole", "truncated"])
@pytest.mark.parametrize(("config", "rows", "flags", "fields"), TASKS.values(), ids=TASKS)
def test_a_plan_file_says_what_flags_do(config, rows, flags, fields, repair):
    def result(*args):
        report = run("check", *args, "--json").report
        return compile_(*args), report["fields"], [finding["code"] for finding in report["findings"]]

    common = [write_jsonl(rows), *model(config), *repair]
    assert result(*common, *plan(*fields)) == result(*common, *flags.split())


def test_a_field_of_any_name_takes_the_table_that_it_states():
    flags = *model(DECODER), *plan("x: {encode: ids, table: embedding}", "y: {encode: ids, table: head}")
    findings = run("check", write_jsonl([{"x": [ROWS, 1], "y": [1]}]), *flags, "--json", status=1).findings
    assert (findings["id-range"]["field"], findings["length-mismatch"]["field"]) == ("x", "y")


def test_a_stated_alignment_and_side_are_stored():
    fields = "x: {encode: ids, table: embedding, side: decoder}", "y: {encode: ids, size: 4, aligned_with: x}"
    corpus = write_jsonl([{"x": [1, 9], "y": [1]}])
    run("compile", corpus, *plan(*fields), "--embedding-size", 10, "--allow", "length-mismatch", "-o", "out")
    flags = model(SEQ2SEQ, model_type="marian", decoder_vocab_size=9, share_encoder_decoder_embeddings=False)
    findings = run("verify", "out", *flags, "--json", status=1).findings
    assert (findings["id-range"]["field"], findings["length-mismatch"]["field"]) == ("x", "y")


def test_aligned_files_are_compared_line_by_line():
    write("x.txt", "1 2\n3 4\n")
    write("y.txt", "0 1\n1\n")
    fields = "x: {file: x.txt, encode: ids, size: 9}", "y: {file: y.txt, encode: ids, size: 2, aligned_with: x}"
    example = run("check", *plan(*fields), "--json", status=1).findings["length-mismatch"]["examples"][0]
    assert (example["file"], example["line"]) == ("y.txt", 2)


@pytest.mark.parametrize("key", [f"size: {ROWS + 1}", "max_length: 13"])
def test_a_plan_cannot_outgrow_its_model(key):
    flags = *model(MASKED), *plan(f"input_ids: {{encode: ids, {key}}}")
    assert "size-conflict" in run("check", write_jsonl([{"input_ids": [4]}]), *flags, "--json", status=1).findings


def test_a_plans_own_vocab_is_compared_with_the_models():
    flags = *model(MASKED), *plan("input_ids: {column: a, encode: words, vocab: [a, b, f]}")
    assert "vocab-mismatch" in run("check", write_jsonl(TEXTS), *flags, "--json", status=1).findings


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (["x: {encode: ids}"], 'field "x": size: it is missing'),
        (["x: {encode: ids, size: 5}"], "plan.yaml has no input_ids to check against --model"),
        ([TEXT, "y: {encode: ids, table: mask, aligned_with: z}"], 'no earlier field is called "z"'),
        ([TEXT, "y: {encode: segments}"], "two columns"),
        ([TEXT, "y: {encode: completion}", "z: {encode: completion}"], 'field "z": aligned_with: it needs an earlier'),
        ([TEXT, "y: {encode: floats, remap: [1]}"], 'remap: it does not apply to "encode: floats"'),
        (["x: {encode: ids, table: embedding, role: label}"], "labels index a head"),
    ],
)
def test_a_plan_that_leaves_doubt_is_refused(fields, message):
    assert message in run("check", write_jsonl(TEXTS), *model(DECODER), *plan(*fields), status=2).stderr
