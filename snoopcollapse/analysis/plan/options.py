"""The edits that some packages could make: at their poorly inferred calls, and at the methods that they add."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.graph.calls import Line, Sites, blamed_line, holder, is_generated, line_of
from snoopcollapse.analysis.graph.simulation import NONE, Cut, Simulation, Strand
from snoopcollapse.analysis.model import Cause, Edit, Method, Place, Reason, Site
from snoopcollapse.analysis.names import (
    called_function,
    definition_place,
    function_label,
    place_to_edit,
    shorten,
)
from snoopcollapse.analysis.plan import advice, remedies
from snoopcollapse.analysis.plan.loops import Loop, loops
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, WeakCall, by_deleting
from snoopcollapse.text import plural


@dataclass(frozen=True)
class Option:
    """An edit and what it cuts. It is `building` if its calls ran only while their package precompiled."""

    edit: Edit
    cut: Cut
    building: bool = False


@dataclass
class _Gathered:
    """The poorly inferred calls on one line, each by its site's number, with the line that is blamed for it."""

    strands: set[int] = field(default_factory=set)
    cases: dict[int | None, tuple[WeakCall, Place]] = field(default_factory=dict)
    weights: Counter[int | None] = field(default_factory=Counter)
    building: bool = True

    def ranked(self) -> list[tuple[WeakCall, Place]]:
        """The call that is best explained, and then the commonest, speaks for the line."""
        return [
            self.cases[key]
            for key in sorted(
                self.cases,
                key=lambda key: (
                    -explains(self.cases[key][0].site, self.cases[key][0].reason),
                    -self.weights[key],
                ),
            )
        ]


def _is_avoidable(cause: Cause, caller: Method) -> bool:
    """Whether code could be written so as not to depend on it: a method to come, or a package's use of Main."""
    return cause.kind == "insert" or (cause.kind == "binding" and cause.module == "Main" != caller.module)


def _edit(
    at: Place, case: WeakCall | AddedMethod, chosen: tuple[str, str], about: str, calls: tuple[Site, ...] = ()
) -> Edit:
    judged = remedies.every()[chosen[0]].verdict(case)
    side: Literal["victim", "cause"] = "victim" if isinstance(case, WeakCall) else "cause"
    return Edit(at, side, *chosen, about, calls, **asdict(judged))


def _invalidated_call(simulation: Simulation, strand: Strand) -> int:
    """The strand's own call, or the global that it reads: `Main.name` calls a `getproperty` that is specialized on the name."""
    graph = simulation.report.graph
    if strand.callee == NONE or graph.pieces[strand.callee].lost:
        return strand.call
    calls = [simulation.strands[number].call for number in simulation.down[strand.callee]]
    causes = (cause for call in calls for cause in graph.cause_sets[graph.calls[call].causes])
    is_lookup = NONE not in calls and all(
        simulation.report.causes[cause].kind == "binding" for cause in causes
    )
    return calls[0] if calls and is_lookup else NONE


def _weak_lines(simulation: Simulation, sites: Sites, mine: Collection[str]) -> Iterable[_Gathered]:
    report, graph = simulation.report, simulation.report.graph
    is_mine = [method.package in mine for method in report.methods]
    has_own_calls = (
        graph.whole
        and report.run.sites != "off"
        and not any(p.studied is False for p in report.packages if p.name in mine and p.kind == "package")
    )
    gathered: dict[Line, _Gathered] = {}
    for number, strand in enumerate(simulation.strands):
        index = report.instances[graph.pieces[strand.piece].instance].method
        found, call = sites.of(strand), _invalidated_call(simulation, strand)
        if index is None or number in simulation.gone or not (found or (is_mine[index] and call != NONE)):
            continue
        method, key = report.methods[index], found[strand.copy] if found else None
        site = None if key is None else graph.sites[key]
        blamed = blamed_line(site, mine) if site else (definition_place(method), None)
        # Where the package's own calls are known they are what is cut: an origin is only a guess at one.
        if blamed is None or (has_own_calls and not is_mine[index]):
            continue
        called = None if strand.callee == NONE else graph.pieces[strand.callee].instance
        if is_generated(report, graph.pieces[strand.piece].instance, called, site):
            continue
        causes = () if call == NONE else graph.cause_sets[graph.calls[call].causes][:1]
        is_concrete = site and site.inferred is None and not causes
        if (is_concrete and not WeakCall(site=site).builds_error_message) or not all(
            _is_avoidable(report.causes[c], method) for c in causes
        ):
            continue  # a concrete call of invalidated code, or a redefinition: the caller does nothing wrong
        entry = gathered.setdefault(line_of(site.at if site and is_mine[index] else blamed[0]), _Gathered())
        entry.strands.add(number)
        entry.weights[key] += 1
        entry.building &= method.building
        if key not in entry.cases:
            callee = (
                graph.calls[call].call
                if causes
                else report.instances[graph.pieces[strand.callee].instance].signature
            )
            case = WeakCall(
                (site and site.call) or callee, site, blamed[1], tuple(report.causes[c] for c in causes)
            )
            entry.cases[key] = case, blamed[0]
    return gathered.values()


