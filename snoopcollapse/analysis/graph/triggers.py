"""In an audit, which packages would invalidate each piece of code. A set of packages is a bit for each."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from snoopcollapse.analysis.model import Report


def bits(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in set(numbers))


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def spread(own: Sequence[int], callers: Sequence[Iterable[int]]) -> list[int]:
    """Whoever invalidates a piece invalidates its callers too."""
    found, pending = list(own), [piece for piece, packages in enumerate(own) if packages]
    for piece in pending:
        for caller in callers[piece]:
            if found[piece] & ~found[caller]:
                found[caller] |= found[piece]
                pending.append(caller)
    return found


def of_pieces(report: Report) -> list[int]:
    """Empty if the report is no audit."""
    if report.census is None:
        return []
    graph, of_cause = report.graph, [*map(bits, report.census.triggers)]
    of_set = [union(of_cause[cause] for cause in causes) for causes in graph.cause_sets]
    own = [0] * len(graph.pieces)
    for call in graph.calls:
        own[call.piece] |= of_set[call.causes]
    return spread(own, [piece.callers for piece in graph.pieces])


def ranked(report: Report, sets: Iterable[int]) -> dict[str, int]:
    """How many of the sets each package is in, the most first."""
    names, sets = report.census.sources if report.census else (), list(sets)
    counts = {name: sum(each >> number & 1 for each in sets) for number, name in enumerate(names)}
    return {
        name: counts[name] for name in sorted(counts, key=lambda name: (-counts[name], name)) if counts[name]
    }


def lost_by_cause(report: Report) -> dict[int, set[int]]:
    """The instances that each cause would invalidate by itself, for those that would any."""
    graph, found = report.graph, dict[int, set[int]]()
    of_set, own = [*map(bits, graph.cause_sets)], [0] * len(graph.pieces)
    for call in graph.calls:
        own[call.piece] |= of_set[call.causes]
    for piece, causes in zip(
        graph.pieces, spread(own, [piece.callers for piece in graph.pieces]), strict=True
    ):
        for cause in range(causes.bit_length() if piece.lost else 0):
            if causes >> cause & 1:
                found.setdefault(cause, set()).add(piece.instance)
    return found
