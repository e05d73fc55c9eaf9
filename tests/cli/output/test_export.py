"""export: each format's bytes, the choice of type, and publishing whole or not at all."""

import fcntl
import os
import resource
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import long_ids, long_texts
from sample_folders import read_mds
from small_models import DECODER, model
from support import MODEL, TESTDATA, compiled, failure, records, refusal, run, snapshot, write, write_jsonl, write_texts
from token_files import flat, write_datatrove, write_llmc, write_megatron, write_npy, write_raw

FORMATS = ["bin", "npy", "llmc", "megatron", "datatrove", "arrow", "parquet", "mds"]


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    run("compile", write_texts(long_texts(), folder / "a.jsonl"), *MODEL, "--shard-size", "600K", "-o", folder / "out")
    return folder / "out"


def compile_ids(rows, *flags):
    run("compile", write_jsonl(rows), "--embedding-size", 9, *flags, "-o", "out", "--force")
    os.remove("corpus.jsonl")
    return "out"


def read_arrow(folder):
    return pa.ipc.open_stream(f"{folder}/data-00000-of-00001.arrow").read_all()


ROWS_OF = {
    "arrow": lambda folder: read_arrow(folder).to_pylist(),
    "parquet": lambda path: pq.read_table(path, page_checksum_verification=True).to_pylist(),
    "mds": read_mds,
}
with_columns = pytest.mark.parametrize("name", ROWS_OF)


@pytest.mark.parametrize(
    "name, writer, wide",
    [
        ("bin", write_raw, "uint32"),
        ("npy", write_npy, "int64"),
        ("llmc", write_llmc, "uint32"),
        ("megatron", write_megatron, "int32"),
        ("datatrove", write_datatrove, "uint32"),
    ],
)
def test_the_bytes_are_those_of_the_layout(shards, name, writer, wide):
    for dtype, flags in [("uint16", []), (wide, ["--dtype", wide, "--force"])]:
        path = writer(long_ids(), dtype)
        output = run("export", shards, "--format", name, "-o", f"new/{path}", *flags, "--json").report["output"]
        assert sorted(output["files"]) == sorted(map(str, Path("new").iterdir())) and output["dtype"] == dtype
        for file in set(os.listdir("new")) - {"a.ds.metadata"}:
            assert Path("new", file).read_bytes() == Path(file).read_bytes()
        run("verify", f"new/{path}", "--dtype", dtype, *MODEL)


def test_several_folders_are_joined(shards):
    run("export", shards, shards, "--format", "megatron", "-o", "m")
    assert compiled("m") == long_ids() * 2


@with_columns
def test_a_format_with_columns_holds_every_field(shards, name):
    run("export", shards, "--format", name, "-o", "long")
    assert [row["input_ids"] for row in ROWS_OF[name]("long")] == compiled("long") == long_ids()
    rows = [{"input_ids": [], "labels": [], "label": 2}, {"input_ids": [4], "labels": [-100, 1], "label": -100}]
    run("export", compile_ids(rows, "--head-size", 3), "--format", name, "-o", "data")
    assert ROWS_OF[name]("data") == rows
    run("compile", "data", "--embedding-size", 9, "--head-size", 3, "-o", "back")
    assert records("back") == rows


@with_columns
def test_only_a_format_with_columns_holds_floats(name):
    export = ("export", TESTDATA / "golden/v1-wide", "--field", "scores", "-o", "data", "--format")
    assert "floats" in failure(*export, "npy")
    run(*export, name)
    assert [row["scores"] for row in ROWS_OF[name]("data")] == np.float32([[0.1, -2.5], [1e-7, 3]]).tolist()


@with_columns
def test_a_column_cannot_mix_lists_and_bare_values(name):
    compile_ids([{"input_ids": [1], "labels": 1}, {"input_ids": [1], "labels": [1]}], "--head-size", 3)
    assert "mixes lists and bare values" in failure("export", "out", "--format", name, "-o", "data")
    assert os.listdir() == ["out"]


def test_lists_of_lists_go_to_parquet_and_not_to_mds():
    rows = [{"input_ids": [[1, 2], [3]], "label": 1}]
    run("export", compile_ids(rows), "--format", "parquet", "-o", "data")
    assert ROWS_OF["parquet"]("data") == rows
    assert "list of lists" in failure("export", "out", "--format", "mds", "-o", "other")


def test_parquet_has_row_groups_of_its_own_size_on_any_threads(shards):
    for threads in (1, 3):
        run("export", *[shards] * 8, "--format", "parquet", "--threads", threads, "-o", f"{threads}.parquet")
    assert Path("1.parquet").read_bytes() == Path("3.parquet").read_bytes()
    assert pq.read_metadata("1.parquet").num_row_groups == 2
    ids = pq.read_table("1.parquet")["input_ids"].combine_chunks().flatten()
    assert np.array_equal(ids, np.tile(flat(long_ids(), "int32"), 8))


