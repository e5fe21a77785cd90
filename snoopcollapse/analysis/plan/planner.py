"""Make the plan: choose the edits, put them in order, and find what each saves beyond those before it."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from snoopcollapse.analysis.graph.calls import Sites, line_of
from snoopcollapse.analysis.graph.simulation import NONE, Cut, Outcome, Simulation
from snoopcollapse.analysis.model import Outlook, Report, Step
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.call_options import call_options
from snoopcollapse.analysis.plan.dependency_options import dependency_options
from snoopcollapse.analysis.plan.method_options import kept_methods, method_options
from snoopcollapse.analysis.plan.options import DOUBT, PossibleEdit
from snoopcollapse.analysis.plan.steps import Describer
from snoopcollapse.analysis.plan.worth import instance_values
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.errors import InputError
from snoopcollapse.text import commonest, near

MOST_STEPS = 60
# At most this many edits are tried together, where none helps alone.
_MOST_TOGETHER = 6
# If a step is worth this many times the step that makes it possible, the two are joined.
_FAR_MORE = 1.5


def default_mine(report: Report) -> tuple[str, ...]:
    """Return the packages that the user can presumably edit.

    Those are the project's own package and the dev'ed ones. If there are none, they are the packages that the user
    named, and failing that all that are not Julia's.
    """
    run, loaded = (
        report.run,
        [p for p in report.packages if p.kind == "package" and p.name != "SnoopCollapse"],
    )
    own = [p.name for p in loaded if p.name == run.project or p.developed]
    named = [p.name for p in loaded if p.name in (*run.packages, *run.named)]
    # A session that only loaded packages may have no code of its own in the report.
    is_involved = not run.packages or any(row.package == "Main" for row in report.causes + report.methods)
    has_main = bool(run.code) or (run.engine in ("julia", "live") and not own and is_involved)
    has_main &= any(package.name == "Main" for package in report.packages)
    return (*(own or named or [p.name for p in loaded]), *(["Main"] if has_main else []))


def with_plan(report: Report, mine: Sequence[str] = ()) -> Report:
    """Return the report with a plan for the packages in `mine`, or by default for those that the recording names."""
    known = [package.name for package in report.packages]
    if unknown := next((name for name in mine if name not in known), None):
        raise InputError(
            f"No package {unknown} was loaded in this recording.", near(unknown, known) + "Check --mine."
        )
    mine = tuple(mine) or tuple(name for name in report.run.mine if name in known) or default_mine(report)
    planner = Planner(report, mine)
    planner.offer(mine)
    steps = planner.steps()
    kept = kept_methods(planner.simulation, planner.kept)
    possible = planner.make_all()
    own = [cause for cause in report.causes if cause.package in mine and cause.standing]
    without_edit = [report.causes[index] for indices in planner.kept for index in indices]
    planned = sum(step.saves for step in steps)
    outlook = Outlook(
        mine=mine,
        planned=planned,
        upstream=report.summary.left - planned - possible,
        needed=tuple(
            commonest(
                [
                    function_label(c.name)
                    for c in without_edit
                    if c.standing and c.standing.verdict == "differs"
                ]
            )
        ),
        kept=kept,
        unjudged=sum(cause.standing.is_unjudged for cause in own if cause.standing),
        unstudied=tuple(p.name for p in report.packages if p.name in mine and p.studied is False),
        own_lost=sum(
            instance.lost
            for instance in report.instances
            if instance.compiled_by in mine
            or (instance.method is not None and report.methods[instance.method].package in mine)
        ),
    )
    report = replace(report, plan=steps, outlook=outlook)
    if steps or not outlook.upstream:
        return report
    planner.offer([p.name for p in report.packages if p.kind == "package" and p.name not in (*mine, OTHERS)])
    planner.offer_only(option for option in planner.options if option.edit.remedy != remedies.INSPECT)
    return replace(report, outlook=replace(outlook, dependency=planner.steps()[:1]))


def own_plans(report: Report, most: int | None = None) -> dict[str, Report]:
    """For a plan of several packages, return the plan that each of them would have if it alone acted.

    If more than `most` packages have a step, return none.
    """
    if len(report.outlook.mine) < 2 or report.unfiltered:
        return {}
    acting = commonest([edit.at.package for step in report.plan for edit in (step, *step.also)])
    acting = [name for name in acting if name in report.outlook.mine]
    if most is not None and len(acting) > most:
        return {}
    return {name: with_plan(report, [name]) for name in acting}


def upstream_plan(report: Report) -> tuple[Step, ...]:
    """Return the steps that Julia and the dependencies could take, whatever the user's own packages do."""
    planner = Planner(report, report.outlook.mine)
    planner.offer(
        [package.name for package in report.packages if package.name not in (*report.outlook.mine, OTHERS)]
    )
    return planner.steps()


@dataclass
class _Trial:
    """Some edits that were simulated together."""

    # The positions of the edits among the planner's options.
    options: list[int]
    # What they save, divided by their number.
    worth: float
    # The most that the first could be worth together with others, until that has been tried.
    hope: float
    # The code that the result depends on. The trial has to be repeated once a step changes any of it.
    read: set[int]


