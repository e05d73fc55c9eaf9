"""The library's folders form layers, its includes form no circle, and no type name means two things."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from support import ROOT

LIBRARY = ROOT / "libvocab"
SOURCES = {path.relative_to(LIBRARY): path.read_text() for path in LIBRARY.rglob("*") if path.is_file()}

# From the bottom up. A folder may include only itself and those before it.
LAYERS = [
    "include",
    "base",
    "io",
    "parse",
    "jinja",
    "tokenizer",
    "model",
    "schema",
    "diagnostics",
    "formats",
    "chat",
    "encode",
    "histogram",
    "shard",
    "validate",
    "findings",
    "options",
    "plan",
    "checkpoint",
    "run",
    "mix",
    "diff",
    "report",
]


def includes(text):
    names = re.findall(r'^#include "(.+)\.h"', text, re.MULTILINE)
    return [name if "/" in name else f"include/{name}" for name in names]


def test_no_include_points_up():
    assert {path.parts[0] for path in SOURCES} == set(LAYERS)
    upward = [
        f"{path} includes {name}.h"
        for path, text in SOURCES.items()
        for name in includes(text)
        if LAYERS.index(name.split("/")[0]) > LAYERS.index(path.parts[0])
    ]
    assert not upward


def test_no_modules_include_each_other():
    """A module is a header with the source file of the same name."""
    needs = defaultdict(set)
    for path, text in SOURCES.items():
        module = str(path.with_suffix(""))
        needs[module] |= set(includes(text)) - {module}
    assert len(list(TopologicalSorter(needs).static_order())) == len(needs)  # a circle raises, and is named


def test_each_type_name_is_defined_once():
    definitions = defaultdict(list)
    for path, text in SOURCES.items():
        for name in re.findall(r"^(?:typedef (?!struct \w+ \w+;).*[ *]|\} )(vocab_\w+);", text, re.MULTILINE):
            definitions[name].append(str(path))
    assert "vocab_field" in definitions
    assert not {name: paths for name, paths in definitions.items() if len(paths) > 1}
