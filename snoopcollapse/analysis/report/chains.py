"""Find the shortest chain of callers from each group's cause to one function, or to one line."""

import re
from dataclasses import dataclass

from snoopcollapse.analysis.model import Group, Method, Report
from snoopcollapse.analysis.names import called_function, function_label, place_text
from snoopcollapse.analysis.report.select import is_named
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.analysis.trees.rows import Row, Trees
from snoopcollapse.errors import InputError
from snoopcollapse.text import listing, near, shell_words


@dataclass(frozen=True)
class Chain:
    """A chain of callers that leads from an invalidated call to the function that was asked for."""

    # The chain starts at a call of the first group. The other groups reach the same callers.
    groups: list[Group]
    rows: list[Row]
    # How many specializations of the function are in the first group.
    specializations: int


def _of_function(report: Report, name: str) -> set[int]:
    methods = {index for index, method in enumerate(report.methods) if is_named(method, name)}
    found = {
        index
        for index, instance in enumerate(report.instances)
        if (
            called_function(instance.signature) == name
            if instance.method is None
            else instance.method in methods
        )
    }
    if found:
        return found
    known = sorted({function_label(method.name) for method in report.methods})
    raise InputError(
        f"No function {name} was invalidated in this recording.",
        f"It is a cause: see `snoopcollapse report FILE --function {shell_words([name])}`."
        if any(is_named(cause, name) for cause in report.causes)
        else near(name.rpartition(".")[2], known) + "`snoopcollapse report FILE --by victim` lists what was.",
    )


def _is_in(file: str, package: str, own: str) -> bool:
    """Return whether the path that the user gave names the package's file `own`.

    It may be the end of that path, or longer.
    """
    given, full = "/" + file.replace("\\", "/").removeprefix("./"), "/" + place_text(package, own, 1)[:-2]
    in_folder = re.search(rf"/{re.escape(package)}(\.jl)?/(\w+/)?{re.escape(own)}$", given)
    return bool(own) and (full.endswith(given) or given.endswith(full) or in_folder is not None)


def _known_lines(report: Report, methods: dict[int, Method]) -> dict[int, set[int]]:
    """Return the lines that are known to be in each method: its first line, and those of its calls."""
    lines = {index: {method.line} for index, method in methods.items()}
    for row in report.call_lines:
        lines.get(row.caller, set()).update(row.lines)
    for site in (*report.graph.sites, *(s for g in report.groups for edge in g.edges for s in edge.sites)):
        index = report.instances[site.dependent].method
        if index in methods and methods[index].file == site.at.file:
            lines[index].add(site.at.line)
    return lines


def _at_line(report: Report, file: str, line: int) -> set[int]:
    methods = {index: m for index, m in enumerate(report.methods) if _is_in(file, m.package, m.file)}
    known = _known_lines(report, methods)
    exact = {index for index, lines in known.items() if line in lines}
    chosen = exact or {index for index, lines in known.items() if min(lines) <= line <= max(lines)}
    if len(places := sorted({place_text(methods[i].package, methods[i].file, line) for i in chosen})) > 1:
        raise InputError(f"{file}:{line} is in more than one package.", f"Give one of {listing(places, 6)}.")
    if chosen:
        return {index for index, instance in enumerate(report.instances) if instance.method in chosen}
    causes = (c for c in report.causes if c.line == line and _is_in(file, c.package, c.file))
    nearest = sorted({each for lines in known.values() for each in lines}, key=lambda each: abs(each - line))
    if cause := next(causes, None):
        hint = f"It is a cause: see `snoopcollapse report FILE --function {shell_words([cause.name])}`."
    elif nearest:
        hint = f"The nearest lines that have some are {listing([str(each) for each in sorted(nearest[:3])])}."
    else:
        hint = "Nor is any in that file. `snoopcollapse report FILE --by victim` lists what was invalidated."
    raise InputError(f"No invalidated code is known at {file}:{line}.", hint)


def targets(report: Report, name: str) -> set[int]:
    """Return the instances of a function, or of the methods at a `FILE:LINE`."""
    place = re.fullmatch(r"(.+):([0-9]{1,9})", name)
    return _at_line(report, place[1], int(place[2])) if place else _of_function(report, name)


def why(report: Report, name: str) -> list[Chain]:
    """Return the chains that lead to a function or a `FILE:LINE`, with the shortest first."""
    import networkx as nx

    wanted = targets(report, name)
    callees: nx.DiGraph[int] = nx.DiGraph()
    callees.add_edges_from((-1, target) for target in sorted(wanted))
    callees.add_edges_from((c, index) for index, item in enumerate(report.instances) for c in item.callers)
    toward = dict(nx.bfs_predecessors(callees, -1))
    nearness = {instance: order for order, instance in enumerate(toward)}
    reach, trees = Reach.of(report), Trees(report)
    hits = [len(wanted.intersection(held)) for held in reach.members]
    found: dict[tuple[object, ...], Chain] = {}
    for group in report.groups:
        starts = [
            (nearness[d], at, d)
            for at, edge in enumerate(group.edges)
            for d in edge.dependents
            if d in toward
        ]
        if not starts:
            continue
        _, at, step = min(starts)
        path = [step]
        while (step := toward[step]) != -1:
            path.append(step)
        key = (
            called_function(group.edges[at].call),
            *(report.instances[index].method or index for index in path),
        )
        if key not in found:
            count = sum(hits[block] for block in reach.blocks(dependents([group])))
            found[key] = Chain([], trees.along(group.edges[at], path), count)
        found[key].groups.append(group)
    return sorted(found.values(), key=lambda chain: (len(chain.rows), chain.groups[0].rank))
