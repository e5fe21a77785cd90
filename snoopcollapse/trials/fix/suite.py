"""Run a package's own tests on copies, to find the edits that break them and those that they never reach."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.errors import InputError
from snoopcollapse.recording.protocol.jobs import RunTests
from snoopcollapse.text import first_line, plural, without_colour
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.halving import halve


@dataclass(frozen=True)
class Results:
    """The failures of one run of the tests."""

    # How often each test failed, by its test sets and its line.
    failed: Counter[tuple[str, str]]
    # The errors that kept other tests from running.
    stopped: frozenset[str]

    def beyond(self, other: "Results") -> frozenset[str]:
        return frozenset(line for _, line in self.failed - other.failed) | (self.stopped - other.stopped)


def tests_of(copies: PackageCopies, **settings: Any) -> RunTests:
    return RunTests(copies.package.name, copies.package.uuid, copies.folder, **settings)


@dataclass
class Suite:
    copies: PackageCopies

    def __post_init__(self) -> None:
        if not (self.copies.folder / "test" / "runtests.jl").is_file():
            raise InputError(f"{self.copies.package.name} has no test/runtests.jl.", "Leave out --test.")
        self._covered: dict[str, set[int]] = {}
        self.known_failures = frozenset[str]()

    def check(self) -> None:
        """Have Pkg make the tests' environment, and run none of them."""
        project = self.copies.copy([], JULIA_PKG_PRECOMPILE_AUTO="0")
        project.ask(tests_of(self.copies, only_set_up=True), "Setting up the tests")

    def _run(self, edits: Sequence[Rewrite], coverage: bool = False) -> Results:
        step, name = f"Running the tests with {plural(len(edits), 'edit')}", self.copies.package.name
        project = self.copies.copy(splices_of(edits), JULIA_TEST_FAILFAST="false")
        tested = project.ask(tests_of(self.copies, coverage=coverage), step)
        if coverage:
            self._read_coverage(project.folder / name)

        def from_package(text: str) -> str:
            """Make the paths in a text start at the package, so that they are the same in every copy."""
            return re.sub(rf"\S*copy-\d+[/\\]{re.escape(name)}[/\\]", "", text)

        for message in [tested.error] if tested.results is None else [row.message for row in tested.results]:
            if message:
                project.runner.progress.note(first_line(from_package(without_colour(message))))
        if tested.results is None:
            return Results(Counter(), frozenset(["Julia ended before the tests did"]))
        rows = [(row.kind, from_package(row.test_sets), from_package(row.detail)) for row in tested.results]
        failed = Counter((sets, line) for kind, sets, line in rows if kind == "failed")
        return Results(failed, frozenset(why[:200] for kind, _, why in rows if kind == "stopped"))

    def _read_coverage(self, copy: Path) -> None:
        for file in self.copies.files:
            path = copy / file
            reports = (
                p for p in path.parent.iterdir() if re.fullmatch(rf"{re.escape(path.name)}\.\d+\.cov", p.name)
            )
            self._covered[file] = {
                number
                for report in reports
                for number, line in enumerate(report.read_bytes().split(b"\n"), 1)
                if re.match(rb" *[1-9]", line[:9])
            }

    @cached_property
    def original(self) -> Results:
        results = self._run([], coverage=True)
        self.known_failures = frozenset(line for _, line in results.failed) | results.stopped
        return results

    def reaches(self, edit: Rewrite) -> bool | None:
        """Return whether the tests ran the code that an edit changes, or None if it changes no such lines."""
        if not edit.changes:
            return None
        lines = (
            (file, line)
            for file, start, end, _ in edit.changes
            for line in range(
                *(
                    self.copies.files[file].count(b"\n", 0, at) + 1 + more
                    for at, more in ((start, 0), (end, 1))
                )
            )
        )
        return any(line in self._covered.get(file, ()) for file, line in lines)

    def failures(self, edits: Sequence[Rewrite]) -> frozenset[str]:
        """Return the tests that fail only with these edits, or fail more often with them."""
        return self._run(edits).beyond(self.original)

    def harmless(self, edits: Sequence[Rewrite]) -> dict[Rewrite, frozenset[str]]:
        """Return the failures that each edit brings. A harmless edit has none."""
        verdicts: dict[Rewrite, frozenset[str]] = {}

        def settle(part: Sequence[Rewrite]) -> bool:
            new = self.failures([*(edit for edit, broken in verdicts.items() if not broken), *part])
            if is_settled := not new or len(part) == 1:
                verdicts.update(dict.fromkeys(part, new))
            return is_settled

        halve(edits, settle)
        return verdicts
