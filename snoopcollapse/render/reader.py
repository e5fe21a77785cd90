"""Describe whom blocks are built for: the format, how much it is to hold, and the commands that show more."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from snoopcollapse.analysis.model import Report
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.medium import Medium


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
