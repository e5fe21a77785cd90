"""Find the edits that help. Precompiling is what costs time, so they are tried in batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from snoopcollapse.analysis.model import Report, Step
from snoopcollapse.analysis.plan.candidates import JointRewrites, proposals
from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.analysis.rewrite.source import Code
from snoopcollapse.analysis.rewrite.splices import Splice, collide, original_offset, rebased
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import TimedOut
from snoopcollapse.text import plural
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.halving import halve
from snoopcollapse.trials.fix.judge import Judge
from snoopcollapse.trials.fix.values import Values
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Dropped

_MOST_RULINGS, _ADVICE = 3, 3
# A batch that saves less than the first share of what was predicted is split up. An edit to a whole module must
# save the second share of the plan.
_ENOUGH, _SWEEPING_SHARE = 0.8, 0.05


@dataclass(frozen=True)
class Variant:
    """The package with some edits, and its recording. The places of the edits are those in the original files."""

    edits: tuple[Rewrite, ...]
    project: Project
    report: Report

    @property
    def left(self) -> int:
        return self.report.summary.left


def _all(batch: Iterable[JointRewrites]) -> tuple[Rewrite, ...]:
    return tuple(candidate for proposal in batch for candidate in proposal.candidates)


class EditSearch:
    """Searches for edits that help.

    `best` is always a variant that was measured, so the search may be cut off at any time.
    """

    # This many edited copies are recorded at most. A recording that fails does not count, so a bad edit costs the
    # others nothing.
    most_recordings, most_rounds = 4, 3
    times_edits = False

    def __init__(
        self, copies: PackageCopies, original: Variant, only_proved: bool = False, with_tests: bool = False
    ) -> None:
        self._only_proved, self._values = only_proved, Values(copies, with_tests)
        self.copies, self.original, self.best = copies, original, original
        self.dropped: dict[Rewrite, Dropped] = {}
        self.recordings, self._has_observed, self._copies_work = 0, False, False
        self._note = copies.user.runner.progress.note

    def run(self) -> None:
        for _ in range(self.most_rounds):
            start = self.best
            if not start.left or self.recordings >= self.most_recordings:
                return
            code = self.copies.inspect(start.project, start.report, splices_of(start.edits))
            code.seen = {}
            # An edit to a whole module goes first and alone, since it may leave nothing for the others to do.
            while self.best is start and self.recordings < self.most_recordings:
                if not (sweeping := [c for c in _all(self._propose(code)) if c.sweeping]):
                    break
                self._settle(
                    [JointRewrites((sweeping[0],), 0)],
                    max(_SWEEPING_SHARE * start.report.outlook.planned, 1),
                )
            if self.best is start and (batch := self._judged(self._observed(code), code)):
                self._settle(batch)
            if self.best is start:
                return

    def advice(self) -> tuple[Step, ...]:
        """Return the first steps of the plan for what is left."""
        return self.best.report.plan[:_ADVICE]

    def _may_make(self, edit: Rewrite) -> bool:
        if self._only_proved:
            return edit.keeps_behaviour
        return (self._values.can_compare or not edit.needs_values) and (
            self.times_edits or not edit.needs_timing
        )

    def _is_worth_trying(self, proposal: JointRewrites) -> bool:
        return True

    def drop(self, edits: Iterable[Rewrite], why: str) -> None:
        self.dropped |= {edit: Dropped(edit.at, edit.remedy, edit.what, why) for edit in edits}

    def _propose(self, code: Code) -> list[JointRewrites]:
        """Return the edits that could be added to the best variant, with no two in each other's way."""
        made = splices_of(self.best.edits)

        def moved(rewrite: Rewrite) -> Rewrite | None:
            splices = rebased(rewrite.splices, made) if self._may_make(rewrite) else None
            return (
                None if splices is None or (new := replace(rewrite, splices=splices)) in self.dropped else new
            )

        batch, taken = [], list[Splice]()
        for proposal in proposals(
            self.best.report, self.original.report, code, lambda rewrite: moved(rewrite) is not None
        ):
            if not (self._is_worth_trying(proposal) or any(edit.sweeping for edit in proposal.candidates)):
                continue
            kept = []
            for candidate in proposal.candidates:
                if (rewrite := moved(candidate)) and not collide(rewrite.splices, taken):
                    taken += rewrite.splices
                    kept.append(self._placed(rewrite))
            if len(kept) == len(proposal.candidates):
                batch.append(replace(proposal, candidates=tuple(kept)))
        return batch

    def _placed(self, rewrite: Rewrite) -> Rewrite:
        if not rewrite.splices:
            return rewrite
        first = min(rewrite.splices)
        line = self.copies.files[first.file].count(b"\n", 0, first.start) + 1
        at = msgspec.structs.replace(rewrite.at, file=first.file, line=line, source=None, range=None)
        made, changes = splices_of(self.best.edits), []
        for change in rewrite.changes:
            start, end = (original_offset(made, change.file, offset) for offset in (change.start, change.end))
            changes.append(first if start is None or end is None else change._replace(start=start, end=end))
        return replace(rewrite, at=at, changes=tuple(changes))

    def _observed(self, code: Code) -> list[JointRewrites]:
        """Return the next batch, after observing the types that its assertions need.

        Types are observed only once in a search.
        """
        made, places = splices_of(self.best.edits), dict[Splice, Splice]()
        code.seen = {} if self._has_observed else None
        for guess in filter(None, (candidate.guess for candidate in _all(self._propose(code)))):
            ends = rebased(
                [guess._replace(end=guess.start, text="("), guess._replace(start=guess.end, text=")")], made
            )
            if ends and not any(
                other.file == guess.file and {other.start, other.end} & {guess.start, guess.end}
                for other in places
            ):
                places[guess] = guess._replace(start=ends[0].start, end=ends[1].end)
        code.seen = {}
        if places:
            self._has_observed = True
            try:
                code.seen = {place[:3]: types for place, types in self.copies.observe(made, places).items()}
            except Failed:
                self._note("The types could not be observed, so no assertion rests on them.")
        return self._local(code)

    def _local(self, code: Code) -> list[JointRewrites]:
        return [p for p in self._propose(code) if not any(c.sweeping for c in p.candidates)]

    def _judged(self, batch: list[JointRewrites], code: Code) -> list[JointRewrites]:
        """Return the part of a batch that the judge passes.

        Where it rejects an edit, the next best one for that place is tried.
        """
        judge, passed = Judge(self.copies, self.best.edits, self.times_edits), list[Rewrite]()
        for attempt in range(1, _MOST_RULINGS + 1):
            if all(edit in passed for edit in _all(batch)):
                break
            passed, rejected = judge.rule(_all(batch))
            if not self._only_proved:
                passed, differing = self._values.rule(self.best.edits, passed)
                rejected |= differing
            else:
                rejected |= {edit: edit.why for edit in passed if not edit.keeps_behaviour}
                passed = [edit for edit in passed if edit not in rejected]
            for edit, why in rejected.items():
                self.drop([edit], why)
            if rejected and attempt < _MOST_RULINGS:
                batch = self._local(code)
        labelled = {edit: edit for edit in passed}
        return [
            replace(proposal, candidates=tuple(labelled[edit] for edit in proposal.candidates))
            for proposal in batch
            if labelled.keys() >= set(proposal.candidates)
        ]

    def measure(self, edits: Sequence[Rewrite]) -> Variant | str:
        """Record the package with these edits. Return the variant, or the reason why it does not work."""
        self._note(f"Trying {plural(len(edits), 'edit')}.")
        try:
            variant = Variant(tuple(edits), *self.copies.record(splices_of(edits)))
        except TimedOut:
            raise
        except JuliaError as error:
            if not self._copies_work:
                self._note("That failed. Checking that a copy with no edits works.")
                self.copies.record([])
                self._copies_work = True
            return self.copies.user.runner.for_result(error)
        self.recordings, self._copies_work = self.recordings + 1, True
        self._note(
            f"With {plural(len(edits), 'edit')}: {variant.report.summary.lost:,} invalidated, was {self.original.report.summary.lost:,}."
        )
        return variant

    def _settle(self, batch: Sequence[JointRewrites], least: float = 1) -> None:
        """Add the edits of a batch that help to the best variant."""
        base, measured = self.best, dict[tuple[Rewrite, ...], Variant | str]()

        def settle(part: Sequence[JointRewrites]) -> bool:
            nonlocal base
            edits = _all(part)
            if base.edits + edits not in measured:
                if self.recordings >= self.most_recordings:
                    return True
                measured[base.edits + edits] = self.measure(base.edits + edits)
            if isinstance(tried := measured[base.edits + edits], str):
                if len(edits) == 1:
                    self.drop(edits, f"With it the package did not precompile, load or run: {tried}")
                elif len(part) == 1:
                    halve([JointRewrites((edit,), 0) for edit in edits], settle)
                return False
            gain = base.left - tried.left
            if gain >= least and (tried.left, len(tried.edits)) < (self.best.left, len(self.best.edits)):
                self.best = tried
            if len(part) > 1 and 0 < gain < _ENOUGH * sum(proposal.saves for proposal in part):
                return False
            if gain >= least:
                base = tried
            elif len(part) > 1 and gain < 0:  # one edit may undo what the others save
                return False
            else:
                self.drop(
                    edits,
                    f"It prevented only {plural(gain, 'invalidation')}."
                    if gain > 0
                    else "It prevented no invalidation.",
                )
            return True

        halve(batch, settle)
