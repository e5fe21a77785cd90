"""Build a report from a trace."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from snoopcollapse.analysis.model import (
    SCHEMA_VERSION,
    UNATTRIBUTED,
    Group,
    Instance,
    Report,
    Summary,
    Workload,
)
from snoopcollapse.analysis.plan.planner import with_plan
from snoopcollapse.analysis.report import audit, blame, fixes
from snoopcollapse.analysis.report.caveats import warnings
from snoopcollapse.analysis.report.collapse import Causes, Collapsed, collapse, costly
from snoopcollapse.analysis.report.families import families
from snoopcollapse.analysis.report.flows import flows
from snoopcollapse.analysis.report.tables import Tables
from snoopcollapse.analysis.report.whole_graph import whole_graph
from snoopcollapse.analysis.time.breakdown import with_time
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.capture.schema import Capture
from snoopcollapse.capture.trace import CauseRef, EdgeRef, Trace


def build(trace: Trace, mine: Sequence[str] = ()) -> Report:
    return build_with_tables(trace, mine)[0]


def build_with_tables(trace: Trace, mine: Sequence[str] = ()) -> tuple[Report, Tables]:
    """Return the report, and the tables that say which row of the capture each of its rows comes from."""
    trace = audit.narrowed(trace)
    capture, kept = trace.capture, costly(trace)
    collapsed, orphans = collapse(trace, kept)
    hidden = _also_matching(capture, collapsed)
    tables = Tables(
        trace, kept, frozenset().union(*collapsed, *hidden.values(), *{b.causes for b in trace.breakages})
    )
    reach = Reach(
        tables.instances,
        {
            tables.instance_index[row]
            for edges in collapsed.values()
            for rows in edges.values()
            for row in rows
        },
    )
    healers = (
        [Counter(filter(None, (tables.instances[i].healed_by for i in members))) for members in reach.members]
        if capture.healed
        else []
    )
    groups = _ranked(
        [_group(tables, reach, healers, causes, hidden[causes], edges) for causes, edges in collapsed.items()]
    )
    summary = Summary(
        lost=sum(trace.lost.values()),
        causes=len(frozenset().union(*collapsed)),
        groups=len(groups),
        unattributed=sum(trace.lost[orphan] for orphan in orphans),
        without_code=sum(not weight for weight in trace.lost.values()),
        exact=trace.exact,
        partial=capture.run.why_partial is not None,
        healed=sum(instance.lost for instance in tables.instances if instance.healed_by),
        load_seconds=round(sum(instance.load_seconds for instance in tables.instances), 6),
    )
    report = Report(
        schema_version=SCHEMA_VERSION,
        summary=summary,
        unfiltered=None,
        warnings=(*warnings(capture, summary), *trace.warnings),
        run=capture.run,
        workload=None,
        groups=groups,
        fixes=(),
        flows=(),
        packages=tuple(tables.packages.values()),
        causes=tables.causes,
        methods=tables.methods,
        instances=tables.instances,
        graph=whole_graph(trace, tables, groups),
        call_lines=tables.call_lines(),
        excerpts=tuple(capture.excerpts),
        dependencies=tuple(capture.dependencies),
    )
    report = audit.with_census(replace(report, families=families(report, reach)), capture, tables)
    report = _with_workload(_with_load_seconds(report, reach), capture, reach)
    return with_time(with_plan(with_totals(report, reach), mine), capture), tables


def with_totals(report: Report, reach: Reach) -> Report:
    """Fill in the report's `fixes` and `flows`, which follow from its groups."""
    return replace(report, fixes=fixes.rank_fixes(report, reach), flows=flows(report, reach))


def _also_matching(capture: Capture, collapsed: Collapsed) -> dict[Causes, Causes]:
    """Return, for each group, the other methods that were added during the recording and that match its calls."""
    lists = {EdgeRef(row.kind, row.value): row.matching for row in capture.edges}
    hidden = {}
    for causes, edges in collapsed.items():
        methods = set[int]().union(*(capture.lists[row] for row in {lists[e] for e in edges if e in lists}))
        methods -= {cause.row for cause in causes if cause.kind != "binding"}
        hidden[causes] = frozenset(CauseRef("insert", method) for method in methods)
    return hidden


