"""The commands that read one capture, and `schema`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument

from snoopcollapse.analysis.report import select
from snoopcollapse.api.settings import Settings
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, Filters, naming, read
from snoopcollapse.flags import recording_flags
from snoopcollapse.render import json, terminal_views


@recording_flags(["mine"])
def report(
    settings: Settings,
    file: shared.File,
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
    """Report on a capture, or on the trees that SnoopCompile printed. Needs no Julia."""
    destination = Destination(format, output, by, everything, summary, path_prefix)
    destination.spare(file)
    mine = tuple(settings.get("mine", ()))
    destination.report(*read(file, mine), Filters(package, module, function, min_lost, mine))


def show(
    file: shared.File,
    group: Annotated[
        str,
        Argument(metavar="GROUP", help="The group's number in the report, its id, or a family such as f1."),
    ],
    format: shared.AsFormat = "text",
    output: shared.Output = None,
) -> None:
    """Print one group whole: every call, call site, invalidated method instance and cause."""
    destination = Destination(format, output)
    destination.spare(file)
    whole, source = read(file)
    if select.find_family(whole.data, group) is not None:
        replace(destination, everything=True).report(whole.family(group).as_report(), source, Filters())
        return
    with naming(source):
        found = whole.group(group)
    if format == "text":
        destination.text(lambda page: terminal_views.whole_group(page, whole.data, found.data))
    else:
        destination.report(whole.groups[found.rank - 1 : found.rank].as_report(), source, Filters())


def why(
    file: shared.File,
    name: Annotated[
        str, Argument(metavar="NAME", help="A function that was invalidated: `plot` or `Module.plot`.")
    ],
) -> None:
    """Print the chain from each cause to a function that was invalidated."""
    whole, source = read(file)
    with naming(source):
        data, chains = whole.data, select.why(whole.data, name)
    Destination().text(lambda page: terminal_views.chains(page, data, name, chains))


def schema(document: Annotated[json.Output, Argument(help="Which JSON output.")] = "report") -> None:
    """Print the JSON Schema of a JSON output."""
    Destination().write(json.schema(document))
