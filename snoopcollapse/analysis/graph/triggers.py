"""Find which packages of an audit's census would invalidate each `CodeInstance`.

A set of packages is an integer with one bit for each package.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from snoopcollapse.analysis.model import Report


def bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def spread(own: Sequence[int], callers: Sequence[Iterable[int]]) -> list[int]:
    """Add each `CodeInstance`'s packages to those of its callers, since whatever invalidates code invalidates its
    callers too.
    """
    found, pending = list(own), [node for node, packages in enumerate(own) if packages]
    for node in pending:
        for caller in callers[node]:
            if found[node] & ~found[caller]:
                found[caller] |= found[node]
                pending.append(caller)
    return found


def of_nodes(report: Report) -> list[int]:
    """Return the set of packages that would invalidate each of the graph's `pieces`.

    The list is empty outside an audit.
    """
    if report.census is None:
        return []
    graph, of_cause = report.graph, [*map(bits, report.census.triggers)]
    of_set = [union(of_cause[cause] for cause in causes) for causes in graph.cause_sets]
    own = [0] * len(graph.pieces)
    for call in graph.calls:
        own[call.piece] |= of_set[call.causes]
    return spread(own, [node.callers for node in graph.pieces])


def ranked(report: Report, sets: Iterable[int]) -> dict[str, int]:
    """Count the sets that each package is in. The package with the highest count comes first."""
    names, sets = report.census.sources if report.census else (), list(sets)
    counts = {name: sum(each >> number & 1 for each in sets) for number, name in enumerate(names)}
    return {
        name: counts[name] for name in sorted(counts, key=lambda name: (-counts[name], name)) if counts[name]
    }


def invalidated_by_cause(report: Report) -> dict[int, set[int]]:
    """Return the instances that each cause would invalidate by itself.

    A cause that would invalidate none is left out.
    """
    graph, found = report.graph, dict[int, set[int]]()
    of_set, own = [*map(bits, graph.cause_sets)], [0] * len(graph.pieces)
    for call in graph.calls:
        own[call.piece] |= of_set[call.causes]
    for node, causes in zip(graph.pieces, spread(own, [node.callers for node in graph.pieces]), strict=True):
        for cause in range(causes.bit_length() if node.lost else 0):
            if causes >> cause & 1:
                found.setdefault(cause, set()).add(node.instance)
    return found
