"""Find what each of many groups reaches, without walking their shared callers once for each.

Instances that can only be reached together are one block, and walks go from block to block.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from snoopcollapse.analysis.model import Instance, Report
from snoopcollapse.analysis.trees.callers import dependents

_UNSET = -1
# A shared tree is worth keeping if it has at least this many instances. It is looked for among at most this many
# blocks.
_LARGE, _FEW = 20, 12


class Reach:
    """The instances of a report, joined into blocks. A walk may begin only at one of the `starts`."""

    def __init__(self, instances: Sequence[Instance], starts: Collection[int]) -> None:
        self.instances = instances
        self.members: list[list[int]] = []
        self._heads: set[int] = set()
        self._block = block = [_UNSET] * len(instances)
        waiting = [0] * len(instances)
        for instance in instances:
            for caller in instance.callers:
                waiting[caller] += 1
        below: dict[int, set[int]] = {}
        merged: dict[frozenset[int], int] = {}
        head_of: dict[int, int] = {}
        self._above: list[set[int]] = []

        def new_block() -> int:
            self.members.append([])
            self._above.append(set())
            return len(self.members) - 1

        # Callees come first. In a cycle none does, and one of its instances is given a block of its own.
        for first in (*starts, *(i for i, count in enumerate(waiting) if not count), *range(len(instances))):
            if block[first] != _UNSET:
                continue
            block[first], pending = new_block(), [first]
            self._heads.add(first)
            for index in pending:
                own = block[index]
                self.members[own].append(index)
                for caller in instances[index].callers:
                    waiting[caller] -= 1
                    if block[caller] != _UNSET or caller in starts:
                        continue
                    if waiting[caller] or caller in below:
                        below.setdefault(caller, set()).add(own)
                    if waiting[caller]:
                        continue
                    callees = frozenset(below.pop(caller, ()))
                    if len(callees) > 1 and callees not in merged:
                        merged[callees] = new_block()
                        self._heads.add(head_of.setdefault(merged[callees], caller))
                    elif len(callees) > 1:  # no one instance leads to all of this block
                        self._heads.discard(head_of[merged[callees]])
                    block[caller] = merged[callees] if len(callees) > 1 else own
                    pending.append(caller)
        self._below: list[set[int]] = [set() for _ in self.members]
        for index, instance in enumerate(instances):
            for caller in instance.callers:
                if block[caller] != block[index]:
                    self._above[block[index]].add(block[caller])
                    self._below[block[caller]].add(block[index])

    @staticmethod
    def of(report: Report, more: Iterable[int] = ()) -> "Reach":
        """Prepare for walks from the groups' direct dependents, and from the instances in `more`."""
        return Reach(report.instances, {*dependents(report.groups), *more})

    def block_of(self, instance: int) -> int:
        return self._block[instance]

    def blocks(self, start: Iterable[int]) -> set[int]:
        seen = {self._block[index] for index in start}
        pending = list(seen)
        for block in pending:
            if fresh := self._above[block] - seen:
                seen |= fresh
                pending += fresh
        return seen

    def weights(self, weigh: Callable[[Instance], float]) -> list[float]:
        return [sum([weigh(self.instances[index]) for index in members]) for members in self.members]

    @cached_property
    def _lost(self) -> list[int]:
        return [sum([self.instances[index].lost for index in members]) for members in self.members]

    def lost(self, start: Iterable[int]) -> int:
        """Count the invalidated instances in `start` and among all their callers."""
        return sum(map(self._lost.__getitem__, self.blocks(start)))

    def private(self, start: Sequence[int], seen: Collection[int]) -> bool:
        """Return whether `start` has many callers, direct or not, that are not in `seen` and that no other path
        leads to.
        """
        if not all(index in self._heads for index in start):
            return False
        own = {self._block[index] for index in start}
        inside, pending = set(own), list(own)
        for block in pending:
            if len(inside) + len(self._above[block]) > len(own) + _FEW:
                return False
            pending += self._above[block] - inside
            inside |= self._above[block]
        others = inside - own
        is_closed = all(
            self._below[block] <= inside and self.members[block][0] not in seen for block in others
        )
        return is_closed and sum(len(self.members[block]) for block in inside) >= len(start) + _LARGE
