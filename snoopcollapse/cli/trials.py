"""The commands that try a change and measure it: `fix` and `heal`."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from snoopcollapse.api import trials
from snoopcollapse.api.settings import Settings
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, complain, warn
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.flags import recording_flags
from snoopcollapse.recording.options import DECLARED

Format = Annotated[Literal["text", "json", "html"], Option("--format", "-f", help="What to print.")]


@recording_flags(
    mine={"help": "The package to edit. Default: the project's own, else the one of the plan's first step."},
    workload={
        "help": "Rank and time the edits by this code or .jl file. It runs several times, so it must be repeatable."
    },
    time={"hidden": True},
)
def fix(
    settings: Settings,
    packages: shared.Packages = None,
    test: Annotated[
        bool,
        Option("--test", help="Run the package's tests on the copy, and drop the edits that break them."),
    ] = False,
    apply: Annotated[
        bool,
        Option("--apply", help="Write the edits to your own files: only the proved ones, unless --unsafe."),
    ] = False,
    unsafe: Annotated[
        bool, Option("--unsafe", help="Let --apply write the edits that are for review too.")
    ] = False,
    safe: Annotated[
        bool, Option("--safe", help="Make only the edits that are proved to keep behaviour.")
    ] = False,
    precompile: Annotated[
        bool,
        Option(
            "--precompile",
            help="Add the script or --workload to your package as a @compile_workload. With --audit, also make the edits "
            "that keep its code valid. It runs several times, so it must be repeatable.",
        ),
    ] = False,
    rerun: Annotated[
        bool,
        Option(
            "--rerun", help="Let the script run more than once, side effects and all, to measure the gain."
        ),
    ] = False,
    quiet: shared.Quiet = False,
    format: Annotated[
        Literal["text", "json", "html", "markdown"],
        Option("--format", "-f", help="What to print. Markdown is the text for a pull request."),
    ] = "text",
    output: shared.Output = None,
) -> None:
    """Edit a copy of your package, keep the edits that help, and print the patch with its measured gain."""
    from snoopcollapse.trials.fix.job import INTERRUPTED

    gc.enable()  # this may run for an hour, and build many reports
    destination, unapplied = Destination(format, output), None
    try:
        result = trials.fix(
            *packages or (),
            test=test,
            apply=apply,
            safe=safe,
            unsafe=unsafe,
            precompile=precompile,
            rerun=rerun,
            progress=not quiet,
            **settings,
        )
    except InputError as error:
        if error.report is None:
            raise
        result, unapplied = error.report, error
    destination.result(result)
    if unapplied:
        complain(unapplied)
        raise Exit(unapplied.exit_code)
    if result.data.stopped == INTERRUPTED:
        sys.exit(130)
    if result.data.crashed or result.data.tests == "unfinished":
        warn(result.data.stopped or "The package's tests did not run to their end.")
        raise Exit(JuliaError.exit_code)


@recording_flags(
    [keyword for keyword in DECLARED if keyword not in ("mine", "time", "audit", "against", "census")],
    workload={
        "help": "What you first run after loading, as code or a .jl file. It runs several times, so it must be repeatable. "
        "This is required unless you give a script."
    },
    sites={"hidden": True},
)
def heal(
    settings: Settings,
    into: Annotated[
        Path, Option(metavar="DIR", help="The startup package's folder, which gives it its name.")
    ],
    packages: shared.Packages = None,
    run_workload: Annotated[
        bool, Option("--run-workload", help="Have the package run the workload whenever it precompiles.")
    ] = False,
    rerun: Annotated[
        bool,
        Option("--rerun", help="Run the script a second time, side effects and all, to measure the gain."),
    ] = False,
    quiet: shared.Quiet = False,
    format: Format = "text",
    output: shared.Output = None,
) -> None:
    """Write a startup package that precompiles what a script or a workload needs."""
    gc.enable()
    destination = Destination(format, output)
    result = trials.heal(
        *packages or (), into=into, run_workload=run_workload, rerun=rerun, progress=not quiet, **settings
    )
    destination.result(result)
