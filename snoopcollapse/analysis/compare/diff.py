"""What changed between two recordings.

Groups are not compared one to one, since one more method in a flood can split a group in two.
Instead, the groups on either side that share a broken call or a set of causes form one change.
"""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from snoopcollapse.analysis.compare.attribution import Owner, Ownership, Recorded
from snoopcollapse.analysis.compare.call_sites import unmatched, weak_lines
from snoopcollapse.analysis.compare.findings import Finding, findings
from snoopcollapse.analysis.model import SCHEMA_VERSION, Edge, Group, Place, Report, Summary
from snoopcollapse.analysis.names import called_function, definition_place
from snoopcollapse.analysis.report import blame
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.text import listing, unnumbered

__all__ = ["BriefDiff", "Change", "Diff", "Finding", "compare"]

Status = Literal["new", "grown", "changed", "shrunk", "gone"]
Trend = Literal["better", "worse", "same"]
_STATUSES: tuple[Status, ...] = ("new", "grown", "changed", "shrunk", "gone")
_GRAVITY: tuple[Owner, ...] = ("piracy", "vulnerable", "ordinary", "dependency")


class Change(Struct, frozen=True):
    """Groups that differ. "changed": as much is invalidated as before, but for other reasons.

    `grown_groups` are the new ones that lose more than before, and `at` is the line to look at first.
    """

    status: Status
    owner: Owner
    title: str
    old_lost: int
    new_lost: int
    old_groups: tuple[str, ...]
    new_groups: tuple[str, ...]
    findings: tuple[Finding, ...]
    fails: bool = False
    accepted: str | None = None
    old_seconds: float | None = None
    new_seconds: float | None = None
    grown_groups: tuple[str, ...] = ()
    at: Place | None = None


class BriefDiff(Struct, frozen=True):
    """The summary-only form of a diff. `failures` says why `passed` is false.

    The seconds are those that each side's workload spent on compiling invalidated code again. `trend` goes by
    the code that is invalidated and not recompiled. `not_compared` says why there is no old side, if that is so.
    """

    schema_version: int
    package: str | None
    passed: bool
    failures: tuple[str, ...]
    warnings: tuple[str, ...]
    old: Summary
    new: Summary
    old_seconds: float | None
    new_seconds: float | None
    trend: Trend
    not_compared: str | None


class Diff(BriefDiff, frozen=True):
    """How two recordings differ, and whose change each difference is."""

    changes: tuple[Change, ...]


# The caller's module and name, and the function that it calls: none of it moves with a line.
_Key = tuple[str, str, str]


def compare(old: Recorded, new: Recorded, package: str | None, treat_as_own: Collection[str] = ()) -> Diff:
    """The differences, before any policy has judged them."""
    was, now = old.report.summary.left, new.report.summary.left
    lines = unmatched(weak_lines(old.report, package), weak_lines(new.report, package), now <= was)
    backward, forward = (
        Ownership(
            other,
            side,
            package,
            Reach.of(side.report, (d for line in own for d in line.dependents)),
            treat_as_own,
        )
        for side, other, own in ((old, new, lines[0]), (new, old, lines[1]))
    )
    found: dict[tuple[str, str], list[Finding]] = {}
    for finding in (*findings("gone", backward, lines[0]), *findings("new", forward, lines[1])):
        found.setdefault((finding.status, finding.groups[0]), []).append(finding)
    changes = []
    for before, after in _related(old.report, new.report):
        lost = backward.reach.lost(dependents(before)), forward.reach.lost(dependents(after))
        gone, come = (
            [f for g in groups for f in found.get((side, g.id), ())]
            for side, groups in (("gone", before), ("new", after))
        )
        if lost[0] == lost[1] and not come and not gone:
            continue
        worse = lost[1] > lost[0] or (lost[1] == lost[0] and bool(come))
        # A new poorly inferred call is not excused by a larger gain in the same group.
        deciding = [finding.owner for finding in come if finding.own] or [
            f.owner for f in gone if f.own and not worse
        ]
        listed = sorted(
            come + gone,
            key=lambda f: (
                f.status != "new",
                not f.own,
                not f.edited,
                _GRAVITY.index(f.owner),
                -f.lost,
                f.at.file,
                f.at.line,
            ),
        )
        sizes, (report, groups) = (
            {group.id: group.lost for group in before},
            (new.report, after) if after else (old.report, before),
        )
        causes = sorted({cause for group in groups for cause in group.causes})
        changes.append(
            Change(
                status=_status(*lost),
                owner=min(deciding, key=_GRAVITY.index)
                if deciding
                else forward.of_growth(after)
                if worse
                else backward.of_growth(before),
                title=blame.title([report.causes[cause] for cause in causes])
                + (f", in {len(groups):,} groups" if len(groups) > 1 else ""),
                old_lost=lost[0],
                new_lost=lost[1],
                old_groups=tuple(group.id for group in before),
                new_groups=tuple(group.id for group in after),
                old_seconds=_seconds(old.report, before),
                new_seconds=_seconds(new.report, after),
                findings=tuple(listed),
                grown_groups=tuple(group.id for group in after if group.lost > sizes.get(group.id, 0)),
                at=listed[0].at
                if come or (gone and not worse)
                else _busiest(report, max(groups, key=lambda g: g.lost - sizes.get(g.id, 0))),
            )
        )
    changes.sort(
        key=lambda c: (
            _STATUSES.index(c.status),
            -abs((c.new_seconds or 0) - (c.old_seconds or 0)),
            -abs(c.new_lost - c.old_lost),
            c.new_groups,
            c.old_groups,
        )
    )
    warnings = tuple(_warnings(old.report, new.report, package))
    old_seconds, new_seconds = (
        side.report.workload.seconds if side.report.workload else None for side in (old, new)
    )
    return Diff(
        SCHEMA_VERSION,
        package,
        True,
        (),
        warnings,
        old.report.summary,
        new.report.summary,
        old_seconds,
        new_seconds,
        "same" if now == was else "worse" if now > was else "better",
        None,
        tuple(changes),
    )


