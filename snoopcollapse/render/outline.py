"""Choosing the rows of a tree to show, and making a block of them."""

import heapq
import itertools
from collections.abc import Collection, Sequence

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.trees.rows import Row
from snoopcollapse.render import row_lines
from snoopcollapse.render.blocks import Line, Node
from snoopcollapse.text import plural

# A row counts for so many times less than the one above it, since the lines to fix are near the top.
_FADING = 4
_DEEPEST = 24


def heaviest(calls: Sequence[Row], most: int) -> set[Row]:
    """The `most` rows that matter most, each with the rows that lead from it to the first call in a package."""
    chosen, tie = set[Row](), itertools.count()
    queue = [(-float(call.lost), next(tie), 0, call) for call in calls[:most]]
    for _ in range(most):
        while queue and queue[0][3] in chosen:
            heapq.heappop(queue)
        if not queue:
            break
        _, _, depth, first = heapq.heappop(queue)
        way = [first]
        if first.kind == "call" and first.children:  # a call is never shown without a caller
            way.append(max(first.children, key=lambda child: child.lost / _FADING**child.is_dead_end))
        for row in (*way, *way[-1].way_to_a_package()):
            chosen.add(row)
            depth += row.kind == "method"
            for child in row.children[: most if depth < _DEEPEST else 0]:
                if child.kind != "inside":
                    weight = child.lost / _FADING ** (depth + child.is_dead_end)
                    heapq.heappush(queue, (-weight, next(tie), depth, child))
    return chosen


def down_to(calls: Sequence[Row], depth: int | None) -> set[Row]:
    """All the rows that are at most so many callers away from their call."""
    chosen, level = {*calls}, [*calls]
    for _ in itertools.count() if depth is None else range(depth):
        if not (level := [child for row in level for child in row.children if child.kind != "inside"]):
            break
        chosen.update(level)
    return chosen


def left_out(calls: Sequence[Row], chosen: Collection[Row]) -> int:
    """How many instances have no row, and are in no run."""
    in_runs = sum(branch.own for row in chosen if row.kind == "run" for branch in row.branches)
    return sum(call.lost for call in calls) - in_runs - sum(row.own for row in chosen)


def nodes(
    report: Report, calls: Sequence[Row], chosen: Collection[Row], width: int, with_details: bool = False
) -> list[Node]:
    top: list[Node] = []
    pending: list[tuple[Sequence[Row], list[Node], int]] = [(calls, top, 0)]
    for rows, siblings, depth in pending:  # grows as it is read
        room = max(width - 3 * depth, 48)
        for row in rows:
            if row in chosen:
                children: list[Node] = []
                details = row_lines.details(report, row, room) if with_details else ()
                siblings.append(
                    Node(row_lines.head(report, row, room), row_lines.notes(report, row), details, children)
                )
                pending.append((row.children, children, depth + 1))
        if depth == 1 and (rest := [row for row in rows if row not in chosen]):
            count = f"{sum(row.lost for row in rest):,}"
            siblings.append(Node(Line([f"… {plural(len(rest), 'more caller')}"], count, "faint")))
    return top
