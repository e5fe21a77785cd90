"""An edit that can be made, from the remedy that proposes it to the patch."""

from dataclasses import dataclass, field

from snoopcollapse.analysis.rewrite.splices import Splice


@dataclass(frozen=True)
class Rewrite:
    """An edit that can be made. `why` says why it keeps behaviour, or what to review.

    A `sweeping` one changes a whole module. One with a `guess` stands for an assertion at those bytes,
    whose type is yet to be observed.
    """

    splices: tuple[Splice, ...]
    what: str
    keeps_behaviour: bool
    why: str = field(compare=False)
    sweeping: bool = False
    guess: Splice | None = None
