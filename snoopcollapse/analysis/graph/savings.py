"""What any set of methods or calls would save: the load, played again without them."""

import heapq
from collections.abc import Collection

from msgspec import Struct

from snoopcollapse.analysis.model import Instance, Report


class Saving(Struct, frozen=True):
    """What would no longer be lost: at most, unless it is `exact`. `seconds` needs a workload.

    As in the plan, code that is valid again is left out.
    """

    lost: int
    exact: bool
    seconds: float | None
    instances: tuple[Instance, ...]


def _lost_pieces(report: Report, causes: Collection[int], calls: Collection[int]) -> set[int]:
    """Causes strike in the order of their worlds, since that decides whether a loss reaches unchecked callers."""
    graph = report.graph
    first = [
        min((report.causes[c].world for c in found if c not in causes), default=None)
        for found in graph.cause_sets
    ]
    pending = [
        (world, call.piece)
        for n, call in enumerate(graph.calls)
        if n not in calls and (world := first[call.causes]) is not None
    ]
    heapq.heapify(pending)
    lost = set()
    while pending:
        world, number = heapq.heappop(pending)
        if number not in lost:
            lost.add(number)
            piece = graph.pieces[number]
            for caller in piece.callers + piece.unchecked * (world > piece.world):
                heapq.heappush(pending, (world, caller))
    return lost


def what_if(report: Report, causes: Collection[int], calls: Collection[int]) -> Saving:
    """Without the given rows of `report.causes`, and with those of `report.graph.calls` mended."""
    pieces = report.graph.pieces
    freed = _lost_pieces(report, (), ()) - _lost_pieces(report, causes, calls)
    staying = {piece.instance for number, piece in enumerate(pieces) if piece.lost and number not in freed}
    saved = [
        report.instances[index]
        for index in sorted({pieces[n].instance for n in freed if pieces[n].lost} - staying)
    ]
    saved = [instance for instance in saved if instance.healed_by is None]
    seconds = float(sum(instance.recompile_seconds or 0 for instance in saved)) if report.workload else None
    return Saving(sum(instance.lost for instance in saved), report.graph.whole, seconds, tuple(saved))
