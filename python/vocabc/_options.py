"""Turns keyword arguments into the library's options. The library supplies the list of options."""

import datetime
import difflib
import functools
import itertools
import json
import numbers
import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from . import _library as c
from ._modules import describe_model, is_live_model
from ._vocabs import is_live_vocab, save_vocab
from ._wrappers import own_tokenizer


@functools.cache
def _options() -> dict[str, Any]:
    found = itertools.takewhile(bool, map(c.option_at, itertools.count()))
    return {option.contents.name.decode().replace("-", "_"): option.contents for option in found}


def _find(keyword: str) -> Any:
    if keyword not in _options():
        nearest = difflib.get_close_matches(keyword, _options(), n=1)
        raise TypeError(f"there is no option {keyword}" + "".join(f"; did you mean {name}?" for name in nearest))
    return _options()[keyword]


def _temporary_folder(cleanup: ExitStack) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="vocabc-")))


def _list_classes(classes: Iterable[Any], cleanup: ExitStack) -> str:
    """The value of --classes: the names with commas between, or a file if some name would not survive that."""
    names = [str(name.item() if hasattr(name, "item") else name) for name in classes]
    if not any("," in name or name.startswith("@") or name != name.strip() for name in names):
        return ",".join(names)
    file = _temporary_folder(cleanup) / "classes.json"
    file.write_text(json.dumps(names))
    return f"@{file}"


def _flag_values(keyword: str, value: Any, cleanup: ExitStack) -> list[Any]:
    """The values to set the option to: several, for a flag that may be repeated."""
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    if keyword in ("allow", "stop_token", "template_var") and is_many:
        return list(value)
    if keyword == "template_var" and isinstance(value, Mapping):
        return [f"{name}={json.dumps(given)}" for name, given in value.items()]
    if keyword == "date" and isinstance(value, datetime.date):
        return [f"{value:%Y-%m-%d}"]
    if keyword == "classes" and is_many and not isinstance(value, set | frozenset):  # a set has no order
        return [_list_classes(value, cleanup)]
    if keyword == "vocab" and is_live_vocab(value):
        return [save_vocab(value, _temporary_folder(cleanup))]
    if keyword == "dtype" and not isinstance(value, str):
        import numpy

        return [numpy.dtype(value).str]
    return [value]


def _as_argument(keyword: str, option: Any, value: Any) -> bytes | None:
    """The value as it would be typed on the command line; None for a flag without one."""
    if value is True and (not option.value_name or option.value_is_optional):
        return None
    if option.value_name and isinstance(value, str | bytes | os.PathLike):
        return c.c_string(value)
    if option.value_name and isinstance(value, numbers.Number) and value is not True:
        return str(value).encode()
    wanted = option.value_name.decode() if option.value_name else "True or False"
    raise TypeError(f"{keyword} takes {wanted}, not {type(value).__name__}")


def is_given(value: object) -> bool:
    """None and False leave an option out."""
    return value is not None and value is not False


def set_options(job: c.Handle, keywords: Mapping[str, Any], cleanup: ExitStack) -> None:
    """`cleanup` removes the temporary files in which objects, such as a tokenizer, are handed to the library."""
    has_vocab = is_given(keywords.get("vocab")) or is_given(keywords.get("plan"))
    if not has_vocab and is_live_model(keywords.get("model")):
        keywords = {**keywords, "vocab": own_tokenizer(keywords["model"])}
    for keyword, given in keywords.items():
        option = _find(keyword)
        if keyword == "model" and is_live_model(given):
            c.job_describe_model(job, describe_model(given))
        elif is_given(given):
            for value in _flag_values(keyword, given, cleanup):
                c.job_set(job, option.name, _as_argument(keyword, option, value))
