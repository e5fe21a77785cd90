"""The commands that try a change and measure it: `fix` and `heal`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from snoopcollapse.api import trials
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, complain
from snoopcollapse.errors import InputError
from snoopcollapse.recording.request import DEFAULT_SITE_SECONDS
from snoopcollapse.render import terminal_trials

Format = Annotated[Literal["text", "json"], Option("--format", "-f", help="What to print.")]


def fix(
    packages: shared.Packages = None,
    mine: Annotated[
        list[str] | None,
        Option(
            metavar="PKG",
            help="The package to edit. Default: the project's own, else the one of the plan's first step.",
        ),
    ] = None,
    test: Annotated[
        bool,
        Option("--test", help="Run the package's tests on the copy, and drop the edits that break them."),
    ] = False,
    apply: Annotated[bool, Option("--apply", help="Make the edits in the package's own files too.")] = False,
    code: shared.Code = None,
    preload: shared.Preload = None,
    workload: shared.Workload = None,
    project: shared.Project = None,
    julia: shared.WhichJulia = None,
    engine: shared.WhichEngine = "process",
    sites: shared.Sites = DEFAULT_SITE_SECONDS,
    log: shared.Log = False,
    test_env: shared.TestEnv = False,
    julia_flags: shared.JuliaFlags = None,
    timeout: shared.Timeout = None,
    quiet: shared.Quiet = False,
    format: Format = "text",
    output: shared.Output = None,
) -> None:
    """Edit a copy of your package, keep what pays, and print the patch with its measured gain."""
    from snoopcollapse.trials.fix.job import INTERRUPTED

    destination, unapplied = Destination(format, output), None
    settings = shared.settings(
        code, preload, workload, project, julia, engine, sites, log, timeout, mine, test_env, julia_flags
    )
    try:
        result = trials.fix(*packages or (), test=test, apply=apply, progress=not quiet, **settings)
    except InputError as error:
        if error.report is None:
            raise
        result, unapplied = error.report, error
    if format == "json":
        destination.write(result.to_json().encode())
    elif output is None and sys.stdout.isatty():
        destination.text(lambda page: terminal_trials.fixed(page, result.data))
        destination.text(lambda page: terminal_trials.patch(page, result.patch))
    else:
        destination.write(result.to_text().encode())
    if unapplied:
        complain(unapplied)
        raise Exit(unapplied.exit_code)
    if result.data.stopped == INTERRUPTED:
        sys.exit(130)


def heal(
    workload: Annotated[
        str, Option(metavar="CODE|FILE", help="Your first job after loading, as code or a .jl file.")
    ],
    into: Annotated[
        Path, Option(metavar="DIR", help="The startup package's folder, which gives it its name.")
    ],
    packages: shared.Packages = None,
    run_workload: Annotated[
        bool, Option("--run-workload", help="Have the package run the workload whenever it precompiles.")
    ] = False,
    code: shared.Code = None,
    preload: shared.Preload = None,
    project: shared.Project = None,
    julia: shared.WhichJulia = None,
    engine: shared.WhichEngine = "process",
    sites: Annotated[float, Option(hidden=True)] = 0,
    log: shared.Log = False,
    test_env: shared.TestEnv = False,
    julia_flags: shared.JuliaFlags = None,
    timeout: shared.Timeout = None,
    quiet: shared.Quiet = False,
    format: Format = "text",
    output: shared.Output = None,
) -> None:
    """Write a startup package that gives you the seconds back, for packages that you cannot edit."""
    destination = Destination(format, output)
    settings = shared.settings(
        code, preload, workload, project, julia, engine, sites, log, timeout, None, test_env, julia_flags
    )
    result = trials.heal(
        *packages or (), into=into, run_workload=run_workload, progress=not quiet, **settings
    )
    if format == "json":
        destination.write(result.to_json().encode())
    else:
        destination.text(lambda page: terminal_trials.healed(page, result.data))
