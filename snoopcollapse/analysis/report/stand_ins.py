"""An audit's causes are methods that stand in for those of real packages. A reader is told the real ones."""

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
    """Those that have such methods. In an audit, the one that would invalidate most is first."""
    if (census := report.census) is None:
        return commonest([report.causes[index].package for index in causes])
    names = {census.sources[source] for index in causes for source in census.triggers[index]}
    return sorted(names, key=lambda name: (-census.exposure.get(name, 0), name)) or ["another package"]


def as_read(cause: Cause) -> Cause:
    """With `<their Real>` for any package's own subtype of `Real`, and with no line, since the census has none."""
    if cause.package != OTHERS:
        return cause
    signature = _THEIR_TYPE.sub(lambda found: f"<their {found[1].replace('Type', 'type')}>", cause.signature)
    return replace(cause, signature=signature, file="", line=0, source=None)


def title(report: Report, causes: Iterable[int], packages: list[str] | None = None) -> str:
    """For some causes, of which those of `packages` alone may be meant."""
    indices = list(causes)
    described = [as_read(report.causes[index]) for index in indices]
    return blame.title(described, packages or packages_of(report, indices))


class Share(NamedTuple):
    """What some methods of one package would invalidate, and the group in which that code is shown."""

    group: Group
    title: str
    lost: int


def shares(report: Report) -> dict[str, list[Share]]:
    """By package of the census, the largest first.

    Julia names only the first cause that reaches some code, so a later one may be in no group. It then goes with
    the group that has most of its code.
    """
    lost, members = (
        triggers.lost_by_cause(report),
        [set(callers.members(report, group)) for group in report.groups],
    )
    causes: dict[tuple[str, int], list[int]] = {}
    for cause, instances in lost.items():
        fits = [
            (cause in group.causes, cause in group.also_matching, len(instances & shown), -len(shown))
            for group, shown in zip(report.groups, members, strict=True)
        ]
        for package in packages_of(report, [cause]) if fits else ():
            causes.setdefault((package, fits.index(max(fits))), []).append(cause)
    found: dict[str, list[Share]] = {}
    for (package, position), own in causes.items():
        count = len(set[int]().union(*map(lost.__getitem__, own)))
        added = title(report, own, [package]).removeprefix(f"{package} ")
        found.setdefault(package, []).append(Share(report.groups[position], added, count))
    return {
        package: sorted(rows, key=lambda row: (-row.lost, row.group.rank)) for package, rows in found.items()
    }
