"""Narrow a report by a filter, or find one group or step in it."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from snoopcollapse.analysis.model import (
    UNATTRIBUTED,
    BrokenCall,
    Cause,
    Edge,
    Family,
    Group,
    Method,
    Report,
    Step,
)
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.report.build import with_totals
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach
from snoopcollapse.errors import InputError
from snoopcollapse.text import near, plural


def subset(report: Report, groups: Iterable[Group], reach: Reach | None = None) -> Report:
    """Return a report of some groups, which keep their numbers. Its summary counts only them.

    The steps that save some of their code stay, in the plan's order and with the plan's savings.
    """
    chosen = tuple(groups)
    ids = {group.id for group in chosen}
    plan = tuple(step for step in report.plan if not ids.isdisjoint(step.groups))
    families = tuple(family for family in report.families if ids > set(family.groups))
    summary = replace(
        report.summary,
        lost=callers.invalidated_in(report, chosen),
        causes=len({cause for group in chosen for cause in group.causes}),
        groups=len(chosen),
        healed=sum(
            report.instances[index].healed_by is not None for index in callers.members(report, *chosen)
        ),
        unattributed=report.summary.unattributed if any(group.id == UNATTRIBUTED for group in chosen) else 0,
    )
    return with_totals(
        replace(
            report,
            groups=chosen,
            plan=plan,
            families=families,
            summary=summary,
            unfiltered=report.unfiltered or report.summary,
        ),
        reach or Reach.of(report),
    )


def invalidated_to_others(report: Report, package: str) -> int:
    """Return how many invalidated instances no cause in `package` reaches."""
    own = (g for g in report.groups if any(report.causes[cause].package == package for cause in g.causes))
    return report.summary.lost - callers.invalidated_in(report, own)


def matching(
    report: Report,
    package: str | None = None,
    module: str | None = None,
    function: str | None = None,
    min_lost: int = 0,
) -> Report:
    """Return the groups of at least `min_lost` instances in which a cause or an invalidated method fits all the
    names given.
    """
    if package is None and module is None and function is None:
        return subset(report, (g for g in report.groups if g.lost >= min_lost)) if min_lost > 0 else report
    package = package if package is None else _loaded(report, package)

    def fits(item: Cause | Method, compiled_by: str | None = None) -> bool:
        return (
            package in (None, item.package, compiled_by)
            and (module is None or f"{item.module}.".startswith(f"{module}."))
            and (function is None or is_named(item, function))
        )

    causes = {index for index, cause in enumerate(report.causes) if fits(cause)}
    instances = {
        index
        for index, instance in enumerate(report.instances)
        if instance.method is not None and fits(report.methods[instance.method], instance.compiled_by)
    }
    reach = Reach.of(report)
    blocks = {block for block, held in enumerate(reach.members) if not instances.isdisjoint(held)}
    groups = [
        group
        for group in report.groups
        if group.lost >= min_lost
        and not (causes.isdisjoint(group.causes) and blocks.isdisjoint(reach.blocks(dependents([group]))))
    ]
    narrowed = subset(report, groups, reach)
    if package is None:
        return narrowed
    return replace(narrowed, fixes=tuple(sorted(narrowed.fixes, key=lambda fix: fix.at.package != package)))


def names_of(item: Cause | Method) -> tuple[str, ...]:
    """Return each way in which a user may name the function of a method or a cause."""
    label = function_label(item.name)
    return tuple(dict.fromkeys((item.name, label, f"{item.module}.{label}", f"{item.package}.{label}")))


def is_named(item: Cause | Method, name: str) -> bool:
    return name in names_of(item)


def _loaded(report: Report, package: str) -> str:
    package, known = package.removesuffix(".jl"), [entry.name for entry in report.packages]
    if package not in known:
        raise InputError(
            f"No package {package} was loaded in this recording.", near(package, known) + "Check the name."
        )
    return package


def code_of(report: Report, package: str) -> set[int]:
    """Return the instances of a package's methods, and the other instances that it compiled."""
    package = _loaded(report, package)
    return {
        index
        for index, instance in enumerate(report.instances)
        if instance.method is not None
        and package in (instance.compiled_by, report.methods[instance.method].package)
    }


def find_family(report: Report, key: str) -> Family | None:
    return next((family for family in report.families if family.id == key.lower()), None)


def find_part(report: Report, key: str) -> Step | Family | Group:
    """Return the step, the family or the group that a key such as `step-4`, `f1` or `13` names."""
    return find_step(report, key) or find_family(report, key) or find_group(report, key)


def find_step(report: Report, key: str) -> Step | None:
    """Return the step that a key such as `step-4` names, or None if the key has another form."""
    if not (number := re.fullmatch(r"step-?([0-9]{1,9})", key.lower())):
        return None
    if found := next((step for step in report.plan if step.number == int(number[1])), None):
        return found
    raise InputError(
        f"There is no {key}: the plan has {plural(len(report.plan), 'step')}.",
        "Give a number from `snoopcollapse report FILE --by plan`.",
    )


def find_group(report: Report, key: str) -> Group:
    """Return the group with this number, this id, or an id that starts so."""
    named = [group for group in report.groups if key == group.id or key.lstrip("#") == str(group.rank)]
    found = named or [group for group in report.groups if len(key) >= 4 and group.id.startswith(key)]
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"There is no group {key}: the report has {plural(len(report.groups), 'group')}.",
        "Give a number or an id from `snoopcollapse report FILE --all`.",
    )


def causes_named(report: Report, wanted: Iterable[Cause | str]) -> set[int]:
    """Return the positions of some causes. Each is given as itself, by its signature, or by its function's name."""
    rows = {cause: index for index, cause in enumerate(report.causes)}
    found: set[int] = set()
    for item in wanted:
        if isinstance(item, str):
            named = {i for cause, i in rows.items() if item == cause.signature or is_named(cause, item)}
        else:
            named = {rows[item]} if isinstance(item, Cause) and item in rows else set()
        if not named:
            raise InputError(
                f"{str(item)[:200]} is not a cause in this recording.",
                "Give items of `group.causes` or `report.data.causes`, their signatures, or a function's name.",
            )
        found |= named
    return found


def calls_named(report: Report, wanted: Iterable[Edge | BrokenCall | str]) -> set[int]:
    """Return the positions of some invalidated calls. Each is given as itself, as a group's edge, or by its text."""
    found: set[int] = set()
    for item in wanted:
        dependents = set(item.dependents) if isinstance(item, Edge) else set()
        named = {
            index
            for index, call in enumerate(report.graph.calls)
            if item in (call, call.call)
            or (
                isinstance(item, Edge)
                and call.call == item.call
                and report.graph.pieces[call.piece].instance in dependents
            )
        }
        if not named:
            raise InputError(
                f"{str(item)[:200]} is not an invalidated call in this recording.",
                "Give items of `group.edges` or `report.data.graph.calls`, or their `call` texts.",
            )
        found |= named
    return found
