"""Join the groups whose methods one loop generates into a family."""

from snoopcollapse.analysis.model import Family, Group, Report, Step
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.plan.loops import Loop, loops
from snoopcollapse.analysis.report import blame
from snoopcollapse.analysis.trees.callers import dependents
from snoopcollapse.analysis.trees.reach import Reach


def families(report: Report, reach: Reach) -> tuple[Family, ...]:
    loop_of = loops(report.causes)
    by_loop: dict[Loop, list[Group]] = {}
    for group in report.groups:
        found = {loop_of[cause] for cause in group.causes}
        if len(found) == 1 and report.causes[group.causes[0]].file:
            by_loop.setdefault(found.pop(), []).append(group)
    sized = [
        (reach.lost(dependents(groups)), groups)
        for groups in by_loop.values()
        if 1 < len(groups) < len(report.groups)
    ]
    sized.sort(key=lambda item: (-item[0], item[1][0].rank))
    result = []
    for number, (invalidated, groups) in enumerate(sized, 1):
        causes = [
            report.causes[index] for index in sorted({index for group in groups for index in group.causes})
        ]
        result.append(
            Family(
                f"f{number}",
                invalidated,
                blame.title(causes),
                definition_place(causes[0]),
                tuple(g.id for g in groups),
            )
        )
    return tuple(result)


def rows(report: Report) -> list[Family | Group]:
    """Return the families and the groups that are in no family, with the largest first."""
    inside = {group for family in report.families for group in family.groups}
    found: list[Family | Group] = [
        *report.families,
        *(group for group in report.groups if group.id not in inside),
    ]
    return sorted(found, key=lambda row: -row.lost)


def members(report: Report, item: Family | Step) -> list[Group]:
    ids = set(item.groups)
    return [group for group in report.groups if group.id in ids]


def groups_of(report: Report, item: Family | Group | Step) -> list[Group]:
    return [item] if isinstance(item, Group) else members(report, item)
