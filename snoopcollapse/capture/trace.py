"""The trace, which is what a log says, whichever dialect it was written in."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from snoopcollapse.capture.schema import Capture

CauseKind = Literal["insert", "overwrite", "delete", "binding"]


class CauseRef(NamedTuple):
    """A cause. Its `row` is in the capture's bindings if `kind` is "binding", and otherwise in its methods."""

    kind: CauseKind
    row: int


class EdgeRef(NamedTuple):
    """What a backedge leads from: a callee instance ("i"), a signature ("t"), a binding ("b"), or nothing known
    ("").
    """

    kind: str
    row: int


NO_EDGE = EdgeRef("", 0)


class Hit(NamedTuple):
    """Each of `causes` invalidated `edge` for each of `dependents`. There are no causes if the log names none."""

    edge: EdgeRef
    causes: frozenset[CauseRef]
    dependents: list[int]


class Breakage(NamedTuple):
    """A call that a `CodeInstance` in the capture's graph makes. Any one of `causes` is enough to invalidate it."""

    node: int
    edge: EdgeRef
    causes: frozenset[CauseRef]


@dataclass
class Trace:
    capture: Capture
    hits: list[Hit] = field(default_factory=list)
    # The instances that call each instance. Both are given by their rows.
    callers: dict[int, list[int]] = field(default_factory=dict)
    # Each instance that the log invalidates, and how many instances it stands for, which as a rule is 1.
    lost: dict[int, int] = field(default_factory=dict)
    breakages: list[Breakage] = field(default_factory=list)
    # The causes of which the input does not say what they invalidated.
    bare_causes: frozenset[CauseRef] = frozenset()
    # This is false where the input names too little for the counts to be more than upper bounds.
    exact: bool = True
    warnings: list[str] = field(default_factory=list)
