"""JSON for bots, and its schema. Both come straight from the types of the data."""

from typing import Literal

import msgspec

from snoopcollapse.analysis.diff import BriefDiff, Diff
from snoopcollapse.analysis.model import SCHEMA_VERSION, Brief, Report
from snoopcollapse.errors import SnoopCollapseError
from snoopcollapse.text import inert

Output = Literal["report", "diff", "summary", "diff-summary", "error"]


class Problem(msgspec.Struct, frozen=True):
    kind: str
    message: str
    hint: str
    exit_code: int


class Error(msgspec.Struct, frozen=True):
    """What is printed instead of a result when JSON was asked for."""

    schema_version: int
    error: Problem


def render(data: Report | Diff, summary: bool = False) -> bytes:
    if not summary:
        return _encode(data)
    brief = Brief if isinstance(data, Report) else BriefDiff
    return _encode({name: getattr(data, name) for name in brief.__struct_fields__})


def error(problem: SnoopCollapseError) -> bytes:
    message, hint = ("\n".join(map(inert, text.split("\n"))) for text in (problem.message, problem.hint))
    return _encode(Error(SCHEMA_VERSION, Problem(problem.kind, message, hint, problem.exit_code)))


def schema(document: Output) -> bytes:
    types: dict[Output, type] = {
        "report": Report,
        "diff": Diff,
        "summary": Brief,
        "diff-summary": BriefDiff,
        "error": Error,
    }
    described = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(types[document]),
    }
    return msgspec.json.format(_encode(described), indent=1).rstrip() + b"\n"


def _encode(data: object) -> bytes:
    return msgspec.json.encode(data) + b"\n"
