"""The functions that make a report, and that compare two."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snoopcollapse import capture
from snoopcollapse.analysis.compare.diff import compare
from snoopcollapse.analysis.compare.policy import Policy, judge, read_policy
from snoopcollapse.api.settings import PathLike, expect, lists_settings, names, request_for
from snoopcollapse.api.views import Diff, Report
from snoopcollapse.errors import InputError, Interrupted
from snoopcollapse.files import check_writable, unusable
from snoopcollapse.recording import store
from snoopcollapse.text import near

if TYPE_CHECKING:
    from snoopcollapse.recording.processes.runner import Runner


@contextmanager
def runner(timeout: float | None, progress: bool) -> Iterator["Runner"]:
    from snoopcollapse.recording.processes.runner import Progress, Runner
    from snoopcollapse.render.progress import StderrProgress

    try:
        with StderrProgress() if progress else nullcontext(Progress()) as display:
            job = Runner(display, timeout)
            with job.cleanup:
                yield job
    except OSError as error:
        raise unusable(error) from error


@lists_settings
def analyze(
    *packages: PathLike | Sequence[str], save: PathLike | None = None, progress: bool = True, **settings: Any
) -> Report:
    """Load `packages` in order in a fresh Julia, then run `code`, and report what that invalidates.

    The arguments are those of `snoopcollapse analyze`. You can give a script and its arguments in place of packages.

    If the recorded code fails, the report holds what was recorded until then:
    see `report.summary.partial` and `report.run.error`, which has the error's type. Its message is in
    `report.error_message`, and is never saved. If a later stage fails, `report.run.missing`
    says so. An error after the load has the report as `.report`.
    """
    from snoopcollapse.api.audit import with_harm
    from snoopcollapse.recording.engines import record
    from snoopcollapse.recording.processes.runner import undisturbed

    request = request_for(packages, settings)
    expect(str | os.PathLike | None, "a path", save=save)
    if save is not None:
        check_writable(Path(save))
    try:
        with runner(request.timeout, progress) as job:
            content, trace = with_harm(record(request, job, timed=True), request, job)
        try:
            report = Report.of(content, trace)
            report.error_message = job.with_cause(job.error_message)
        except KeyboardInterrupt:
            raise Interrupted(content) from None
    except Interrupted as interrupt:
        with undisturbed():
            interrupt.report = Report.read(interrupt.content, "The new capture")
            _keep(interrupt.report)
            if save is not None:
                with suppress(InputError):
                    interrupt.report.save(save)
        raise
    try:
        if save is not None:
            report.save(save)
    except InputError as error:
        name = _keep(report)
        where = f'snoopcollapse.load("{name}"), or ' if name else ""
        failed = InputError(
            error.message, f"{error.hint} The recording is kept: {where}this error's `report`."
        )
        failed.report = report
        raise failed from error
    return report


@lists_settings
def audit(
    *packages: PathLike | Sequence[str], save: PathLike | None = None, progress: bool = True, **settings: Any
) -> Report:
    """Forecast what other packages will invalidate in `packages`. The arguments are those of `analyze`.

    The other packages are those of the built-in census, of the file `census`, or of the project `against`.
    """
    return analyze(*packages, save=save, progress=progress, **settings | {"audit": True})


def _keep(report: Report) -> str | None:
    try:
        return store.keep(report.content)
    except InputError:
        return None


def load(path: PathLike, mine: str | Sequence[str] = ()) -> Report:
    """Read a report from a capture, SnoopCompile's printed trees, a `@time_imports` or a `--trace-compile`.

    The path "last" is the command line's latest run. The plan is for the packages in `mine`, if any are given.
    """
    expect(str | os.PathLike, "a path", path=path)
    file = store.resolve(os.fspath(path))
    return Report.read(capture.read_file(file), str(file), names(mine, "mine"))


def diff(
    old: Report | PathLike,
    new: Report | PathLike,
    package: str | None = None,
    policy: Policy | PathLike | None = None,
) -> Diff:
    """Find how `new` differs from `old`, and whose change each difference is.

    `package` defaults to the recorded project's own. `policy` is a TOML file of budgets and accepted groups.
    """
    expect(str | None, "a string", package=package)
    expect(Policy | str | os.PathLike | None, "a path", policy=policy)
    expect(Report | str | os.PathLike, "a report or a path", old=old, new=new)
    before, after = (side if isinstance(side, Report) else load(side) for side in (old, new))
    package = package.removesuffix(".jl") if package else after.own_package
    known = sorted({entry.name for side in (before, after) for entry in side.data.packages})
    if package is not None and package not in known:
        raise InputError(
            f"Neither recording loaded a package {package}.", near(package, known) + "Check --package."
        )
    rules = (
        policy if isinstance(policy, Policy) else Policy() if policy is None else read_policy(Path(policy))
    )
    return Diff(
        judge(compare(before.recorded, after.recorded, package, rules.treat_as_own), after.data, rules),
        after.data,
    )
