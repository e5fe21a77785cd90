"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from snoopcollapse.api.settings import Settings
from snoopcollapse.recording.request import Engine, joined_code
from snoopcollapse.render.formats import Document
from snoopcollapse.render.screen import View

Format = Literal["text", Document]

_OUTPUT = "Output"
_FILTER = "Filters"

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A capture, SnoopCompile's printed trees, `last` for the latest run, or - for stdin.",
    ),
]
AsFormat = Annotated[Format, Option("--format", "-f", help="What to print.", rich_help_panel=_OUTPUT)]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file.", rich_help_panel=_OUTPUT)
]
ByView = Annotated[View, Option(help="How to arrange the text.", rich_help_panel=_OUTPUT)]
Everything = Annotated[
    bool, Option("--all", help="Let the text run past one screen.", rich_help_panel=_OUTPUT)
]
SummaryOnly = Annotated[
    bool, Option("--summary", help="With --format json: only the totals.", rich_help_panel=_OUTPUT)
]
PathPrefix = Annotated[
    str,
    Option(
        metavar="DIR",
        help="With --format sarif: the package's folder in its repository.",
        rich_help_panel=_OUTPUT,
    ),
]
InPackage = Annotated[
    str | None, Option(metavar="PKG", help="Only groups that involve this package.", rich_help_panel=_FILTER)
]
InModule = Annotated[
    str | None, Option(metavar="NAME", help="Only groups that involve this module.", rich_help_panel=_FILTER)
]
OfFunction = Annotated[
    str | None,
    Option(metavar="NAME", help="Only groups that involve this function.", rich_help_panel=_FILTER),
]
MinLost = Annotated[
    int, Option(metavar="N", min=0, help="Only groups that lost at least this many.", rich_help_panel=_FILTER)
]

Mine = Annotated[
    list[str] | None,
    Option(
        metavar="PKG",
        help="A package that you can edit. Repeatable. Default: the project's own and those in development, else those named.",
    ),
]

WhichJulia = Annotated[
    str | None,
    Option(
        metavar="EXE|VERSION",
        help="A path, a version or a juliaup channel. Default: julia on PATH, else one is fetched.",
    ),
]
Timeout = Annotated[
    float | None, Option(metavar="S", help="Stop after this many seconds, precompiling included.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print no progress and none of Julia's output.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", help="Budgets and accepted groups. Default: snoopcollapse.toml, if there is one."),
]

Packages = Annotated[
    list[str] | None,
    Argument(
        metavar="PKG",
        help="What to load, in this order: Name, Name@1.2 or a folder. Default: the package in this folder.",
    ),
]
Code = Annotated[
    list[str] | None,
    Option(
        "--eval", "-e", metavar="CODE|FILE", help="Julia code or a .jl file to record, after the packages."
    ),
]
Preload = Annotated[list[str] | None, Option(metavar="PKG", help="Load this before recording. Repeatable.")]
Workload = Annotated[
    str | None,
    Option(
        metavar="CODE|FILE", help="Run this code or .jl file afterwards, and time what it compiles again."
    ),
]
Project = Annotated[str | None, Option(metavar="DIR", help="The Julia project. Default: Julia's active one.")]
WhichEngine = Annotated[Engine, Option(help="A clean julia, or the bridge that Python programs use.")]
Sites = Annotated[
    float, Option(metavar="S", help="Seconds for finding call sites: 0 for none, inf for no limit.")
]
Log = Annotated[
    bool, Option("--log", help="On Julia 1.12: use its slow load-time log, not the package images.")
]
TestEnv = Annotated[bool, Option("--test-env", help="Let the packages that the tests use be loaded too.")]
JuliaFlags = Annotated[
    list[str] | None,
    Option(
        "--julia-flag", metavar="FLAG", help="A flag for Julia, as in --julia-flag=--threads=4. Repeatable."
    ),
]


def settings(
    code: list[str] | None,
    preload: list[str] | None,
    workload: str | None,
    project: str | None,
    julia: str | None,
    engine: Engine,
    sites: float,
    log: bool,
    timeout: float | None,
    mine: list[str] | None,
    test_env: bool,
    julia_flags: list[str] | None,
) -> Settings:
    """The options of the commands that record, as the Python functions take them."""
    return Settings(
        code=joined_code(code) if code else None,
        preload=preload or (),
        workload=workload,
        project=project,
        julia=julia,
        engine=engine,
        sites=sites,
        log=log,
        timeout=timeout,
        mine=mine or (),
        test_env=test_env,
        julia_flags=julia_flags or (),
    )
