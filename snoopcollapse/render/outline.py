"""Choose the rows of a tree to show, and make a block of them."""

import heapq
import itertools
from collections.abc import Sequence

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.trees.rows import Row
from snoopcollapse.render import row_lines
from snoopcollapse.render.blocks import Line, Node
from snoopcollapse.text import plural

# A row counts for this many times less than the one above it, since the lines to fix are near the top.
_FADING = 4
_DEEPEST = 24


# This has each row that is shown, with the one that it stands under. Trees can share long lists of rows, and
# those are then not read again.
Chosen = dict[Row, Row | None]


def heaviest(calls: Sequence[Row], most: int) -> Chosen:
    """Choose up to `most` rows, with the largest counts first.

    A row in Julia's own code brings along the rows below it, down to the first call that is in a package.
    """
    chosen: Chosen = {}
    tie = itertools.count()
    queue: list[tuple[float, int, int, Row, Row | None]] = [
        (-c.lost, next(tie), 0, c, None) for c in calls[:most]
    ]
    for _ in range(most):
        while queue and queue[0][3] in chosen:
            heapq.heappop(queue)
        if not queue:
            break
        _, _, depth, first, parent = heapq.heappop(queue)
        way = [first]
        if first.kind == "call" and first.children:  # a call is never shown without a caller
            way.append(max(first.children, key=lambda child: child.lost / _FADING**child.is_dead_end))
        for row in (*way, *way[-1].way_to_a_package()):
            chosen[row], parent = parent, row
            depth += row.kind == "method"
            for child in row.children[: most if depth < _DEEPEST else 0]:
                if child.kind != "inside":
                    weight = child.lost / _FADING ** (depth + child.is_dead_end)
                    heapq.heappush(queue, (-weight, next(tie), depth, child, row))
    return chosen


def down_to(calls: Sequence[Row], depth: int | None) -> Chosen:
    """Choose all the rows that are at most `depth` callers away from their call."""
    level: Chosen = dict.fromkeys(calls)
    chosen = dict(level)
    for _ in itertools.count() if depth is None else range(depth):
        if not (level := {child: row for row in level for child in row.children if child.kind != "inside"}):
            break
        chosen |= level
    return chosen


def left_out(calls: Sequence[Row], chosen: Chosen) -> int:
    """Count the invalidated instances that the chosen rows do not account for."""
    in_runs = sum(branch.own for row in chosen if row.kind == "run" for branch in row.branches)
    return sum(call.lost for call in calls) - in_runs - sum(row.own for row in chosen)


def nodes(report: Report, chosen: Chosen, width: int, with_details: bool = False) -> list[Node]:
    below: dict[Row | None, list[Row]] = {}
    for row, parent in chosen.items():
        below.setdefault(parent, []).append(row)
    top: list[Node] = []
    pending: list[tuple[Row | None, list[Node], int]] = [(None, top, 0)]
    for parent, siblings, depth in pending:  # grows as it is read
        room, rows = max(width - 3 * depth, 48), below.get(parent, [])
        for row in sorted(rows, key=lambda row: (row.kind == "inside", -row.lost)):
            children: list[Node] = []
            details = row_lines.details(report, row, room) if with_details else ()
            siblings.append(
                Node(row_lines.head(report, row, room), row_lines.notes(report, row), details, children)
            )
            pending.append((row, children, depth + 1))
        if parent and parent.kind == "call" and (more := len(parent.children) - len(rows)):
            count = f"{parent.lost - sum(row.lost for row in rows):,}"
            siblings.append(Node(Line([f"… {plural(more, 'more caller')}"], count, "faint")))
    return top
