"""The report's graph: from the capture's, or from the log's first paths where the capture has none."""

from collections.abc import Sequence

from snoopcollapse.analysis.model import BrokenCall, Graph, Group, Piece
from snoopcollapse.analysis.tables import Tables
from snoopcollapse.capture.trace import Trace


def whole_graph(trace: Trace, tables: Tables, groups: Sequence[Group]) -> Graph:
    if (rows := trace.capture.graph) is None:
        return _from_log(tables, groups)
    instances = [tables.instance_index[row.instance] for row in rows.pieces]
    order = sorted(
        range(len(rows.pieces)),
        key=lambda n: (instances[n], not rows.pieces[n].holds_code, rows.pieces[n].world, n),
    )
    position = {number: index for index, number in enumerate(order)}
    callers: list[list[int]] = [[] for _ in order]
    for index, number in enumerate(order):
        for callee in rows.pieces[number].callees:
            callers[callee].append(index)
    timed = any(row.microseconds for row in rows.pieces)
    pieces = tuple(
        Piece(
            instances[number],
            (row := rows.pieces[number]).holds_code and tables.instances[instances[number]].lost > 0,
            row.fate,
            row.microseconds / 1e6 if timed else None,
            tuple(callers[number]),
        )
        for number in order
    )
    numbered = {
        causes: tuple(sorted(map(tables.cause_index.__getitem__, causes)))
        for causes in {breakage.causes for breakage in trace.breakages}
    }
    sets = {causes: index for index, causes in enumerate(sorted(numbered, key=numbered.__getitem__))}
    calls = {(position[piece], tables.call(edge), sets[causes]) for piece, edge, causes in trace.breakages}
    return Graph(
        rows.whole,
        pieces,
        tuple(BrokenCall(*call) for call in sorted(calls)),
        tuple(map(numbered.__getitem__, sets)),
    )


def _from_log(tables: Tables, groups: Sequence[Group]) -> Graph:
    pieces = tuple(
        Piece(index, instance.lost > 0, "dropped", None, instance.callers)
        for index, instance in enumerate(tables.instances)
    )
    calls = tuple(
        BrokenCall(dependent, edge.call, index)
        for index, group in enumerate(groups)
        for edge in group.edges
        for dependent in edge.dependents
    )
    return Graph(False, pieces, calls, tuple(tuple(sorted(g.causes + g.also_matching)) for g in groups))
