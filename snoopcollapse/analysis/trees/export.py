"""Export the collapsed graph to networkx."""

from typing import TYPE_CHECKING

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.trees.callers import members

if TYPE_CHECKING:
    import networkx as nx


Node = tuple[str, str | int] | tuple[str, str, int]


def to_networkx(report: Report) -> "nx.DiGraph[Node]":
    """Return the collapsed graph, whose edges run cause → group → edge → direct dependent → caller."""
    import msgspec
    import networkx as nx

    graph: nx.DiGraph[Node] = nx.DiGraph()
    for group in report.groups:
        node = ("group", group.id)
        graph.add_node(node, rank=group.rank, lost=group.lost, title=group.title, blame=group.blame)
        for cause in group.causes:
            graph.add_node(("cause", cause), **msgspec.structs.asdict(report.causes[cause]))
            graph.add_edge(("cause", cause), node)
        for position, edge in enumerate(group.edges):
            call = ("edge", group.id, position)
            graph.add_node(call, call=edge.call, kind=edge.kind)
            graph.add_edge(node, call)
            graph.add_edges_from((call, ("instance", dependent)) for dependent in edge.dependents)
    for index in sorted(members(report, *report.groups)):
        instance = report.instances[index]
        graph.add_node(("instance", index), signature=instance.signature, lost=instance.lost)
        graph.add_edges_from((("instance", index), ("instance", caller)) for caller in instance.callers)
    return graph
