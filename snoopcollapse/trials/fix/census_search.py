"""Find the edits that keep a workload's code valid.

Each must give the example some seconds back, and must not slow it down.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from snoopcollapse.analysis.plan.candidates import JointRewrites
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.trials.experiment import WARM_LOSS, Timings
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.search import EditSearch, Variant
from snoopcollapse.trials.project import Project

# An edit must add this share of what the whole patch can gain.
LEAST_SHARE = 0.02
_MOST_WARM_TIMINGS = 5


def under_census(project: Project, others: Path) -> float:
    """Time the example's first run, once the census's methods have loaded."""
    return project.time("Timing the first use under the census", others=others).workload_seconds or 0


def warm_seconds(before: Project, after: Project) -> tuple[float, float]:
    """Return the quickest warm run on each side.

    They are timed again, in turns, for as long as `after` seems slower.
    """
    timings = Timings[float]([], [])

    def is_as_fast() -> bool:
        return not WARM_LOSS.is_slower(min(timings.before), min(timings.after))

    timings.take_in_turns(lambda side: side.warm_seconds(), (before, after), _MOST_WARM_TIMINGS, is_as_fast)
    return min(timings.before), min(timings.after)


class CensusSearch(EditSearch):
    """A search that judges edits by the example's first run under the census. Its `original` already has the
    workload.

    `seconds` is the time of that run with the `best` edits, and `gains` has what each of those added. Edits that
    help only together share their gain.
    """

    most_recordings, most_rounds = 12, 4
    times_edits = True

    def __init__(
        self, copies: PackageCopies, original: Variant, others: Path, least_seconds: float, only_proved: bool
    ) -> None:
        super().__init__(copies, original, only_proved)
        self._others, self._least_seconds = others, least_seconds
        self.seconds = self.original_seconds = under_census(original.project, others)
        self.gains: dict[Rewrite, float] = {}

    def _is_worth_trying(self, proposal: JointRewrites) -> bool:
        # Julia may also stop compiling what the plan does not foresee, so a prediction can be too low.
        return proposal.seconds >= self._least_seconds * len(proposal.candidates) / 2

    def _settle(self, batch: Sequence[JointRewrites], least: float = 1) -> None:
        """Try the proposals one at a time, so that each has a gain of its own."""
        for proposal in batch:
            if self.recordings < self.most_recordings:
                self._try(proposal.candidates)

    def _try(self, edits: tuple[Rewrite, ...]) -> None:
        tried = self.measure(self.best.edits + edits)
        if isinstance(tried, str):
            return self.drop(edits, f"With it the package did not precompile, load or run: {tried}")
        # The variant is timed before and after the other side, so that a machine which is getting slower or
        # faster favours neither.
        first, again, second = (
            under_census(side.project, self._others) for side in (tried, self.best, tried)
        )
        # A busy moment only ever adds time, so each side has the quicker of its two runs.
        seconds, without = min(first, second), min(self.seconds, again)
        gain = (without - seconds) / len(edits)
        if gain < self._least_seconds:
            why = f"It gives the example {max(gain, 0):.2f} s under the census, which is under {LEAST_SHARE:.0%} of the gain."
            return self.drop(edits, why)
        old, new = warm_seconds(self.original.project, tried.project)
        if WARM_LOSS.is_slower(old, new):
            return self.drop(edits, f"It makes a warm run of the example {new / old - 1:.0%} slower.")
        joint = " It helps only together with another edit, and has its share of their gain."
        own = tuple(replace(edit, why=edit.why + joint * (len(edits) > 1)) for edit in edits)
        self.best, self.seconds = replace(tried, edits=self.best.edits + own), seconds
        self.gains |= dict.fromkeys(edits, gain)
        return None

    def keep_only(self, edits: Sequence[Rewrite]) -> None:
        """Begin again from the workload alone, and try only these edits.

        Each gain was on top of the edits before it, so it no longer holds.
        """
        self.best, self.seconds = self.original, self.original_seconds
        for edit in edits:
            self._try((edit,))
