"""The plan without the report's tables. Each step says all that is needed to act on it."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from snoopcollapse.analysis.model import Brief, ChangedLines, Edit, Judged, Place, Reason, Report, Step
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.plan import advice

_MOST_CALLS = 5


class EnclosingMethod(Struct, frozen=True):
    """The method that an edit is in, or that it defines."""

    signature: str
    module: str
    file: str
    line: int


class PoorlyInferredCall(Struct, frozen=True):
    """A poorly inferred call that an edit mends. `origin` says where its abstract value comes from."""

    at: Place
    about: str
    origin: Reason | None


class LoneEdit(Judged, frozen=True):
    """An edit, with all that is needed to make it."""

    # The line to edit. Its `source` has the line's text.
    at: Place
    method: EnclosingMethod | None
    side: str
    remedy: str
    advice: str
    about: str
    # The first few calls that the edit mends. `calls_in_all` counts them all.
    calls: tuple[PoorlyInferredCall, ...]
    calls_in_all: int
    change: ChangedLines | None


class LoneStep(LoneEdit, frozen=True):
    """A step of the plan that needs none of the report's tables. Its fields mean what they do in a report's plan."""

    number: int
    saves: int
    saves_alone: int
    exact: bool
    or_more: bool
    seconds: float | None
    load_seconds: float
    compile_seconds: float | None
    unused: int
    why_unused: str | None
    groups: tuple[str, ...]
    triggers: tuple[str, ...]
    also: tuple[LoneEdit, ...]


class LonePlan(Brief, frozen=True):
    """A report's summary, with the plan for the packages in `mine`."""

    mine: tuple[str, ...]
    # The number of steps in the whole plan. `plan` has fewer after `--top`.
    steps: int
    plan: tuple[LoneStep, ...]


def _enclosing(report: Report, edit: Edit) -> EnclosingMethod | None:
    """Return the method that an edit is in: the last one of that name which begins at or above the edit's line.

    A generated method begins below the list that names it, so the first one below serves if none is above.
    """
    if edit.side == "dependency":
        return None
    at = edit.at
    alike = [
        method
        for method in (report.causes if edit.side == "cause" else report.methods)
        if (method.package, method.file, function_label(method.name)) == (at.package, at.file, at.function)
    ]
    above = [method for method in alike if method.line <= at.line]
    found = max(above, key=lambda method: method.line, default=None)
    if edit.side == "cause" and (found is None or found.line != at.line):
        found = min(
            (method for method in alike if method.line > at.line), key=lambda m: m.line, default=found
        )
    return EnclosingMethod(found.signature, found.module, found.file, found.line) if found else None


def _edit(report: Report, edit: Edit) -> LoneEdit:
    calls = dict.fromkeys(
        PoorlyInferredCall(site.at, advice.about_call(site.call or "", site, 200), site.origin or site.reason)
        for site in edit.calls
    )
    own = {"method": _enclosing(report, edit), "calls": (*calls,)[:_MOST_CALLS], "calls_in_all": len(calls)}
    return LoneEdit(**_fields(LoneEdit, asdict(edit) | own))


def _step(report: Report, step: Step) -> LoneStep:
    also = tuple(_edit(report, edit) for edit in step.also)
    return LoneStep(**_fields(LoneStep, asdict(step) | asdict(_edit(report, step)) | {"also": also}))


def _fields(kind: type[Struct], values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in kind.__struct_fields__}


def alone(report: Report, steps: tuple[Step, ...]) -> LonePlan:
    plan = tuple(_step(report, step) for step in steps)
    return LonePlan(
        **_fields(Brief, asdict(report)), mine=report.outlook.mine, steps=len(report.plan), plan=plan
    )
