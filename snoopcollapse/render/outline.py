"""Choosing what to show of a tree that does not fit."""

import heapq
import itertools
from dataclasses import dataclass, field

from snoopcollapse.analysis.trees.fold import Branch, Call

_DEEPEST = 24


@dataclass
class Shown:
    """A node that is shown, those of its children that are, and how many instances its others hold."""

    node: Call | Branch
    children: list["Shown"] = field(default_factory=list)

    @property
    def hidden(self) -> int:
        return self.node.lost - self.node.own - sum(child.node.lost for child in self.children)


def outline(calls: list[Call], most: int) -> tuple[list[Shown], int]:
    """The `most` heaviest nodes, and how many instances are left out.

    A node counts for less the deeper it is, since the lines to fix are near the top.
    """
    top: list[Shown] = []
    tie = itertools.count()
    queue: list[tuple[float, int, int, Call | Branch, list[Shown]]] = [
        (-c.lost, next(tie), 0, c, top) for c in calls
    ]
    heapq.heapify(queue)
    hidden = sum(call.lost for call in calls)
    for _ in range(most):
        if not queue:
            break
        _, _, depth, node, siblings = heapq.heappop(queue)
        siblings.append(Shown(node))
        hidden -= node.own
        for child in node.children[: most if depth < _DEEPEST else 0]:
            weight = child.lost / 16**depth
            heapq.heappush(queue, (-weight, next(tie), depth + 1, child, siblings[-1].children))
    return top, hidden
