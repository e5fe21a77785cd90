"""Methods that one loop generates, and the groups that come from them."""

from collections import Counter
from collections.abc import Sequence

from snoopcollapse.analysis import blame
from snoopcollapse.analysis.graph import dependents
from snoopcollapse.analysis.model import Cause, Family, Group, Report, Step
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.reach import Reach

# Lines that each generate methods, and are no further apart than this, are taken for one loop.
_NEAR = 4

Loop = tuple[str, str, int]


def loops(causes: Sequence[Cause]) -> list[Loop]:
    """For each cause, the package, the file and the first line of the code that defines it."""
    counts = Counter((cause.package, cause.file, cause.line) for cause in causes)
    generating = {place for place, count in counts.items() if count > 1}
    generating |= {(c.package, c.file, c.line) for c in causes if "$" in (c.source or "").partition(" = ")[0]}
    first: dict[Loop, Loop] = {}
    for package, file, line in sorted(generating):
        above = (first.get((package, file, line - back)) for back in range(1, _NEAR + 1))
        first[package, file, line] = next(filter(None, above), (package, file, line))
    return [
        first.get(place, place) for place in ((cause.package, cause.file, cause.line) for cause in causes)
    ]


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
    for number, (lost, groups) in enumerate(sized, 1):
        causes = [
            report.causes[index] for index in sorted({index for group in groups for index in group.causes})
        ]
        result.append(
            Family(
                f"f{number}",
                lost,
                blame.title(causes),
                definition_place(causes[0]),
                tuple(g.id for g in groups),
            )
        )
    return tuple(result)


def rows(report: Report) -> list[Family | Group]:
    """The families, and the groups that are in none, largest first."""
    inside = {group for family in report.families for group in family.groups}
    found: list[Family | Group] = [
        *report.families,
        *(group for group in report.groups if group.id not in inside),
    ]
    return sorted(found, key=lambda row: -row.lost)


def members(report: Report, item: Family | Step) -> list[Group]:
    ids = set(item.groups)
    return [group for group in report.groups if group.id in ids]