def _group(
    tables: Tables,
    reach: Reach,
    healed: list[Counter[str]],
    refs: Causes,
    hidden: Causes,
    edge_rows: dict[EdgeRef, list[int]],
) -> Group:
    indices, also = (tuple(sorted(map(tables.cause_index.__getitem__, found))) for found in (refs, hidden))
    causes = [tables.causes[index] for index in indices]
    edges = [tables.edge(ref, rows) for ref, rows in edge_rows.items()]
    edges.sort(key=lambda edge: (-len(edge.dependents), edge.call, edge.kind, edge.dependents))
    direct = callers.direct(edges)
    invalidated, healers = reach.lost(direct), Counter[str]()
    for block in reach.blocks(direct) if healed else ():
        healers.update(healed[block])
    return Group(
        id=blame.identity(causes, edges) if causes else UNATTRIBUTED,
        rank=0,
        lost=invalidated,
        title=blame.title(causes),
        blame=blame.whose(causes, edges, tables.exact),
        causes=indices,
        also_matching=also,
        edges=tuple(edges),
        victims=blame.victims([tables.instances[index] for index in direct], tables.methods, tables.packages),
        flood=blame.generated_methods(causes + [tables.causes[index] for index in also]),
        recompile_seconds=None,
        healed=healers.total(),
        on_purpose=bool(causes)
        and all(
            2 * (healers.total() if name in tables.bare else healers[name]) > invalidated
            for name in {c.package for c in causes}
        ),
    )


def _ranked(groups: list[Group]) -> tuple[Group, ...]:
    """Rank the groups, with the largest first. Groups with the same id get a number, in the order of their causes."""
    seen: Counter[str] = Counter()
    named = []
    for group in sorted(groups, key=lambda group: group.causes):
        seen[group.id] += 1
        named.append(group if seen[group.id] == 1 else replace(group, id=f"{group.id}-{seen[group.id]}"))
    named.sort(key=lambda group: (-group.lost, -len(group.causes), group.id))
    return tuple(replace(group, rank=rank) for rank, group in enumerate(named, 1))


def _shares(report: Report, reach: Reach, seconds_of: Callable[[Instance], float]) -> list[float]:
    """Return each group's seconds.

    An instance in several groups shares its time equally among them, so no time counts twice.
    """
    seconds = reach.weights(seconds_of)
    touched = [
        sorted(block for block in reach.blocks(dependents([group])) if seconds[block])
        for group in report.groups
    ]
    sharers = Counter(index for members in touched for index in members)
    return [float(sum(seconds[index] / sharers[index] for index in members)) for members in touched]


def _with_load_seconds(report: Report, reach: Reach) -> Report:
    if not report.summary.load_seconds:
        return report
    shares = zip(report.groups, _shares(report, reach, lambda instance: instance.load_seconds), strict=True)
    return replace(
        report, groups=tuple(replace(group, load_seconds=round(share, 6)) for group, share in shares)
    )


def _with_workload(report: Report, capture: Capture, reach: Reach) -> Report:
    if (row := capture.workload) is None:
        return report
    shares = _shares(report, reach, lambda instance: instance.recompile_seconds or 0)
    # A workload that failed might have reached this group later, so its seconds stay unknown.
    groups = tuple(
        replace(group, recompile_seconds=share) if row.error is None or share else group
        for group, share in zip(report.groups, shares, strict=True)
    )
    times = [
        instance.recompile_seconds for instance in report.instances if instance.recompile_seconds is not None
    ]
    workload = Workload(
        row.code, row.error, len(times), float(sum(times)), row.compile_seconds, row.recompile_seconds
    )
    return replace(report, groups=groups, workload=workload)
