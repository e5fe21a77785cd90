"""Comparing methods with their fallbacks on the arguments that the tests and the workload really pass."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.capture.facts import Subject
from snoopcollapse.text import plural
from snoopcollapse.trials.bench import Failed
from snoopcollapse.trials.fix.copies import Copies

# Each comparison runs the whole test suite.
_MOST_RUNS = 2


@dataclass
class Tally:
    calls: int = 0
    difference: str = ""


@dataclass
class Values:
    """The tallies are by method, and the methods that one line defines for a function share theirs."""

    copies: Copies
    with_tests: bool
    _tallies: dict[str, Tally] = field(default_factory=dict)
    _runs: int = 0

    @property
    def _sources(self) -> dict[str, str]:
        """The scripts that call the package, each with what it runs."""
        available = {
            "test.jl": self.with_tests,
            "workload.jl": self.copies.user.request.workload is not None,
        }
        return {
            script: what
            for script, what in (("test.jl", "the tests"), ("workload.jl", "the workload"))
            if available[script]
        }

    @property
    def can_compare(self) -> bool:
        return bool(self._sources)

    def _compare(self, base: Sequence[Rewrite], subjects: Sequence[Subject]) -> None:
        places = {f"{s.line}\t{s.name}\t{s.file}": Tally() for s in subjects}
        self._runs += 1
        for script, what in self._sources.items():
            bench, step = (
                self.copies.copy(splices_of(base)),
                f"Comparing methods with their fallbacks in {what}",
            )
            settings = self.copies.settings | {"compared": "\n".join(places)}
            with suppress(Failed), bench.script(script, step, **settings) as answers:
                file = answers / "tallies"
                rows = file.read_text("utf-8", "replace").split("\n")[:-1] if file.exists() else []
                for tally, (calls, _, difference) in zip(
                    places.values(), (row.partition("\t") for row in rows), strict=False
                ):
                    tally.calls, tally.difference = tally.calls + int(calls), tally.difference or difference
        self._tallies |= {s.signature: places[f"{s.line}\t{s.name}\t{s.file}"] for s in subjects}

    def rule(
        self, base: Sequence[Rewrite], edits: Sequence[Rewrite]
    ) -> tuple[list[Rewrite], dict[Rewrite, str]]:
        """The edits that pass, and why each other one does not. Agreement is evidence, and no proof."""
        deletions = [edit for edit in edits if edit.deletes and not edit.keeps_behaviour and self.can_compare]
        subjects = [subject for edit in deletions for subject in edit.subjects]
        if self._runs < _MOST_RUNS and any(subject.signature not in self._tallies for subject in subjects):
            self._compare(base, subjects)
        passed, rejected, where = [], {}, " and ".join(self._sources.values())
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
