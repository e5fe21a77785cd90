"""What a log says, whichever dialect it was written in."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snoopcollapse.capture.schema import Capture

CauseKind = Literal["insert", "overwrite", "delete", "binding"]


class CauseRef(NamedTuple):
    """A row of the capture's bindings if `kind` is "binding", else of its methods."""

    kind: CauseKind
    row: int


class EdgeRef(NamedTuple):
    """A callee instance ("i"), a signature ("t"), a binding ("b"), or nothing known ("")."""

    kind: str
    row: int


NO_EDGE = EdgeRef("", 0)


class Hit(NamedTuple):
    """Each of `causes` broke `edge` for each of `dependents`. No causes: the log names none."""

    edge: EdgeRef
    causes: frozenset[CauseRef]
    dependents: list[int]


class Breakage(NamedTuple):
    """Any one of `causes` is enough to break `edge` for a piece of the capture's graph."""

    piece: int
    edge: EdgeRef
    causes: frozenset[CauseRef]


@dataclass
class Trace:
    capture: Capture
    hits: list[Hit] = field(default_factory=list)
    # Instance to the instances that call it, both by row.
    callers: dict[int, list[int]] = field(default_factory=dict)
    # Each instance that the log took down, and how many invalidated instances it stands for: 1 as a rule.
    lost: dict[int, int] = field(default_factory=dict)
    breakages: list[Breakage] = field(default_factory=list)
    # Causes of which the source does not say what they broke.
    bare_causes: frozenset[CauseRef] = frozenset()
    # False where the source names too little for counts to be more than upper bounds.
    exact: bool = True
    warnings: list[str] = field(default_factory=list)
