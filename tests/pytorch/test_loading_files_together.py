"""No plain pass for files that load_dataset cannot load together. Each file is a batch, so small ones will do."""

import json
import random

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import vocabc
from support import run, write
from trainer_setups import SETUPS

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def is_plain(saved, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda *paths: not run("check", *paths, "--model", saved(SETUPS["classes"]), "--json").report["conditions"]


def loads(builder, *paths):
    try:
        splits = datasets.load_dataset(builder, data_files=list(paths) or None, cache_dir="cache")
        return all(row["text"] == "w7" and row["label"] in (0, 1) for split in splits.values() for row in split)
    except (datasets.exceptions.DatasetsError, ValueError, TypeError, OverflowError, NotImplementedError, KeyError):
        return False


def lines(*notes):
    return "".join(f'{{"text": "w7", "label": {i % 2}, "note": {note}}}\n' for i, note in enumerate(notes))


def array(*notes):
    return "[" + ",\n".join(lines(*notes).splitlines()) + "]"


def table(*notes):
    return "text,label,note\n" + "".join(f"w7,{i % 2},{note}\n" for i, note in enumerate(notes))


# ---- Text ----

PAIRS = {
    "a long list of other items": ("json", array([1], [1]), array([1], [0.5] * 300_000), False),
    "a later array after a BOM": ("json", array(1, 1), "\ufeff" + array(1, 1), False),
    "a first array after a BOM": ("json", "\ufeff" + array(1, 1), array(1, 1), True),
    "an empty array first": ("json", "[]", array(1, 1), False),
    "an empty array last": ("json", array(1, 1), "[]", True),
    "only NaN first": ("json", array("NaN", "NaN"), array(1, 1), False),
    "an array after lines": ("json", lines(1, 1), array(1, 0.5), False),
    "arrays of one record": ("json", array(0.5), array(1), False),
    "lines after a BOM": ("jsonl", lines(1, 1), "\ufeff" + lines(1, 1), True),
    "mixed lines after a BOM": ("jsonl", lines(1, '"a"'), "\ufeff" + lines(1, 1), False),
    "a blank file first": ("jsonl", "\n", lines(1, 1), False),
    "an empty file first": ("jsonl", "", lines(1, 1), True),
    "lines of one record": ("jsonl", lines(0.5), lines(1), True),
    "tables of one row": ("csv", table(1), table(2), True),
    "tables of one row that differ": ("csv", table(0.5), table(1), False),
}


@pytest.mark.parametrize("name", PAIRS)
def test_two_files(name, is_plain):
    suffix, first, later, expected = PAIRS[name]
    paths = write(f"a.{suffix}", first), write(f"b.{suffix}", later)
    assert loads(suffix.removesuffix("l"), *paths) == is_plain(*paths) == expected


@pytest.mark.parametrize("listed", [None, ["test", "train"]], ids=["by name", "by a card"])
@pytest.mark.parametrize("has_fraction", ["train", "test"])
def test_the_split_that_is_read_first_gives_the_types(listed, has_fraction, is_plain):
    for split in ("train", "test"):
        write(f"set/{split}.jsonl", lines(1, 0.5 if split == has_fraction else 1))
    if listed:
        files = [{"split": split, "path": f"{split}.jsonl"} for split in listed]
        write("set/README.md", f"---\nconfigs:\n- config_name: default\n  data_files: {json.dumps(files)}\n---\n")
    assert loads("set") == is_plain("set") == (has_fraction == (listed or ["train"])[0])


EDGES = [2**53, 2**53 + 1, 2**63 - 1, -(2**63), -(2**63) - 1, 2**63, 2**64 - 1, 2**64]
NUMBERS = [*EDGES, 1, -7, "-0", 2.0, 0.5, "1e3", "1e400", f"{2**63}.0", f"{10**25}.0"]
CELLS = [*NUMBERS, "", "NA", "True", "tRue", "a", "inf", " inf", "+1", " 2", "1.", ".", "-", ".5", "1e", ".e3", "007"]
STRINGS = ["a", "1", "[1]", "\ud83d", "2020-01-01", "2020-02-30", "0000-01-01", "2020-01-01T10:11+01:00"]
ATOMS = [*NUMBERS, "null", "true", "NaN", *map(json.dumps, STRINGS)]


def random_value(rng, atoms, depth=0):
    inner = [random_value(rng, atoms, depth + 1) for _ in range(rng.randrange(3) if depth < 2 else 0)]
    members = ", ".join(f'"{key}": {value}' for key, value in zip(rng.sample("abc", len(inner)), inner, strict=True))
    return rng.choice([f"[{', '.join(map(str, inner))}]", f"{{{members}}}", *rng.choices(atoms, k=5)])


def random_file(rng, suffix, values):
    notes = rng.choices(values, k=rng.choice([1, 2, 2, 3]))
    text = table(*notes) if suffix == "csv" else array(*notes) if suffix == "json" else lines(*notes)
    return rng.choices(["", "\ufeff", "\n"], [20, 1, 1])[0] + text + rng.choices(["", "\n"], [9, 1])[0]


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl"])
def test_random_files(suffix, is_plain):
    n_plain = n_failing = 0
    for seed in range(200):
        rng = random.Random(seed)
        values = rng.sample(CELLS if suffix == "csv" else ATOMS, 2)
        if suffix != "csv":
            values = [random_value(rng, values) for _ in range(2)]
        texts = [random_file(rng, suffix, values) for _ in range(rng.choice([1, 2, 2, 3]))]
        paths = [write(f"{seed}-{i}.{suffix}", text) for i, text in enumerate(texts)]
        passes, fails = is_plain(*paths), not loads(suffix.removesuffix("l"), *paths)
        assert not (passes and fails), texts
        n_plain += passes
        n_failing += fails
    assert n_plain > 80
    assert n_failing > 10


# ---- Parquet and Arrow ----


def columnar(name, note, **options):
    rows = pa.table({"text": ["w7", "w7"], "label": [0, 1], "note": note})
    if name.endswith(".parquet"):
        pq.write_table(rows, name, **options)
    else:
        with pa.ipc.new_stream(name, rows.schema) as writer:
            writer.write(rows)
    return name


MAP = pa.map_(pa.string(), pa.int64())
TYPES = [MAP, pa.list_(pa.struct({"a": MAP})), pa.uuid(), pa.json_(), pa.binary(16), pa.list_view(pa.int8())]
TYPES += [pa.decimal32(5, 2), pa.decimal128(38, 32), pa.decimal256(50, 2), pa.fixed_shape_tensor(pa.float32(), [2])]
TYPES += [pa.timestamp("ns", "UTC"), pa.large_list(pa.string_view()), pa.dictionary(pa.int8(), pa.string())]


@pytest.mark.parametrize("builder", ["parquet", "arrow"])
@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_types_that_datasets_lacks(kind, builder, is_plain):
    path = columnar(f"a.{builder}", pa.nulls(2, kind))
    assert loads(builder, path) == is_plain(path)


def test_a_uuid_that_only_parquet_declares(is_plain, saved):
    path = columnar("a.parquet", pa.nulls(2, pa.uuid()), store_schema=False)
    assert not loads("parquet", path)
    assert not is_plain(path)
    assert 'or cast: "note"' in str(vocabc.check(path, model=saved(SETUPS["classes"])))


def test_the_file_with_another_type_is_named(saved):
    paths = [columnar(f"{name}.parquet", note) for name, note in zip("abc", [[1, 2], ["a", "b"], [1, 2]], strict=True)]
    found = run("check", *paths, "--model", saved(SETUPS["classes"]), "--json").findings["fits-only-compiled"]
    assert found["examples"][0]["file"] == "b.parquet"


def test_a_repeated_name(is_plain):
    pq.write_table(pa.table([["w7"], [0], [1], [1]], names=["text", "label", "note", "note"]), "a.parquet")
    assert not loads("parquet", "a.parquet")
    assert not is_plain("a.parquet")


def test_an_empty_row_group(is_plain):
    pq.write_table(pq.read_table(columnar("a.parquet", [1, 2])).slice(0, 0), "b.parquet")
    assert not loads("parquet", "a.parquet", "b.parquet")
    assert not is_plain("a.parquet", "b.parquet")


def test_an_arrow_file_with_a_footer(is_plain):
    rows = pq.read_table(columnar("a.parquet", [1, 2]))
    with pa.ipc.new_file("a.arrow", rows.schema) as writer:
        writer.write(rows)
    assert loads("arrow", "a.arrow")
    assert is_plain("a.arrow")


# Each has values that only a type at least as wide can hold.
COLUMNS = [
    pa.nulls(2),
    *(pa.array([-(2 ** (bits - 1)), 2 ** (bits - 1) - 1], f"int{bits}") for bits in (8, 16, 32, 64)),
    *(pa.array([0, 2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)),
    *(pa.array([0.5, 1], kind) for kind in ("float32", "float64")),
    *(pa.array(["a", "b"], kind) for kind in ("string", "large_string")),
    pa.array(["a", "b"]).dictionary_encode(),
    pa.array([[], []]),
    *(pa.array([[1, 2], [3, 4]], kind(pa.int64())) for kind in (pa.list_, pa.large_list)),
    pa.array([{"a": 1}, {"a": 2}]),
    pa.array([{"b": "c", "a": 1}, None]),
]


@pytest.mark.parametrize("first", COLUMNS, ids=lambda column: str(column.type))
def test_casts_to_the_first_files_types(first, is_plain):
    for i, later in enumerate(COLUMNS):
        paths = columnar(f"a{i}.parquet", first), columnar(f"b{i}.parquet", later)
        assert loads("parquet", *paths) == is_plain(*paths), later.type
