"""An edit that the planner can choose, and what it takes out of the graph."""

from dataclasses import dataclass

from snoopcollapse.analysis.graph.simulation import Cut
from snoopcollapse.analysis.model import Edit
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, WeakCall

DOUBT = {"same": 0, "unknown": 1, "differs": 2}

Case = WeakCall | AddedMethod | None


@dataclass(frozen=True)
class PossibleEdit:
    edit: Edit
    cut: Cut
    # Whether its calls ran only while their package precompiled.
    building: bool = False
    # What the edit's remedy was chosen for.
    case: Case = None
    # The edits at other lines that must be made with it.
    companions: tuple[tuple[Edit, Case], ...] = ()

    def parts(self) -> tuple[tuple[Edit, Case], ...]:
        return (self.edit, self.case), *self.companions