def _seconds(report: Report, groups: list[Group]) -> float | None:
    shares = [group.recompile_seconds for group in groups]
    return None if report.workload is None or None in shares else float(sum(filter(None, shares)))


def _status(before: int, after: int) -> Status:
    if before == after:
        return "changed"
    return "new" if not before else "gone" if not after else "grown" if after > before else "shrunk"


def _key(report: Report, dependent: int, call: str) -> _Key:
    instance, callee = report.instances[dependent], unnumbered(called_function(call))
    if instance.method is None:
        return "", unnumbered(called_function(instance.signature)), callee
    method = report.methods[instance.method]
    return method.module, unnumbered(method.name), callee


def _busiest(report: Report, group: Group) -> Place | None:
    """The line of the group's commonest call, else that of a cause."""
    edge: Edge | None = next(iter(group.edges), None)
    if edge and edge.sites:
        return edge.sites[0].at
    if edge and edge.dependents and (method := report.instances[edge.dependents[0]].method) is not None:
        return definition_place(report.methods[method])
    return definition_place(report.causes[group.causes[0]]) if group.causes else None


def _related(old: Report, new: Report) -> Iterator[tuple[list[Group], list[Group]]]:
    """Sets of groups joined by a shared call, or by the same functions on both ends of their edges."""
    import networkx as nx

    links: nx.Graph[object] = nx.Graph()
    for side, report in enumerate((old, new)):
        for position, group in enumerate(report.groups):
            causes = frozenset(
                (report.causes[c].package, unnumbered(report.causes[c].name)) for c in group.causes
            )
            callees = frozenset(unnumbered(called_function(edge.call)) for edge in group.edges)
            keys = {_key(report, d, edge.call) for edge in group.edges for d in edge.dependents}
            links.add_edges_from(((side, position), ("by", key)) for key in (*keys, (causes, callees)))
    for component in nx.connected_components(links):
        nodes = sorted(node for node in component if isinstance(node, tuple) and node[0] != "by")
        yield (
            [old.groups[p] for side, p in nodes if side == 0],
            [new.groups[p] for side, p in nodes if side == 1],
        )


def _warnings(old: Report, new: Report, package: str | None) -> Iterator[str]:
    for name, before, after in (
        ("Julia version", old.run.julia, new.run.julia),
        ("use of --log", old.run.source, new.run.source),
        ("--engine option", old.run.engine, new.run.engine),
        ("load order", ", ".join(old.run.packages), ", ".join(new.run.packages)),
        ("preload", ", ".join(old.run.preload), ", ".join(new.run.preload)),
        ("recorded code", old.run.code, new.run.code),
        (
            "workload",
            *(
                side.workload.code if old.workload and new.workload and side.workload else None
                for side in (old, new)
            ),
        ),
    ):
        if before != after:
            yield f"The {name} differs: {(before or 'none')[:200]} before, {(after or 'none')[:200]} now."
    versions = {entry.name: entry.version for entry in old.packages}
    moved = [
        f"{entry.name} {versions[entry.name]} → {entry.version}"
        for entry in new.packages
        if entry.name != package and versions.get(entry.name) not in (None, entry.version) and entry.version
    ]
    if moved:
        yield f"Dependency versions differ: {listing(moved, 100)}."
    for side, report in (("Old", old), ("New", new)):
        yield from (f"{side} recording: {warning}" for warning in report.warnings)
