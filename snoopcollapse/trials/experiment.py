"""Time a variant against the original, and decide whether their difference is more than noise.

A busy machine only ever adds time, and it drifts. So the two sides are timed in turns, and the quickest time of
each counts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Times

_ROUNDS = 3
# A variant that seems slower is timed for up to this many rounds, since a false alarm would hold a sound patch back.
_ROUNDS_FOR_A_LOSS = 5


def noise(seconds: float | None, is_warm: bool = False) -> float:
    """Return how far two timings of the same code may differ, if it takes about this many seconds.

    A warm run is the quickest of many in one process, so it varies far less than a first one.
    """
    return 0.05 * (seconds or 0) if is_warm else max(0.1 * (seconds or 0), 0.1)


def is_gain(before: Times, after: Times) -> bool:
    """Return whether a variant gives back more than noise, from the start to the end of the first run."""
    return before.total - after.total > noise(before.workload_seconds)


def slower_runs(before: Times, after: Times) -> Iterator[str]:
    """Yield "first" and "second" for those runs of the workload that a variant has made slower."""
    for run, old, new in (
        ("first", before.workload_seconds, after.workload_seconds),
        ("second", before.second_run_seconds, after.second_run_seconds),
    ):
        if old is not None and new is not None and new - old > noise(old):
            yield run


class Seconds(NamedTuple):
    """The quickest time of the original, and of the variant."""

    before: float
    after: float

    @property
    def is_slower_when_warm(self) -> bool:
        return self.after - self.before > noise(self.before, is_warm=True)


@dataclass(frozen=True)
class Experiment:
    """The original and a variant, each in a project of its own. Every timing is in a fresh process."""

    before: Project
    after: Project

    def loads(self) -> Seconds:
        """Time the load alone."""
        before, after = self._in_turns(lambda side: side.time("Timing the load", runs=0), _ROUNDS)
        return Seconds(before.load_seconds or 0, after.load_seconds or 0)

    def first_runs(self, runs: int = 1) -> tuple[Times, Times]:
        """Time the load and the workload's first runs. That is repeated while the variant seems slower."""
        return self._in_turns(
            lambda side: side.time(
                f"Timing the workload {'before' if side is self.before else 'after'}", runs
            ),
            _ROUNDS_FOR_A_LOSS,
            lambda before, after: not any(slower_runs(before, after)),
        )

    def first_runs_under_census(self, others: Path, known_before: float) -> Seconds:
        """Time the workload's first run once the methods of the census in `others` have loaded.

        The original has been timed once already, as `known_before`. The variant is timed before and after its
        second timing, so that a machine which is getting slower or faster favours neither.
        """
        first, again, second = (under_census(side, others) for side in (self.after, self.before, self.after))
        return Seconds(min(known_before, again), min(first, second))

    def warm_runs(self) -> Seconds:
        """Time the quickest of many runs in one process. That is repeated while the variant seems slower."""

        def seconds(before: Times, after: Times) -> Seconds:
            return Seconds(before.workload_seconds or 0, after.workload_seconds or 0)

        quickest = self._in_turns(
            lambda side: Times(workload_seconds=side.warm_seconds()),
            _ROUNDS_FOR_A_LOSS,
            lambda before, after: not seconds(before, after).is_slower_when_warm,
        )
        return seconds(*quickest)

    def _in_turns(
        self,
        measure: Callable[[Project], Times],
        most_rounds: int,
        is_settled: Callable[[Times, Times], bool] = lambda _before, _after: False,
    ) -> tuple[Times, Times]:
        """Time the original and then the variant, round after round, and return the quickest times of each."""
        before: list[Times] = []
        after: list[Times] = []
        for _ in range(most_rounds):
            before.append(measure(self.before))
            after.append(measure(self.after))
            if is_settled(Times.quickest(before), Times.quickest(after)):
                break
        return Times.quickest(before), Times.quickest(after)


def under_census(project: Project, others: Path) -> float:
    """Time the workload's first run, once the methods of the census in `others` have loaded."""
    return project.time("Timing the first use under the census", others=others).workload_seconds or 0
