"""The commands `audit` and `census`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from snoopcollapse.api import entry
from snoopcollapse.api.settings import Settings, request_for
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.analyze import Save, analyze
from snoopcollapse.files import check_writable, write_atomically
from snoopcollapse.flags import recording_flags
from snoopcollapse.recording.options import DECLARED


@recording_flags([keyword for keyword in DECLARED if keyword not in ("audit", "time")])
def audit(
    settings: Settings,
    packages: shared.Packages = None,
    save: Save = None,
    quiet: shared.Quiet = False,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
    by: shared.ByView = "cause",
    everything: shared.Everything = False,
    summary: shared.SummaryOnly = False,
    path_prefix: shared.PathPrefix = "",
    package: shared.InPackage = None,
    module: shared.InModule = None,
    function: shared.OfFunction = None,
    min_lost: shared.MinLost = 0,
) -> None:
    """Forecast what other packages will invalidate in yours, from the methods that widely used ones add."""
    given = {name: value for name, value in locals().items() if name != "settings"}
    vars(analyze)["__wrapped__"](settings=settings | {"audit": True}, **given)


@recording_flags(["project", "julia", "timeout", "all_deps"])
def census(
    settings: Settings,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    packages: shared.Packages = None,
    quiet: shared.Quiet = False,
) -> None:
    """List the signatures that these packages add to Julia's functions, for `audit --census`."""
    from snoopcollapse.api.audit import take_census

    check_writable(output)
    request = request_for(packages or (), settings)
    with entry.runner(request.timeout, not quiet) as runner:
        write_atomically(output, take_census(request, runner))
