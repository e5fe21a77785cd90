"""Finding the edits that pay. Precompiling is the cost, so they are tried in batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.plan.candidates import Candidate, Proposal, proposals
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import Code
from snoopcollapse.analysis.rewrite.splices import Splice, collide, rebased
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.process import TimedOut
from snoopcollapse.text import plural
from snoopcollapse.trials.bench import Bench, Failed
from snoopcollapse.trials.fix.copies import Workshop
from snoopcollapse.trials.results import Dropped

# Recordings of edited copies. One that fails does not count, so a bad edit costs the others nothing.
_MOST_RECORDINGS, _MOST_ROUNDS = 4, 3
# A batch disappoints below this share of what was predicted. A sweeping edit must save this share of the plan.
_ENOUGH, _SWEEPING_SHARE = 0.8, 0.05


@dataclass(frozen=True)
class Variant:
    """The package with some edits, whose places are those in the original files, and its recording."""

    edits: tuple[Candidate, ...]
    bench: Bench
    report: Report

    @property
    def left(self) -> int:
        return self.report.summary.left


def splices_of(edits: Iterable[Candidate]) -> list[Splice]:
    return [splice for edit in edits for splice in edit.rewrite.splices]


def _all(batch: Iterable[Proposal]) -> tuple[Candidate, ...]:
    return tuple(candidate for proposal in batch for candidate in proposal.candidates)


class Search:
    """`best` is always a variant that was measured, so the search may be cut off at any time."""

    def __init__(self, workshop: Workshop, original: Variant) -> None:
        self.workshop, self.original, self.best = workshop, original, original
        self.dropped: dict[Rewrite, Dropped] = {}
        self._recordings, self._has_observed, self._copies_work = 0, False, False
        self._note = workshop.user.runner.progress.note

    def run(self) -> None:
        for _ in range(_MOST_ROUNDS):
            start = self.best
            if not start.left or self._recordings >= _MOST_RECORDINGS:
                return
            code = self.workshop.inspect(start.bench, start.report, splices_of(start.edits))
            code.seen = {}
            # A sweeping edit goes first and alone: it may leave nothing for the others to do.
            while self.best is start and (
                sweeping := [c for c in _all(self._propose(code)) if c.rewrite.sweeping]
            ):
                self._settle(
                    start,
                    [Proposal((sweeping[0],), 0)],
                    max(_SWEEPING_SHARE * start.report.outlook.planned, 1),
                )
            if self.best is start and (batch := self._observed(code)):
                self.best = self._settle(start, batch)
            if self.best is start:
                return

    def drop(self, edits: Iterable[Candidate], why: str) -> None:
        self.dropped |= {
            edit.rewrite: Dropped(edit.at, edit.remedy, edit.rewrite.what, why) for edit in edits
        }

    def _propose(self, code: Code) -> list[Proposal]:
        """What could be added to the best variant, with no two edits in each other's way."""
        made = splices_of(self.best.edits)

        def moved(rewrite: Rewrite) -> Rewrite | None:
            splices = rebased(rewrite.splices, made)
            return (
                None if splices is None or (new := replace(rewrite, splices=splices)) in self.dropped else new
            )

        batch, taken = [], list[Splice]()
        for proposal in proposals(
            self.best.report, self.original.report, code, lambda rewrite: moved(rewrite) is not None
        ):
            kept = []
            for candidate in proposal.candidates:
                if (rewrite := moved(candidate.rewrite)) and not collide(rewrite.splices, taken):
                    taken += rewrite.splices
                    kept.append(self._placed(candidate, rewrite))
            if len(kept) == len(proposal.candidates):
                batch.append(Proposal(tuple(kept), proposal.saves))
        return batch

    def _placed(self, candidate: Candidate, rewrite: Rewrite) -> Candidate:
        if not rewrite.splices:
            return candidate
        first = min(rewrite.splices)
        line = self.workshop.files[first.file].count(b"\n", 0, first.start) + 1
        at = msgspec.structs.replace(candidate.at, file=first.file, line=line, source=None, range=None)
        return replace(candidate, at=at, rewrite=rewrite)

    def _observed(self, code: Code) -> list[Proposal]:
        """The batch, once the types that its assertions need have been looked at. That is done once."""
        made, places = splices_of(self.best.edits), dict[Splice, Splice]()
        code.seen = {} if self._has_observed else None
        for guess in filter(None, (candidate.rewrite.guess for candidate in _all(self._propose(code)))):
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
                code.seen = {place[:3]: types for place, types in self.workshop.observe(made, places).items()}
            except Failed:
                self._note("The types could not be observed, so no assertion rests on them.")
        return [p for p in self._propose(code) if not any(c.rewrite.sweeping for c in p.candidates)]

    def measure(self, edits: Sequence[Candidate]) -> Variant | str:
        """The variant with these edits, or why it does not work."""
        self._note(f"Trying {plural(len(edits), 'edit')}.")
        try:
            variant = Variant(tuple(edits), *self.workshop.record(splices_of(edits)))
        except TimedOut:
            raise
        except JuliaError as error:
            if not self._copies_work:
                self._note("That failed. Checking that a copy with no edits works.")
                self.workshop.record([])
                self._copies_work = True
            return " ".join((error.reason if isinstance(error, Failed) else error.message).split())[:300]
        self._recordings, self._copies_work = self._recordings + 1, True
        self._note(
            f"With {plural(len(edits), 'edit')}: {variant.report.summary.lost:,} lost, was {self.original.report.summary.lost:,}."
        )
        return variant

    def _settle(self, base: Variant, batch: list[Proposal], least: float = 1) -> Variant:
        """`base` with those of the batch that pay."""
        edits = _all(batch)
        tried = self.measure(base.edits + edits)
        if isinstance(tried, str):
            if len(edits) == 1:
                self.drop(edits, f"With it the package did not precompile, load or run: {tried}")
                return base
            batch = batch if len(batch) > 1 else [Proposal((edit,), 0) for edit in edits]
            return self._settle(self._settle(base, batch[: len(batch) // 2]), batch[len(batch) // 2 :])
        gain = base.left - tried.left
        if gain >= least and tried.left < self.best.left:
            self.best = tried
        if (
            gain >= _ENOUGH * sum(p.saves for p in batch)
            or len(batch) == 1
            or self._recordings >= _MOST_RECORDINGS
        ):
            if gain >= least:
                return tried
            self.drop(edits, f"It saved only {gain:,}." if gain > 0 else "It saved nothing.")
            return base
        first, rest = self._settle(base, batch[: len(batch) // 2]), batch[len(batch) // 2 :]
        if first.left <= tried.left:
            self.drop(_all(rest), "It saved nothing.")
            return first
        if first is base and self._recordings < _MOST_RECORDINGS:
            second = self._settle(base, rest)
            return second if second.left <= tried.left else tried
        return tried
