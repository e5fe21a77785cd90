"""Find the poorly inferred calls of one recording, and those of them that another recording lacks.

A package's own calls are read from the whole graph, as the plan's are. So they do not depend on which path Julia
logged first.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from snoopcollapse.analysis.graph.calls import blamed_line, holder, is_generated
from snoopcollapse.analysis.model import Place, Reason, Report, Site
from snoopcollapse.analysis.names import called_function, definition_place, function_label
from snoopcollapse.text import unnumbered


@dataclass(eq=False)
class WeakLine:
    """The poorly inferred calls of one function on one source line."""

    at: Place
    # The module and the name of the method that makes the calls.
    caller: tuple[str, str]
    signature: str
    callee: str
    call: str
    # This is None if the call's line was not found. `at` is then the line of its method.
    site: Site | None
    is_own: bool
    # Whether a cause matches the call itself. If none does, the call passes an abstract value to invalidated
    # code.
    broken: bool = False
    # Whether all the invalidated code that it calls is the package's own.
    inner: bool = True
    dependents: set[int] = field(default_factory=set)
    reasons: list[Reason] = field(default_factory=list)

    @property
    def places(self) -> list[Place]:
        return [self.at, *(reason.at for reason in self.reasons if reason.at)]


def weak_lines(report: Report, package: str | None) -> list[WeakLine]:
    lines: dict[Hashable, WeakLine] = {}
    has_links = (
        report.graph.whole
        and report.run.sites != "off"
        and any(p.name == package and p.studied for p in report.packages)
    )
    for dependent, call, site, callee, is_weak in _calls(report, package):
        if (index := report.instances[dependent].method) is None:
            continue
        method, name = report.methods[index], unnumbered(function_label(called_function(call)))
        at, is_own = site.at if site else definition_place(method), is_weak and method.package == package
        # Where the package's calls of invalidated code are not known, the line at which the abstract value begins
        # is used in their place.
        if (
            is_weak
            and not is_own
            and not has_links
            and site
            and package
            and (blamed := blamed_line(site, [package], may_guess=True))
        ):
            at, is_own = blamed[0], True
        if is_own and holder(at) != package:  # another's macro wrote the call
            at = definition_place(method)
        caller = method.module, unnumbered(function_label(method.name))
        line = lines.setdefault(
            (at.package, at.file, at.line, caller, name),
            WeakLine(at, caller, unnumbered(method.signature), name, call, site, is_own),
        )
        line.dependents.add(dependent)
        line.is_own |= is_own
        line.broken |= callee is None
        line.inner &= callee == package
        line.reasons += [site.reason] if site and site.reason and site.reason not in line.reasons else []
    return list(lines.values())


def _calls(report: Report, package: str | None) -> Iterator[tuple[int, str, Site | None, str | None, bool]]:
    """Yield each call that leads to an invalidation.

    Each item has the caller, the call, its site, the callee's package, and whether the caller is at fault. The
    callee's package is None if a cause matches the call itself.
    """
    graph, instances = report.graph, report.instances

    def home(instance: int) -> str:
        index = instances[instance].method
        return "" if index is None else report.methods[index].package

    concrete = {edge.call for group in report.groups for edge in group.edges if edge.concrete}
    # A caller is not at fault for another's piracy, nor for a definition that is replaced.
    ordinary = [
        any(report.causes[c].kind == "insert" and not report.causes[c].piracy for c in causes)
        for causes in graph.cause_sets
    ]
    for call in graph.calls:
        caller = graph.pieces[call.piece].instance
        sites: list[Site | None] = [graph.sites[number] for number in call.sites]
        for site in sites or [None]:
            is_abstract = call.call not in concrete and not (site and site.inferred is None and site.call)
            yield (
                caller,
                call.call,
                site,
                None,
                is_abstract and ordinary[call.causes] and instances[caller].healed_by is None,
            )
    for link in graph.links:
        if home(link.caller) == package and instances[link.caller].healed_by is None:
            for site in map(graph.sites.__getitem__, link.sites):
                if site.inferred is not None and not is_generated(report, link.caller, link.callee, site):
                    yield (
                        link.caller,
                        site.call or instances[link.callee].signature,
                        site,
                        home(link.callee),
                        True,
                    )
    if report.run.sites == "off":
        for node in (node for node in graph.pieces if node.abstract and home(node.instance) != package):
            callers = (graph.pieces[number].instance for number in node.callers)
            yield from (
                (c, instances[node.instance].signature, None, home(node.instance), True)
                for c in callers
                if home(c) == package
            )


def unmatched(
    old: list[WeakLine], new: list[WeakLine], no_more_lost: bool
) -> tuple[list[WeakLine], list[WeakLine]]:
    """Return the calls that only `old` has, and those that only `new` has.

    A call that was only moved or edited is matched with its old self, and is in neither list.
    """

    def text(line: WeakLine) -> str:
        return "".join((line.at.source or "").split())

    keys: list[Callable[[WeakLine], Hashable]] = [
        lambda line: (line.caller, line.signature, unnumbered(line.call), text(line)),
        lambda line: (line.caller, line.signature, line.callee, text(line)),
        lambda line: (line.caller, line.callee, text(line)),
        lambda line: (line.at.package, line.callee, text(line) or line.caller),
        lambda line: (line.caller, line.callee),
        # The line stayed, and now reaches the invalidated code through another of its calls.
        lambda line: (line.caller, text(line) or line.callee),
    ]
    keys += [lambda line: (line.at.package, unnumbered(line.call))] if no_more_lost else []
    # A call whose line was not found matches every call of that function in its method.
    vague = (
        {(line.caller, line.callee) for line in old if line.site is None},
        {(line.caller, line.callee) for line in new if line.site is None},
    )
    for key in keys:
        waiting: dict[Hashable, list[WeakLine]] = {}
        for line in reversed(old):
            waiting.setdefault(key(line), []).append(line)
        new = [line for line in new if not (waiting.get(key(line)) and waiting[key(line)].pop())]
        old = [line for lines in waiting.values() for line in reversed(lines)]
    return (
        [line for line in old if line.site is None or (line.caller, line.callee) not in vague[1]],
        [line for line in new if line.site is None or (line.caller, line.callee) not in vague[0]],
    )
