"""Write the collapsed graph for Graphviz, with the specializations of each method as one node."""

from collections import Counter

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import called_function, function_label, shorten
from snoopcollapse.analysis.trees import callers
from snoopcollapse.render import diff_words, words
from snoopcollapse.text import inert

_GROUP = 'style=filled, fillcolor="#f8d7da"'


def _label(*lines: str) -> str:
    escaped = (
        inert(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines if line
    )
    return 'label="' + "\\n".join(escaped) + '"'


def _graph(title: str, statements: list[str]) -> str:
    head = ["rankdir=LR", "labelloc=t", _label(title), 'node [shape=box, fontname="Helvetica"]']
    return (
        "digraph snoopcollapse {\n" + "".join(f"  {statement};\n" for statement in head + statements) + "}\n"
    )


def report(data: Report) -> str:
    def node(index: int) -> str:
        method = data.instances[index].method
        return f"i{index}" if method is None else f"m{method}"

    statements = []
    arrows: dict[str, None] = {}
    for group in data.groups:
        statements.append(f"g{group.rank} [{_label(group.title, words.lost(data, group.lost))}, {_GROUP}]")
        calls: dict[str, str] = {}
        for edge in group.edges:
            function = called_function(edge.call)
            if function not in calls:
                calls[function] = f"g{group.rank}c{len(calls)}"
                statements.append(
                    f"{calls[function]} [{_label(shorten(edge.call, 60) or '?')}, shape=ellipse]"
                )
                arrows[f"g{group.rank} -> {calls[function]}"] = None
            arrows.update({f"{calls[function]} -> {node(dependent)}": None for dependent in edge.dependents})
    members = sorted(callers.members(data, *data.groups))
    counts: Counter[str] = Counter()
    first: dict[str, int] = {}
    for index in members:
        name = node(index)
        first.setdefault(name, index)
        counts[name] += data.instances[index].lost
        for caller in data.instances[index].callers:
            arrows[f"{name} -> {node(caller)}"] = None
    for name, index in first.items():
        position = data.instances[index].method
        method = None if position is None else data.methods[position]
        title = function_label(method.name) if method else shorten(data.instances[index].signature, 60)
        where = words.short_place(method.file, method.line) if method else ""
        statements.append(f"{name} [{_label(f'{title} ×{counts[name]:,}', where)}]")
    return _graph(words.headline(data), statements + list(arrows))


def diff(data: Diff) -> str:
    statements = []
    for number, change in enumerate(data.changes):
        style = f", {_GROUP}" if change.fails else ""
        statements.append(
            f"c{number} [{_label(change.title, f'{change.status}: {diff_words.counts(change)}')}{style}]"
        )
        for position, finding in enumerate(change.findings):
            label = _label(f"{finding.status}: {finding.at.function}", words.place(finding.at))
            statements += [f"c{number}f{position} [{label}]", f"c{number} -> c{number}f{position}"]
    return _graph(diff_words.verdict(data), statements)
