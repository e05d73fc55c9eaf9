"""The plug-in's batches are the same whether or not other threads read ahead, and they do read ahead."""

import random
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import VOCABC

COMPARE = VOCABC.with_name("compare-ahead")
LITTLE, MUCH = 2**18, 2**27  # bytes ahead: tasks of a few pages, and tasks of many row groups
COLUMNS = ["text", "label", "word", "meta.inner.name", "ids", "nested", "words"]


def table(n_rows=6000):
    rng = random.Random(n_rows)

    def some(value):
        return None if rng.random() < 0.1 else value

    def several(make, most):
        return some([make() for _ in range(rng.randrange(most))])

    def row():
        return {
            "text": some(rng.randbytes(rng.randrange(300)).hex()),
            "unread": rng.random(),
            "label": some(rng.randrange(5)),
            "word": rng.choice(["good", "bad", ""]),
            "meta": some({"other": 1, "inner": some({"name": some(str(rng.random()))})}),
            "ids": several(lambda: some(rng.randrange(50000)), 3000 if rng.random() < 0.01 else 30),
            "nested": several(lambda: several(lambda: rng.randrange(9), 5), 5),
            "words": several(lambda: "w" * rng.randrange(20), 10),
        }

    return pa.Table.from_pylist([row() for _ in range(n_rows)])


@pytest.fixture(scope="module")
def rows():
    return table()


