"""Make a report an audit: only the package's own code counts, and each cause stands for real packages."""

import dataclasses
from collections.abc import Collection

from msgspec.structs import replace

from snoopcollapse.analysis.graph import triggers
from snoopcollapse.analysis.model import Census, Report
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.analysis.report.tables import Tables
from snoopcollapse.analysis.trees import callers
from snoopcollapse.capture.schema import Audit, Capture, Harm
from snoopcollapse.capture.trace import CauseRef, Trace


def _sources(capture: Capture, audit: Audit) -> tuple[list[str], dict[int, list[int]]]:
    """Return the packages of the census, and for each method the positions of those that it stands for.

    A standard library's method stands for that library.
    """
    names, behind = [*audit.packages], dict(audit.triggers)
    for index, row in enumerate(capture.methods):
        package = capture.packages[row.package]
        if row.world and package.kind == "stdlib":
            names += [] if package.name in names else [package.name]
            behind[index] = [names.index(package.name)]
    return names, behind


def _of_cause(cause: CauseRef, behind: dict[int, list[int]]) -> list[int]:
    return [] if cause.kind == "binding" else behind.get(cause.row, [])


def narrowed(trace: Trace) -> Trace:
    """Return the trace with only the audited packages' code that some other package would invalidate."""
    capture = trace.capture
    if capture.audit is None:
        return trace
    behind, nodes = _sources(capture, capture.audit)[1], capture.graph.pieces if capture.graph else []
    own, above = [0] * len(nodes), list[list[int]]([] for _ in nodes)
    of_set = {
        causes: triggers.bits(n for cause in causes for n in _of_cause(cause, behind))
        for causes in {breakage.causes for breakage in trace.breakages}
    }
    for breakage in trace.breakages:
        own[breakage.node] |= of_set[breakage.causes]
    for number, node in enumerate(nodes):
        for callee in node.callees:
            above[callee].append(number)
    exposed = {
        node.instance for node, packages in zip(nodes, triggers.spread(own, above), strict=True) if packages
    }
    mine = {index for index, package in enumerate(capture.packages) if package.name in capture.run.mine}

    def counts(index: int) -> bool:
        row = capture.instances[index]
        is_mine = row.compiled_by in mine or (
            row.method is not None and capture.methods[row.method].package in mine
        )
        return is_mine and (index in exposed or not nodes)

    return dataclasses.replace(
        trace, lost={index: weight * counts(index) for index, weight in trace.lost.items()}
    )


def with_census(report: Report, capture: Capture, tables: Tables) -> Report:
    if (audit := capture.audit) is None:
        return report
    names, behind = _sources(capture, audit)
    census = Census(
        packages=tuple(audit.packages),
        versions=tuple(audit.packages.values()),
        digest=audit.digest,
        sources=tuple(names),
        triggers=tuple(tuple(_of_cause(cause, behind)) for cause in tables.cause_index),
        exposure={},
        precompiled=audit.precompiled,
        harm=audit.harm,
        peers=audit.peers,
    )
    report = replace(
        report,
        census=census,
        summary=replace(report.summary, without_code=0),
    )
    by_instance: dict[int, int] = {}
    for node, packages in zip(report.graph.pieces, triggers.of_nodes(report), strict=True):
        if node.lost:
            by_instance[node.instance] = by_instance.get(node.instance, 0) | packages
    report = replace(report, census=replace(census, exposure=triggers.ranked(report, by_instance.values())))
    named = (replace(group, title=stand_ins.title(report, group.causes)) for group in report.groups)
    return replace(report, groups=tuple(named))


def harm(report: Report, mine: Collection[str]) -> tuple[int, tuple[Harm, ...]]:
    """Return how many instances of Base and the standard libraries the methods of `mine` invalidate, and which
    methods do it.
    """
    julias = {None, *(package.name for package in report.packages if package.kind in ("base", "stdlib"))}
    everything, found = set[int](), []
    for group in report.groups:
        cause = next((report.causes[c] for c in group.causes if report.causes[c].package in mine), None)
        hit = {
            index
            for index in (callers.members(report, group) if cause else ())
            if report.instances[index].lost and report.instances[index].compiled_by in julias
        }
        if cause and hit:
            everything |= hit
            found.append(Harm(group.title, cause.file, cause.line, len(hit)))
    return len(everything), tuple(sorted(found, key=lambda row: -row.lost))
