"""Compute what any set of methods or calls would save, by simulating the load without them."""

from collections.abc import Collection

from msgspec import Struct

from snoopcollapse.analysis.graph.simulation import Cut, Simulation
from snoopcollapse.analysis.model import Instance, Report


class Saving(Struct, frozen=True):
    """The code that would no longer be invalidated. As in the plan, code that a package recompiles is left out."""

    lost: int
    # If this is false, `lost` is an upper bound.
    exact: bool
    # The seconds that the workload gets back. It is null without a workload.
    seconds: float | None
    instances: tuple[Instance, ...]


def what_if(report: Report, causes: Collection[int], calls: Collection[int]) -> Saving:
    """Return what is saved by deleting these rows of `report.causes` and fixing these rows of
    `report.graph.calls`.
    """
    simulation = Simulation(report)
    backedges = frozenset(n for n, backedge in enumerate(simulation.backedges) if backedge.call in calls)
    outcome = simulation.try_cut(Cut(backedges, frozenset(causes)))
    saved = [report.instances[index] for index in sorted(outcome.instances)]
    saved = [instance for instance in saved if instance.healed_by is None]
    seconds = float(sum(instance.recompile_seconds or 0 for instance in saved)) if report.workload else None
    return Saving(sum(instance.lost for instance in saved), report.graph.whole, seconds, tuple(saved))
