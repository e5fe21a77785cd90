"""Find the edits that some packages could make to the methods that they add."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import asdict

from snoopcollapse.analysis.graph.calls import holder
from snoopcollapse.analysis.graph.simulation import Cut, Simulation
from snoopcollapse.analysis.model import Cause, Edit, KeptMethod, Report
from snoopcollapse.analysis.names import definition_place, function_label, place_to_edit, shorten
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.loops import Loop, loops
from snoopcollapse.analysis.plan.options import DOUBT, PossibleEdit
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod
from snoopcollapse.text import plural

# These are the uses of a method, from the most dispensable to the least.
_USES = (None, "repeats", "derived", "inherited", "broad", "optional", "conversion", "unknown", "needed")
_MOST_KEPT = 5


def method_options(
    simulation: Simulation, mine: Collection[str]
) -> tuple[list[PossibleEdit], list[list[int]]]:
    """Return an edit for each function to which a definition or a loop adds methods.

    The second result has the causes of each definition for which there is no edit.
    """
    report, left = simulation.report, simulation.all_causes_left()
    options, kept, companions = [], [], dict[tuple[str, str], list[PossibleEdit]]()
    for indices in _causes_by_edit(report, mine, left):
        for case, cut in _cases(report, indices, left):
            if (option := _option(report, indices, case, cut)) is None:
                kept.append(indices)
            elif case.is_companion:
                companions.setdefault(_catch_all(case.cause), []).append(option)
            else:
                options.append(option)
    return [_with_companions(option, companions) for option in options], kept


def _cases(report: Report, indices: list[int], left: set[int]) -> Iterator[tuple[AddedMethod, Cut]]:
    """Yield the ways in which one definition's methods could be changed, each with what it would cut.

    Methods that match some calls only for `()` or `Union{}` can be narrowed as well as deleted.
    """
    # One edit changes all of these methods, so the least dispensable one decides the advice.
    cause = max((report.causes[index] for index in indices), key=_how_needed)
    vacuous = [index for index in indices if ~index in left and report.causes[index].meets_only]
    if vacuous:
        yield (
            AddedMethod(cause, len(indices), report.causes[vacuous[0]].meets_only),
            Cut(narrowed=frozenset(vacuous)),
        )
    if not vacuous or any(index in left for index in indices):
        yield AddedMethod(cause, len(indices)), Cut(narrowed=frozenset(indices))


def _option(report: Report, indices: list[int], case: AddedMethod, narrowing: Cut) -> PossibleEdit | None:
    if (chosen := remedies.for_method(case)) is None:
        return None
    (remedy, sentence), first = chosen, report.causes[indices[0]]
    at = place_to_edit(first) if remedy.deletes else definition_place(first)
    edit = Edit(at, "cause", remedy.name, sentence, _about(case), (), **asdict(remedy.judge(case)))
    # Where the narrower type is not known, the most that narrowing could save is what a deletion would.
    is_known = bool(case.meets_only or (case.cause.standing and case.cause.standing.narrowed))
    cut = narrowing if remedy.effect == "narrows" and is_known else Cut(deleted=frozenset(indices))
    return PossibleEdit(edit, cut, case=case)


def _catch_all(cause: Cause) -> tuple[str, str]:
    method = cause.standing.catch_all if cause.standing else None
    return (method.package, method.signature) if method else ("", "")


def _with_companions(
    option: PossibleEdit, companions: dict[tuple[str, str], list[PossibleEdit]]
) -> PossibleEdit:
    """Return the edit of a method that takes any argument, together with the deletion of the methods that only
    settle its ambiguities.
    """
    assert isinstance(option.case, AddedMethod)
    others = companions.get(_catch_all(option.case.cause), [])
    cut = Cut.of(each.cut for each in (option, *others))
    return PossibleEdit(
        option.edit, cut, case=option.case, companions=tuple((o.edit, o.case) for o in others)
    )


def _causes_by_edit(report: Report, mine: Collection[str], left: set[int]) -> Iterable[list[int]]:
    """Sort the causes in `mine` that are `left` into lists, each of which one edit would change.

    Causes that invalidate on purpose are left out.
    """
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


def kept_methods(simulation: Simulation, kept: Iterable[list[int]]) -> tuple[KeptMethod, ...]:
    """Return the definitions that have no edit, and that invalidate most of what is left in `simulation`."""
    found = []
    for indices in kept:
        causes = [simulation.report.causes[index] for index in indices]
        if broken := simulation.backedges_broken_by(Cut(deleted=frozenset(indices))):
            case = AddedMethod(max(causes, key=_how_needed), len(causes))
            count = simulation.count(simulation.try_cut(Cut(frozenset(broken))))
            breaks = case.deletion.evidence if case.deletion.verdict == "differs" else None
            found.append(KeptMethod(definition_place(causes[0]), _about(case), count, breaks))
    return tuple(
        sorted((each for each in found if each.invalidates), key=lambda each: -each.invalidates)[:_MOST_KEPT]
    )
