"""Make the patterns of a group's methods, and of a method's specializations."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from snoopcollapse.analysis.model import Cause, Pattern, Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.patterns.finding import Signature, patterns


def of_causes(causes: Iterable[Cause]) -> list[Pattern]:
    """Return the patterns of some causes, with the largest first.

    Only methods that one line defines share a pattern.
    """
    by_line: dict[tuple[str, str, int, str], list[Cause]] = {}
    for cause in causes:
        by_line.setdefault(
            (cause.package, cause.file, cause.line, "" if cause.file else cause.name), []
        ).append(cause)
    found = [
        replace(pattern, at=definition_place(alike[0]))
        for alike in by_line.values()
        for pattern in patterns([Signature(cause.signature) for cause in alike], alike[0].arguments)
    ]
    return sorted(found, key=lambda pattern: -pattern.count)


def of_instances(report: Report, indices: Sequence[int]) -> list[Pattern]:
    """Return the patterns of some method instances, which must all be of one method."""
    instances = [report.instances[index] for index in indices]
    method = instances[0].method if instances else None
    names = () if method is None else report.methods[method].arguments
    return patterns([Signature(instance.signature, instance.abstract) for instance in instances], names)
