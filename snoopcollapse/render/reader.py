"""Describe whom blocks are built for: the format, how much it is to hold, and the commands that show more."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

from snoopcollapse.analysis.model import Family, Group, Report, Step
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.medium import Medium
from snoopcollapse.text import shell_words

View = Literal["cause", "victim", "package", "plan", "upstream", "time"]


@dataclass(frozen=True)
class Commands:
    """Writes the commands that show what a view leaves out."""

    # The capture's name, quoted for a shell. If it is None, the commands are Python.
    source: str | None = None
    options: str = ""
    # The part of the `options` that chooses the plan.
    mine: str = ""

    def show(self, row: Group | Family, everything: bool = False) -> str:
        if self.source is not None:
            key = row.rank if isinstance(row, Group) else row.id
            return f"snoopcollapse show {self.source} {key}{' --all' * everything}"
        found = f"report.group({row.rank})" if isinstance(row, Group) else f'report.family("{row.id}")'
        return f"print({found}.to_text(everything=True))" if everything else found

    def step(self, step: Step) -> str:
        """Return the command that shows the whole of a step."""
        if self.source is None:
            return f"print(report.plan[{step.number - 1}].to_text(everything=True))"
        return f"snoopcollapse show {self.source} step-{step.number}{self.mine} --all"

    def printing(self, command: str) -> str:
        return command if self.source else f"print({command})"

    def view(self, view: View) -> str:
        if self.source is None:
            return f'report.to_text(by="{view}")'
        return f"snoopcollapse report {self.source}{self.options} --by {view}"

    def plan_for(self, package: str) -> str:
        if self.source is None:
            return f'snoopcollapse.load(file, mine="{package}").plan'
        return f"snoopcollapse report {self.source} --mine {shell_words([package])} --by plan"

    def everything(self, view: View = "cause") -> str:
        if self.source is None:
            return "report.to_text(" + ("" if view == "cause" else f'by="{view}", ') + "everything=True)"
        return f"snoopcollapse report {self.source}{self.options}{'' if view == 'cause' else ' --by ' + view} --all"


@dataclass(frozen=True)
class Reader:
    """The format that blocks are built for, and how much of the report is wanted."""

    medium: Medium
    commands: Commands = field(default_factory=Commands)
    everything: bool = False
    # The report with the plan of each single package, where the plan is for several.
    own_plans: Mapping[str, Report] = field(default_factory=dict)
    # The most characters in a line.
    width: int = 146
    # On a first screen, how much a section is to show: from 0 to below its `sizes`. It is None anywhere else.
    size: int | None = None
    # What a section has worked out already, and needs again at its next size.
    kept: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ReportSection:
    """A part of a report. report_sections.py lists them all."""

    build: Callable[[Report, Reader], Iterable[Block]]
    # A terminal leaves it out for a script whose wait has another cause.
    is_about_invalidations: bool = False
    # Whether the views of `--by` open with it too.
    opens_every_view: bool = False
    # In how many sizes it can be built for a first screen.
    sizes: int = 1


def anchor(*parts: str | int) -> str:
    """Make an id that a link can hold as it is."""
    return "-".join(quote(str(part), safe="", errors="replace") for part in parts if part != "")
