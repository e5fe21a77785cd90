"""Build the report's graph from the capture's. If the capture has none, use the first paths that the log shows."""

from collections.abc import Sequence

from msgspec.structs import replace

from snoopcollapse.analysis.model import BrokenCall, CodeNode, Graph, Group, Link, Site
from snoopcollapse.analysis.report.tables import Tables
from snoopcollapse.capture import schema
from snoopcollapse.capture.trace import CauseRef, EdgeRef, Trace


def whole_graph(trace: Trace, tables: Tables, groups: Sequence[Group]) -> Graph:
    if (rows := trace.capture.graph) is None:
        return _from_log(tables, groups)
    sites = _SiteTable()
    instances = [tables.instance_index[row.instance] for row in rows.pieces]
    order = sorted(
        range(len(rows.pieces)),
        key=lambda n: (instances[n], not rows.pieces[n].holds_code, rows.pieces[n].world, n),
    )
    position = {number: index for index, number in enumerate(order)}
    callers: list[list[int]] = [[] for _ in order]
    unchecked: dict[int, list[int]] = {}
    for index, number in enumerate(order):
        for callee in rows.pieces[number].callees:
            callers[callee].append(index)
        for callee in set(rows.pieces[number].unchecked):
            unchecked.setdefault(callee, []).append(index)
    compiled_for = {
        number: tuple(sorted(map(position.__getitem__, found)))
        for number, found in _compiled_for(trace.capture, rows).items()
    }
    timed = any(row.microseconds for row in rows.pieces)
    nodes = tuple(
        CodeNode(
            instances[number],
            (row := rows.pieces[number]).holds_code and tables.instances[instances[number]].lost > 0,
            row.fate,
            row.microseconds / 1e6 if timed else None,
            tuple(callers[number]),
            row.abstract,
            row.world,
            tuple(unchecked.get(number, ())),
            compiled_for.get(number, ()),
        )
        for number in order
    )
    numbered = {
        causes: tuple(sorted(map(tables.cause_index.__getitem__, causes)))
        for causes in {breakage.causes for breakage in trace.breakages}
    }
    sets = {causes: index for index, causes in enumerate(sorted(numbered, key=numbered.__getitem__))}
    vacuous: dict[EdgeRef, set[CauseRef]] = {}
    for overlap in trace.capture.overlaps:
        vacuous.setdefault(EdgeRef(overlap.kind, overlap.value), set()).add(
            CauseRef("insert", overlap.method)
        )
    for verdict in trace.capture.verdicts:
        for kind, value in verdict.narrowed.spared if verdict.narrowed else ():
            vacuous.setdefault(EdgeRef(kind, value), set()).update(
                CauseRef("insert", m) for m in verdict.methods
            )
    calls = []
    for node, edge, causes in sorted(
        trace.breakages, key=lambda b: (position[b.node], tables.call(b.edge), sets[b.causes])
    ):
        only = tuple(sorted(tables.cause_index[cause] for cause in vacuous.get(edge, ()) if cause in causes))
        found = sites.found(tables, edge, rows.pieces[node].instance)
        calls.append(BrokenCall(position[node], tables.call(edge), sets[causes], only, found))
    row_of = tables.instance_index
    pairs = {(row.instance, rows.pieces[callee].instance) for row in rows.pieces for callee in row.callees}
    links = tuple(
        Link(row_of[caller], row_of[callee], sites.found(tables, EdgeRef("i", callee), caller))
        for caller, callee in sorted(
            (pair for pair in pairs if tables.sites.get((EdgeRef("i", pair[1]), pair[0]))),
            key=lambda pair: (row_of[pair[0]], row_of[pair[1]]),
        )
    )
    return Graph(
        rows.whole, nodes, tuple(calls), tuple(map(numbered.__getitem__, sets)), links, tuple(sites.rows)
    )


def _compiled_for(capture: schema.Capture, rows: schema.GraphRows) -> dict[int, set[int]]:
    """Return the code whose calls made Julia compile each `CodeInstance` that now has no caller, where that is known.

    Where inference goes on with an argument's constant value, the caller's edge is to a second `CodeInstance` of
    the same method instance, which has no code.
    """
    called, by_instance = {callee for row in rows.pieces for callee in row.callees}, dict[int, set[int]]()
    for number, row in enumerate(rows.pieces):
        by_instance.setdefault(row.instance, set()).add(number)
    found = {
        number: twins
        for number, row in enumerate(rows.pieces)
        if row.abstract and number not in called and (twins := by_instance[row.instance] & called)
    }
    for caller, callee in capture.abandoned_calls:
        for number in by_instance.get(callee, ()):
            found.setdefault(number, set()).update(by_instance.get(caller, ()))
    return found


class _SiteTable:
    """The graph's table of sites. Specializations of a method that have the same site share its row."""

    def __init__(self) -> None:
        self.rows: list[Site] = []
        self._numbers: dict[Site, int] = {}
        self._read: dict[schema.SiteRow, int] = {}

    def number(self, site: Site) -> int:
        number = self._numbers.setdefault(replace(site, dependent=0), len(self.rows))
        self.rows += [site] if number == len(self.rows) else []
        return number

    def found(self, tables: Tables, edge: EdgeRef, dependent: int) -> tuple[int, ...]:
        rows = tables.sites.get((edge, dependent), ())
        for row in rows:
            if row not in self._read:
                self._read[row] = self.number(tables.site(dependent, row))
        return tuple(self._read[row] for row in rows)


def _from_log(tables: Tables, groups: Sequence[Group]) -> Graph:
    nodes = tuple(
        CodeNode(index, instance.lost > 0, "dropped", None, instance.callers)
        for index, instance in enumerate(tables.instances)
    )
    sites, calls = _SiteTable(), []
    for index, group in enumerate(groups):
        for edge in group.edges:
            found: dict[int, list[int]] = {}
            for site in edge.sites:
                found.setdefault(site.dependent, []).append(sites.number(site))
            calls += [
                BrokenCall(d, edge.call, index, (), tuple(found.get(d, ())))
                for d in edge.dependents
                if group.causes
            ]
    sets = tuple(tuple(sorted(group.causes + group.also_matching)) for group in groups)
    return Graph(False, nodes, tuple(calls), sets, (), tuple(sites.rows))
