"""List the lines that one recording has and another lacks: poorly inferred calls, and the judged package's
methods.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from snoopcollapse.analysis.compare.attribution import Owner, Ownership
from snoopcollapse.analysis.compare.call_sites import WeakLine
from snoopcollapse.analysis.model import Group, Place, Site
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.plan import advice
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.callers import dependents

Side = Literal["new", "gone"]


class Finding(Struct, frozen=True):
    """A poorly inferred call, or a method of the judged package, that only one of the two recordings has."""

    status: Side
    owner: Owner
    at: Place
    call: str
    lost: int
    site: Site | None
    advice: str
    kind: Literal["call", "method"] = "call"
    # Whether the package's own edit added it or took it away.
    own: bool = False
    # The ids of the groups that it invalidates code in.
    groups: tuple[str, ...] = ()
    # Whether the text of the line itself is new.
    edited: bool = False
    fails: bool = False


def findings(status: Side, ownership: Ownership, lines: list[WeakLine]) -> list[Finding]:
    return [*_of_calls(status, ownership, lines), *_of_methods(status, ownership)]


def _of_calls(status: Side, ownership: Ownership, lines: list[WeakLine]) -> Iterator[Finding]:
    report = ownership.after.report
    index, owners = callers.GroupIndex(report), dict[str, Owner]()
    own = {line for line in lines if ownership.brought(line)}
    edited, reach = {line for line in own if ownership.is_new_line(line.places)}, ownership.reach
    # If a new line passes an abstract value to the package's old code, only the new line is reported.
    fed = {line for line in own - edited if any(reason.kind == "argument" for reason in line.reasons)}
    new_callers = {reach.block_of(dependent) for line in edited if line.site for dependent in line.dependents}
    for line in lines:
        if not (line in own or line.broken):
            continue
        groups = index.breaking(line.dependents, line.call if line.broken else "") or index.reaching(
            line.dependents
        )
        if not groups or (line in fed and not new_callers.isdisjoint(reach.blocks(line.dependents))):
            continue
        if line not in own and groups[0].id not in owners:
            owners[groups[0].id] = ownership.of_growth(groups[:1])
        if (owner := "vulnerable" if line in own else owners[groups[0].id]) == "piracy":
            continue  # the method is listed, and its callers did nothing wrong
        remedy = advice.for_site(line.site, line.call) if line.site else advice.without_line(report.run)
        invalidated, ids = (
            reach.lost(line.dependents),
            tuple(group.id for group in groups),
        )
        yield Finding(
            status,
            owner,
            line.at,
            line.call,
            invalidated,
            line.site,
            remedy,
            "call",
            line in own,
            ids,
            line in edited,
        )


def _of_methods(status: Side, ownership: Ownership) -> Iterator[Finding]:
    """Yield a finding for each function to which the package added methods, once for each line."""
    report, places = ownership.after.report, dict[tuple[str, int, str, Owner], dict[int, None]]()
    groups: dict[tuple[str, int, str, Owner], dict[str, Group]] = {}
    for group in report.groups:
        for number in ownership.added.intersection(group.causes + group.also_matching):
            cause = report.causes[number]
            if cause.kind in ("insert", "overwrite") and not (group.on_purpose and not cause.piracy):
                key = cause.file, cause.line, cause.name, ownership.of_method(cause)
                places.setdefault(key, {})[number] = None
                groups.setdefault(key, {})[group.id] = group
    for key, numbers in places.items():
        cause, owner = report.causes[min(numbers)], key[-1]
        remedy = advice.for_added(cause, len(numbers), owner == "piracy")
        invalidated = ownership.reach.lost(dependents(groups[key].values()))
        yield Finding(
            status,
            owner,
            definition_place(cause),
            cause.signature,
            invalidated,
            None,
            remedy,
            "method",
            True,
            tuple(groups[key]),
        )
