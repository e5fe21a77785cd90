"""Write a report or a diff in any of the formats."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Report
from snoopcollapse.errors import InputError
from snoopcollapse.render import terminal, terminal_views, time_words
from snoopcollapse.render.commands import Commands, View
from snoopcollapse.render.page import Page

Document = Literal["json", "markdown", "html", "dot", "sarif"]


@dataclass(frozen=True)
class FormatOptions:
    summary: bool = False  # JSON: leave out everything but the totals
    package: str | None = None  # SARIF: whose source the findings go on
    path_prefix: str = ""  # SARIF: that package's folder in its repository
    most: int | None = None  # Markdown: how many groups or changes to list
    root: Path | None = None  # SARIF: the repository, in which links are followed
    commands: Commands = field(default_factory=Commands)  # how to see what is left out
    new: Report | None = None  # HTML: the report whose groups a diff links to


def lay_out(page: Page, report: Report, by: View, commands: Commands, everything: bool) -> None:
    views = {
        "cause": terminal.render,
        "victim": terminal_views.by_victim,
        "package": terminal_views.by_package,
        "plan": terminal_views.by_plan,
        "upstream": terminal_views.by_upstream,
        "time": terminal_views.by_time,
    }
    if by not in views:
        raise InputError(f"There is no view by {by}.", f"Choose from {', '.join(views)}.")
    views["cause" if by != "time" and time_words.is_only_time(report) else by](
        page, report, commands, everything
    )


def document(data: Report | Diff, kind: Document, options: FormatOptions | None = None) -> bytes:
    """Return a report or a diff in one format, as UTF-8.

    JSON and HTML can be large, and are then best not copied into a str.
    """
    options = options or FormatOptions()
    match kind:
        case "json":
            from snoopcollapse.render import json

            return json.render(data, options.summary)
        case "html":
            from snoopcollapse.render import html

            return (
                html.page(data, options.commands)
                if isinstance(data, Report)
                else html.diff_page(data, options.new, options.commands)
            )
        case "markdown":
            from snoopcollapse.render import markdown

            text = (
                markdown.report(data, options.most, commands=options.commands)
                if isinstance(data, Report)
                else markdown.diff(data, options.most)
            )
        case "dot":
            from snoopcollapse.render import dot

            text = dot.report(data) if isinstance(data, Report) else dot.diff(data)
        case "sarif":
            from snoopcollapse.render import sarif

            if options.package is None:
                raise InputError(
                    "SARIF puts findings on the source of one package.", "Name it with --package."
                )
            where = options.package, options.path_prefix, options.root
            text = sarif.report(data, *where) if isinstance(data, Report) else sarif.diff(data, *where)
    return text.encode()
