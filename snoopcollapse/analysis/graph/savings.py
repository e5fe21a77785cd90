"""What any set of methods or calls would save: the load, played again without them."""

from collections.abc import Collection

from msgspec import Struct

from snoopcollapse.analysis.graph.simulation import Cut, Simulation
from snoopcollapse.analysis.model import Instance, Report


class Saving(Struct, frozen=True):
    """What would no longer be invalidated: at most, unless it is `exact`. `seconds` needs a workload.

    As in the plan, code that is recompiled is left out.
    """

    lost: int
    exact: bool
    seconds: float | None
    instances: tuple[Instance, ...]


def what_if(report: Report, causes: Collection[int], calls: Collection[int]) -> Saving:
    """Without the given rows of `report.causes`, and with those of `report.graph.calls` fixed."""
    simulation = Simulation(report)
    backedges = frozenset(n for n, backedge in enumerate(simulation.backedges) if backedge.call in calls)
    outcome = simulation.try_cut(Cut(backedges, frozenset(causes)))
    saved = [report.instances[index] for index in sorted(outcome.instances)]
    saved = [instance for instance in saved if instance.healed_by is None]
    seconds = float(sum(instance.recompile_seconds or 0 for instance in saved)) if report.workload else None
    return Saving(sum(instance.lost for instance in saved), report.graph.whole, seconds, tuple(saved))
