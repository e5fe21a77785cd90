"""The `diff` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Exit, Option

from snoopcollapse.analysis.compare.policy import FILE_NAME, Policy, policy_if_any, read_policy
from snoopcollapse.api import entry
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.output import Destination, read
from snoopcollapse.errors import InputError


class Owner(StrEnum):
    vulnerable = "vulnerable"
    piracy = "piracy"
    ordinary = "ordinary"
    dependency = "dependency"


FailOn = Annotated[
    list[Owner] | None,
    Option(
        metavar="KIND",
        help=f"A kind of change that fails: {', '.join(Owner)}. Repeatable. Default: the first two.",
    ),
]


MaxGrowth = Annotated[
    int | None,
    Option(
        metavar="N",
        min=0,
        help="Fail if more than this many more method instances are invalidated, whatever the reason.",
    ),
]


def find_policy(
    config: Path | None, folder: Path, fail_on: list[Owner] | None, max_growth: int | None
) -> Policy:
    policy = read_policy(config) if config else policy_if_any(folder / FILE_NAME)
    policy = policy if max_growth is None else replace(policy, max_growth=max_growth)
    return replace(policy, fail_on=tuple(owner.value for owner in fail_on)) if fail_on else policy


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="The capture from before the change.")],
    new: Annotated[str, Argument(metavar="NEW", help="The capture from after it.")],
    package: Annotated[
        str | None,
        Option(metavar="PKG", help="Whose change to judge. Default: the recorded project's own package."),
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Exit with 1 if the package's own change made things worse.")
    ] = False,
    fail_on: FailOn = None,
    max_growth: MaxGrowth = None,
    config: shared.Config = None,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
    everything: shared.Everything = False,
    summary: shared.SummaryOnly = False,
    path_prefix: shared.PathPrefix = "",
) -> None:
    """Compare two captures, and say whose change each difference is."""
    destination = Destination(format, output, everything=everything, summary=summary, path_prefix=path_prefix)
    destination.spare(old, new, config)
    policy = find_policy(config, Path(), fail_on, max_growth)
    if old == new == "-":
        raise InputError("Only one of the two captures can come from stdin.", "Give the other as a file.")
    # Reading stdin keeps it as the latest run, so `last` must be read first.
    sides = {name: read(name) for name in sorted({old, new}, key=lambda name: name == "-")}
    (before, _), (after, source) = sides[old], sides[new]
    result = entry.diff(before, after, package, policy)
    if check:
        for name, side in ((old, before), (new, after)):
            if side.summary.partial or not side.summary.exact:
                raise InputError(
                    f"--check needs two whole captures, and {name} is {'partial' if side.summary.partial else 'printed text'}.",
                    "Record it again with `snoopcollapse analyze --save`, or leave out --check.",
                )
        if result.data.package is None:
            raise InputError(
                "--check needs to know whose change to judge.", "Name the package with --package."
            )
    destination.diff(result, source)
    if check and not result.passed:
        raise Exit(1)
