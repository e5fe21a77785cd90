"""Write JSON for bots, and its schema. Both come straight from the types of the data."""

import inspect
import re
from typing import Any, Literal

import msgspec
import msgspec.inspect

from snoopcollapse.analysis.compare.diff import BriefDiff, Diff
from snoopcollapse.analysis.model import SCHEMA_VERSION, Brief, Report
from snoopcollapse.analysis.plan.alone import LonePlan
from snoopcollapse.errors import SnoopCollapseError
from snoopcollapse.text import inert_lines
from snoopcollapse.trials.precompile.results import Precompiling
from snoopcollapse.trials.results import Fixed, Healed

Output = Literal["report", "plan", "diff", "summary", "diff-summary", "fix", "heal", "precompile", "error"]

_COMMENTED_FIELD = re.compile(r"((?:    # .*\n)+)    (\w+):")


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
    message, hint = inert_lines(problem.message), inert_lines(problem.hint)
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
    described: dict[str, Any] = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(types[document]),
    }
    comments = _field_comments(msgspec.inspect.type_info(types[document]))
    for name, definition in described["$defs"].items():
        # A struct that is written as an array has its fields in order, and with no names.
        fields = definition.get("properties") or dict(
            zip(comments.get(name, ()), definition.get("prefixItems", ()), strict=False)
        )
        for field, comment in comments.get(name, {}).items():
            if comment:
                fields[field]["description"] = comment
    return msgspec.json.format(encode(described), indent=1).rstrip() + b"\n"


def _field_comments(root: msgspec.inspect.Type) -> dict[str, dict[str, str]]:
    """Return the comment above each field of each struct that `root` holds, by the struct's name and the field's."""
    found: dict[str, dict[str, str]] = {}
    pending: list[object] = [root]
    for item in pending:
        if isinstance(item, msgspec.inspect.StructType):
            if item.cls.__name__ in found:
                continue
            source = "".join(
                inspect.getsource(cls)
                for cls in item.cls.__mro__
                if cls.__module__.startswith("snoopcollapse")
            )
            above = {
                name: " ".join(re.findall(r"# (.*)", lines))
                for lines, name in _COMMENTED_FIELD.findall(source)
            }
            found[item.cls.__name__] = {field.name: above.get(field.name, "") for field in item.fields}
        if isinstance(item, msgspec.Struct):
            pending += msgspec.structs.astuple(item)
        elif isinstance(item, tuple):
            pending += item
    return found


def encode(data: object) -> bytes:
    return msgspec.json.encode(data) + b"\n"