def call_options(simulation: Simulation, sites: Sites, mine: Collection[str]) -> Iterator[Option]:
    """One for each line at which an abstract value comes in, with all the lines that it reaches."""
    by_source: dict[Line, list[_Gathered]] = {}
    for entry in _weak_lines(simulation, sites, mine):
        by_source.setdefault(line_of(entry.ranked()[0][1]), []).append(entry)
    for entries in by_source.values():
        ranked = [
            found
            for entry in sorted(entries, key=lambda entry: -len(entry.strands))
            for found in entry.ranked()
        ]
        case, at = ranked[0]
        is_known = case.site or any(cause.kind == "binding" for cause in case.causes)
        chosen = remedies.choose(case) if is_known else None
        calls = {
            (line_of(c.site.at), c.site.at.range, called_function(c.call), "kwcall(" in c.call): replace(
                c.site, call=c.call
            )
            for c, _ in reversed(ranked)
            if c.site
        }
        ordered = sorted(
            calls.values(), key=lambda site: (line_of(site.at), site.at.range.start if site.at.range else 0)
        )
        about, sites_ = advice.about_call(case.call, case.site), tuple(ordered)
        if chosen:
            edit = _edit(at, case, chosen, about, sites_)
        else:
            how = "The call was not found, so there is no edit to judge yet."
            edit = Edit(
                at,
                "victim",
                "inspect",
                advice.without_line(simulation.report.run),
                about,
                sites_,
                evidence=how,
            )
        cut = Cut(frozenset(strand for entry in entries for strand in entry.strands))
        yield Option(edit, cut, all(entry.building for entry in entries))


def explains(site: Site | None, reason: Reason | None) -> int:
    """How much is known of a call. Of several on one line, the best explained speaks for it."""
    return 0 if site is None else 1 if reason is None else 2 if reason.kind == "argument" else 3


def method_options(simulation: Simulation, mine: Collection[str]) -> tuple[list[Option], list[int]]:
    """One for each function that a definition or a loop adds methods to; and the causes that are needed."""
    report = simulation.report
    left = simulation.all_causes_left()
    meant = {cause for group in report.groups if group.on_purpose for cause in group.causes}
    places: dict[tuple[Loop, str, bool], list[int]] = {}
    for index, (cause, loop) in enumerate(zip(report.causes, loops(report.causes), strict=True)):
        if (
            cause.kind in ("insert", "overwrite")
            and holder(definition_place(cause)) in mine
            and (index in left or ~index in left)
            and index not in meant
        ):
            is_broad = cause.standing is not None and cause.standing.use == "broad"
            edited = (cause.package, cause.file, cause.name_source.line) if cause.name_source else loop
            places.setdefault((edited, cause.name, is_broad), []).append(index)
    options, needed = [], []
    for indices in places.values():
        # The least dispensable of them speaks for all, since one edit takes them all.
        cause = max(
            (report.causes[index] for index in indices),
            key=lambda c: (
                _NEED.index(AddedMethod(c).use),
                DOUBT[AddedMethod(c).deletion.verdict],
                not AddedMethod(c).deletion.proved,
            ),
        )
        first, vacuous = report.causes[indices[0]], [index for index in indices if ~index in left]
        cuts = [(AddedMethod(cause, len(indices)), Cut(deleted=frozenset(indices)))]
        if vacuous and (nowhere := report.causes[vacuous[0]].meets_only):
            narrowing = AddedMethod(cause, len(indices), nowhere), Cut(narrowed=frozenset(vacuous))
            cuts = [narrowing] + (cuts if any(index in left for index in indices) else [])
        about = (
            shorten(cause.signature, 90)
            if len(indices) == 1
            else f"{plural(len(indices), 'method')} of {function_label(cause.name)}, such as {shorten(cause.signature, 70)}"
        )
        for case, cut in cuts:
            if (chosen := remedies.choose(case)) is None:
                needed += indices
                continue
            deletes = remedies.every()[chosen[0]].judge is by_deleting
            edit = _edit(place_to_edit(first) if deletes else definition_place(first), case, chosen, about)
            options.append(Option(edit, cut if chosen[0] in _NARROWING else Cut(deleted=frozenset(indices))))
    return options, needed


_NEED = (None, "repeats", "derived", "inherited", "broad", "optional", "conversion", "needed")
DOUBT = {"same": 0, "unknown": 1, "differs": 2}
_NARROWING = ("vararg", "bottom")
