"""List the groups' call sites by source line, for the JSON's `fixes`. The plan does not use them."""

from collections.abc import Iterator

from msgspec.structs import replace

from snoopcollapse.analysis.graph.calls import Line, line_of
from snoopcollapse.analysis.model import Edge, Fix, Group, Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.plan import advice
from snoopcollapse.analysis.plan.call_options import explains
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.reach import Reach


def rank_fixes(report: Report, reach: Reach) -> tuple[Fix, ...]:
    """Return a row for each line, with the largest first.

    Its count is all that the groups show behind it, which is an upper bound.
    """
    lines: dict[Line, list[tuple[Fix, set[int] | list[int], str]]] = {}
    for group in report.groups:
        for fix, dependents in _rows(report, group):
            lines.setdefault(line_of(fix.at), []).append((fix, dependents, group.id))
    fixes = [
        replace(
            max(
                (row[0] for row in rows),
                key=lambda f: explains(f.site, (f.site.origin or f.site.reason) if f.site else None),
            ),
            saves_at_most=reach.lost(dependent for row in rows for dependent in row[1]),
            groups=tuple(dict.fromkeys(row[2] for row in rows)),
        )
        for rows in lines.values()
    ]
    return tuple(sorted(fixes, key=lambda fix: (-fix.saves_at_most, line_of(fix.at))))


def _rows(report: Report, group: Group) -> Iterator[tuple[Fix, set[int] | list[int]]]:
    if group.blame == "inference":
        for edge in group.edges:
            yield from _call_fixes(report, edge)
    elif group.blame in ("piracy", "overwrite"):
        causes = (report.causes[index] for index in group.causes)
        cause = next(c for c in causes if (c.piracy if group.blame == "piracy" else c.kind == "overwrite"))
        at = definition_place(cause)
        remedy = advice.for_cause(cause)
        yield Fix(group.blame, at, cause.signature, 0, (), None, remedy), callers.direct(group.edges)


def _call_fixes(report: Report, edge: Edge) -> Iterator[tuple[Fix, list[int]]]:
    for site in edge.sites:
        yield Fix("call", site.at, edge.call, 0, (), site, advice.for_site(site, edge.call)), [site.dependent]
    found = {site.dependent for site in edge.sites}
    by_method: dict[int, list[int]] = {}
    for dependent in edge.dependents:
        index = report.instances[dependent].method
        if dependent not in found and index is not None:
            by_method.setdefault(index, []).append(dependent)
    remedy = advice.without_line(report.run)
    for index, dependents in by_method.items():
        method = report.methods[index]
        at = definition_place(method)
        yield Fix("method", at, edge.call, 0, (), None, remedy), dependents
