"""Writes other tools' token files, from their layouts alone. tests/interop compares with the tools themselves."""

import struct

import numpy as np
from support import write

MEGATRON_TYPES = {"uint8": 1, "int16": 3, "int32": 4, "int64": 5, "uint16": 8}


def flat(records, dtype):
    return np.array([i for record in records for i in record], dtype)


def megatron_index(records, dtype, bounds=None):
    lengths = np.array([len(record) for record in records], "<i4")
    offsets = (np.cumsum(lengths, dtype="<i8") - lengths) * np.dtype(dtype).itemsize
    bounds = np.array(range(len(records) + 1) if bounds is None else bounds, "<i8")
    header = b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, MEGATRON_TYPES[dtype], len(records), len(bounds))
    return header + lengths.tobytes() + offsets.tobytes() + bounds.tobytes()


def write_megatron(records, dtype, prefix="a"):
    write(f"{prefix}.idx", megatron_index(records, dtype))
    return write(f"{prefix}.bin", flat(records, dtype).tobytes())


def write_datatrove(records, dtype, name="a.ds"):
    write(f"{name}.index", np.cumsum([len(record) for record in records], dtype="<u8").tobytes())
    write(f"{name}.metadata", f"gpt2|{np.dtype(dtype).itemsize}\n{sum(map(len, records))}\nsome T")
    return write(name, flat(records, dtype).tobytes())


def write_llmc(records, dtype):
    ids = flat(records, dtype)
    header = [*{"uint16": (20240520, 1), "uint32": (20240801, 7)}[dtype], len(ids)]
    return write("a.bin", np.array(header + [0] * 253, "<i4").tobytes() + ids.tobytes())


def write_npy(records, dtype):
    np.save("a.npy", flat(records, dtype))
    return "a.npy"


def write_raw(records, dtype, name="a.bin"):
    return write(name, flat(records, dtype).tobytes())
