"""Write a report as flat rows of plain values, as data frames take them."""

from collections.abc import Callable, Iterator
from typing import Literal

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Cause, Place, Report
from snoopcollapse.analysis.trees import callers

Record = dict[str, str | int | float | bool | None]
Table = Literal["instances", "causes", "groups", "fixes", "plan"]


def _instances(report: Report) -> Iterator[Record]:
    for group in report.groups:
        direct = callers.direct(group.edges)
        for index in sorted(callers.members(report, group)):
            instance = report.instances[index]
            method = None if instance.method is None else report.methods[instance.method]
            if instance.lost:
                yield {
                    "group": group.id,
                    "instance": index,
                    **{
                        name: getattr(method, name, None)
                        for name in ("name", "module", "package", "file", "line")
                    },
                    "signature": instance.signature,
                    "compiled_by": instance.compiled_by,
                    "direct": index in direct,
                    "lost": instance.lost,
                    "recompile_seconds": instance.recompile_seconds,
                }


def _cause(cause: Cause) -> Record:
    names = ("kind", "name", "module", "package", "file", "line", "signature", "piracy")
    return {name: getattr(cause, name) for name in names}


def _causes(report: Report) -> Iterator[Record]:
    for group in report.groups:
        for logged, indices in ((True, group.causes), (False, group.also_matching)):
            yield from (
                {"group": group.id, **_cause(report.causes[index]), "logged": logged} for index in indices
            )


def _groups(report: Report) -> Iterator[Record]:
    for group in report.groups:
        plain = {
            name: getattr(group, name) for name in ("rank", "title", "lost", "blame", "recompile_seconds")
        }
        yield {
            "group": group.id,
            **plain,
            "causes": len(group.causes),
            "also_matching": len(group.also_matching),
        }


def _place(at: Place) -> Record:
    return {name: getattr(at, name) for name in ("package", "function", "file", "line", "source")}


def _plan(report: Report) -> Iterator[Record]:
    names = (
        "side",
        "remedy",
        "advice",
        "saves",
        "exact",
        "seconds",
        "compile_seconds",
        "unused",
        "saves_alone",
        "verdict",
        "evidence",
    )
    for step in report.plan:
        yield {
            **_place(step.at),
            **{name: getattr(step, name) for name in names},
            "edits": 1 + len(step.also),
        }


def _fixes(report: Report) -> Iterator[Record]:
    for fix in report.fixes:
        yield {
            "kind": fix.kind,
            **_place(fix.at),
            "call": fix.call,
            "saves_at_most": fix.saves_at_most,
            "advice": fix.advice,
        }


def changes(diff: Diff) -> Iterator[Record]:
    names = ("status", "owner", "title", "old_lost", "new_lost", "fails", "accepted")
    return ({name: getattr(change, name) for name in names} for change in diff.changes)


TABLES: dict[Table, Callable[[Report], Iterator[Record]]] = {
    "instances": _instances,
    "causes": _causes,
    "groups": _groups,
    "fixes": _fixes,
    "plan": _plan,
}