def compare(path, n_bytes_ahead, columns=COLUMNS):
    """The number of batches, how many of them the plain way read, and the ending."""
    done = subprocess.run([COMPARE, path, str(n_bytes_ahead), *columns], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    n_batches, n_ahead, ending = done.stdout.strip().split(" ", 2)
    return int(n_batches), int(n_batches) - float(n_ahead), ending


def write_parquet(rows, **options):
    pq.write_table(rows, "rows.parquet", **{"data_page_size": 2000, "write_batch_size": 37} | options)
    return "rows.parquet"


def write_ipc(rows, writer, compression=None, n_batch_rows=20):
    with writer("rows.arrow", rows.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
        out.write_table(rows, n_batch_rows)
    return "rows.arrow"


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("n_group_rows", [6000, 2500, 40])
@pytest.mark.parametrize(
    "options",
    [
        {"use_dictionary": False, "compression": "none"},
        {"use_dictionary": ["label", "word"], "compression": "zstd", "write_page_checksum": True},
        {"dictionary_pagesize_limit": 5000},
        {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY", "label": "DELTA_BINARY_PACKED"}},
    ],
)
def test_parquet_pages(rows, version, n_group_rows, options):
    path = write_parquet(rows, data_page_version=version, row_group_size=n_group_rows, **options)
    for n_bytes_ahead, columns in [(MUCH, COLUMNS), (4 * LITTLE, COLUMNS), *((LITTLE, [name]) for name in COLUMNS)]:
        n_batches, n_plain, ending = compare(path, n_bytes_ahead, columns)
        assert (n_plain, ending) == (0, "OK") and n_batches >= 6000 / n_group_rows


def test_a_dictionary_counts_toward_what_a_run_holds(rows):
    path = write_parquet(rows.select(["text"]), dictionary_pagesize_limit=2**30)
    n_batches, n_plain, _ = compare(path, 2 * LITTLE)
    assert n_plain == n_batches and compare(path, 16 * LITTLE) == (n_batches, 0, "OK")


def test_rows_far_heavier_than_their_dictionarys_mean_are_read_plainly():
    path = write_parquet(pa.table({"text": [str(i) if i % 10 == 0 else "a" * 2000 for i in range(5000)]}))
    assert compare(path, LITTLE) == (1, 1, "OK") and compare(path, MUCH) == (1, 0, "OK")


def test_a_column_that_cannot_be_read_ahead_leaves_the_others_so(rows):
    rows = rows.select(["text", "meta"]).append_column("word", rows["word"].dictionary_encode())
    path = write_parquet(rows, row_group_size=100, use_dictionary=False)
    assert compare(path, MUCH, ["word", "text"]) == compare(path, MUCH, ["text", "meta"]) == (60, 30, "OK")


def test_a_column_waits_twice_as_long_after_each_failure():
    texts = [f"{i}" * (10**6 if i < 10 else 100) for i in range(40)]
    path = write_parquet(pa.table({"text": texts}), row_group_size=1, use_dictionary=False)
    assert compare(path, LITTLE) == (40, 1 + 2 + 4 + 8, "OK")


def test_empty_row_groups_are_passed(rows):
    with pq.ParquetWriter("rows.parquet", rows.schema) as out:
        for n_rows in (0, 500, 0, 0, 700, 0):
            out.write_table(rows[:n_rows])
    assert compare("rows.parquet", MUCH) == (2, 0, "OK")


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.binary(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())], ids=str
)
@pytest.mark.parametrize("most_dictionary_bytes", [5000, 2**30])
def test_other_types_of_text(rows, kind, most_dictionary_bytes):
    path = write_parquet(pa.table({"text": rows["text"].cast(kind)}), dictionary_pagesize_limit=most_dictionary_bytes)
    assert compare(path, LITTLE)[2] == "OK"


def test_a_page_that_does_not_fit_is_read_plainly_and_the_next_group_ahead_again():
    texts = [f"{i}" * (10**6 if i == 1500 else 100) for i in range(3000)]
    path = write_parquet(pa.table({"text": texts}), row_group_size=1000, use_dictionary=False)
    n_batches, n_plain, ending = compare(path, LITTLE)
    assert 0 < n_plain < n_batches - 2 and ending == "OK"


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
@pytest.mark.parametrize("n_bytes_ahead", [LITTLE, MUCH])
def test_arrow_batches_after_the_first(rows, writer, compression, n_bytes_ahead):
    assert compare(write_ipc(rows, writer, compression), n_bytes_ahead) == (300, 1, "OK")


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_batches_far_heavier_than_they_are_stored_make_tasks_shorter(writer):
    rows = pa.table({"text": ["a"] * 20 + ["a" * 2000] * 6000})
    n_batches, n_plain, ending = compare(write_ipc(rows, writer, "zstd"), LITTLE)
    assert (n_batches, ending) == (301, "OK") and 1 < n_plain < 10


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_light_dictionaries_are_shared_and_heavy_ones_keep_to_one_thread(rows, writer):
    for name, n_plain in [("word", 1), ("text", 300)]:
        path = write_ipc(pa.table({name: rows[name].dictionary_encode()}), writer)
        assert compare(path, MUCH) == (300, n_plain, "OK")


@pytest.mark.parametrize("as_delta", [False, True])
def test_a_dictionary_that_changes_ends_reading_ahead(as_delta):
    kind, options = pa.dictionary(pa.int64(), pa.string()), pa.ipc.IpcWriteOptions(emit_dictionary_deltas=as_delta)
    with pa.ipc.new_stream("rows.arrow", pa.schema({"word": kind}), options=options) as out:
        for words in [["a", "b"]] * 10 + [["a", "b", "c"] if as_delta else ["c", "a"]] * 5:
            out.write_batch(pa.record_batch({"word": pa.DictionaryArray.from_arrays([0, len(words) - 1], words)}))
    assert compare("rows.arrow", MUCH) == (15, 6, "OK")


DAMAGED = {
    "parquet": lambda rows: write_parquet(rows, row_group_size=300, compression="none"),
    "parquet v2": lambda rows: write_parquet(rows, data_page_version="2.0", write_page_checksum=True),
    "file": lambda rows: write_ipc(rows, pa.ipc.new_file, "lz4"),
    "stream": lambda rows: write_ipc(rows, pa.ipc.new_stream, "zstd"),
    "categories": lambda rows: write_ipc(pa.table({"word": rows["word"].dictionary_encode()}), pa.ipc.new_stream),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_damage_ends_both_ways_alike(rows, kind):
    path = Path(DAMAGED[kind](rows[:700].drop_columns(["text"])))
    whole, rng, endings = path.read_bytes(), random.Random(kind), set()
    for _ in range(40):
        at, noise = rng.randrange(len(whole)), rng.randbytes(rng.choice([1, 1, 8, 300]))
        path.write_bytes(whole[:at] + noise + whole[at + len(noise) :])
        endings.add(compare(path, LITTLE * 2)[2])
    assert len(endings) > 1


@pytest.mark.parametrize("ending", [-8, -9, -2000])
def test_a_stream_that_is_cut_fails_after_its_whole_batches(rows, ending):
    path = Path(write_ipc(rows, pa.ipc.new_stream))
    path.write_bytes(path.read_bytes()[:ending])
    n_batches, n_plain, problem = compare(path, MUCH)
    assert (n_batches, n_plain) == (300 - (ending < -8), 1) and problem.startswith("Invalid")
