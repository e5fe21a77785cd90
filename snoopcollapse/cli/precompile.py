"""The command about precompiling."""

from typing import Annotated, Literal

from typer import Argument, Option

from snoopcollapse.api import caches
from snoopcollapse.api.settings import Settings
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination
from snoopcollapse.flags import recording_flags


@recording_flags(
    ["time", "project", "julia", "julia_flags", "timeout"],
    time={"help": "Precompile in a scratch depot, and say where that time goes."},
)
def precompile(
    settings: Settings,
    packages: Annotated[
        list[str] | None,
        Argument(
            metavar="[PKG... | SCRIPT.jl]",
            help="Default: the whole project. A script is run, to find each @compile_workload that it can do without.",
        ),
    ] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Run the script twice more, side effects and all, to time it.")
    ] = False,
    everything: shared.Everything = False,
    quiet: shared.Quiet = False,
    format: Annotated[
        Literal["text", "json", "html", "markdown"], Option("--format", "-f", help="What to print.")
    ] = "text",
    output: shared.Output = None,
) -> None:
    """Say why Julia precompiles again, why that takes so long, and how to shorten it."""
    destination = Destination(format, output)
    result = caches.precompile(*packages or (), rerun=rerun, progress=not quiet, **settings)
    destination.result(caches.Precompilation(result.data, everything))
