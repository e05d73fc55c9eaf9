"""What a run found, as plain data. The names are those of the JSON report."""

import dataclasses
import html
import json
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _library as c

T = TypeVar("T")


@dataclass(frozen=True)
class Example:
    """One place where a finding occurs."""

    file: str | None
    record: int | None
    line: int | None
    position: int | None
    id: int | None
    token: str | None
    detail: str | None


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str
    field: str | None
    count: int
    needs: int | None
    hint: str | None
    message: str
    help: str
    examples: list[Example]


@dataclass(frozen=True)
class FieldSummary:
    ids: int
    ignored: int
    min: int | None
    max: int | None
    longest: int
    size: int | None
    size_from: str | None


@dataclass(frozen=True, repr=False)
class _Verdict:
    """Prints as on the terminal, and is true if all is well. `json` is what --json prints."""

    ok: bool
    text: str
    json: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


class Diff(_Verdict):
    """Two vocabs compared: `ok` if every id of the first stands for the same token in the second."""


@dataclass(frozen=True, repr=False)
class Report(_Verdict):
    """The outcome of a run: `ok` unless some finding is an error. A notebook shows its `html`."""

    html: str
    records: int
    device: str
    fields: dict[str, FieldSummary]
    findings: list[Finding]
    not_checked: list[str]
    conditions: list[str]
    columns: dict[str, list[str]]
    output: dict[str, Any] | None
    mixture: dict[str, Any] | None

    def _repr_html_(self) -> str:
        """In a frame, since the page's styles would otherwise apply to the notebook."""
        style = "width: 100%; height: 36em; border: 0; resize: vertical"
        return f'<iframe sandbox title="vocabc report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def _build(kind: type[T], members: dict[str, Any], **instead: Any) -> T:
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: instead[name] if name in instead else members[name] for name in names})


def read_report(handle: c.Handle) -> Report:
    as_json = c.take_text(c.report_json(handle))
    members = json.loads(as_json)
    return _build(
        Report,
        members,
        text=c.take_text(c.report_text(handle, False)),
        json=as_json,
        html=c.take_text(c.report_html(handle)),
        fields={name: _build(FieldSummary, field) for name, field in members["fields"].items()},
        findings=[
            _build(Finding, finding, examples=[_build(Example, example) for example in finding["examples"]])
            for finding in members["findings"]
        ],
    )
