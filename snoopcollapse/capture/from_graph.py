"""Fill in a trace from the capture's graph.

Groups and `callers` hold the first path to each invalidation, as Julia's logs give it. Where the load-time log was
off, this adds what that log would have said. It then finds a path for any code that still has none.
"""

from snoopcollapse.capture.blamed import Blamed
from snoopcollapse.capture.schema import CodeNodeRow, GraphRows
from snoopcollapse.capture.trace import Breakage, EdgeRef, Hit, Trace

_LOADED = ("rejected", "unseen")


def complete(trace: Trace, blamed: Blamed) -> None:
    if (graph := trace.capture.graph) is None:
        return
    trace.breakages = [
        Breakage(call.piece, EdgeRef(call.kind, call.value), blamed.of_call(call)) for call in graph.calls
    ]
    if trace.capture.run.source == "images":
        _verify(trace, graph, blamed)
    _explain(trace, graph)


def _verify(trace: Trace, graph: GraphRows, blamed: Blamed) -> None:
    """Add what Julia's load-time log would have said.

    For code that is rejected, Julia logs every call that fails. If none does, it logs the first callee that is
    invalid.
    """
    nodes, failed = graph.pieces, set()
    for call, breakage in zip(graph.calls, trace.breakages, strict=True):
        if call.named is not None and nodes[call.piece].fate in _LOADED:
            causes = blamed.all_added(call.named) or breakage.causes
            trace.hits.append(Hit(breakage.edge, causes, [nodes[call.piece].instance]))
            failed.add(call.piece)
    for number, node in enumerate(nodes):
        if node.holds_code or node.fate in _LOADED:
            trace.lost[node.instance] = int(trace.capture.instances[node.instance].had_code)
        if node.fate in _LOADED and number not in failed:
            callee = next((nodes[c] for c in node.callees if _was_dead(nodes[c], node.world)), None)
            if callee is not None and callee.instance != node.instance:
                trace.callers.setdefault(callee.instance, []).append(node.instance)


def _was_dead(node: CodeNodeRow, world: int) -> bool:
    return node.world <= world if node.fate in _LOADED else node.world < world


def _explain(trace: Trace, graph: GraphRows) -> None:
    """Give each invalidated instance that no cause reaches the shortest path that the graph has for it."""
    nodes, reached = graph.pieces, set[int]()

    def reach(start: list[int]) -> None:
        pending = [instance for instance in dict.fromkeys(start) if instance not in reached]
        reached.update(pending)
        for instance in pending:
            fresh = [caller for caller in trace.callers.get(instance, ()) if caller not in reached]
            reached.update(fresh)
            pending += fresh

    reach([dependent for hit in trace.hits if hit.causes for dependent in hit.dependents])
    if reached >= {instance for instance, weight in trace.lost.items() if weight}:
        return
    callers: dict[int, list[int]] = {}
    for number, node in enumerate(nodes):
        for callee in node.callees:
            callers.setdefault(callee, []).append(number)
    own: dict[int, list[Breakage]] = {}
    for breakage in trace.breakages:
        if breakage.causes:
            own.setdefault(breakage.node, []).append(breakage)
    toward: dict[int, int | None] = dict.fromkeys(own)
    order = list(own)
    for number in order:
        fresh = [caller for caller in callers.get(number, ()) if caller not in toward]
        toward.update(dict.fromkeys(fresh, number))
        order += fresh
    for number in order:
        if not trace.lost.get(nodes[number].instance):
            continue
        step: int | None = number
        path = []
        while step is not None and (instance := nodes[step].instance) not in reached:
            path.append(instance)
            trace.lost.setdefault(instance, 0)
            trace.hits += [Hit(edge, causes, [instance]) for _, edge, causes in own.get(step, ())]
            if (step := toward[step]) is not None and nodes[step].instance != instance:
                trace.callers.setdefault(nodes[step].instance, []).append(instance)
        reach(path)
