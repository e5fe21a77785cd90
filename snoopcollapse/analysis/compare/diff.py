"""Compare two recordings.

Groups are not compared one to one, since one more generated method can split a group in two. Instead, the groups
on either side that share a broken call or a set of causes form one change.
"""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from snoopcollapse.analysis.compare.attribution import Owner, Ownership, Recorded
from snoopcollapse.analysis.compare.call_sites import unmatched, weak_lines
from snoopcollapse.analysis.compare.findings import Finding, findings
from snoopcollapse.analysis.model import SCHEMA_VERSION, Cause, Edge, Group, Place, Report, Summary
from snoopcollapse.analysis.names import called_function, definition_place
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.text import listing, unnumbered

__all__ = ["BriefDiff", "Change", "Diff", "Finding", "compare"]

Status = Literal["new", "grown", "changed", "shrunk", "gone"]
Trend = Literal["better", "worse", "same"]
_STATUSES: tuple[Status, ...] = ("new", "grown", "changed", "shrunk", "gone")
_GRAVITY: tuple[Owner, ...] = ("piracy", "vulnerable", "ordinary", "dependency")


class Change(Struct, frozen=True):
    """A set of related groups that differs between the two recordings."""

    # "changed" means that as much is invalidated as before, but for other reasons.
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
    # The new recording's groups that invalidate more than they did before.
    grown_groups: tuple[str, ...] = ()
    # The line to look at first.
    at: Place | None = None
    # If the change is for the worse, the lines of the new methods behind it that no finding names.
    added: tuple[Place, ...] = ()


class BriefDiff(Struct, frozen=True):
    """The summary of a comparison, without its list of changes."""

    schema_version: int
    package: str | None
    passed: bool
    # The reasons why `passed` is false.
    failures: tuple[str, ...]
    warnings: tuple[str, ...]
    old: Summary
    new: Summary
    # The seconds that each side's workload spent on compiling invalidated code again.
    old_seconds: float | None
    new_seconds: float | None
    # This compares the code that is invalidated and not recompiled.
    trend: Trend
    # Why there is no old recording, if there is none.
    not_compared: str | None
    # How long the packages take to load. Each is null unless both sides timed that with nothing being recorded.
    old_load_seconds: float | None = None
    new_load_seconds: float | None = None


class Diff(BriefDiff, frozen=True, kw_only=True):
    """How two recordings differ, and whose change each difference is."""

    changes: tuple[Change, ...]
    # The names of the old recording and of the new one.
    compared: tuple[str, str] | None = None


# A call is known by its caller's module and name and by the function that it calls. None of those changes when a
# line moves.
_Key = tuple[str, str, str]


def compare(old: Recorded, new: Recorded, package: str | None, treat_as_own: Collection[str] = ()) -> Diff:
    """Return the differences between two recordings. No policy has judged them yet, so the result always passes."""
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
        sides = (
            _side(old.report, before, backward, found, "gone"),
            _side(new.report, after, forward, found, "new"),
        )
        if sides[0].lost != sides[1].lost or sides[0].findings or sides[1].findings:
            changes.append(_change(*sides))
    changes.sort(key=_order_of_changes)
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
        *_load_seconds(old.report, new.report),
        changes=tuple(changes),
        compared=(_describe(old), _describe(new)),
    )


def _load_seconds(old: Report, new: Report) -> tuple[float | None, float | None]:
    is_timed = all(side.breakdown and not side.breakdown.load_is_recorded for side in (old, new))
    return (old.time.load, new.time.load) if is_timed and old.time and new.time else (None, None)


class _RelatedGroups(NamedTuple):
    """Some related groups in one of the two recordings, and the findings that only this one has."""

    report: Report
    groups: list[Group]
    ownership: Ownership
    lost: int
    findings: list[Finding]


def _side(
    report: Report,
    groups: list[Group],
    ownership: Ownership,
    found: dict[tuple[str, str], list[Finding]],
    status: str,
) -> _RelatedGroups:
    own = [finding for group in groups for finding in found.get((status, group.id), ())]
    return _RelatedGroups(report, groups, ownership, ownership.reach.lost(dependents(groups)), own)


