"""The report's `fixes`, which are for programs that read them, and totalling who invalidates whom."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from snoopcollapse.analysis.model import Edge, Fix, Group, Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.plan import advice
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.reach import Reach


@dataclass
class _Candidate:
    fix: Fix
    dependents: set[int] = field(default_factory=set)
    groups: dict[str, None] = field(default_factory=dict)


def rank_fixes(report: Report, reach: Reach) -> tuple[Fix, ...]:
    """One fix per source line, the one that the most lost code hangs on first.

    A saving is an upper bound: the same code may hang on other lines too, some unknown to the log.
    """
    candidates: dict[tuple[str, str, int], _Candidate] = {}
    for group in report.groups:
        for fix, dependents in _proposals(report, group):
            candidate = candidates.setdefault((fix.at.package, fix.at.file, fix.at.line), _Candidate(fix))
            if _detail(fix) > _detail(candidate.fix):
                candidate.fix = fix
            candidate.dependents.update(dependents)
            candidate.groups[group.id] = None
    fixes = [
        replace(
            candidate.fix,
            saves_at_most=reach.lost(candidate.dependents),
            groups=tuple(candidate.groups),
        )
        for candidate in candidates.values()
    ]
    return tuple(
        sorted(fixes, key=lambda fix: (-fix.saves_at_most, fix.at.package, fix.at.file, fix.at.line))
    )


def _detail(fix: Fix) -> int:
    """How much a proposal explains; of several for one line, the fullest is kept."""
    if fix.site is None:
        return 0
    reason = fix.site.origin or fix.site.reason
    return 1 if reason is None else 2 if reason.kind == "argument" else 3


def _proposals(report: Report, group: Group) -> Iterator[tuple[Fix, set[int] | list[int]]]:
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