# Trials by the steps that had been made before them, and then by their own edits.
_KnownTrials = dict[tuple[tuple[int, ...], ...], dict[tuple[int, ...], _Trial]]


class Planner:
    """Chooses the steps of a plan from the possible edits in `options`.

    Afterwards `taken` has the edits of each step.
    """

    def __init__(self, report: Report, mine: Collection[str]) -> None:
        self.report, self.sites = report, Sites(report)
        self.simulation = Simulation(report, mine, lambda backedge: len(self.sites.of(backedge)))
        self._describer = Describer(self.simulation)
        self._instance_values = instance_values(report)
        self._values = [
            self._instance_values[node.instance] if node.lost else 0 for node in report.graph.pieces
        ]
        self.offer_only(())

    def offer(self, mine: Collection[str], at_every_call: bool = False) -> None:
        """Find the edits that these packages could make."""
        simulation, names = self.simulation, set(mine)
        methods, self.kept = method_options(simulation, names)
        self.offer_only(
            [
                *methods,
                *call_options(simulation, self.sites, names, at_every_call),
                *dependency_options(simulation, names),
            ]
        )

    def offer_only(self, options: Iterable[PossibleEdit]) -> None:
        self.options = sorted(options, key=lambda o: (line_of(o.edit.at), o.edit.about, o.edit.remedy))
        self.taken: list[list[PossibleEdit]] = []
        # A change of dependencies is never tried together with another edit.
        cuts = [(n, option.cut) for n, option in enumerate(self.options) if option.edit.side != "dependency"]
        self._by_backedge = {backedge: n for n, cut in cuts for backedge in cut.backedges}
        self._by_cause = {~cause: n for n, cut in cuts for cause in cut.deleted}
        self._by_cause |= {~cause: n for n, cut in cuts for cause in cut.narrowed}
        self._by_cause |= {cause: n for n, cut in cuts for cause in cut.deleted}

    def _cut(self, options: Iterable[int]) -> Cut:
        return Cut.of(self.options[number].cut for number in options)

    def make_all(self) -> int:
        return self.simulation.count(self.simulation.make(Cut.of(option.cut for option in self.options)))

    def _worth(self, nodes: Iterable[int]) -> float:
        return sum(map(self._values.__getitem__, nodes))

    def _saved(self, outcome: Outcome, options: Iterable[int]) -> float:
        if all(self.options[number].building for number in options):
            return self.simulation.count(outcome)
        values = self._instance_values
        return sum([values[index] for index in outcome.instances]) - sum(
            [values[index] for index in outcome.undone]
        )

    def _doubt(self, number: int) -> int:
        return DOUBT[self.options[number].edit.verdict]

    def _read(self, cut: Cut, outcome: Outcome) -> set[int]:
        backedges = self.simulation.backedges
        holders = (backedges[number].callee for number in outcome.held.values())
        return {
            *outcome.freed,
            *outcome.held,
            *holders,
            *(backedges[n].node for n in cut.backedges | outcome.backedges),
        } - {NONE}

    def _alone(self, number: int) -> _Trial:
        cut = self.options[number].cut
        outcome = wider = self.simulation.try_cut(cut)
        # A method's calls stay invalidated for as long as other causes match them too.
        if shared := set(self.simulation.backedges_broken_by(cut)) - outcome.backedges:
            wider = self.simulation.try_cut(Cut(frozenset(shared | outcome.backedges)))
        hope = self._worth([*wider.freed, *wider.held]) / 2 if wider.held or shared else 0
        return _Trial([number], self._saved(outcome, [number]), hope, self._read(cut, wider))

    def _together(self, first: int) -> _Trial:
        """Try the edit `first` with others, and return the set that is worth the most for each edit in it."""
        chosen, best = [first], _Trial([first], 0, 0, set())
        while len(chosen) <= _MOST_TOGETHER:
            cut = self._cut(chosen)
            outcome = self.simulation.try_cut(cut)
            best.read |= self._read(cut, outcome)
            if (worth := self._saved(outcome, chosen) / len(chosen)) > best.worth:
                best.options, best.worth = list(chosen), worth
            more = self._still_holding(outcome, chosen)
            if not more:
                break
            chosen += more
        return best

    def _still_holding(self, outcome: Outcome, chosen: list[int]) -> list[int]:
        """Return the edits to add to the `chosen` ones, so that they save more.

        Some of the code that those edits reach is still invalidated through other backedges. The result cuts the
        one through which most of it is.
        """
        simulation, backedges = self.simulation, self.simulation.backedges
        roots: dict[int, int] = {}
        loads: dict[int, int] = {}
        for node, backedge in outcome.held.items():  # a node comes after the one that holds it
            root = roots[node] = roots.get(backedges[backedge].callee, backedge)
            loads[root] = loads.get(root, 0) + 1
        # If other causes match the method's calls too, the cut has changed nothing yet, so start from those
        # calls.
        own = [] if loads else simulation.backedges_broken_by(self.options[chosen[0]].cut)
        for backedge in (
            heapq.nlargest(3, loads, key=loads.__getitem__)
            or [n for n in own if n not in outcome.backedges][:3]
        ):
            while backedge not in self._by_backedge and (callee := backedges[backedge].callee) != NONE:
                backedge = outcome.held.get(callee) or simulation.holder[callee]
            if backedge in self._by_backedge and loads:
                return [self._by_backedge[backedge]] if self._by_backedge[backedge] not in chosen else []
            fellows = {self._by_cause.get(cause, NONE) for cause in simulation.causes_left(backedge)} - set(
                chosen
            )
            if fellows and NONE not in fellows:
                return sorted(fellows)
        return []

    def steps(self) -> tuple[Step, ...]:
        """Choose the edits of each step, put the steps in order, and make them in `simulation`."""
        simulation, steps = self.simulation, list[Step]()
        self.simulation = simulation.copy()
        chosen = self._choose()
        known: _KnownTrials = {}
        while True:
            self.simulation = simulation.copy()
            chosen, is_ordered = self._in_order(chosen, known)
            if is_ordered:
                break
        self.simulation = simulation
        for numbers in chosen:
            self.taken.append([self.options[number] for number in numbers])
            cut = self._cut(numbers)
            steps.append(self._describer.step(self.taken[-1], cut, simulation.make(cut), steps))
        return tuple(replace(step, number=number) for number, step in enumerate(steps, 1))

    def _matched_by(self, cut: Cut) -> set[int]:
        """Return the code with a call that one of the cut's methods matches."""
        return {self.simulation.backedges[n].node for n in self.simulation.backedges_broken_by(cut)}

    def _make(self, cut: Cut) -> set[int]:
        """Make a cut, and return the code that it may have changed."""
        changed = self._matched_by(cut)
        return changed | self._read(cut, self.simulation.make(cut))

    def _choose(self) -> list[list[int]]:
        """Choose steps greedily, always taking what is worth most for each edit.

        Edits are tried together only when that could give the best step.
        """
        trials = {number: self._alone(number) for number in range(len(self.options))}
        last_resorts = {name for name, remedy in remedies.FOR_METHODS.items() if remedy.is_last_resort}
        steps: list[list[int]] = []
        while trials and len(steps) < MOST_STEPS:
            first = max(
                trials,
                key=lambda n: (
                    max(trials[n].worth, trials[n].hope),
                    -self._doubt(n),
                    self.options[n].edit.remedy not in last_resorts,
                    -n,
                ),
            )
            trial = trials[first]
            if trial.hope > trial.worth:
                trials[first] = self._together(first)
                trials[first].read |= trial.read
                continue
            if trial.worth <= 0:
                break
            chosen = self._necessary(trial.options)
            cut = self._cut(chosen)
            if self._saved(self.simulation.try_cut(cut), chosen) <= 0:
                trials[first] = self._alone(first)  # it was tried before a change that it did not see
                continue
            steps.append(chosen)
            changed = self._make(cut)
            trials = {
                number: other if other.read.isdisjoint(changed) else self._alone(number)
                for number, other in trials.items()
                if number not in chosen
            }
        return steps

    def _in_order(self, steps: list[list[int]], known: _KnownTrials) -> tuple[list[list[int]], bool]:
        """Sort the steps by what each is worth as a whole, and return whether that order is final.

        It is not final if a step is worth far more than the one that made it possible. Those two are then
        joined, and the steps have to be sorted again. The new order mostly begins as the old one did, so `known`
        keeps the simulations.
        """
        ordered: list[list[int]] = []

        def tried(numbers: list[int]) -> _Trial:
            here, key = known.setdefault(tuple(map(tuple, ordered)), {}), tuple(numbers)
            if key not in here:
                outcome = self.simulation.try_cut(cut := self._cut(numbers))
                here[key] = _Trial(
                    numbers,
                    self._saved(outcome, numbers),
                    0,
                    self._read(cut, outcome) | self._matched_by(cut),
                )
            return here[key]

        left, above = [tried(numbers) for numbers in steps], math.inf
        while left:
            best = left.pop(max(range(len(left)), key=lambda n: (left[n].worth, -n)))
            if (worth := tried(best.options).worth) <= 0:
                continue
            if worth > _FAR_MORE * above:
                return [*ordered[:-1], best.options + ordered[-1], *(trial.options for trial in left)], False
            ordered.append(best.options)
            above, changed = worth, self._make(self._cut(best.options))
            left = [trial if trial.read.isdisjoint(changed) else tried(trial.options) for trial in left]
        return ordered, True

    def _necessary(self, options: list[int]) -> list[int]:
        if len(options) == 1:
            return options
        worth = self._saved(self.simulation.try_cut(self._cut(options)), options)
        for number in options[:]:
            others = [other for other in options if other != number]
            if others and self._saved(self.simulation.try_cut(self._cut(others)), others) == worth:
                options = others
        return options
