"""What changed between two recordings.

Groups are not compared one to one, since one more method in a flood can split a group in two.
Instead, the groups on either side that share a broken call or a set of causes form one change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from snoopcollapse.analysis import advice, graph
from snoopcollapse.analysis.model import SCHEMA_VERSION, Group, Place, Report, Site, Summary
from snoopcollapse.analysis.names import called_function, definition_place
from snoopcollapse.analysis.ownership import Owner, Ownership, Recorded
from snoopcollapse.text import listing, unnumbered

Status = Literal["new", "grown", "changed", "shrunk", "gone"]
_STATUSES: tuple[Status, ...] = ("new", "grown", "changed", "shrunk", "gone")
_GRAVITY: tuple[Owner, ...] = ("piracy", "vulnerable", "ordinary", "dependency")


class Finding(Struct, frozen=True):
    """A call that only one side lost code at, or a pirating method that only one side has."""

    status: Literal["new", "gone"]
    owner: Owner
    at: Place
    call: str
    lost: int
    site: Site | None
    advice: str


class Change(Struct, frozen=True):
    """Groups that differ. "changed": as much is lost as before, but for other reasons."""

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


class BriefDiff(Struct, frozen=True):
    """The summary-only form of a diff. `failures` says why `passed` is false.

    The seconds are those that each side's workload spent on compiling lost code again.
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


class Diff(BriefDiff, frozen=True):
    """How two recordings differ, and whose change each difference is."""

    changes: tuple[Change, ...]


# The caller's module and name, and the function that it calls: none of it moves with a line.
_Key = tuple[str, str, str]


@dataclass
class _Call:
    group: Group
    call: str
    at: Place
    site: Site | None
    dependents: set[int]


def compare(old: Recorded, new: Recorded, package: str | None) -> Diff:
    """The differences, before any policy has judged them."""
    by_line = old.report.run.sites == new.report.run.sites == "complete"
    calls = _calls(old.report, by_line), _calls(new.report, by_line)
    forward, backward = Ownership(old, new, package), Ownership(new, old, package)
    found = _findings("gone", backward, calls[0], calls[1]), _findings("new", forward, calls[1], calls[0])
    changes = []
    for before, after in _related(old.report, new.report):
        lost = graph.lost_in(old.report, before), graph.lost_in(new.report, after)
        gone, come = (
            [f for g in side for f in of.get(g.id, ())]
            for side, of in zip((before, after), found, strict=True)
        )
        if lost[0] == lost[1] and not come and not gone:
            continue
        worse = lost[1] > lost[0] or (lost[1] == lost[0] and bool(come))
        # A new weak call is not excused by a larger gain in the same group.
        deciding = come or ([] if worse else gone)
        fallback = forward.of_growth(after) if worse else backward.of_growth(before)
        changes.append(
            Change(
                status=_status(*lost),
                owner=min((finding.owner for finding in deciding), key=_GRAVITY.index, default=fallback),
                title=(after or before)[0].title,
                old_lost=lost[0],
                new_lost=lost[1],
                old_groups=tuple(group.id for group in before),
                new_groups=tuple(group.id for group in after),
                old_seconds=_seconds(old.report, before),
                new_seconds=_seconds(new.report, after),
                findings=tuple(
                    sorted(come + gone, key=lambda f: (f.status != "new", _GRAVITY.index(f.owner), -f.lost))
                ),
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


def _calls(report: Report, by_line: bool) -> dict[_Key, dict[tuple[str, str], _Call]]:
    """Each caller's calls of a function, told apart by its method's signature and the line's text."""
    calls: dict[_Key, dict[tuple[str, str], _Call]] = {}
    for group in report.groups:
        for edge in group.edges:
            sites: dict[int, list[Site | None]] = {}
            for found in edge.sites:
                sites.setdefault(found.dependent, []).append(found)
            for dependent in edge.dependents:
                if (index := report.instances[dependent].method) is None:
                    continue
                method = report.methods[index]
                of_key = calls.setdefault(_key(report, dependent, edge.call), {})
                for site in sites.get(dependent, [None]):
                    at = site.at if site else definition_place(method)
                    identity = unnumbered(method.signature), (at.source or "") if by_line else ""
                    of_key.setdefault(identity, _Call(group, edge.call, at, site, set())).dependents.add(
                        dependent
                    )
    return calls


def _findings(
    status: Literal["new", "gone"],
    ownership: Ownership,
    calls: dict[_Key, dict[tuple[str, str], _Call]],
    other: dict[_Key, dict[tuple[str, str], _Call]],
) -> dict[str, list[Finding]]:
    """What `calls` has and `other` lacks, by group."""
    report = ownership.after.report
    found: dict[str, list[Finding]] = {}
    for key, of_key in calls.items():
        known = other.get(key, {})
        if len(of_key) <= len(known):  # an edited line or signature is the same call still
            continue
        for call in (call for identity, call in of_key.items() if identity not in known):
            lost = graph.lost_from(report.instances, call.dependents)
            owner = ownership.of_call(call.group, call.dependents, call.site)
            remedy = advice.for_site(call.site, call.call) if call.site else advice.without_line(report.run)
            if call.group.blame == "inference" or owner != "piracy":
                found.setdefault(call.group.id, []).append(
                    Finding(status, owner, call.at, call.call, lost, call.site, remedy)
                )
    for group in report.groups:
        for cause in ownership.new_piracy(group):
            at = definition_place(cause)
            remedy = advice.for_cause(cause)
            found.setdefault(group.id, []).append(
                Finding(status, "piracy", at, cause.signature, group.lost, None, remedy)
            )
    return found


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
        ("source of the counts", old.run.source, new.run.source),
        ("engine", old.run.engine, new.run.engine),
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
