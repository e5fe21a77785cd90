"""A group as a tree to read: each instance once, with sibling specializations of a method folded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from snoopcollapse.analysis.model import Edge, Group, Report, Site
from snoopcollapse.analysis.names import called_function


@dataclass(slots=True, eq=False)
class Branch:
    """Specializations of one method. `lost` counts them and all below that no earlier branch holds."""

    method: int | None
    instances: list[int]
    lost: int = 0
    children: list["Branch"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Call:
    """One or more edges, with their direct dependents. `edges[0]` has the most."""

    edges: list[Edge]
    lost: int = 0
    children: list[Branch] = field(default_factory=list)

    def sites(self) -> dict[int, list[Site]]:
        found: dict[int, list[Site]] = {}
        for edge in self.edges:
            for site in edge.sites:
                found.setdefault(site.dependent, []).append(site)
        return found


def fold(report: Report, group: Group, each_edge: bool = False) -> list[Call]:
    """Breadth first, so that a shared caller sits under its nearest callee and cycles end.

    Calls of one function share a root unless `each_edge`. The roots' counts add up to the group's.
    """
    calls: dict[str | int, Call] = {}
    for position, edge in enumerate(group.edges):
        calls.setdefault(position if each_edge else called_function(edge.call), Call([])).edges.append(edge)
    instances = report.instances
    seen: set[int] = set()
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
            branch.lost = sum([instances[index].lost for index in fresh])
            order.append((branch, fresh))
        return list(by_method.values())

    for call in calls.values():
        call.children = branches(dict.fromkeys(d for edge in call.edges for d in edge.dependents))
    for branch, fresh in order:  # grows as it is read
        callers = {
            caller: None for index in fresh for caller in instances[index].callers if caller not in seen
        }
        if callers:
            branch.children = branches(callers)
    parents: list[Branch | Call] = [*(branch for branch, _ in reversed(order)), *calls.values()]
    for parent in parents:
        if parent.children:
            parent.lost += sum([child.lost for child in parent.children])
            parent.children.sort(key=lambda child: -child.lost)
    return sorted(calls.values(), key=lambda call: -call.lost)


def walk(branches: list[Branch]) -> Iterator[tuple[Branch, int, bool]]:
    """Depth first, with no recursion: each branch, its depth, and whether it is the last sibling."""
    pending = [(branch, 0, position == 0) for position, branch in enumerate(reversed(branches))]
    while pending:
        branch, depth, last = pending.pop()
        yield branch, depth, last
        pending += [
            (child, depth + 1, position == 0) for position, child in enumerate(reversed(branch.children))
        ]