def test_mds_is_cut_into_shards_and_replaces_all_of_an_earlier_export(shards):
    export = ("export", shards, "--format", "mds", "-o", "data")
    files = run(*export, "--shard-size", "256K", "--json").report["output"]["files"]
    assert sorted(files) == sorted(map(str, Path("data").iterdir())) and len(files) > 10
    assert max(map(os.path.getsize, files)) <= 256 << 10 and compiled("data") == long_ids()
    before = snapshot("data")
    run(*export, "--shard-size", "256K", "--resume", "--threads", 1)
    assert "--force" in failure(*export, "--resume") and snapshot("data") == before
    os.remove("data/index.json")
    assert "shard.00000.mds already exists" in failure(*export)
    run(*export, "--force")
    assert sorted(os.listdir("data")) == ["index.json", "shard.00000.mds"]
    assert "does not apply to npy" in failure("export", shards, "--format", "npy", "--shard-size", "1M", "-o", "a")


@pytest.mark.parametrize("name, is_printed", [("parquet", True), ("arrow", True), ("mds", False)])
def test_trls_settings_are_printed_for_packed_rows(name, is_printed):
    for columns in ({}, {"seq_lengths": [1, 1]}):
        outcome = run("export", compile_ids([{"input_ids": [1, 2], **columns}]), "--format", name, "-o", "a", "--force")
        assert ("SFTConfig(max_length=None, packing=False)" in outcome.stderr) == (is_printed and bool(columns))


@pytest.mark.parametrize(
    "name, size, dtype",
    [("bin", 65536, "uint16"), ("bin", 65537, "uint32"), ("megatron", 65499, "uint16"), ("megatron", 65500, "int32")],
)
def test_the_type_follows_the_table(name, size, dtype):
    compile_ids([{"input_ids": [1]}], "--embedding-size", size)
    assert run("export", "out", "--format", name, "-o", "a", "--json").report["output"]["dtype"] == dtype


def test_no_id_is_wrapped_and_no_field_left_out_in_silence():
    compile_ids([{"input_ids": [70000], "labels": [-100, 2]}], "--embedding-size", 70001, "--head-size", 3)
    export = ("export", "out", "-o", "a.npy", "--format")
    assert "labels would be left out" in failure(*export, "npy")
    assert "70000, which does not fit" in failure(*export, "npy", "--field", "input_ids", "--dtype", "uint16")
    assert "-100, which does not fit" in failure(*export, "npy", "--field", "labels", "--dtype", "uint32")
    assert "no negative number" in failure(*export, "llmc", "--field", "labels")
    assert "uint16 or int32" in failure(*export, "megatron", "--field", "input_ids", "--dtype", "int64")
    assert "it has input_ids, labels" in failure(*export, "npy", "--field", "text")
    assert os.listdir() == ["out"]
    run(*export, "npy", "--field", "labels")
    assert np.load("a.npy").tolist() == [-100, 2]


@pytest.mark.parametrize("name", FORMATS)
def test_a_flat_export_warns_of_records_that_run_together(name):
    for rows, is_warned in [([[1, 0], [], [2, 0]], False), ([[1, 0], [2, 0], [3]], name not in ROWS_OF)]:
        compile_ids([{"input_ids": ids} for ids in rows])
        findings = run("export", "out", "--format", name, "-o", "a", "--force", "--json").findings
        assert list(findings) == ["no-separator"] * is_warned


@pytest.mark.parametrize("name", ["parquet", "megatron"])
def test_exported_rows_must_fit_the_position_table_that_they_were_compiled_for(name):
    run("compile", write_texts(["a " * 30]), *model(DECODER), "-o", "out")
    outcome = run("export", "out", "--format", name, "-o", "a", "--json")
    assert ("too-long" in outcome.findings) == bool(outcome.report["conditions"]) == (name == "parquet")


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_export_leaves_what_was_there(shards, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    shutil.copytree(shards, "bad")
    last = max(Path("bad").glob("*.vshard"))
    content = bytearray(last.read_bytes())
    content[len(content) // 3] ^= 1
    last.write_bytes(content)
    run("export", compile_ids([{"input_ids": [1]}]), "--format", name, "-o", "a")
    before = snapshot(".")
    assert "--force" in failure("export", shards, "--format", name, "-o", "a")
    for flags in (["--format", name, "-o", "a", "--force"], ["--format", name, "-o", "new/deep/a"]):
        assert "damaged" in refusal("export", "bad", *flags)
        assert "id-range" in refusal("export", shards, *flags, "--embedding-size", 9)
        assert "too large" in failure("export", shards, *flags, preexec_fn=limit_file_size)
        assert snapshot(".") == before


def test_others_files_and_runs_are_left_alone():
    compile_ids([{"input_ids": [1]}])
    write("data/notes.txt", "mine")
    assert "notes.txt" in failure("export", "out", "--format", "arrow", "-o", "data", "--force")
    assert "not a plain file" in failure("export", "out", "--format", "bin", "-o", "data", "--force")
    write(".a.staging/0.partial", "left by a killed run")
    with open(write(".a.staging/lock", "")) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another run" in failure("export", "out", "--format", "bin", "-o", "a")
    run("export", "out", "--format", "bin", "-o", "a")
    assert Path("a").read_bytes() == flat([[1]], "uint16").tobytes() and not Path(".a.staging").exists()
