"""Writes plan files, and what they refer to."""

import json

from support import dump, run, write

PLAN = ("--plan", "plan.yaml")


def write_plan(name="plan.yaml", /, **fields):
    """A key a line, so the first field's first key is on line 3. Gives the flag that names the file."""
    lines = ["fields:"]
    for field, keys in fields.items():
        lines.append(f"  {json.dumps(field, ensure_ascii=False)}:")
        lines += [f"    {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
    return "--plan", write(name, "\n".join(lines) + "\n")


def planned(*args, field="text"):
    """The ids that compile gives with plan.yaml, in the folder `out`."""
    run("compile", *PLAN, "-o", "out", "--force", *args)
    return dump("out", field)
