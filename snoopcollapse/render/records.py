"""Flat rows of plain values, as data frames take them."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec.structs import asdict

from snoopcollapse.analysis import graph
from snoopcollapse.analysis.diff import Diff
from snoopcollapse.analysis.model import Report

Record = dict[str, str | int | float | bool | None]
Table = Literal["instances", "causes", "groups", "fixes"]


def _instances(report: Report) -> Iterator[Record]:
    unknown = dict.fromkeys(("name", "module", "package", "file", "line"))
    for group in report.groups:
        direct = graph.direct(group.edges)
        for index in sorted(graph.members(report, group)):
            instance = report.instances[index]
            if instance.lost:
                yield {
                    "group": group.id,
                    "instance": index,
                    **(unknown if instance.method is None else asdict(report.methods[instance.method])),
                    "signature": instance.signature,
                    "compiled_by": instance.compiled_by,
                    "direct": index in direct,
                    "lost": instance.lost,
                    "recompile_seconds": instance.recompile_seconds,
                }


def _causes(report: Report) -> Iterator[Record]:
    for group in report.groups:
        for logged, indices in ((True, group.causes), (False, group.also_matching)):
            yield from (
                {"group": group.id, **asdict(report.causes[index]), "logged": logged} for index in indices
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


def _fixes(report: Report) -> Iterator[Record]:
    for fix in report.fixes:
        yield {
            "kind": fix.kind,
            **asdict(fix.at),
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
}
