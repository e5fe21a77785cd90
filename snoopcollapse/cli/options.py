"""The options that several commands share, other than those of a recording."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from snoopcollapse.render.commands import View
from snoopcollapse.render.formats import Document

Format = Literal["text", Document]

OUTPUT_PANEL, FILTER_PANEL = "Output", "Filters"

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A capture, SnoopCompile's printed trees, a @time_imports or --trace-compile, `last` for the latest run, or - for stdin.",
    ),
]
AsFormat = Annotated[Format, Option("--format", "-f", help="What to print.", rich_help_panel=OUTPUT_PANEL)]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write to a file.", rich_help_panel=OUTPUT_PANEL),
]
ByView = Annotated[
    View, Option(help="How to arrange the text. JSON takes `plan`.", rich_help_panel=OUTPUT_PANEL)
]
Everything = Annotated[
    bool, Option("--all", help="Let the text run past one screen.", rich_help_panel=OUTPUT_PANEL)
]
Top = Annotated[
    int | None,
    Option(
        metavar="N",
        min=1,
        help="Only the first N groups, or steps with --by plan.",
        rich_help_panel=OUTPUT_PANEL,
    ),
]
SummaryOnly = Annotated[
    bool, Option("--summary", help="With --format json: only the totals.", rich_help_panel=OUTPUT_PANEL)
]
PathPrefix = Annotated[
    str,
    Option(
        metavar="DIR",
        help="With --format sarif: the package's folder in its repository.",
        rich_help_panel=OUTPUT_PANEL,
    ),
]
InPackage = Annotated[
    str | None,
    Option(metavar="PKG", help="Only groups that involve this package.", rich_help_panel=FILTER_PANEL),
]
InModule = Annotated[
    str | None,
    Option(metavar="NAME", help="Only groups that involve this module.", rich_help_panel=FILTER_PANEL),
]
OfFunction = Annotated[
    str | None,
    Option(metavar="NAME", help="Only groups that involve this function.", rich_help_panel=FILTER_PANEL),
]
MinLost = Annotated[
    int,
    Option(
        metavar="N",
        min=0,
        help="Only groups with at least this many invalidations.",
        rich_help_panel=FILTER_PANEL,
    ),
]


Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no progress and none of Julia's output.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", help="Budgets and accepted groups. Default: snoopcollapse.toml, if there is one."),
]

Packages = Annotated[
    list[str] | None,
    Argument(
        metavar="PKG|SCRIPT",
        help="What to load, in this order: Name, Name@1.2 or a folder. Default: the package in this folder. "
        "Or a script, with its own arguments after --.",
    ),
]
