"""The `ci` command: all that the GitHub action does, for any CI."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from snoopcollapse.analysis.compare.policy import Policy
from snoopcollapse.analysis.report import select
from snoopcollapse.api import entry
from snoopcollapse.api.settings import Settings
from snoopcollapse.api.views import Diff, Report
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.diff import FailOn, MaxGrowth, find_policy
from snoopcollapse.cli.output import Destination, Filters, kept, warn
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import append, check_writable, write_atomically
from snoopcollapse.flags import recording_flags
from snoopcollapse.recording.projects.names import package_name
from snoopcollapse.recording.request import for_packages, julia_code, package_names
from snoopcollapse.render import formats
from snoopcollapse.render.commands import ShellCommands
from snoopcollapse.text import inert


@recording_flags(["julia", "timeout", "audit", "census"])
def ci(
    settings: Settings,
    base: Annotated[
        str,
        Option(
            metavar="REVISION",
            help="Compare with where this branch left that revision. Without it, only report.",
        ),
    ] = "",
    merge_of: Annotated[
        str,
        Option(
            metavar="COMMIT",
            help="If the checkout is a merge of this commit, compare with its first parent instead.",
        ),
    ] = "",
    path: Annotated[Path, Option(metavar="DIR", help="The package's folder.")] = Path(),
    package: Annotated[
        str, Option(metavar="PKG", help="Whose change to judge. Default: the package in --path.")
    ] = "",
    script: Annotated[
        str, Option(metavar="CODE|FILE", help="The Julia code or .jl file to record. Default: `import PKG`.")
    ] = "",
    max_groups: Annotated[
        int, Option(metavar="N", min=0, help="How many groups the Markdown lists; 0 for as many as fit.")
    ] = 0,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Append the result to this file, as Markdown.")
    ] = None,
    outputs: Annotated[
        Path | None,
        Option(metavar="FILE", help="Append the action's outputs to this file, as `name=value` lines."),
    ] = None,
    sarif: Annotated[str, Option(metavar="FILE", help="Write the findings to this file, as SARIF.")] = "",
    fail_on: FailOn = None,
    max_growth: MaxGrowth = None,
    require_base: Annotated[
        bool, Option("--require-base", help="Fail if the base cannot be recorded.")
    ] = False,
    config: shared.Config = None,
    quiet: shared.Quiet = False,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
    everything: shared.Everything = False,
) -> None:
    """Record a package's work tree and a base revision, compare them, and exit with 1 if the check fails."""
    from snoopcollapse.recording.projects.checkout import Git
    from snoopcollapse.recording.revisions import record_revisions

    policy, own = find_policy(config, path, fail_on, max_growth), package_name(path)
    name = next(iter(package_names([package])), own)
    for file in filter(None, (markdown, outputs, Path(sarif) if sarif else None)):
        check_writable(file)
    code, code_file = julia_code(script.strip() or f"import {name}")
    request = for_packages(code=code, code_file=code_file, mine=(name,), **settings)
    with entry.runner(request.timeout, not quiet) as runner:
        git = Git(path, runner)
        destination = Destination(
            format, output, everything=everything, path_prefix=git.prefix(), root=git.root()
        )
        recorded = record_revisions(path, base, request, runner, merge_of)
    head = Report.of(*recorded.head, name="the work tree")
    if (problem := head.run.why_partial) is not None:
        raise JuliaError(
            f"The script failed. {problem}",
            "Check that it runs in plain `julia`.",
            runner.with_cause(runner.error_message),
        )
    if name not in {loaded.name for loaded in head.data.packages}:
        raise InputError(f"The script did not load {name}.", f"Add `using {name}` to it.")

    if recorded.base:
        result = entry.diff(Report.of(*recorded.base, name="the base"), head, name, policy)
    else:
        reason = recorded.no_base and f"The base could not be recorded: {recorded.no_base}"
        head, result = _alone(
            head, name, policy, reason or ("No base was given." if require_base else None), require_base
        )
    shown = result.data if recorded.base or not result.passed else head.data
    source = kept(head)
    options = replace(destination.options(name), most=max_groups or None, commands=ShellCommands(source))
    if markdown:
        documents = [shown] + ([head.data] if shown is not head.data else [])
        append(
            markdown, "\n".join(formats.document(data, "markdown", options).decode() for data in documents)
        )
    if outputs:
        append(outputs, _outputs(head, result, name, recorded.base is not None))
    if sarif:
        write_atomically(Path(sarif), formats.document(shown, "sarif", options))
    if shown is head.data:
        destination.report(head, source, Filters(package=name if format == "sarif" else None))
    else:
        destination.diff(result, source)
    if not result.passed:
        raise Exit(1)


def _alone(
    head: Report, name: str, policy: Policy, reason: str | None, required: bool
) -> tuple[Report, Diff]:
    """Return the report and the check's result where there is no base.

    There are no changes to judge, but budgets still hold.
    """
    data = entry.diff(head, head, name, policy).data
    if reason is None:
        return head, Diff(data)
    warn(reason)
    failures = (
        *data.failures,
        *(["A base is required, and there is none to compare with."] if required else []),
    )
    data = msgspec.structs.replace(
        data, not_compared=reason, warnings=(reason, *data.warnings), failures=failures, passed=not failures
    )
    return head.with_data(
        msgspec.structs.replace(head.data, not_compared=reason, warnings=(reason, *head.warnings))
    ), Diff(data)


def _outputs(head: Report, result: Diff, name: str, compared: bool) -> str:
    total, deps, old = head.summary.lost, select.invalidated_to_others(head.data, name), result.data.old.lost
    values = {
        # These two are padded as in the action that ours replaces, since workflows compare them as text.
        "total": f"{total:09d}",
        "deps": f"{deps:09d}",
        "passed": str(result.passed).lower(),
        "lost": total,
        "deps_lost": deps,
        "base_lost": old if compared else "",
        "compared": str(compared).lower(),
        "trend": result.data.trend if compared else "",
        "reason": inert(result.data.not_compared or ""),
    }
    return "".join(f"{key}={value}\n" for key, value in values.items())
