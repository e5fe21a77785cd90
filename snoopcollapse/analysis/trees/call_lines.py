"""Find the line at which a method instance makes a call."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from snoopcollapse.analysis.model import Place, Report, Site
from snoopcollapse.analysis.names import definition_place


class CallLine(NamedTuple):
    """The place at which a call is made. If `known` is false, `at` is only the first line of the method."""

    at: Place
    known: bool
    # What inference found at this line, if it was asked.
    site: Site | None = None
    # If inference was not asked, the further lines of the method that name the same function.
    others: tuple[int, ...] = ()


class CallLineFinder:
    """Finds a call's line, from inference where the recorder asked that, and otherwise from the method's lowered
    code.
    """

    def __init__(self, report: Report) -> None:
        self._report = report
        self._links: dict[int, list[tuple[int, Sequence[int]]]] = {}
        for link in report.graph.links:
            self._links.setdefault(link.caller, []).append((link.callee, link.sites))
        self._lowered = {(row.caller, row.callee): row for row in report.call_lines}

    def of_broken_call(self, callers: Sequence[int], sites: Iterable[Site]) -> list[CallLine]:
        """Return the lines of some `sites` in the specializations of one method, with the most common first."""
        by_line: dict[tuple[str, int], list[Site]] = {}
        for site in sites:
            by_line.setdefault((site.at.file, site.at.line), []).append(site)
        # A site that names an abstract argument says more than one that does not.
        best = (
            max(alike, key=lambda site: (site.inferred is not None, site.origin is not None))
            for alike in sorted(by_line.values(), key=len, reverse=True)
        )
        return [CallLine(site.at, True, site) for site in best] or self._definition(callers)

    def between(self, callers: Sequence[int], callees: Sequence[int]) -> list[CallLine]:
        """Return the lines at which the specializations of one method call some instances."""
        report, wanted = self._report, set(callees)
        sites = [
            report.graph.sites[number]
            for caller in callers
            for callee, numbers in self._links.get(caller, ())
            if callee in wanted
            for number in numbers
        ]
        if sites or (caller := report.instances[callers[0]].method) is None:
            return self.of_broken_call(callers, sites)
        written = definition_place(report.methods[caller])
        methods = dict.fromkeys(report.instances[callee].method for callee in callees)
        rows = (self._lowered.get((caller, method)) for method in methods if method is not None)
        found = {
            row.lines[0]: CallLine(
                Place(written.package, written.function, written.file, row.lines[0], row.source),
                True,
                others=row.lines[1:],
            )
            for row in rows
            if row
        }
        return [*found.values()] or self._definition(callers)

    def _definition(self, callers: Sequence[int]) -> list[CallLine]:
        method = self._report.instances[callers[0]].method
        return [] if method is None else [CallLine(definition_place(self._report.methods[method]), False)]
