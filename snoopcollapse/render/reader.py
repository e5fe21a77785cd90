"""Whom blocks are built for: the format, how much it is to hold, and the commands that show more."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.render.blocks import Block
from snoopcollapse.text import shell_words

SCREEN = 60

View = Literal["cause", "victim", "package", "plan", "upstream", "time"]


@dataclass(frozen=True)
class Commands:
    """How to see what is hidden: in a shell given the capture's quoted name, else in Python."""

    source: str | None = None
    options: str = ""

    def show(self, group: Group) -> str:
        return (
            f"snoopcollapse show {self.source} {group.rank}"
            if self.source
            else f"report.group({group.rank}).to_text()"
        )

    def printing(self, command: str) -> str:
        return command if self.source else f"print({command})"

    def family(self, family: Family) -> str:
        if self.source is None:
            return f'report.family("{family.id}")'
        return f"snoopcollapse show {self.source} {family.id}"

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
    """`own_plans` has those of single packages. A line may be `width` characters long."""

    medium: Literal["terminal", "markdown", "notebook", "page"]
    commands: Commands = field(default_factory=Commands)
    everything: bool = False
    own_plans: Mapping[str, Report] = field(default_factory=dict)
    width: int = 146

    @property
    def is_terminal(self) -> bool:
        return self.medium == "terminal"

    @property
    def can_fold(self) -> bool:
        """Whether there is room for all, since what is folded takes none."""
        return self.medium in ("notebook", "page")


@dataclass(frozen=True)
class ReportSection:
    """The lowest `order` comes first."""

    order: int
    build: Callable[[Report, Reader], Iterable[Block]]
    # A terminal leaves it out for a script whose wait has another cause.
    is_about_invalidations: bool = False
    # Also those of `--by`.
    opens_every_view: bool = False


def anchor(*parts: str | int) -> str:
    """An id that a link can hold as it is."""
    return "-".join(quote(str(part), safe="", errors="replace") for part in parts if part != "")
