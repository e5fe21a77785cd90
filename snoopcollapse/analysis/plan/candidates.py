"""Plan again with only the edits that can be made automatically. These are the edits that `fix` tries."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from snoopcollapse.analysis.graph.simulation import Cut
from snoopcollapse.analysis.model import Report, Site
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.options import PossibleEdit
from snoopcollapse.analysis.plan.planner import Planner
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget, Code, MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.capture.facts import Subject

# A step is worth a maintainer's attention if it has at least this share of what the whole plan saves, or this
# share of the seconds that invalidations cost.
_LEAST_SHARE, _LEAST_TIME_SHARE = 0.005, 0.02


@dataclass(frozen=True)
class JointRewrites:
    """Some edits that help together, and what they should save beyond the proposals before them."""

    candidates: tuple[Rewrite, ...]
    saves: int
    seconds: float = 0


def weak_methods(report: Report, package: str) -> set[tuple[str, int]]:
    """Return the file and the line of each of the package's methods that has a poorly inferred call."""
    indices = {report.instances[site.dependent].method for site in report.graph.sites}
    methods = (report.methods[index] for index in indices if index is not None)
    return {(method.file, method.line) for method in methods if method.package == package}


def proposals(
    report: Report, original: Report, code: Code, is_open: Callable[[Rewrite], bool]
) -> list[JointRewrites]:
    """Return the edits to try, with the best first.

    Where `is_open` refuses an edit, the next best one for that place is taken.
    """
    planner = Planner(report, [code.package])
    # An origin may have no edit that can be made, where a call further down has one.
    planner.offer([code.package], at_every_call=True)
    found: dict[Rewrite, list[PossibleEdit]] = {}
    for option in (
        each for each in planner.options if each.edit.side != "dependency" and not each.companions
    ):
        parts = _of_calls if option.edit.side == "victim" else _of_methods
        for candidate, cut in parts(planner, option, code, is_open):
            found.setdefault(candidate, []).append(PossibleEdit(option.edit, cut))
    candidates, options = {}, []
    for candidate, served in found.items():
        options.append(PossibleEdit(replace(served[0].edit, at=candidate.at), Cut.of(o.cut for o in served)))
        candidates[options[-1]] = candidate
    planner.offer_only(options)
    least = max(_LEAST_SHARE * original.outlook.planned, 1)
    least_time = _LEAST_TIME_SHARE * original.workload.seconds if original.workload else 0
    return [
        JointRewrites(tuple(candidates[option] for option in chosen), step.saves, step.seconds or 0)
        for step, chosen in zip(planner.steps(), planner.taken, strict=True)
        if step.saves >= least * len(chosen) or (step.seconds or 0) > least_time * len(chosen)
    ]


def _rewrites_at(target: CallTarget) -> Iterator[Rewrite]:
    """Yield the edits that could be made at a call, with the least intrusive first."""
    for remedy in sorted(remedies.FOR_CALLS.values(), key=lambda remedy: remedy.intrusion):
        yield from (dataclasses.replace(rewrite, remedy=remedy.name) for rewrite in remedy.rewrites(target))


def _of_calls(
    planner: Planner, option: PossibleEdit, code: Code, is_open: Callable[[Rewrite], bool]
) -> Iterator[tuple[Rewrite, Cut]]:
    simulation, by_site = planner.simulation, dict[Site, set[int]]()
    for number in sorted(option.cut.backedges):
        if found := planner.sites.of(simulation.backedges[number]):
            by_site.setdefault(
                simulation.report.graph.sites[found[simulation.backedges[number].copy]], set()
            ).add(number)
    for site, backedges in by_site.items():
        if (target := code.call_target(site)) is None:
            continue
        around = target.around
        if chosen := next(filter(is_open, _rewrites_at(target)), None):
            if not remedies.changes_inference(chosen.remedy):
                statement = Splice(site.at.file, around.statement.start, around.end, "")
                chosen = dataclasses.replace(
                    chosen, subjects=code.subjects(site.at.file, around), changes=(statement,)
                )
            yield dataclasses.replace(chosen, at=site.at, building=option.building), Cut(frozenset(backedges))


def _of_methods(
    planner: Planner, option: PossibleEdit, code: Code, is_open: Callable[[Rewrite], bool]
) -> Iterator[tuple[Rewrite, Cut]]:
    """Yield one edit that changes all of the option's methods. Yield nothing if any of them cannot be changed."""
    causes = [planner.report.causes[index] for index in sorted(option.cut.deleted | option.cut.narrowed)]
    remedy = remedies.FOR_METHODS[option.edit.remedy]
    rewrites, subjects, changes = [], set[Subject](), []
    for cause in {(cause.file, cause.range): cause for cause in causes}.values():
        definition = code.exactly(cause)
        chosen = definition and next(
            iter(remedy.rewrites(MethodTarget(code, cause, definition, len(causes)))), None
        )
        if not (definition and chosen):
            return
        changes.append(Splice(cause.file, definition.start, definition.end, ""))
        subjects.update(code.subjects(cause.file, definition, cause.name))
        # Dropping a name from a list also deletes its methods that invalidate nothing, so those are judged too.
        if cause.name_source and not chosen.keeps_behaviour:
            subjects.update(code.generated(cause.file, cause.name))
        rewrites.append(chosen)
    first, splices = rewrites[0], tuple(sorted({splice for each in rewrites for splice in each.splices}))
    changed = tuple(sorted(subjects, key=lambda subject: subject.signature))
    whole = dataclasses.replace(
        first,
        splices=splices,
        at=option.edit.at,
        subjects=changed,
        changes=tuple(changes),
        removes_methods=True,
        constants=code.constants_around(splices),
        remedy=remedy.name,
        deletes=remedy.deletes,
    )
    if is_open(whole):
        yield whole, option.cut
