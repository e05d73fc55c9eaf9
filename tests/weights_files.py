"""Weights files written without PyTorch. Their tensors are holes, so a huge one takes no room."""

import json
import math
import pickle
import struct
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

TYPES = {"F16": ("HalfStorage", 2), "F32": ("FloatStorage", 4), "U8": ("ByteStorage", 1), "I64": ("LongStorage", 8)}
LEGACY_MAGIC, LEGACY_VERSION = 0x1950A86A20F9469CFC6C, 1001


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str = "F16"

    @property
    def n_bytes(self) -> int:
        return math.prod(self.shape) * TYPES[self.dtype][1]


def table(rows: int, dtype: str = "F16") -> Tensor:
    return Tensor((rows, 2), dtype)


def write_safetensors(path: str | Path, tensors: dict[str, Tensor]) -> None:
    header: dict[str, object] = {"__metadata__": {"format": "pt"}}
    end = 0
    for name, tensor in tensors.items():
        header[name] = {"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": [end, end + tensor.n_bytes]}
        end += tensor.n_bytes
    text = json.dumps(header).encode()
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        file.truncate(file.tell() + end)


def _opcodes(value: Any, stored: list[Tensor]) -> bytes:
    """What torch.save's pickler writes. Each tensor is appended to `stored`."""
    if isinstance(value, dict):
        return b"}(" + b"".join(_opcodes(part, stored) for entry in value.items() for part in entry) + b"u"
    if not isinstance(value, Tensor):
        return pickle.dumps(value, 2)[2:-1]
    key, storage_class = str(len(stored)), f"ctorch\n{TYPES[value.dtype][0]}\n".encode()
    stored.append(value)
    kind, *rest = (_opcodes(part, stored) for part in ("storage", key, "cpu", math.prod(value.shape)))
    strides = tuple(math.prod(value.shape[i + 1 :]) for i in range(len(value.shape)))
    view = b"".join(_opcodes(part, stored) for part in (0, value.shape, strides, False))
    return b"ctorch._utils\n_rebuild_tensor_v2\n((" + kind + storage_class + b"".join(rest) + b"tQ" + view + b"}tR"


def write_zip_checkpoint(path: str | Path, root: object) -> None:
    stored: list[Tensor] = []
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", b"\x80\x02" + _opcodes(root, stored) + b".")
        for key, tensor in enumerate(stored):
            archive.writestr(f"archive/data/{key}", b"")
            archive.start_dir += tensor.n_bytes
        archive.writestr("archive/version", b"3\n")


def write_legacy_checkpoint(path: str | Path, root: object) -> None:
    """The format of PyTorch before 1.6."""
    stored: list[Tensor] = []
    with open(path, "wb") as file:
        for value in (LEGACY_MAGIC, LEGACY_VERSION, {"little_endian": True}):
            pickle.dump(value, file, 2)
        file.write(b"\x80\x02" + _opcodes(root, stored) + b".")
        pickle.dump([str(key) for key in range(len(stored))], file, 2)
        for tensor in stored:
            file.write(struct.pack("<q", math.prod(tensor.shape)))
            file.seek(tensor.n_bytes, 1)
        file.truncate()
