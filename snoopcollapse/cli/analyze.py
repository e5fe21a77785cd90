"""The commands that record: `analyze` and `demo`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from snoopcollapse.api import entry
from snoopcollapse.api.settings import Settings
from snoopcollapse.api.views import Report
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, Filters, complain, kept, warn
from snoopcollapse.errors import InputError, Interrupted, JuliaError
from snoopcollapse.files import bundled, check_writable
from snoopcollapse.flags import recording_flags
from snoopcollapse.text import brief

Save = Annotated[Path | None, Option(metavar="CAPTURE", help="Keep the capture in this file.")]


@recording_flags()
def analyze(
    settings: Settings,
    packages: shared.Packages = None,
    save: Save = None,
    quiet: shared.Quiet = False,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
    by: shared.ByView = "cause",
    everything: shared.Everything = False,
    top: shared.Top = None,
    summary: shared.SummaryOnly = False,
    path_prefix: shared.PathPrefix = "",
    package: shared.InPackage = None,
    module: shared.InModule = None,
    function: shared.OfFunction = None,
    min_lost: shared.MinLost = 0,
) -> None:
    """Run a script or load packages in a fresh Julia, and report where the time goes and what is invalidated."""
    destination = Destination(format, output, by, everything, summary, path_prefix, top=top)
    destination.spare(save)
    if save:
        check_writable(save)
    filters = Filters(package, module, function, min_lost)
    try:
        report = entry.analyze(*packages or (), progress=not quiet, **settings)
    except Interrupted as interrupt:
        _deliver(interrupt.report, save, destination, filters)
        warn("Interrupted. Julia has ended, and the report is of what was recorded until then.")
        sys.exit(130)
    _deliver(report, save, destination, filters)
    workload_error = report.data.workload and report.data.workload.error
    cut_short = next((gap.reason for gap in report.run.missing if gap.cut_short), None)
    if problem := report.run.why_partial or workload_error or cut_short:
        warn("The report is partial. The reason:")
        for line in [*brief(problem).splitlines(), *report.error_message.splitlines()]:
            warn(f"  {line}")
        raise Exit(JuliaError.exit_code)


def _deliver(report: Report, save: Path | None, destination: Destination, filters: Filters) -> None:
    """Save the capture and then print the report.

    Whatever fails after the saving, the recording need not be made again.
    """
    source = name = kept(report)
    hint = f"The recording is kept: `snoopcollapse report {name}`."
    unsaved = None
    try:
        if save:
            report.save(save)
            source = str(save)
    except InputError as error:
        unsaved = InputError(error.message, f"{error.hint} {hint}")
    try:
        destination.report(report, source, filters)
    except InputError as error:
        raise InputError(error.message, f"{error.hint} {hint}") from error
    if unsaved:
        # The report is on stdout already, so this must not add a JSON error to it.
        complain(unsaved)
        raise Exit(unsaved.exit_code)


@recording_flags(["julia", "timeout"])
def demo(
    settings: Settings,
    save: Save = None,
    quiet: shared.Quiet = False,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
) -> None:
    """Record two small packages that reproduce what 2,000 generated methods do."""
    project = str(bundled("fixtures") / "demo")
    packages = ["FloodDiff", "TinyPlots"]
    analyze(
        packages=packages, project=project, save=save, quiet=quiet, format=format, output=output, **settings
    )
