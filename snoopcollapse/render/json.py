"""Write JSON for bots, and its schema. Both come straight from the types of the data."""

from typing import Literal

import msgspec

from snoopcollapse.analysis.compare.diff import BriefDiff, Diff
from snoopcollapse.analysis.model import SCHEMA_VERSION, Brief, Report
from snoopcollapse.analysis.plan.alone import LonePlan
from snoopcollapse.errors import SnoopCollapseError
from snoopcollapse.text import inert
from snoopcollapse.trials.precompile.results import Precompiling
from snoopcollapse.trials.results import Fixed, Healed

Output = Literal["report", "plan", "diff", "summary", "diff-summary", "fix", "heal", "precompile", "error"]


class Problem(msgspec.Struct, frozen=True):
    kind: str
    message: str
    hint: str
    exit_code: int


class Error(msgspec.Struct, frozen=True):
    """The JSON that is printed in place of a result when a command fails."""

    schema_version: int
    error: Problem


def render(data: Report | Diff, summary: bool = False) -> bytes:
    if not summary:
        return encode(data)
    brief = Brief if isinstance(data, Report) else BriefDiff
    return encode({name: getattr(data, name) for name in brief.__struct_fields__})


def error(problem: SnoopCollapseError) -> bytes:
    message, hint = ("\n".join(map(inert, text.split("\n"))) for text in (problem.message, problem.hint))
    return encode(Error(SCHEMA_VERSION, Problem(problem.kind, message, hint, problem.exit_code)))


def schema(document: Output) -> bytes:
    types: dict[Output, type] = {
        "report": Report,
        "plan": LonePlan,
        "diff": Diff,
        "summary": Brief,
        "diff-summary": BriefDiff,
        "fix": Fixed,
        "heal": Healed,
        "precompile": Precompiling,
        "error": Error,
    }
    described = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(types[document]),
    }
    return msgspec.json.format(encode(described), indent=1).rstrip() + b"\n"


def encode(data: object) -> bytes:
    return msgspec.json.encode(data) + b"\n"
