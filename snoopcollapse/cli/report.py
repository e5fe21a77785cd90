"""The commands that read one capture, and `schema`."""

import gc
import sys
from typing import Annotated

from typer import Argument, Option

from snoopcollapse.analysis.model import Step
from snoopcollapse.analysis.plan.alone import alone
from snoopcollapse.analysis.report import chains, families, select
from snoopcollapse.analysis.report.own_rows import own_rows
from snoopcollapse.analysis.trees import callers
from snoopcollapse.api.settings import Settings
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, Filters, naming, read
from snoopcollapse.errors import InputError
from snoopcollapse.flags import recording_flags
from snoopcollapse.render import json, showing


@recording_flags(["mine"])
def report(
    settings: Settings,
    file: shared.File,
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
    """Report on a capture, or on the trees that SnoopCompile printed. Needs no Julia."""
    destination = Destination(format, output, by, everything, summary, path_prefix, top=top)
    destination.spare(file)
    mine = tuple(settings.get("mine", ()))
    destination.report(*read(file, mine), Filters(package, module, function, min_lost, mine))


@recording_flags(["mine"])
def show(
    settings: Settings,
    file: shared.File,
    group: Annotated[
        str,
        Argument(
            metavar="GROUP",
            help="A group's number in the report or its id, a family such as f1, or a step such as step-4.",
        ),
    ],
    format: shared.AsFormat = "text",
    output: shared.Output = None,
    depth: Annotated[
        int | None, Option(metavar="N", min=0, help="Every row that is at most N callers from the call.")
    ] = None,
    package: Annotated[
        str | None, Option(metavar="PKG", help="Only the ways to this package's code, and only its counts.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Every row, signature and line, through the pager.")
    ] = False,
) -> None:
    """Print one group with the tree of what it invalidates, or one step of the plan with what it saves."""
    destination = Destination(format, output, everything=everything)
    destination.spare(file)
    if format not in ("text", "markdown") and (depth is not None or package):
        raise InputError(
            "--depth and --package shape the tree in text and Markdown.", "Leave them or --format out."
        )
    filters = Filters(mine=tuple(settings.get("mine", ())))
    whole, source = read(file, filters.mine)
    data, commands = whole.data, filters.commands(source)
    with naming(source):
        found = select.find_part(data, group)
    members = families.groups_of(data, found)
    only = select.code_of(data, package) if package else None
    if only is not None and only.isdisjoint(callers.members(data, *members)):
        raise InputError(
            f"{group} has no code of {package}.",
            f"For the groups that do: `{commands.command('report', '--package', package or '')}`.",
        )
    if format in ("text", "markdown"):
        destination.blocks(lambda reader: showing.one(data, found, reader, depth, only), commands)
    elif format == "json":
        document = (
            alone(data, (found,)) if isinstance(found, Step) else own_rows(select.subset(data, members))
        )
        destination.write(json.encode(document))
    else:
        destination.report(whole.with_data(select.subset(data, members)), source, filters)


def why(
    file: shared.File,
    name: Annotated[
        str,
        Argument(
            metavar="NAME",
            help="A function that was invalidated, as `plot` or `Module.plot`; or a FILE:LINE in one.",
        ),
    ],
    everything: shared.Everything = False,
) -> None:
    """Print the calls that lead from each cause to a function that was invalidated, each with its line."""
    whole, source = read(file)
    with naming(source):
        found = chains.why(whole.data, name)
    Destination(everything=everything).blocks(
        lambda reader: showing.chains(whole.data, name, found, reader), Filters().commands(source)
    )


@recording_flags(["mine"])
def explore(settings: Settings, file: shared.File = "last") -> None:
    """Browse the trees and the plan in the terminal, and open a line in your editor. Needs no Julia."""
    if file == "-" or not (sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty()):
        raise InputError(
            "explore needs a terminal.", "Use `snoopcollapse report` or `show` in a pipe or a script."
        )
    whole, _ = read(file, tuple(settings.get("mine", ())))
    from snoopcollapse.explore.app import Explorer

    gc.freeze()  # The report stays to the end, so no collection need look through it.
    gc.enable()
    Explorer(whole.data).run()


def schema(document: Annotated[json.Output, Argument(help="Which JSON output.")] = "report") -> None:
    """Print the JSON Schema of a JSON output."""
    Destination().write(json.schema(document))
