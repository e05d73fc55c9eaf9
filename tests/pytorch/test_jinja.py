"""Our Jinja gives the bytes and generation spans that transformers gives, or refuses. JINJA_SEEDS=N tries more."""

import collections
import datetime
import importlib.util
import json
import os
import random
import struct
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import support
from jinja import generators
from transformers.utils import chat_template_utils

N_SEEDS = int(os.environ.get("JINJA_SEEDS", "1000"))
NOT_COMPILED, RENDERED, RAISED, FAILED, UNSUPPORTED = range(-1, 4)
TRL_TEMPLATES = sorted(Path(importlib.util.find_spec("trl").origin).with_name("chat_templates").glob("*.jinja"))

pytestmark = pytest.mark.filterwarnings("ignore:invalid escape sequence")


@pytest.fixture(autouse=True)
def fixed_date(monkeypatch):
    class Fixed(datetime.datetime):
        @classmethod
        def now(cls):
            return cls(2024, 9, 4)

    monkeypatch.setattr(chat_template_utils, "datetime", Fixed)


def ours(cases):
    """For each template and each of its sets of variables, in one list: [outcome, text, span...]."""
    lines = "".join(json.dumps([template, *variables]) + "\n" for template, variables in cases)
    program = support.VOCABC.with_name("render-templates")
    printed = subprocess.run([program], input=lines.encode(), stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def theirs(template, variables):
    """As ours gives it; or the exception."""
    variables = {"messages": None, "tools": None, "documents": None, "add_generation_prompt": None, **variables}
    try:
        compiled = chat_template_utils._compile_jinja_template(template)
        text, spans = chat_template_utils._render_with_assistant_indices(compiled, **variables)
    except Exception as error:
        return error
    return [RENDERED, text, *([len(text[:at].encode()) for at in span] for span in spans)]


def compare(cases):
    """Requires that what we render or raise is what transformers does. Counts the rest by message, in two kinds."""
    n_rendered, refused, failed = 0, collections.Counter(), collections.Counter()
    each = [(template, one) for template, variables in cases for one in variables]
    for (template, variables), got in zip(each, ours(cases), strict=True):
        want = theirs(template, variables)
        if got[0] == RENDERED:
            assert got == want, (template, variables)
            n_rendered += 1
            continue
        assert got[1].startswith("template:")
        if got[0] == RAISED:
            assert type(want).__name__ == "TemplateError" and str(want).split("\n")[0][:20] in got[1], (
                template,
                variables,
            )
        elif not isinstance(want, Exception):
            (failed if got[0] == FAILED else refused)[got[1].split(": ", 1)[1]] += 1
    return n_rendered, refused, failed


def test_every_template_of_trl_on_random_chats():
    assert len(TRL_TEMPLATES) > 100
    chance = random.Random(0)
    cases = [(path.read_text(), [generators.chat(chance) for _ in range(N_SEEDS // 100)]) for path in TRL_TEMPLATES]
    n_rendered, refused, failed = compare(cases)
    assert not refused and not failed
    assert n_rendered > len(cases) * (N_SEEDS // 100) // 2


def test_random_templates():
    chances = [random.Random(seed) for seed in range(N_SEEDS)]
    cases = [(generators.template(chance), [generators.variables(chance) for _ in range(3)]) for chance in chances]
    n_rendered, refused, failed = compare(cases)
    assert n_rendered > 1.5 * N_SEEDS
    assert refused.total() < n_rendered / 10, refused
    # We run lazy filters at once, and so may meet an error in an item that Python never asks for.
    assert failed.total() < n_rendered / 100, failed


def test_templates_with_a_character_changed():
    """So that what Jinja's lexer or parser refuses, ours does too."""
    cases = []
    for seed in range(N_SEEDS):
        chance = random.Random(seed)
        text = generators.template(chance, "<statement>", depth=3)
        at = chance.randrange(len(text) + 1)
        changed = text[:at] + chance.choice(["", *"{}%#-+()[],:.|='\"\\ \n0e*"]) + text[at + chance.randrange(2) :]
        cases.append((changed, [generators.variables(chance)]))
    assert compare(cases)[0] > N_SEEDS / 10


def test_floats():
    chance = random.Random(0)
    numbers = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(5000)]
    numbers += [2.0**power for power in range(-1074, 1024)]
    numbers += [float(f"{digits}e{power}") for digits in (1, 1.25, 9.999999999999998) for power in range(-9, 25)]
    assert compare([("{{ x }} {{ x|tojson }}", [{"x": numbers}])])[0] == 1


def test_every_character():
    known = [chr(c) for c in range(sys.maxunicode) if unicodedata.category(chr(c)) not in ("Cn", "Cs", "Co")]
    whole = "{{ [x] }}{{ x|tojson }}{{ x|tojson(true) }}{{ x.split() }}{{ x.splitlines() }}"
    assert compare([(whole, [{"x": "".join(known)}])])[0] == 1

    cased = [c for c in known if c.upper() != c or c.lower() != c or c.title() != c]
    uncased = "".join(sorted(set(known) - set(cased)))
    in_each_case = "{{ x|upper }}{{ x|lower }}{{ x|capitalize }}{{ x|title }}"
    n_rendered, refused, _ = compare([(in_each_case, [{"x": "a" + uncased}, *({"x": c + c} for c in cased)])])
    assert n_rendered > 2700 and all("changing the case" in message for message in refused)


def test_every_attribute_of_pythons_types():
    values = ["a", [1], {"a": 1}, 1, 1.5, True, None]
    names = sorted({name for value in [*values, range(1)] for name in dir(value)})
    subjects = ["x", "x|safe", "(x,)", "range(1)", "namespace()"]
    templates = [f"{{{{ ({subject}).{name} is defined }}}}" for name in names for subject in subjects]
    n_rendered, _, failed = compare([(template, [{"x": value} for value in values]) for template in templates])
    assert n_rendered > 2000 and not failed


@pytest.mark.parametrize("place", ["{{ %s }}", "{%% if a %%}{{ %s }}{%% endif %%}", "{{ %s if a }}"])
def test_a_name_in_code_that_never_runs_matters_only_where_it_does_to_jinja(place):
    environment = chat_template_utils._compile_jinja_template("").environment
    uses = [f"a|{name}" for name in [*environment.filters, "from_json"]]
    uses += [f"(a is {name})" for name in [*environment.tests, "list"] if name.isidentifier()]
    _, refused, failed = compare([(f"{{% for a in [] %}}{place % use}{{% endfor %}}", [{}]) for use in uses])
    assert not refused and not failed
