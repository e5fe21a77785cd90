"""Compute what saving a method instance is worth: the time that users would wait for it."""

from snoopcollapse.analysis.graph import triggers
from snoopcollapse.analysis.model import Instance, Report

# This is more than any count of instances.
_TIES = 10**6


def users_wait_for(report: Report, instance: Instance) -> bool:
    """Return whether users wait for an instance's code.

    They do not if it only served to precompile, or has a recompiled copy.
    """
    is_building = instance.method is not None and report.methods[instance.method].building
    return instance.healed_by is None and not is_building and not is_idle_compiler_code(report, instance)


def is_idle_compiler_code(report: Report, instance: Instance) -> bool:
    """Return whether this is code of Julia's compiler that nobody has to compile again.

    Julia's own compiler goes on running its old code. A package's interpreter does not, and has the code compiled
    again.
    """
    if instance.method is None or instance.compiled_by or instance.recompile_seconds or instance.load_seconds:
        return False
    method = report.methods[instance.method]
    return method.package == "Compiler" or method.module.startswith("Core.Compiler")


def compile_seconds(report: Report) -> list[float]:
    """Return how long each instance's invalidated code once took to compile."""
    compiling = [0.0] * len(report.instances)
    for node in report.graph.pieces:
        compiling[node.instance] += node.compile_seconds or 0
    return compiling


def instance_values(report: Report) -> list[int]:
    """Return what saving each instance is worth: first the seconds that users wait for it, and then its count.

    With a workload, the seconds that were measured go before those that compiling once took. Code that users do
    not wait for only breaks ties. In an audit, an instance counts once for each package that would invalidate it.
    """
    packages = [0] * len(report.instances)
    for node, found in zip(report.graph.pieces, triggers.of_nodes(report), strict=False):
        packages[node.instance] |= found
    values = []
    for instance, seconds in zip(report.instances, compile_seconds(report), strict=True):
        measured = (instance.recompile_seconds or 0) + instance.load_seconds if report.workload else 0
        expected = round((seconds + instance.load_seconds) * 1e5) + instance.lost
        values.append(
            round(measured * 1e4) * 10**14
            + (_TIES * expected if users_wait_for(report, instance) else 0)
            + (instance.lost if instance.healed_by is None else 0)
        )
    return [value * max(found.bit_count(), 1) for value, found in zip(values, packages, strict=True)]
