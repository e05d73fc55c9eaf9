"""Writes and reads folders of MDS and litdata, from their layouts alone. tests/interop compares with the libraries."""

import json
import struct
from pathlib import Path

import numpy as np
import xxhash
import zstandard
from support import write


def shard_of(samples, settings=b""):
    offsets = np.cumsum([4 * (len(samples) + 2) + len(settings), *map(len, samples)], dtype="<u4")
    return struct.pack("<I", len(samples)) + offsets.tobytes() + settings + b"".join(samples)


def sample_of(cells, sizes):
    head = [len(cell) for cell, size in zip(cells, sizes, strict=True) if not size]
    return np.array(head, "<u4").tobytes() + b"".join(cells)


def ndarray(values, dtype):
    """MDS's, with the narrowest length."""
    length = np.min_scalar_type(len(values)).type(len(values))
    return bytes([4 + length.itemsize // 2]) + length.tobytes() + np.array(values, dtype).tobytes()


def write_mds(shards, columns, folder="mds", compress=False, hashed=False):
    """A shard is a list of samples, and a sample a list of encoded cells. A column is an encoding and a size."""
    encodings, sizes = zip(*columns.values(), strict=True)
    entries = []
    for number, samples in enumerate(shards):
        name, plain = f"shard.{number:05}.mds", shard_of([sample_of(cells, sizes) for cells in samples], b"{}")
        write(f"{folder}/{name}{'.zstd' * compress}", zstandard.compress(plain) if compress else plain)
        entries.append(
            {"column_encodings": encodings, "column_names": list(columns), "column_sizes": sizes}
            | {"format": "mds", "version": 2, "samples": len(samples), "compression": "zstd:3" if compress else None}
            | {"raw_data": {"basename": name, "hashes": {"xxh64": xxhash.xxh64_hexdigest(plain)} if hashed else {}}}
            | {"zip_data": {"basename": f"{name}.zstd"} if compress else None}
        )
    write(f"{folder}/index.json", json.dumps({"shards": entries, "version": 2}))
    return folder


def write_mds_tokens(shards, **options):
    cells = [[[ndarray(ids, "<i4")] for ids in records] for records in shards]
    return write_mds(cells, {"tokens": ("ndarray:int32", None)}, **options)


def read_mds(folder):
    """The rows of an export, whose arrays have lengths of 32 bits."""
    rows = []
    for entry in json.loads(Path(folder, "index.json").read_text())["shards"]:
        shard = Path(folder, entry["raw_data"]["basename"]).read_bytes()
        assert (len(shard), xxhash.xxh64_hexdigest(shard)) == (
            entry["raw_data"]["bytes"],
            entry["raw_data"]["hashes"]["xxh64"],
        )
        for start in np.frombuffer(shard, "<u4", entry["samples"], 4).tolist():
            at = start + 4 * entry["column_sizes"].count(None)
            rows.append({})
            for name, encoding in zip(entry["column_names"], entry["column_encodings"], strict=True):
                is_array = encoding.startswith("ndarray:")
                (n_values,) = struct.unpack_from("<I", shard, at + 1) if is_array else (1,)
                values = np.frombuffer(shard, encoding.removeprefix("ndarray:"), n_values, at + 5 * is_array)
                rows[-1][name] = values.tolist() if is_array else values.item()
                at += 5 * is_array + values.nbytes
    return rows


def framed(samples):
    """litdata's chunk with each sample in a zstd frame. The table of frames is left blank."""
    offsets = np.cumsum([0, *map(len, samples)], dtype="<u4").tobytes()
    header = b"LDFZ01\0\0" + struct.pack("<HHIII", 1, 0, len(samples), 1, len(samples))
    return header + offsets + bytes(24 * len(samples)) + b"".join(map(zstandard.compress, samples))


def write_litdata(chunks, folder="lit", loader="TokensLoader", level=None):
    """Each chunk is a list of records, which are stored as uint16."""
    is_bare = loader == "TokensLoader"
    stores = {None: shard_of, "chunk": lambda samples: zstandard.compress(shard_of(samples)), "batch": framed}
    entries = []
    for number, records in enumerate(chunks):
        samples = [sample_of([np.array(ids, "<u2").tobytes()], [is_bare]) for ids in records]
        name = Path(write(f"{folder}/chunk-0-{number}.bin", stores[level](samples))).name
        n_ids = sum(map(len, records)) if is_bare else None
        entries.append({"chunk_bytes": 0, "chunk_size": len(records), "dim": n_ids, "filename": name})
    config = {"compression": level and "zstd", "compression_level": level, "data_format": ["no_header_numpy:5"]}
    config["data_spec"] = json.dumps([1, {"type": None, "context": None, "children_spec": []}])
    write(f"{folder}/index.json", json.dumps({"chunks": entries, "config": config}))
    return folder
