"""The edits that some packages could make: at their poorly inferred calls, and at the methods that they add."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.graph.calls import Line, Sites, blamed_line, holder, is_generated, line_of
from snoopcollapse.analysis.graph.simulation import NONE, Backedge, Cut, Simulation
from snoopcollapse.analysis.model import Cause, Edit, Judged, Method, Place, Reason, Report, Site
from snoopcollapse.analysis.names import (
    called_function,
    definition_place,
    function_label,
    place_to_edit,
    shorten,
)
from snoopcollapse.analysis.plan import advice, remedies
from snoopcollapse.analysis.plan.loops import Loop, loops
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, WeakCall
from snoopcollapse.text import plural

DOUBT = {"same": 0, "unknown": 1, "differs": 2}
# What the recorder finds that a method is good for, from the most dispensable to the least.
_USES = (None, "repeats", "derived", "inherited", "broad", "optional", "conversion", "needed")


@dataclass(frozen=True)
class PossibleEdit:
    """An edit and what it cuts. It is `building` if its calls ran only while their package precompiled."""

    edit: Edit
    cut: Cut
    building: bool = False


@dataclass
class _Gathered:
    """The poorly inferred calls on one line, each by its site's number, with the line that is blamed for it."""

    backedges: set[int] = field(default_factory=set)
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


def _invalidated_call(simulation: Simulation, backedge: Backedge) -> int:
    """The backedge's own call, or the global that it reads: `Main.name` calls a `getproperty` that is specialized on the name."""
    graph = simulation.report.graph
    if backedge.callee == NONE or graph.pieces[backedge.callee].lost:
        return backedge.call
    calls = [simulation.backedges[number].call for number in simulation.down[backedge.callee]]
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
    for number, backedge in enumerate(simulation.backedges):
        index = report.instances[graph.pieces[backedge.piece].instance].method
        found, call = sites.of(backedge), _invalidated_call(simulation, backedge)
        if index is None or number in simulation.gone or not (found or (is_mine[index] and call != NONE)):
            continue
        method, key = report.methods[index], found[backedge.copy] if found else None
        site = None if key is None else graph.sites[key]
        blamed = blamed_line(site, mine) if site else (definition_place(method), None)
        # Where the package's own calls are known they are what is cut: an origin is only a guess at one.
        if blamed is None or (has_own_calls and not is_mine[index]):
            continue
        called = None if backedge.callee == NONE else graph.pieces[backedge.callee].instance
        if is_generated(report, graph.pieces[backedge.piece].instance, called, site):
            continue
        causes = () if call == NONE else graph.cause_sets[graph.calls[call].causes][:1]
        is_concrete = site and site.inferred is None and not causes
        if (is_concrete and not WeakCall(site=site).builds_error_message) or not all(
            _is_avoidable(report.causes[c], method) for c in causes
        ):
            continue  # a concrete call of invalidated code, or a redefinition: the caller does nothing wrong
        entry = gathered.setdefault(line_of(site.at if site and is_mine[index] else blamed[0]), _Gathered())
        entry.backedges.add(number)
        entry.weights[key] += 1
        entry.building &= method.building
        if key not in entry.cases:
            callee = (
                graph.calls[call].call
                if causes
                else report.instances[graph.pieces[backedge.callee].instance].signature
            )
            case = WeakCall(
                (site and site.call) or callee, site, blamed[1], tuple(report.causes[c] for c in causes)
            )
            entry.cases[key] = case, blamed[0]
    return gathered.values()


def call_options(simulation: Simulation, sites: Sites, mine: Collection[str]) -> Iterator[PossibleEdit]:
    """One for each line at which an abstract value comes in, with all the lines that it reaches."""
    by_source: dict[Line, list[_Gathered]] = {}
    for entry in _weak_lines(simulation, sites, mine):
        by_source.setdefault(line_of(entry.ranked()[0][1]), []).append(entry)
    for entries in by_source.values():
        ranked = [
            found
            for entry in sorted(entries, key=lambda entry: -len(entry.backedges))
            for found in entry.ranked()
        ]
        case, at = ranked[0]
        is_known = case.site or any(cause.kind == "binding" for cause in case.causes)
        chosen = remedies.for_call(case) if is_known else None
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
            remedy, sentence, judged = chosen[0].name, chosen[1], chosen[0].judge(case)
        else:
            remedy, sentence = remedies.INSPECT, advice.without_line(simulation.report.run)
            judged = Judged(evidence="The call was not found, so there is no edit to judge yet.")
        edit = Edit(at, "victim", remedy, sentence, about, sites_, **asdict(judged))
        cut = Cut(frozenset(backedge for entry in entries for backedge in entry.backedges))
        yield PossibleEdit(edit, cut, all(entry.building for entry in entries))


def explains(site: Site | None, reason: Reason | None) -> int:
    """How much is known of a call. Of several on one line, the best explained speaks for it."""
    return 0 if site is None else 1 if reason is None else 2 if reason.kind == "argument" else 3


def method_options(simulation: Simulation, mine: Collection[str]) -> tuple[list[PossibleEdit], list[int]]:
    """One for each function that a definition or a loop adds methods to; and the causes that are needed."""
    report, left = simulation.report, simulation.all_causes_left()
    options, needed = [], []
    for indices in _causes_by_edit(report, mine, left):
        causes = [report.causes[index] for index in indices]
        # The least dispensable of them speaks for all, since one edit takes them all.
        cause, removal = max(causes, key=_how_needed), Cut(deleted=frozenset(indices))
        vacuous = [index for index in indices if ~index in left]
        cases = [AddedMethod(cause, len(indices))]
        if vacuous and (nowhere := report.causes[vacuous[0]].meets_only):
            has_real_calls = any(index in left for index in indices)
            cases = [AddedMethod(cause, len(indices), nowhere), *(cases if has_real_calls else [])]
        for case in cases:
            if (chosen := remedies.for_method(case)) is None:
                needed += indices
                continue
            remedy, sentence = chosen
            at = place_to_edit(causes[0]) if remedy.deletes else definition_place(causes[0])
            edit = Edit(at, "cause", remedy.name, sentence, _about(case), (), **asdict(remedy.judge(case)))
            options.append(
                PossibleEdit(
                    edit, Cut(narrowed=frozenset(vacuous)) if remedy.effect == "narrows" else removal
                )
            )
    return options, needed


def _causes_by_edit(report: Report, mine: Collection[str], left: set[int]) -> Iterable[list[int]]:
    """Those of mine that are `left`, and not there on purpose, by the edit that would take them."""
    meant = {cause for group in report.groups if group.on_purpose for cause in group.causes}
    places: dict[tuple[Loop, str, bool], list[int]] = {}
    for index, (cause, loop) in enumerate(zip(report.causes, loops(report.causes), strict=True)):
        is_mine = cause.kind in ("insert", "overwrite") and holder(definition_place(cause)) in mine
        if is_mine and (index in left or ~index in left) and index not in meant:
            is_broad = cause.standing is not None and cause.standing.use == "broad"
            edited = (cause.package, cause.file, cause.name_source.line) if cause.name_source else loop
            places.setdefault((edited, cause.name, is_broad), []).append(index)
    return places.values()


def _how_needed(cause: Cause) -> tuple[int, int, bool]:
    case = AddedMethod(cause)
    return _USES.index(case.use), DOUBT[case.deletion.verdict], not case.deletion.proved


def _about(case: AddedMethod) -> str:
    cause = case.cause
    if case.count == 1:
        return shorten(cause.signature, 90)
    return f"{plural(case.count, 'method')} of {function_label(cause.name)}, such as {shorten(cause.signature, 70)}"
