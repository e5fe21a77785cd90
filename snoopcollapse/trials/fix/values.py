"""Compare methods with their fallbacks on the arguments that the tests and the workload really pass."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.capture.facts import Subject
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.protocol.jobs import CompareInWorkload, MethodLine, Tally
from snoopcollapse.text import plural
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.suite import tests_of

# Each comparison runs the whole test suite.
_MOST_RUNS = 2


def _line_of(subject: Subject) -> MethodLine:
    return MethodLine(subject.file, subject.line, subject.name)


@dataclass
class Values:
    """Compares methods with their fallbacks, and keeps a tally for each.

    The methods that one line defines for a function share one.
    """

    copies: PackageCopies
    with_tests: bool
    _tallies: dict[str, Tally] = field(default_factory=dict)
    _runs: int = 0

    @property
    def _sources(self) -> list[str]:
        """The code that calls the package: its tests, the workload, or both."""
        has_workload = self.copies.user.request.workload is not None
        return ["the tests"] * self.with_tests + ["the workload"] * has_workload

    @property
    def can_compare(self) -> bool:
        return bool(self._sources)

    def _tallies_in(self, source: str, base: Sequence[Rewrite], places: list[MethodLine]) -> list[Tally]:
        project, package = self.copies.copy(splices_of(base)), self.copies.package
        step = f"Comparing methods with their fallbacks in {source}"
        try:
            if source == "the tests":
                return project.ask(tests_of(self.copies, compared=places), step).tallies or []
            return project.ask(CompareInWorkload(package.name, package.uuid, places), step)
        except Failed:
            return []

    def _compare(self, base: Sequence[Rewrite], subjects: Sequence[Subject]) -> None:
        sums = {_line_of(subject): Tally() for subject in subjects}
        self._runs += 1
        for source in self._sources:
            for place, new in zip(list(sums), self._tallies_in(source, base, list(sums)), strict=False):
                if new.values:
                    self.copies.user.runner.progress.note(new.values)
                sums[place] = Tally(sums[place].calls + new.calls, sums[place].difference or new.difference)
        self._tallies |= {subject.signature: sums[_line_of(subject)] for subject in subjects}

    def rule(
        self, base: Sequence[Rewrite], edits: Sequence[Rewrite]
    ) -> tuple[list[Rewrite], dict[Rewrite, str]]:
        """Return the edits that pass, and the reason for rejecting each other one.

        Agreement is evidence, and no proof.
        """
        deletions = [edit for edit in edits if edit.deletes and not edit.keeps_behaviour and self.can_compare]
        subjects = [subject for edit in deletions for subject in edit.subjects]
        if self._runs < _MOST_RUNS and any(subject.signature not in self._tallies for subject in subjects):
            self._compare(base, subjects)
        passed, rejected, where = [], {}, " and ".join(self._sources)
        for edit in edits:
            lines = {
                s.line: self._tallies.get(s.signature, Tally()) for s in edit.subjects if edit in deletions
            }
            if difference := next((tally.difference for tally in lines.values() if tally.difference), None):
                rejected[edit] = difference
            elif edit.needs_values and not (lines and all(tally.calls for tally in lines.values())):
                rejected[edit] = f"It could not be compared with its fallback on any call in {where}."
            elif calls := sum(tally.calls for tally in lines.values()):
                passed.append(
                    replace(edit, why=f"{edit.why} They gave the same on {plural(calls, 'call')} in {where}.")
                )
            else:
                passed.append(edit)
        return passed, rejected
