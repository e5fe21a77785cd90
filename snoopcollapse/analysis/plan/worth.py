"""What saving an instance is worth: the time that users would wait for it."""

from snoopcollapse.analysis.graph import triggers
from snoopcollapse.analysis.model import Instance, Method, Report

# More than any count of instances.
_TIES = 10**6


def users_wait_for(report: Report, instance: Instance) -> bool:
    """Julia never recompiles its compiler, and nobody runs what only served to precompile a package."""
    return instance.healed_by is None and not (
        instance.method is not None
        and (is_compiler(method := report.methods[instance.method]) or method.building)
    )


def is_compiler(method: Method) -> bool:
    return method.package == "Compiler" or method.module.startswith("Core.Compiler")


def instance_values(report: Report) -> list[int]:
    """What saving each instance is worth: the workload's seconds, then those of compiling it, then its count.

    Code that users do not wait for only breaks ties. In an audit, all counts once for each package that would invalidate it.
    """
    compiling = [0.0] * len(report.instances)
    for piece in report.graph.pieces:
        compiling[piece.instance] += piece.compile_seconds or 0
    packages = [0] * len(report.instances)
    for piece, found in zip(report.graph.pieces, triggers.of_pieces(report), strict=False):
        packages[piece.instance] |= found
    values = [
        round((instance.recompile_seconds or 0) * 1e4) * 10**14
        + (_TIES * (round(seconds * 1e5) + instance.lost) if users_wait_for(report, instance) else 0)
        + (instance.lost if instance.healed_by is None else 0)
        for instance, seconds in zip(report.instances, compiling, strict=True)
    ]
    return [value * max(found.bit_count(), 1) for value, found in zip(values, packages, strict=True)]