def _owner(old: _RelatedGroups, new: _RelatedGroups, is_worse: bool) -> Owner:
    # A new poorly inferred call is not excused by a larger gain in the same group.
    deciding = [finding.owner for finding in new.findings if finding.own]
    if not (deciding or is_worse):
        deciding = [finding.owner for finding in old.findings if finding.own]
    if deciding:
        return min(deciding, key=_GRAVITY.index)
    side = new if is_worse else old
    return side.ownership.of_growth(side.groups)


def _change(old: _RelatedGroups, new: _RelatedGroups) -> Change:
    is_worse = new.lost > old.lost or (new.lost == old.lost and bool(new.findings))
    listed = sorted(new.findings + old.findings, key=_order_of_findings)
    report, groups, *_ = new if new.groups else old
    # The lines under the title have the methods that also match, so it counts those too.
    causes = sorted({cause for group in groups for cause in group.causes + group.also_matching})
    old_sizes = {group.id: group.lost for group in old.groups}

    def growth(group: Group) -> int:
        return group.lost - old_sizes.get(group.id, 0)

    has_line = new.findings or (old.findings and not is_worse)
    return Change(
        status=_status(old.lost, new.lost),
        owner=_owner(old, new, is_worse),
        title=stand_ins.title(report, causes) + (f", in {len(groups):,} groups" if len(groups) > 1 else ""),
        old_lost=old.lost,
        new_lost=new.lost,
        old_groups=tuple(group.id for group in old.groups),
        new_groups=tuple(group.id for group in new.groups),
        old_seconds=_seconds(old.report, old.groups),
        new_seconds=_seconds(new.report, new.groups),
        findings=tuple(listed),
        grown_groups=tuple(group.id for group in new.groups if growth(group) > 0),
        at=listed[0].at if has_line else _busiest(report, max(groups, key=growth)),
        added=_added(old, new) if is_worse else (),
    )


def _added(old: _RelatedGroups, new: _RelatedGroups) -> tuple[Place, ...]:
    """Return the lines of the causes that only the new side has, except those that a finding already names."""

    def causes(side: _RelatedGroups) -> list[Cause]:
        indices = (index for group in side.groups for index in (*group.causes, *group.also_matching))
        return [stand_ins.as_read(side.report.causes[index]) for index in indices]

    before = {unnumbered(cause.signature) for cause in causes(old)}
    named = {(finding.at.package, finding.at.file, finding.at.line) for finding in new.findings}
    lines = {
        (cause.package, cause.file, cause.line): definition_place(cause)
        for cause in causes(new)
        if cause.file and unnumbered(cause.signature) not in before
    }
    return tuple(place for line, place in lines.items() if line not in named)


def _describe(side: Recorded) -> str:
    report = side.report
    versions = {package.name: package.version for package in report.packages}
    named = listing([f"{name} {versions.get(name) or ''}".strip() for name in report.run.packages], 6)
    what = " on ".join(filter(None, [named, report.run.julia and f"Julia {report.run.julia}"]))
    return f"{side.name} ({what})" if side.name and what else side.name or what or "printed trees"


def _order_of_findings(finding: Finding) -> tuple[bool, bool, bool, int, int, str, int]:
    gravity, at = _GRAVITY.index(finding.owner), finding.at
    return (
        finding.status != "new",
        not finding.own,
        not finding.edited,
        gravity,
        -finding.lost,
        at.file,
        at.line,
    )


def _order_of_changes(change: Change) -> tuple[float, int, int, tuple[str, ...], tuple[str, ...]]:
    """Return a sort key that puts the largest change first, whether it is a gain or a loss."""
    seconds = abs((change.new_seconds or 0) - (change.old_seconds or 0))
    invalidated = abs(change.new_lost - change.old_lost)
    return -seconds, -invalidated, _STATUSES.index(change.status), change.new_groups, change.old_groups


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
    """Return the line of the group's most common call, or else the line of one of its causes."""
    edge: Edge | None = next(iter(group.edges), None)
    if edge and edge.sites:
        return edge.sites[0].at
    if edge and edge.dependents and (method := report.instances[edge.dependents[0]].method) is not None:
        return definition_place(report.methods[method])
    return definition_place(report.causes[group.causes[0]]) if group.causes else None


def _related(old: Report, new: Report) -> Iterator[tuple[list[Group], list[Group]]]:
    """Yield the old groups and the new groups that belong together.

    Groups belong together if they share a call, or if both their causes and their calls are of the same functions.
    """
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
