"""Find the edits that some packages could make for their poorly inferred calls, one at each origin of an abstract
value.
"""

import dataclasses
import functools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.graph.calls import Line, Sites, blamed_line, holder, is_generated, line_of
from snoopcollapse.analysis.graph.simulation import NONE, Backedge, Cut, Simulation
from snoopcollapse.analysis.model import Cause, Edit, Judged, Method, Place, Reason, Site
from snoopcollapse.analysis.names import called_function, definition_place
from snoopcollapse.analysis.plan import advice, remedies
from snoopcollapse.analysis.plan.options import PossibleEdit
from snoopcollapse.analysis.plan.remedies.kinds import WeakCall

# An abstract argument is followed up through at most this many callers in other packages.
_MOST_PASSED = 50


@dataclass
class _Gathered:
    """The poorly inferred calls that share an origin."""

    backedges: set[int] = field(default_factory=set)
    # Each call and the origin's line, by the position of the call's site.
    cases: dict[int | None, tuple[WeakCall, Place]] = field(default_factory=dict)
    weights: Counter[int | None] = field(default_factory=Counter)
    building: bool = True

    def ranked(self) -> list[tuple[WeakCall, Place]]:
        """Return the calls with the best explained first, and then the most common.

        The first one decides the advice.
        """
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
    """Return whether the caller could be written so as not to depend on this cause.

    That is so for a method that is added later, and for a package's use of a name in Main.
    """
    return cause.kind == "insert" or (cause.kind == "binding" and cause.module == "Main" != caller.module)


def _invalidated_call(simulation: Simulation, backedge: Backedge) -> int:
    """Return the call that a backedge depends on, or NONE if it depends on other invalidated code.

    A read of a global counts as the backedge's own call, since `Main.name` calls a `getproperty` that is
    specialized on the name.
    """
    graph = simulation.report.graph
    if backedge.callee == NONE or graph.pieces[backedge.callee].lost:
        return backedge.call
    calls = [simulation.backedges[number].call for number in simulation.down[backedge.callee]]
    causes = (cause for call in calls for cause in graph.cause_sets[graph.calls[call].causes])
    is_lookup = NONE not in calls and all(
        simulation.report.causes[cause].kind == "binding" for cause in causes
    )
    return calls[0] if calls and is_lookup else NONE


def _comes_from_callers(simulation: Simulation, sites: Sites, node: int, mine: Collection[str]) -> bool:
    """Return whether some code is compiled only for its callers, and every path up from it meets a line in `mine`."""
    graph, pending = simulation.report.graph, [node]
    for number in pending:
        if not (graph.pieces[number].abstract and simulation.up[number]) or len(pending) > _MOST_PASSED:
            return False
        for backedge in map(simulation.backedges.__getitem__, simulation.up[number]):
            lines = [graph.sites[key].at for key in sites.of(backedge)]
            if not (lines and all(holder(at) in mine for at in lines)) and backedge.node not in pending:
                pending.append(backedge.node)
    return True


def _by_origin(
    simulation: Simulation, sites: Sites, mine: Collection[str], at_every_call: bool
) -> Iterable[_Gathered]:
    report, graph = simulation.report, simulation.report.graph
    is_mine = [method.package in mine for method in report.methods]
    has_own_calls = (
        graph.whole
        and report.run.sites != "off"
        and not any(p.studied is False for p in report.packages if p.name in mine and p.kind == "package")
        and "Base" not in mine
    )
    gathered: dict[Line, _Gathered] = {}
    comes_from_callers = functools.cache(lambda node: _comes_from_callers(simulation, sites, node, mine))
    for number, backedge in enumerate(simulation.backedges):
        index = report.instances[graph.pieces[backedge.node].instance].method
        # Where the package's own calls are known, those are what an edit cuts. An origin is only a guess at one
        # of them.
        if index is None or number in simulation.gone or (has_own_calls and not is_mine[index]):
            continue
        found, call = sites.of(backedge), _invalidated_call(simulation, backedge)
        if not (found or (is_mine[index] and call != NONE)):
            continue
        method, key = report.methods[index], found[backedge.copy] if found else None
        site = None if key is None else graph.sites[key]
        if (
            site
            and site.reason
            and site.reason.kind == "argument"
            and has_own_calls
            and not at_every_call
            and comes_from_callers(backedge.node)
        ):
            continue  # the value begins further up, and the edit is there
        blamed = blamed_line(site, mine, not has_own_calls) if site else (definition_place(method), None)
        if blamed is None:
            continue
        called = None if backedge.callee == NONE else graph.pieces[backedge.callee].instance
        if is_generated(report, graph.pieces[backedge.node].instance, called, site):
            continue
        causes = () if call == NONE else graph.cause_sets[graph.calls[call].causes][:1]
        is_concrete = site and site.inferred is None and not causes
        if (is_concrete and not WeakCall(site=site).builds_error_message) or not all(
            _is_avoidable(report.causes[c], method) for c in causes
        ):
            continue  # a concrete call of invalidated code, or a redefinition: the caller does nothing wrong
        # An edit to the call itself helps wherever the value begins.
        if site and is_mine[index] and remedies.edits_the_call(WeakCall(site.call or "", site)):
            blamed = site.at, blamed[1]
        entry = gathered.setdefault(line_of(blamed[0]), _Gathered())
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


def call_options(
    simulation: Simulation, sites: Sites, mine: Collection[str], at_every_call: bool
) -> Iterator[PossibleEdit]:
    """Yield an edit for each line at which an abstract value begins, with all the calls that the value reaches.

    A call whose abstract value is an argument of its method gets an edit of its own only if `at_every_call` is
    true.
    """
    for entry in _by_origin(simulation, sites, mine, at_every_call):
        ranked = entry.ranked()
        case, at = ranked[0]
        checked = {(line_of(c.site.at), c.call) for c, _ in ranked if c.site and c.narrowed}
        case = dataclasses.replace(case, checked_calls=len(checked))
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
        yield PossibleEdit(edit, Cut(frozenset(entry.backedges)), entry.building, case)


def explains(site: Site | None, reason: Reason | None) -> int:
    """Return a score for how much is known of a call.

    Of several calls on one line, the best explained one is shown.
    """
    if site and site.narrowed and not site.narrowed.is_sound:
        return 5  # Julia has found that no narrower origin helps it
    if site is None or reason is None:
        return int(site is not None)
    return 2 if reason.kind == "argument" else 4 if site.narrowed else 3
