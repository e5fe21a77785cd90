"""Time a variant against the original, and decide whether their difference is more than noise.

A busy machine only ever adds time, and it drifts. So the two sides are timed in turns, and the quickest time of
each counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from snoopcollapse.trials.results import Times

_Side = TypeVar("_Side")
_Timing = TypeVar("_Timing")


@dataclass(frozen=True)
class Noise:
    """How far two timings of the same code may differ: by a share of the time, or by some seconds if that is more."""

    share: float
    seconds: float = 0

    def of(self, seconds: float | None) -> float:
        return max(self.share * (seconds or 0), self.seconds)

    def is_slower(self, before: float, after: float) -> bool:
        return after - before > self.of(before)


# A gain in a first run has to be larger than this.
GAIN = Noise(0.1, 0.1)
# A first or a second run counts as slower only beyond this. It is wide, since a false alarm would hold a sound
# patch back.
LOSS = Noise(0.25, 0.1)
# A warm run is the quickest of many in one process, so it varies far less.
WARM_LOSS = Noise(0.05)


def least_gain(before: Times) -> float:
    """Return the seconds that a variant has to give back, to be told from noise."""
    return GAIN.of(before.workload_seconds)


def is_gain(before: Times, after: Times) -> bool:
    return before.total - after.total > least_gain(before)


@dataclass
class Timings(Generic[_Timing]):
    """The timings of the original and of the variant so far."""

    before: list[_Timing]
    after: list[_Timing]

    def take_in_turns(
        self,
        measure: Callable[[_Side], _Timing],
        sides: tuple[_Side, _Side],
        most_rounds: int,
        is_enough: Callable[[], bool] = lambda: False,
    ) -> None:
        """Time the original and then the variant, for `most_rounds` rounds or until `is_enough` returns true."""
        for _ in range(most_rounds):
            self.before.append(measure(sides[0]))
            self.after.append(measure(sides[1]))
            if is_enough():
                return
