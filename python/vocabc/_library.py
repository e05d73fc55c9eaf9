"""libvocab's public headers, as ctypes sees them. Every call releases the GIL."""

import ctypes
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint32
from ctypes import c_uint64 as c_u64
from typing import Any

from ._errors import exception_for
from ._urls import redact

pointer = ctypes.c_void_p

lib = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libvocabc.so"))


def struct(**members: Any) -> Any:
    return type("struct", (Structure,), {"_fields_": list(members.items())})


Failure = struct(code=c_int, os_error=c_int, text=c_char * 2048)
Option = struct(name=c_char_p, value_name=c_char_p, help=c_char_p, commands=c_uint, value_is_optional=c_bool)
Ticks = struct(n_bytes_done=c_u64, n_bytes_total=c_u64, n_records=c_u64, first_error=c_char_p, notice=c_char_p)
Tensor = struct(name=c_char_p, n_rows=c_u64, use=c_int)
Model = struct(name=c_char_p, config=c_char_p, origin=c_char_p, tensors=POINTER(Tensor), n_tensors=c_size_t)
FieldInfo = struct(
    name=c_char_p,
    n_values=c_u64,
    longest=c_u64,
    n_rows=c_uint32,
    is_label=c_bool,
    is_float=c_bool,
    is_row_lengths=c_bool,
)
Slice = struct(first=c_u64, n_values=c_uint32, is_scalar=c_bool)
Ids = struct(at=pointer, n=c_size_t, type=c_int)
Bins = struct(n_rows=c_uint32, has_ignore=c_bool, ignore=c_int64)
Tally = struct(n_ids=c_u64, n_ignored=c_u64, n_offenders=c_u64, first_offender=c_u64)

ProgressFunction = CFUNCTYPE(c_bool, pointer, POINTER(Ticks))
WriteFunction = CFUNCTYPE(c_bool, pointer, pointer, c_size_t)


def bind(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = lib[name]
    function.restype, function.argtypes = result, parameters
    return function


def checked(name: str, *parameters: Any) -> Callable[..., None]:
    """A function whose last parameter is a vocab_error, as one that raises."""
    function = bind(name, c_int, *parameters, POINTER(Failure))

    def call(*arguments: Any) -> None:
        failure = Failure()
        if status := function(*arguments, failure):
            raise exception_for(status, failure.os_error, failure.text.decode(errors="replace"))

    return call


class Handle:
    """Owns what a C function puts in `out`, and keeps alive what that needs."""

    def __init__(self, free: Callable[..., Any], *needs: object, address: int | None = None) -> None:
        self._as_parameter_ = pointer(address)
        self.out = ctypes.byref(self._as_parameter_)
        self._free = free
        self._needs = needs

    def __del__(self) -> None:
        self._free(self._as_parameter_)


def c_string(text: str | bytes | os.PathLike[str]) -> bytes:
    """Every name reaches the library through here, and so a URL does without its secrets."""
    encoded = os.fsencode(redact(os.fsdecode(text)))
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def take_text(address: int | None) -> str:
    """Reads and frees a string that is the caller's."""
    if not address:
        raise MemoryError
    try:
        return ctypes.string_at(address).decode(errors="replace")
    finally:
        _free(address)


_free = ctypes.CDLL(None).free  # the process's own, which may not be libc's
_free.restype, _free.argtypes = None, (pointer,)

version: str = bind("vocab_version", c_char_p)().decode()

option_at = bind("vocab_option_at", POINTER(Option), c_size_t)
job_new = bind("vocab_job_new", pointer)
job_free = bind("vocab_job_free", None, pointer)
job_add_input = checked("vocab_job_add_input", pointer, c_char_p)
job_add_table = checked("vocab_job_add_table", pointer, c_char_p, pointer, pointer)
job_set = checked("vocab_job_set", pointer, c_char_p, c_char_p)
job_describe_model = checked("vocab_job_describe_model", pointer, POINTER(Model))
job_on_progress = bind("vocab_job_on_progress", None, pointer, ProgressFunction, pointer)
arrow_use = checked("vocab_arrow_use", pointer)

report_free = bind("vocab_report_free", None, pointer)
report_text = bind("vocab_report_text", pointer, pointer, c_bool)
report_json = bind("vocab_report_json", pointer, pointer)
report_html = bind("vocab_report_html", pointer, pointer)
job_check_page = checked("vocab_job_check_page", pointer, c_char_p)
report_save_html = checked("vocab_report_save_html", pointer, c_char_p)
explain = checked("vocab_explain", c_char_p, pointer)

diff_vocabs = checked("vocab_diff_vocabs", c_char_p, c_char_p, pointer)
diff_free = bind("vocab_diff_free", None, pointer)
diff_ok = bind("vocab_diff_ok", c_bool, pointer)
diff_text = bind("vocab_diff_text", pointer, pointer)
diff_json = bind("vocab_diff_json", pointer, pointer)

dataset_open = checked("vocab_dataset_open", c_char_p, pointer)
dataset_free = bind("vocab_dataset_free", None, pointer)
dataset_records = bind("vocab_dataset_records", c_u64, pointer)
dataset_field_at = bind("vocab_dataset_field_at", c_bool, pointer, c_size_t, POINTER(FieldInfo))
cursor_open = checked("vocab_cursor_open", pointer, pointer)
cursor_free = bind("vocab_cursor_free", None, pointer)
cursor_locate = checked("vocab_cursor_locate", pointer, c_u64, POINTER(Slice))
cursor_read = checked("vocab_cursor_read", pointer, c_size_t, c_u64, c_size_t, pointer)
cursor_positions = checked("vocab_cursor_positions", pointer, c_size_t, c_u64, c_size_t, pointer)

_COUNTING = (POINTER(Ids), POINTER(Bins), pointer, POINTER(Tally))
histogram = checked("vocab_histogram", *_COUNTING)
histogram_cuda = checked("vocab_histogram_cuda", POINTER(pointer), pointer, *_COUNTING)
histogram_cuda_add = checked("vocab_histogram_cuda_add", POINTER(pointer), pointer, *_COUNTING)
