"""Search the rows of the trees for words, and go between a step and its tree."""

from collections.abc import Collection, Iterator, Sequence

from snoopcollapse.analysis.model import Cause, Family, Group, Method, Report, Step
from snoopcollapse.analysis.names import function_label, place_text
from snoopcollapse.analysis.report import families
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.rows import Row


def _text(item: Cause | Method) -> str:
    return f"{function_label(item.name)} {place_text(item.package, item.file, item.line)}"


def matches(report: Report, query: str) -> Iterator[tuple[Family | Group, set[int]]]:
    """Yield each group or family that has all the query's words in one of its methods, with the instances that
    match.
    """
    words = query.lower().split()

    def has(text: str) -> bool:
        return all(word in text.lower() for word in words)

    instances = {
        index
        for index, each in enumerate(report.instances)
        if has(
            each.signature
            if each.method is None
            else f"{each.signature} {_text(report.methods[each.method])}"
        )
    }
    causes = {index for index, cause in enumerate(report.causes) if has(f"{cause.signature} {_text(cause)}")}
    for item in families.rows(report):
        groups = families.groups_of(report, item)
        if has(item.title) or any(not causes.isdisjoint(group.causes) for group in groups):
            yield item, set()
        elif found := instances & callers.members(report, *groups):
            yield item, found


def way_to(calls: Sequence[Row], instances: Collection[int]) -> list[Row]:
    """Return the rows from a call down to the nearest row that has any of the instances.

    The list is empty if none has.
    """
    parents: dict[Row, Row | None] = dict.fromkeys(calls)
    pending = [*calls]
    for row in pending:  # grows as it is read
        if any(index in instances for index in row.instances):
            way = [row]
            while parent := parents[way[-1]]:
                way.append(parent)
            return way[::-1]
        parents |= dict.fromkeys(row.children, row)
        pending += row.children
    return []


def holder_of(report: Report, step: Step) -> Family | Group:
    """Return the largest of a step's groups, or the family that this group is in."""
    largest = families.members(report, step)[0]
    return next((family for family in report.families if largest.id in family.groups), largest)


def step_for(report: Report, item: Family | Group, instances: Collection[int]) -> Step | None:
    """Return the first step that saves any of these instances. With no instances, any code of the item will do."""
    ids = {group.id for group in families.groups_of(report, item)}
    saving = (step for step in report.plan if not ids.isdisjoint(step.groups))
    return next((step for step in saving if not instances or not set(step.saved).isdisjoint(instances)), None)
