"""The graph of invalidated instances and their callers.

Walks use the report's own adjacency lists, which cost nothing to build. networkx takes over
where an algorithm or an export needs it, and is imported only then: it takes longer to import
than a report takes to make.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from snoopcollapse.analysis.model import Edge, Group, Instance, Report
from snoopcollapse.analysis.names import called_function

if TYPE_CHECKING:
    pass


def reach(instances: Sequence[Instance], start: Iterable[int]) -> set[int]:
    """Return the instances in `start` and all their callers, direct or not."""
    seen = set(start)
    pending = list(seen)
    for instance in pending:
        for caller in instances[instance].callers:
            if caller not in seen:
                seen.add(caller)
                pending.append(caller)
    return seen


def direct(edges: Iterable[Edge]) -> set[int]:
    return {dependent for edge in edges for dependent in edge.dependents}


def dependents(groups: Iterable[Group]) -> set[int]:
    return direct(edge for group in groups for edge in group.edges)


def members(report: Report, *groups: Group) -> set[int]:
    return reach(report.instances, dependents(groups))


def invalidated_in(report: Report, groups: Iterable[Group]) -> int:
    """Count the invalidated instances in some groups. An instance that is in several counts once."""
    return sum([report.instances[member].lost for member in members(report, *groups)])


class GroupIndex:
    """Finds the groups that some instances are in. The largest group comes first."""

    def __init__(self, report: Report) -> None:
        self._groups = report.groups
        self._direct: dict[tuple[int, str | None], list[int]] = {}
        for position, group in enumerate(report.groups):
            for edge in group.edges:
                for key in itertools.product(edge.dependents, (None, called_function(edge.call))):
                    self._direct.setdefault(key, []).append(position)
        self._callees: dict[int, list[int]] = {}
        for index, instance in enumerate(report.instances):
            for caller in instance.callers:
                self._callees.setdefault(caller, []).append(index)

    def breaking(self, instances: Iterable[int], call: str | None = None) -> list[Group]:
        """Return the groups that invalidate a call which one of these instances makes.

        `call` narrows that to one function.
        """
        name = call and called_function(call)
        found = {position for index in instances for position in self._direct.get((index, name), ())}
        return [self._groups[position] for position in sorted(found)]

    def reaching(self, instances: Iterable[int]) -> list[Group]:
        seen = set(instances)
        pending = list(seen)
        for instance in pending:
            fresh = [callee for callee in self._callees.get(instance, ()) if callee not in seen]
            seen.update(fresh)
            pending += fresh
        return self.breaking(seen)


def roots(nodes: set[int], callers: Mapping[int, Sequence[int]]) -> list[int]:
    """Return the fewest of `nodes` from which all the others can be reached."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(
        (node, caller) for node in nodes for caller in callers.get(node, ()) if caller in nodes
    )
    cycles = nx.condensation(graph)
    return [min(cycles.nodes[cycle]["members"]) for cycle in cycles if not cycles.in_degree(cycle)]


def triples(report: Report) -> Iterator[tuple[int, Edge, int]]:
    """Undo the collapse, and yield every (cause, edge, direct dependent)."""
    for group in report.groups:
        for edge in group.edges:
            for cause in group.causes:
                for dependent in edge.dependents:
                    yield cause, edge, dependent
