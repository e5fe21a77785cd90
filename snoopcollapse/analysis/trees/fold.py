"""Fold a group into a tree to read. It has each instance once, and the specializations of a method share a branch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from snoopcollapse.analysis.model import Edge, Group, Report, Site
from snoopcollapse.analysis.names import called_function
from snoopcollapse.analysis.trees.reach import Reach


@dataclass(slots=True, eq=False)
class Branch:
    """Some specializations of one method, with their callers."""

    method: int | None
    instances: list[int]
    # This counts them and all their callers that no earlier branch holds.
    lost: int = 0
    # This counts only them.
    own: int = 0
    children: list["Branch"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class MatchedCall:
    """One or more invalidated calls, with their direct dependents. The first of `edges` has the most dependents."""

    edges: list[Edge]
    lost: int = 0
    own: int = 0
    children: list[Branch] = field(default_factory=list)

    def sites(self) -> dict[int, list[Site]]:
        found: dict[int, list[Site]] = {}
        for edge in self.edges:
            for site in edge.sites:
                found.setdefault(site.dependent, []).append(site)
        return found


class Folder:
    """Folds the groups of one report. A tree of callers that many groups share is folded once, and they all hold it.

    If `only` is given, just those instances are counted, and a branch that leads to none of them is left out.
    """

    def __init__(self, report: Report, only: Collection[int] | None = None) -> None:
        self._report, self._only, self._folded = report, only, 0
        self._reach: Reach | None = None
        self._shared: dict[tuple[int, ...], Branch] = {}

    def fold(self, groups: Sequence[Group], each_edge: bool = False) -> list[MatchedCall]:
        """Fold some groups into one tree, whose roots' counts add up to what the groups invalidate.

        The walk is breadth first, so that a shared caller sits under its nearest callee and cycles end. Calls of
        one function share a root, unless `each_edge` is true.
        """
        # Looking for shared trees costs about as much as folding every instance once.
        if self._reach is None and self._only is None and self._folded > len(self._report.instances):
            self._reach = Reach.of(self._report)
        self._folded += sum(group.lost for group in groups)
        calls: dict[str | int, MatchedCall] = {}
        for position, edge in enumerate(edge for group in groups for edge in group.edges):
            calls.setdefault(
                position if each_edge else called_function(edge.call), MatchedCall([])
            ).edges.append(edge)
        self._grow(
            [
                (call, dict.fromkeys(d for edge in call.edges for d in edge.dependents))
                for call in calls.values()
            ],
            set(),
            self._reach,
        )
        kept = (call for call in calls.values() if call.lost or self._only is None)
        return sorted(kept, key=lambda call: -call.lost)

    def _grow(
        self, roots: Sequence[tuple[MatchedCall | Branch, Iterable[int]]], seen: set[int], reach: Reach | None
    ) -> None:
        instances, only = self._report.instances, self._only
        order: list[tuple[Branch, list[int]]] = []

        def branches(candidates: Iterable[int]) -> list[Branch]:
            by_method: dict[int | str, Branch] = {}
            for index in candidates:
                method = instances[index].method
                key = instances[index].signature if method is None else method
                if key not in by_method:
                    by_method[key] = Branch(method, [])
                by_method[key].instances.append(index)
            for branch in by_method.values():
                fresh = [index for index in branch.instances if index not in seen]
                seen.update(fresh)
                counted = fresh if only is None else [index for index in fresh if index in only]
                branch.lost = branch.own = sum([instances[index].lost for index in counted])
                order.append((branch, fresh))
            return list(by_method.values())

        for root, candidates in roots:
            root.children = branches(candidates)
        parents: list[MatchedCall | Branch] = [root for root, _ in roots]
        for branch, fresh in order:  # grows as it is read
            if reach and fresh and reach.private(fresh, seen):
                shared = self._tree_above(fresh)
                branch.children, branch.lost = shared.children, branch.lost + shared.lost
            elif callers := self._callers(fresh, seen):
                branch.children = branches(callers)
                parents.append(branch)
        for parent in reversed(parents):
            parent.lost += sum([child.lost for child in parent.children])
            parent.children.sort(key=lambda child: -child.lost)
            while only is not None and parent.children and not parent.children[-1].lost:
                parent.children.pop()

    def _callers(self, callees: list[int], seen: set[int]) -> dict[int, None]:
        return {
            caller: None
            for index in callees
            for caller in self._report.instances[index].callers
            if caller not in seen
        }

    def _tree_above(self, start: list[int]) -> Branch:
        if (key := tuple(start)) not in self._shared:
            self._shared[key] = Branch(None, start)
            self._grow([(self._shared[key], self._callers(start, set(start)))], set(start), None)
        return self._shared[key]


def walk(branches: list[Branch]) -> Iterator[tuple[Branch, int, bool]]:
    """Yield each branch, its depth, and whether it is the last sibling.

    The walk is depth first, and does not recurse.
    """
    pending = [(branch, 0, position == 0) for position, branch in enumerate(reversed(branches))]
    while pending:
        branch, depth, last = pending.pop()
        yield branch, depth, last
        pending += [
            (child, depth + 1, position == 0) for position, child in enumerate(reversed(branch.children))
        ]
