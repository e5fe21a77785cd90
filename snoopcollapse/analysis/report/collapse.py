"""Collapse the trace: causes that share an edge and its dependents become one group."""

from snoopcollapse.analysis.trees import callers
from snoopcollapse.capture.trace import NO_EDGE, CauseRef, EdgeRef, Trace

Causes = frozenset[CauseRef]
Collapsed = dict[Causes, dict[EdgeRef, list[int]]]

NO_CAUSE: Causes = frozenset()


def costly(trace: Trace) -> set[int]:
    """Return the instances whose compiled code was invalidated.

    An instance that had no code is included too if it passed the invalidation on to a caller that had some.
    """
    kept = {instance for instance, weight in trace.lost.items() if weight}
    callees: dict[int, list[int]] = {}
    for link in trace.lost.keys() - kept:
        for caller in trace.callers.get(link, ()):
            callees.setdefault(caller, []).append(link)
    pending = [caller for caller in callees if caller in kept]
    for instance in pending:
        for link in callees.get(instance, ()):
            if link not in kept:
                kept.add(link)
                pending.append(link)
    return kept


def collapse(trace: Trace, kept: set[int]) -> tuple[Collapsed, set[int]]:
    """Return the edges and direct dependents of each set of causes, and the instances that have no cause.

    Every (edge, dependent) pair lands in the one group whose causes are exactly its own, so the groups expand to
    the trace's triples. Sets of causes are numbered, and their product with the dependents is never built.
    """
    numbers: dict[Causes, int] = {}
    blamed: dict[EdgeRef, dict[int, int | set[int]]] = {}
    for edge, causes, dependents in trace.hits:
        if not causes:
            continue
        number = numbers.setdefault(causes, len(numbers))
        of_edge = blamed.setdefault(edge, {})
        for dependent in kept.intersection(dependents):
            earlier = of_edge.setdefault(dependent, number)
            if isinstance(earlier, set):
                earlier.add(number)
            elif earlier != number:
                of_edge[dependent] = {earlier, number}

    sets = list(numbers)
    groups: Collapsed = {}
    edges_by_key: dict[int | frozenset[int], dict[EdgeRef, list[int]]] = {}
    for edge, of_edge in blamed.items():
        for dependent, found in of_edge.items():
            key = found if isinstance(found, int) else frozenset(found)
            if key not in edges_by_key:
                union = sets[key] if isinstance(key, int) else NO_CAUSE.union(*(sets[n] for n in key))
                edges_by_key[key] = groups.setdefault(union, {})
            edges_by_key[key].setdefault(edge, []).append(dependent)

    if trace.bare_causes:
        groups.setdefault(trace.bare_causes, {})
    orphans = kept - _descendants(trace, {dependent for of_edge in blamed.values() for dependent in of_edge})
    if orphans:
        groups[NO_CAUSE] = _unattributed_edges(trace, orphans)
    return groups, orphans


def _descendants(trace: Trace, seen: set[int]) -> set[int]:
    frontier = seen
    while frontier:
        frontier = {
            caller for node in frontier for caller in trace.callers.get(node, ()) if caller not in seen
        }
        seen |= frontier
    return seen


def _unattributed_edges(trace: Trace, orphans: set[int]) -> dict[EdgeRef, list[int]]:
    found: dict[EdgeRef, set[int]] = {}
    for edge, causes, dependents in trace.hits:
        if not causes and (here := orphans.intersection(dependents)):
            found.setdefault(edge, set()).update(here)
    if rest := orphans - _descendants(trace, set().union(*found.values())):
        found.setdefault(NO_EDGE, set()).update(callers.roots(rest, trace.callers))
    return {edge: list(dependents) for edge, dependents in found.items()}
