"""Answer the questions of SnoopCollapse.jl, which runs `snoopcollapse --from-julia QUESTION`.

A question is JSON, and so is its answer on stdout. Only the Julia package of the same revision asks them, so they
are no public interface. julia/src/interface has the other side.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from snoopcollapse import capture
from snoopcollapse.analysis.compare.policy import FILE_NAME
from snoopcollapse.analysis.model import Report, Step
from snoopcollapse.analysis.report import chains, select
from snoopcollapse.analysis.report.build import build_with_tables
from snoopcollapse.api import entry
from snoopcollapse.cli.output import Destination, fitting_page, naming, warn
from snoopcollapse.errors import SnoopCollapseError
from snoopcollapse.files import bundled
from snoopcollapse.render import formats, json, showing
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.commands import JuliaCommands
from snoopcollapse.render.medium import NOTEBOOK, TERMINAL
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.writers.terminal import write
from snoopcollapse.text import inert_lines, listing

_COMMANDS = JuliaCommands()


class Screen(Struct, frozen=True):
    """The room that Julia's `io` has for text."""

    width: int
    height: int
    colour: bool

    def text(self, fill: Callable[[Page], None]) -> str:
        fill(page := fitting_page(self.width, self.height))
        return (page.coloured() if self.colour else page.text()).rstrip("\n")


class Question(Struct, frozen=True, tag_field="ask"):
    def answer(self) -> object:
        raise NotImplementedError


class Source(Question, frozen=True):
    """Asks for the folder of this command's own Julia code, to see whether that is the same revision."""

    def answer(self) -> str:
        return str(bundled("julia"))


class Abilities(Question, frozen=True):
    """Asks which abilities pass the self-check on this Julia."""

    settings: dict[str, Any]

    def answer(self) -> str:
        from snoopcollapse.api.settings import request_for
        from snoopcollapse.recording.engines import julia_for

        with entry.runner(None, True) as runner:
            return ",".join(julia_for(request_for(["Base"], self.settings), runner).abilities or ())


class Analyze(Question, frozen=True):
    """Asks for a recording in a fresh process, which is saved as `capture`."""

    packages: list[str]
    settings: dict[str, Any]
    capture: str

    def answer(self) -> None:
        report = entry.analyze(*self.packages, save=self.capture, **self.settings)
        for line in report.error_message.splitlines():
            warn(line)


class Fields(Question, frozen=True):
    """Asks for a report's JSON, and for the rows of the capture that its instances, causes and calls come from.

    With those rows Julia finds the objects of a recording that it has made itself.
    """

    capture: str

    def answer(self) -> dict[str, object]:
        trace = capture.read_bytes(capture.read_file(Path(self.capture)), self.capture)
        report, tables = build_with_tables(trace)
        calls = {tables.call(hit.edge): hit.edge for hit in trace.hits}
        return {
            "report": report,
            "instances": list(tables.instance_index),
            "causes": [None if cause.kind == "binding" else cause.row for cause in tables.cause_index],
            "calls": [[calls.get(edge.call, ("", 0)) for edge in group.edges] for group in report.groups],
        }


class Display(Question, frozen=True):
    """Asks for the text that the command `view` prints for `key`, or for HTML if there is no `screen`."""

    capture: str
    view: Literal["report", "show", "why"]
    key: str
    screen: Screen | None

    def answer(self) -> str:
        report = entry.load(self.capture).data
        with naming(self.capture):
            return self._html(report) if self.screen is None else self._text(report, self.screen)

    def _blocks(self, report: Report, reader: Reader) -> Iterable[Block]:
        if self.view == "why":
            return showing.chains(report, self.key, chains.why(report, self.key), reader)
        return showing.one(report, select.find_part(report, self.key), reader)

    def _text(self, report: Report, screen: Screen) -> str:
        if self.view == "report":
            return screen.text(lambda page: formats.lay_out(page, report, "cause", _COMMANDS, False))
        return screen.text(
            lambda page: write(page, [*self._blocks(report, Reader(TERMINAL, _COMMANDS, width=page.width))])
        )

    def _html(self, report: Report) -> str:
        from snoopcollapse.render import html

        if self.view == "report":
            return html.notebook_report(report, _COMMANDS)
        if self.view == "show" and not isinstance(part := select.find_part(report, self.key), Step):
            return html.notebook_group(report, part, _COMMANDS)
        return html.fragment(self._blocks(report, Reader(NOTEBOOK, _COMMANDS)))


class Test(Question, frozen=True):
    """Asks for the result of `test_invalidations`. The package is in `folder`."""

    package: str
    folder: str
    beside: list[str]
    audit: bool
    max_lost: int | None
    settings: dict[str, Any]
    screen: Screen

    def answer(self) -> dict[str, str | None]:
        from snoopcollapse.api import testing

        skipped = testing.why_untestable(self.package, self.settings)
        recordings = [] if skipped else [False, True] if self.audit else [False]
        return {
            "skipped": skipped,
            "failure": "\n\n".join(filter(None, map(self._failure, recordings))) or None,
        }

    def _failure(self, is_audit: bool) -> str | None:
        from snoopcollapse.api import testing
        from snoopcollapse.render.sections import failed_test

        file, packages = Path(self.folder, FILE_NAME), [self.package, *([] if is_audit else self.beside)]
        found = testing.tested(
            packages, is_audit, testing.policy_for(file, self.max_lost, is_audit), self.settings
        )
        if not (found.findings or found.overruns):
            return None
        where = " in the audit" if is_audit else f" beside {listing(self.beside)}" if self.beside else ""
        arguments = ", ".join(f'"{name}"' for name in packages) + f'; mine = "{self.package}"'
        whole = f"SnoopCollapse.analyze({arguments}{', audit = true' * is_audit})"
        blocks = failed_test.blocks(
            found, f"{self.package} fails the test for invalidations{where}.", str(file), whole
        )
        return self.screen.text(lambda page: write(page, [*blocks]))


def answer(question: str) -> int:
    """Write the answer to a question, or the error that it meets, and return the exit code."""
    asked = msgspec.json.decode(question, type=Source | Abilities | Analyze | Fields | Display | Test)
    try:
        Destination().write(json.encode({"result": asked.answer()}))
    except SnoopCollapseError as error:
        Destination().write(json.encode({"error": inert_lines(str(error))}))
        return error.exit_code
    return 0
