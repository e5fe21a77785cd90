"""The `ci` command: all that the GitHub action does, for any CI."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from snoopcollapse.analysis import select
from snoopcollapse.api import entry
from snoopcollapse.api.views import Report
from snoopcollapse.cli import options as shared
from snoopcollapse.cli.diff import FailOn, find_policy
from snoopcollapse.cli.output import Destination, Filters, kept, warn
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import append, check_writable, write_atomically
from snoopcollapse.recording.request import Request, package_names
from snoopcollapse.render import formats
from snoopcollapse.text import first_line


def ci(
    base: Annotated[
        str, Option(metavar="REVISION", help="The git revision to compare with. Without it, only report.")
    ] = "",
    path: Annotated[Path, Option(metavar="DIR", help="The package's folder.")] = Path(),
    package: Annotated[
        str, Option(metavar="PKG", help="Whose change to judge. Default: the package in --path.")
    ] = "",
    script: Annotated[
        str, Option(metavar="CODE", help="The Julia code to record. Default: `import PKG`.")
    ] = "",
    max_groups: Annotated[
        int, Option(metavar="N", min=0, help="How many groups the Markdown lists; 0 for as many as fit.")
    ] = 0,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Append the result to this file, as Markdown.")
    ] = None,
    outputs: Annotated[
        Path | None, Option(metavar="FILE", help="Append `total=`, `deps=` and `passed=` lines to this file.")
    ] = None,
    sarif: Annotated[str, Option(metavar="FILE", help="Write the findings to this file, as SARIF.")] = "",
    fail_on: FailOn = None,
    config: shared.Config = None,
    julia: shared.WhichJulia = None,
    timeout: shared.Timeout = None,
    quiet: shared.Quiet = False,
    format: shared.AsFormat = "text",
    output: shared.Output = None,
) -> None:
    """Record a package's work tree and a base revision, compare them, and exit with 1 if the check fails."""
    from snoopcollapse.recording import revisions

    policy = find_policy(config, path, fail_on)
    own = revisions.package_name(path)
    name = next(iter(package_names([package])), own)
    for file in (markdown, outputs, Path(sarif) if sarif else None):
        if file:
            check_writable(file)
    request = Request(code=script if script.strip() else f"import {name}", julia=julia, timeout=timeout)
    with entry.runner(timeout, not quiet) as runner:
        destination = Destination(format, output, path_prefix=revisions.repository_prefix(path, runner))
        recorded = revisions.record_revisions(path, base or None, request, runner)
    head = Report.of(*recorded.head)
    if (problem := head.run.why_partial) is not None:
        raise JuliaError(f"The script failed: {first_line(problem)}", "Check that it runs in plain `julia`.")
    if name not in {loaded.name for loaded in head.data.packages}:
        raise InputError(f"The script did not load {name}.", f"Add `using {name}` to it.")

    # With no base there are no changes to judge, but budgets still hold.
    result = entry.diff(Report.of(*recorded.base) if recorded.base else head, head, name, policy)
    data = result.data if recorded.base or not result.passed else head.data
    options = formats.Options(package=name, path_prefix=destination.path_prefix, most=max_groups or None)
    notice = (
        recorded.no_base
        and f"The base could not be recorded, so nothing was compared: {first_line(recorded.no_base)}"
    )
    if notice:
        warn(notice)
    if markdown:
        from snoopcollapse.render.markdown import text

        parts = [
            formats.document(data, "markdown", options).decode(),
            f"> {text(notice)}\n" if notice else "",
        ]
        parts += [formats.document(head.data, "markdown", options).decode()] if data is not head.data else []
        append(markdown, "\n".join(filter(None, parts)))
    if outputs:
        # Padded as the action that this replaces did it: workflows compare the two as text.
        deps = select.lost_to_others(head.data, name)
        append(
            outputs, f"total={head.summary.lost:09d}\ndeps={deps:09d}\npassed={str(result.passed).lower()}\n"
        )
    if sarif:
        write_atomically(Path(sarif), formats.document(data, "sarif", options))
    if data is head.data:
        destination.report(head, kept(head), Filters(package=name if format == "sarif" else None))
    else:
        destination.diff(result)
    if not result.passed:
        raise Exit(1)
