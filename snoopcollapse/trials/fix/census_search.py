"""Find the edits that keep a workload's code valid.

Each must give the example some seconds back, and must not slow it down.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from snoopcollapse.analysis.plan.candidates import JointRewrites
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.trials.experiment import Experiment, under_census
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.search import EditSearch, Variant

# An edit must add this share of what the whole patch can gain.
LEAST_SHARE = 0.02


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
        without, seconds = Experiment(self.best.project, tried.project).first_runs_under_census(
            self._others, self.seconds
        )
        gain = (without - seconds) / len(edits)
        if gain < self._least_seconds:
            why = f"It gives the example {max(gain, 0):.2f} s under the census, which is under {LEAST_SHARE:.0%} of the gain."
            return self.drop(edits, why)
        warm = Experiment(self.original.project, tried.project).warm_runs()
        if warm.is_slower_when_warm:
            why = f"It makes a warm run of the example {warm.after / warm.before - 1:.0%} slower."
            return self.drop(edits, why)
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
