"""Running a package's own tests on edited copies, to find the edits that break them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.errors import InputError
from snoopcollapse.recording import failure
from snoopcollapse.text import first_line, plural, without_colour
from snoopcollapse.trials.bench import Failed
from snoopcollapse.trials.fix.copies import Workshop
from snoopcollapse.trials.fix.halving import halve

_FAILURE = re.compile(r"(?:Test Failed|Error During Test|Unexpected Pass) at (.*:\d+)$")
_ERROR = re.compile(r"ERROR: (?:LoadError: )*+(?!Some tests did not pass)(.+)")


@dataclass
class Suite:
    workshop: Workshop

    def __post_init__(self) -> None:
        if not (self.workshop.folder / "test" / "runtests.jl").is_file():
            raise InputError(f"{self.workshop.package.name} has no test/runtests.jl.", "Leave out --test.")

    def failures(self, edits: Sequence[Rewrite]) -> frozenset[str]:
        """The lines of the tests that fail, or the error that ended them."""
        bench, name = self.workshop.copy(splices_of(edits)), self.workshop.package.name
        bench.runner.begin(f"Running the tests with {plural(len(edits), 'edit')}")
        with bench.request.folder(name=name) as folder:
            variables = bench.environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(folder)}
            outcome = bench.julia.run(bench.runner, "test.jl", bench.environment.project, variables)
            if not outcome.status:
                return frozenset()
            output = folder / "output"
            text = without_colour(output.read_text("utf-8", "replace")) if output.exists() else ""
            if "Running tests" not in text:
                raise Failed(failure.reason(outcome, folder), "Setting up the tests")
            lines = re.sub(rf"\S*copy-\d+[/\\]{re.escape(name)}[/\\]", "", text).splitlines()
            found = {hit[1][:200] for line in lines if (hit := _FAILURE.search(line) or _ERROR.match(line))}
            return frozenset(found or [first_line(failure.reason(outcome, folder))])

    def harmless(self, edits: Sequence[Rewrite], known: frozenset[str]) -> dict[Rewrite, frozenset[str]]:
        """For each edit, the failures beyond `known` that it brings. All of them together have some."""
        verdicts: dict[Rewrite, frozenset[str]] = {}

        def settle(part: Sequence[Rewrite]) -> bool:
            if len(part) == len(edits):
                return False
            new = self.failures([*(edit for edit, broken in verdicts.items() if not broken), *part]) - known
            if is_settled := not new or len(part) == 1:
                verdicts.update(dict.fromkeys(part, new))
            return is_settled

        halve(edits, settle)
        return verdicts
