"""The command line: help, flags as people type them, and mistakes that get a way out."""

import re

import pytest
from support import MODEL, REVIEWS, ROOT, TESTDATA, VOCAB, dump, failure, reference_ids, run, write

COMMANDS = ["compile", "check", "trace", "verify", "export", "merge", "diff", "inspect", "dump", "explain"]
CHECK = ("check", REVIEWS, *MODEL)


def test_the_version():
    assert re.fullmatch(r"vocabc \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples_and_a_manual(command):
    page = run(command, "--help").stdout
    assert page == run("help", command).stdout == run(command, "-h").stdout
    assert f"  {command} " in run("--help").stdout
    options, examples = page.split("Options:")[1].split("Examples:")
    flags = set(re.findall(r"--[a-z-]+", options))
    assert f"vocabc {command} " in examples and set(re.findall(r"--[a-z-]+", examples)) <= flags
    rows = re.findall(r"^\| `[^`]*?(--[a-z-]+).* \| (.*) \|$", (ROOT / "docs/reference/options.md").read_text(), re.M)
    assert {flag for flag, commands in rows if command in commands.split(", ")} == flags - {"--help"}
    assert max(map(len, page.splitlines())) <= 80


@pytest.mark.parametrize("size", ["50257", "50,257", "50_257", " 50257\r", "050257"])
def test_a_size_as_it_is_pasted(size):
    for flag in (["--embedding-size", size], [f"--embedding-size={size}"]):
        assert run("check", REVIEWS, "--vocab", VOCAB, *flag, "--json").report["fields"]["input_ids"]["size"] == 50257


@pytest.mark.parametrize("size", ["0", "-5", "50.257", "5,0257", "50 257", "50k", "5e4", "0x10", "16777217", 2**64 + 9])
def test_a_size_that_is_in_doubt_is_refused(size):
    assert f'from 1 to 16777216, not "{size}"' in failure(*CHECK, "--embedding-size", size)


@pytest.mark.parametrize("size, n_shards", [("1", 3), ("1K", 2), ("1 kb", 2), ("1KiB", 2), ("1,024", 2), ("1g", 1)])
def test_a_shard_closes_with_the_unit_that_takes_it_past_the_size(size, n_shards):
    corpus = write("a.txt", "a\n" * 512)
    outcome = run("compile", corpus, corpus, corpus, *MODEL, "--shard-size", size, "-o", "out", "--json")
    assert outcome.report["output"]["shards"] == n_shards


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "no command"),
        (["complie"], "did you mean compile?"),
        (["--frobnicate"], "--help"),
        (["check", "--embedding-size", 9], "no corpus"),
        (["check", "", *MODEL], "path is empty"),
        (["check", REVIEWS, "--embedding-size", 9], "--vocab"),
        (["compile", REVIEWS, *MODEL], "-o"),
        (["compile", REVIEWS, *MODEL, "-o", ""], "needs a value"),
        (["compile", REVIEWS, *MODEL, "-o", "out", "--shard-size", "1.5G"], "such as 256M"),
        (["compile", REVIEWS, *MODEL, "-o", "out", "--shard-size", "99999999999999G"], "such as 256M"),
        ([*CHECK, "--embeding-size", 9], "did you mean --embedding-size?"),
        ([*CHECK, "--embedding_size", 9], "did you mean --embedding-size?"),
        ([*CHECK, "--head", 9], "did you mean --head-size?"),
        ([*CHECK, "-json"], "did you mean --json?"),
        ([*CHECK, "--force"], "--force does not apply to check"),
        ([*CHECK, "-o", "out"], "-o does not apply to check"),
        ([*CHECK, "--json=yes"], "takes no value"),
        ([*CHECK, "--label"], "--label needs a value"),
        ([*CHECK, "--label", "--json"], "--label needs a value"),
        ([*CHECK, "--ignore-index", 0], "--label"),
        ([*CHECK, "--device", "gpu"], "auto|cuda|cpu"),
        ([*CHECK, "--format", "xml"], "one of jsonl, json, csv"),
        ([*CHECK, "--encoding", "klingon"], "iconv -l"),
        ([*CHECK, "--dtype", "float32"], "such as uint16"),
        ([*CHECK, "--dtype", "uint16"], "--dtype is for files of bare ids"),
        ([*CHECK, "--split", "train"], "--split is for a datasets folder"),
        ([*CHECK, "--records", "file"], "--records is for plain text"),
        ([*CHECK, "--threads", 0], "from 1 to 1024"),
        ([*CHECK, "--vocab", "absent.json"], "absent.json"),
        (["trace", "train.py", "--epochs", 3], "python -m vocabc trace"),
        (["trace", "--json", "-m", "train", "--help"], "python -m vocabc trace"),
        (["verify"], "no folder"),
        (["verify", "out", "--text", "text"], "does not apply to verify"),
        (["verify", TESTDATA / "golden/v1-text", "--drop-bad"], "does not apply to a compiled folder"),
        (["verify", REVIEWS, "--embedding-size", 9], 'no column "input_ids"'),
        (["export", TESTDATA / "golden/v1-text", "--format", "bin"], "-o"),
        (["export", TESTDATA / "golden/v1-text", "-o", "a"], "--format with one of bin, npy"),
        (["dump"], "one folder"),
        (["inspect", "a", "b"], "one folder"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(words, message):
    outcome = run(*words, status=2)
    assert message in outcome.stderr
    assert (outcome.stdout, outcome.stderr.count("\n")) == ("", 1)


def test_two_dashes_end_the_options():
    run("compile", *MODEL, "-o", "out", "--", write("--force", "a"))
    assert dump("out") == reference_ids(["a"])


def test_an_optional_value_needs_an_equals_sign():
    run("compile", "--append-eos=<|endoftext|>", write("a.txt", "a"), *MODEL, "-o", "out")
    assert dump("out") == reference_ids(["a<|endoftext|>"])
    assert "--append-eos='<|endoftext|>'" in failure("check", "--append-eos", "<|endoftext|>", "a.txt", *MODEL)


@pytest.mark.parametrize("corpus", ['{"id": 1, "meta": {"review": "a"}}', "id,meta.review,mota\n1,a,b\n"])
def test_a_misspelt_column_gets_the_nearest(corpus):
    command = ["check", write("a.jsonl" if corpus[0] == "{" else "a.csv", corpus), *MODEL, "--text"]
    assert '; did you mean "meta.review"?' in failure(*command, "meta.reveiw")
    assert "did you mean" not in failure(*command, "sentence")


@pytest.mark.parametrize("flag", ["--text", "--text-pair", "--words", "--target", "--label", "--split"])
def test_a_flag_that_selects_data_is_given_once(flag):
    assert f'{flag} was given twice, as "a" and "b"' in failure("check", REVIEWS, *MODEL, flag, "a", f"{flag}=b")


def test_an_export_takes_one_field():
    assert "--field was given twice" in failure("export", "out", "--field", "input_ids", "--field", "labels")
