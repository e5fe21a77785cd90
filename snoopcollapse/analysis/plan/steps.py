"""Describe a step that the planner has chosen: what it saves in order and alone, and its verdict."""

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.graph import triggers
from snoopcollapse.analysis.graph.simulation import Cut, Outcome, Simulation
from snoopcollapse.analysis.model import Cuts, Judged, Report, Step
from snoopcollapse.analysis.plan.changes import Changes
from snoopcollapse.analysis.plan.options import DOUBT, PossibleEdit
from snoopcollapse.analysis.plan.worth import compile_seconds, is_idle_compiler_code, users_wait_for
from snoopcollapse.analysis.trees.callers import GroupIndex


def _joint_verdict(report: Report, options: list[PossibleEdit]) -> Judged:
    """Return the verdict of a step's most doubtful edit.

    Each deletion was judged with the other methods in place. So the step is not verified if it deletes another's
    fallback.
    """
    edits = [edit for option in options for edit, _ in option.parts()]
    worst = max(edits, key=lambda edit: (DOUBT[edit.verdict], not edit.proved))
    causes = [report.causes[index] for option in options for index in option.cut.deleted]
    deleted = {(cause.package, cause.file, cause.line) for cause in causes}
    fallbacks = (cause.standing.fallback for cause in causes if cause.standing and cause.standing.fallback)
    if (
        worst.verdict == "same"
        and len(options) > 1
        and any((m.package, m.file, m.line) in deleted for m in fallbacks)
    ):
        return Judged(
            evidence="One of these methods is another's fallback. Compare their results without both."
        )
    return Judged(
        verdict=worst.verdict,
        evidence=worst.evidence,
        proved=worst.proved,
        compared_calls=sum(edit.compared_calls for edit in edits) if worst.verdict == "same" else 0,
        checked_calls=sum(edit.checked_calls for edit in edits) if worst.checked_calls else 0,
    )


class Describer:
    """Describes the steps of a plan one after another, and makes each in `simulation`, which must have had no cut
    yet.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._untouched, report = simulation, simulation.copy(), simulation.report
        self._triggers = triggers.of_nodes(report)
        self._changes = Changes(report)
        self._compile_seconds = compile_seconds(report)
        self._is_timed = any(node.compile_seconds is not None for node in report.graph.pieces)
        self._groups = GroupIndex(report)
        # Inference keeps what it compiled for a call that it then gave up on, and the graph cannot say for which.
        strays = (
            p for p in report.graph.pieces if p.lost and p.abstract and not (p.callers or p.compiled_for)
        )
        self._with_strays = {report.instances[node.instance].compiled_by for node in strays}

    def step(self, options: list[PossibleEdit], cut: Cut, outcome: Outcome, earlier: list[Step]) -> Step:
        report, simulation = self._simulation.report, self._simulation
        saves, seconds = simulation.count(outcome), simulation.seconds(outcome)
        saved = (report.instances[index] for index in outcome.instances)
        in_compiler = sum(each.healed_by is None and is_idle_compiler_code(report, each) for each in saved)
        is_building = all(option.building for option in options)
        waited_for = (index for index in outcome.instances if users_wait_for(report, report.instances[index]))
        stored = 0 if is_building else sum(self._compile_seconds[index] for index in waited_for)
        # An earlier step that says "or more" may already have saved what this one is predicted to.
        may_save_more = report.graph.whole and not any(step.or_more for step in earlier)
        judged = _joint_verdict(report, options)
        edits = [
            replace(edit, change=self._changes.of(edit, case))
            for option in options
            for edit, case in option.parts()
        ]
        calls, links = simulation.wholly_cut(cut.backedges)
        return Step(
            **asdict(edits[0]) | asdict(judged),
            saves=saves,
            saves_alone=self._untouched.count(self._untouched.try_cut(cut)) if earlier else saves,
            exact=report.graph.whole,
            or_more=may_save_more
            and any(o.edit.side == "victim" and o.edit.at.package in self._with_strays for o in options),
            seconds=seconds if report.workload and (seconds or report.workload.error is None) else None,
            compile_seconds=round(stored, 6) if self._is_timed else None,
            unused=saves if is_building else in_compiler,
            why_unused="precompiling" if is_building else "compiler" if in_compiler else None,
            also=tuple(edits[1:]),
            load_seconds=round(simulation.load_seconds(outcome), 6),
            groups=tuple(group.id for group in self._groups.reaching(outcome.instances)),
            saved=tuple(
                index
                for index in sorted(outcome.instances)
                if report.instances[index].lost and report.instances[index].healed_by is None
            ),
            cuts=Cuts(tuple(sorted(cut.deleted)), tuple(sorted(cut.narrowed)), calls, links),
            triggers=tuple(
                triggers.ranked(
                    report,
                    (self._triggers[n] for n in outcome.freed if self._triggers and simulation.nodes[n].lost),
                )
            ),
        )
