"""Total how much each package invalidates of each other package."""

from collections import Counter

from snoopcollapse.analysis.model import Flow, Instance, Report
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.reach import Reach


def owner(report: Report, instance: Instance) -> str:
    """Return the package whose compiled code an instance is: the one that precompiled it, or else that of its
    method.
    """
    return instance.compiled_by or (
        "?" if instance.method is None else report.methods[instance.method].package
    )


def flows(report: Report, reach: Reach) -> tuple[Flow, ...]:
    starts: dict[str, set[int]] = {}
    for group in report.groups:
        for package in {report.causes[cause].package for cause in group.causes}:
            starts.setdefault(package, set()).update(callers.direct(group.edges))
    shares: list[dict[str, int]] = [{} for _ in reach.members]
    for share, members in zip(shares, reach.members, strict=True):
        for instance in map(report.instances.__getitem__, members):
            name = owner(report, instance)
            share[name] = share.get(name, 0) + instance.lost
    found = []
    for package, start in starts.items():
        totals: Counter[str] = Counter()
        for block in reach.blocks(start):
            for name, invalidated in shares[block].items():
                totals[name] += invalidated
        found += [Flow(package, victim, invalidated) for victim, invalidated in totals.items() if invalidated]
    return tuple(sorted(found, key=lambda flow: (-flow.lost, flow.cause, flow.victim)))


def flows_by_cause(report: Report) -> list[tuple[str, list[Flow]]]:
    by_cause: dict[str, list[Flow]] = {}
    for flow in report.flows:
        by_cause.setdefault(flow.cause, []).append(flow)
    return sorted(by_cause.items(), key=lambda item: (-sum(flow.lost for flow in item[1]), item[0]))
