"""What the terminal's views share: the screen's size, the heading, and the commands that show more."""

import shlex
from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.render import audit_words, words
from snoopcollapse.render.page import Page

SCREEN = 60
INDENT = "    "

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
        return f"snoopcollapse report {self.source} --mine {shlex.quote(package)} --by plan"

    def everything(self, view: View = "cause") -> str:
        if self.source is None:
            return "report.to_text(" + ("" if view == "cause" else f'by="{view}", ') + "everything=True)"
        return f"snoopcollapse report {self.source}{self.options}{'' if view == 'cause' else ' --by ' + view} --all"


def heading(page: Page, report: Report) -> None:
    page.paragraph(words.headline(report), "bold")
    page.paragraph(words.context(report), "dim")
    warnings(page, report)
    for sentence, command in audit_words.facts(report):
        page.paragraph(sentence)
        if command:
            page.whole(INDENT, (command, "cyan"))
    for line in audit_words.harms(report):
        page.line(INDENT, (line, "dim"))


def warnings(page: Page, report: Report) -> None:
    for warning in report.warnings:
        page.paragraph(f"Warning: {warning}", "yellow")
