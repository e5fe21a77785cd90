"""From a trace to a report: the graph, the collapse, blame, fixes and differences."""
