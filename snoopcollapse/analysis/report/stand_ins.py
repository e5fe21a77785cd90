"""Name the real packages behind an audit's causes, which are only methods that stand in for theirs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from snoopcollapse.analysis.graph import triggers
from snoopcollapse.analysis.model import Cause, Group, Report
from snoopcollapse.analysis.report import blame
from snoopcollapse.analysis.trees import callers
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.text import commonest

_THEIR_TYPE = re.compile(rf"{OTHERS}\.Their([A-Za-z]+)\d*")


def packages_of(report: Report, causes: Iterable[int]) -> list[str]:
    """Return the packages that have these causes. In an audit, the one that would invalidate most comes first."""
    if (census := report.census) is None:
        return commonest([report.causes[index].package for index in causes])
    names = {census.sources[source] for index in causes for source in census.triggers[index]}
    return sorted(names, key=lambda name: (-census.exposure.get(name, 0), name)) or ["another package"]


def as_read(cause: Cause) -> Cause:
    """Return an audit's cause as a reader should see it.

    It has `<their Real>` for any package's own subtype of `Real`, and it has no line, since the census keeps none.
    """
    if cause.package != OTHERS:
        return cause
    signature = _THEIR_TYPE.sub(lambda found: f"<their {found[1].replace('Type', 'type')}>", cause.signature)
    return replace(cause, signature=signature, file="", line=0, source=None)


def title(report: Report, causes: Iterable[int], packages: list[str] | None = None) -> str:
    """Return a title for some causes, which names the real packages behind them.

    Give `packages` to name only those, as a view of one package does.
    """
    indices = list(causes)
    described = [as_read(report.causes[index]) for index in indices]
    return blame.title(described, packages or packages_of(report, indices))


class Share(NamedTuple):
    """A part of what one package of the census would invalidate."""

    # A group in which the package has causes. This is None for the rest, which is in no such group.
    group: Group | None
    title: str
    lost: int


def shares(report: Report) -> dict[str, list[Share]]:
    """Return what each package of the census would invalidate: its groups with the largest first, and then the
    rest.

    Julia names only the first cause that reaches some code, so a later cause may be in no group.
    """
    invalidated, found = triggers.invalidated_by_cause(report), dict[str, list[Share]]()
    causes: dict[str, set[int]] = {}
    for cause in {*invalidated, *(cause for group in report.groups for cause in group.causes)}:
        for package in packages_of(report, [cause]):
            causes.setdefault(package, set()).add(cause)

    def added(package: str, indices: Iterable[int]) -> str:
        return title(report, sorted(indices), [package]).removeprefix(f"{package} ")

    for package, own in causes.items():
        groups = [group for group in report.groups if not own.isdisjoint(group.causes)]
        found[package] = [
            Share(group, added(package, own.intersection(group.causes)), group.lost) for group in groups
        ]
        shown = callers.members(report, *groups)
        if others := [cause for cause in own if not invalidated.get(cause, set()) <= shown]:
            count = len(set[int]().union(*map(invalidated.__getitem__, others)) - shown)
            found[package].append(Share(None, added(package, others), count))
    return found
