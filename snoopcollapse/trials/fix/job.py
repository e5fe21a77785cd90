"""Run `fix`, from a recording to a patch with a measured gain."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict, replace

from snoopcollapse import versions
from snoopcollapse.analysis.model import SCHEMA_VERSION, Package, Report
from snoopcollapse.analysis.names import definition_place, function_label
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.planner import with_plan
from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.analysis.rewrite.splices import edited
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording import selfcheck, working_copy
from snoopcollapse.recording.processes.runner import Runner, TimedOut, undisturbed
from snoopcollapse.recording.request import PackageRequest, Request, ScriptRequest
from snoopcollapse.text import first_line, listing, near
from snoopcollapse.trials import patch
from snoopcollapse.trials.experiment import Experiment, slower_runs
from snoopcollapse.trials.fix import known_case
from snoopcollapse.trials.fix.choices import FixChoices
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.search import EditSearch, Variant
from snoopcollapse.trials.fix.suite import Suite
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Dropped, Fixed, Measured, PatchEdit, Tests, Times
from snoopcollapse.trials.script_run import ScriptRun

INTERRUPTED = "It was interrupted."


def fix(request: Request, runner: Runner, choices: FixChoices) -> tuple[Fixed, patch.Files]:
    """Search for edits that prevent invalidations, on scratch copies of one package.

    This returns the result and the changed files, and writes nothing into the package.
    """
    user = Project.for_user(request, runner)
    require_editing(user)
    if isinstance(request, ScriptRequest):
        user = _after_script(ScriptRun.of(user, rerun=False), choices.rerun)
    report = user.record(request.mine)
    package = package_to_edit(report, runner, choices.apply)
    with scratch_folder() as scratch:
        copies = PackageCopies(user, package, report, scratch)
        original = Variant((), user, with_plan(report, [package.name]))
        job = _Editing(
            EditSearch(copies, original, only_proved=choices.only_proved, with_tests=choices.test),
            Suite(copies) if choices.test else None,
        )
        if job.suite:
            job.suite.check()
        cached = copies.precompiled_instances()
        job.run()
        with undisturbed():
            result = job.result()
    files = patch.Files(copies.folder, copies.files, edited(copies.files, splices_of(job.search.best.edits)))
    why = None
    if choices.apply and result.patch:
        is_slower = any(slower_runs(result.before, result.after))
        why = why_not_to_apply(result) or ("the workload got slower" if is_slower else None)
    return replace(result, not_applied=why, only_proved=choices.only_proved, precompiled=cached), files


def why_not_to_apply(result: Fixed) -> str | None:
    if result.stopped == INTERRUPTED:
        return "the run was interrupted"
    if result.tests == "unfinished":
        return "the tests did not run to their end"
    return "Julia failed while measuring the patch" if result.crashed else None


def crash_text(error: JuliaError, runner: Runner) -> str:
    return f"Julia failed at: {runner.phase}. {runner.for_result(error)}"


def require_editing(user: Project) -> None:
    julia = user.julia
    if not versions.has_parser(julia.version):
        raise InputError("fix needs the parser of Julia 1.10 or later.", "Use `--julia 1.10`.")
    selfcheck.require(julia, "fix", "sites", "judge")
    selfcheck.once(julia, "fix", lambda: known_case.fault_of(user))


def _after_script(run: ScriptRun, rerun: bool) -> Project:
    """Return a project for the packages that a script loaded, in the script's surroundings.

    The script becomes their workload only if it may run again.
    """
    project, request = run.project(), run.request
    others = {package.name for package in run.report.packages if package.kind != "package"}
    if not (packages := tuple(dict.fromkeys(load.name for load in run.loads if load.name not in others))):
        raise InputError(
            "The script loads no package that could be edited.",
            "To cache its code, use `heal`.",
        )
    request = dataclasses.replace(request, packages=packages)
    if run.may_run_again(rerun, "several times, to rank the edits by its seconds"):
        in_own_folder = working_copy.left(project.environment)
        return dataclasses.replace(project, request=request.as_workload(), environment=in_own_folder)
    project.runner.progress.note(
        "The script will not run again, so edits are ranked by counts. For seconds, give --rerun."
    )
    return dataclasses.replace(project, request=request.as_kind(PackageRequest, arguments=()))


def package_to_edit(report: Report, runner: Runner, apply: bool) -> Package:
    packages = {p.name: p for p in report.packages if p.kind == "package" and p.name != "SnoopCollapse"}
    if stranger := next((name for name in report.run.mine if name not in packages), None):
        raise InputError(
            f"No package {stranger} was loaded that could be edited.",
            near(stranger, list(packages)) + "Check --mine.",
        )
    mine = [name for name in report.outlook.mine if name in packages]
    if not mine:
        raise InputError(
            "No package was loaded that could be edited.", "Name yours, as in `snoopcollapse fix MyPackage`."
        )
    likeliest = [
        report.run.project,
        *(name for name in report.run.named if len(report.run.named) == 1),
        *(step.at.package for step in report.plan),
    ]
    name = next((name for name in likeliest if name and name in mine), mine[0])
    if len(mine) > 1:
        runner.progress.note(f"Editing {name}. For another package, give --mine.")
    if apply and not packages[name].developed:
        raise InputError(
            f"This {name} is Pkg's installed copy, which is never written to.",
            "Leave out --apply, and use the patch in a clone; or `Pkg.develop` the package first.",
        )
    return packages[name]


@dataclass
class _Editing:
    search: EditSearch
    suite: Suite | None
    tests: Tests = "not run"
    stopped: str | None = None
    has_crashed: bool = False
    # The times without the edits and with them.
    times: tuple[Times, Times] = (Times(), Times())

    def run(self) -> None:
        self.tests = "unfinished" if self.suite else "not run"
        try:
            self.search.run()
            if self.suite:
                self.tests = self._test(self.suite) if self.search.best.edits else "not run"
            best = self.search.best
            if best.edits and best.project.request.workload is not None:
                runs = 1 + any(remedies.changes_inference(edit.remedy) for edit in best.edits)
                self.times = Experiment(self.search.original.project, best.project).first_runs(runs)
        except TimedOut as error:
            self.stopped = error.message
        except KeyboardInterrupt:
            self.stopped = INTERRUPTED
        except JuliaError as error:
            if not self.search.best.edits:
                raise
            self.stopped, self.has_crashed = crash_text(error, self.search.copies.user.runner), True

    def _test(self, suite: Suite) -> Tests:
        search, edits = self.search, self.search.best.edits
        if suite.original.stopped:
            return "unfinished"
        verdicts = suite.harmless(edits)
        if any(verdicts.values()):
            for edit, broken in verdicts.items():
                if broken:
                    search.drop([edit], f"It breaks the tests: {listing(sorted(broken))}")
            kept, search.best = [edit for edit, broken in verdicts.items() if not broken], search.original
            rest = search.measure(kept) if kept else search.original
            if isinstance(rest, str) or rest.left >= search.original.left:
                search.drop(kept, "It does not help without the edits that break the tests.")
            else:
                search.best = rest
        return "already failing" if suite.known_failures else "passed" if search.best.edits else "not run"

    def result(self) -> Fixed:
        search, copies, best = self.search, self.search.copies, self.search.best
        before, after = (
            Measured(lost=side.report.summary.lost, healed=side.report.summary.healed, **asdict(times))
            for side, times in zip((search.original, best), self.times, strict=True)
        )
        suite = self.suite if self.tests in ("passed", "already failing") else None
        tried = (dropped for rewrite, dropped in search.dropped.items() if rewrite not in best.edits)
        return Fixed(
            schema_version=SCHEMA_VERSION,
            package=copies.package.name,
            julia=best.report.run.julia,
            before=before,
            after=after,
            patch=patch.unified(copies.files, edited(copies.files, splices_of(best.edits))),
            edits=tuple(
                made(sorted(best.edits, key=lambda edit: (edit.at.file, edit.at.line)), suite, copies.files)
            ),
            dropped=(*tried, *_refused(search.original.report, copies.package.name)),
            advice=search.advice(),
            tests=self.tests,
            test_failures=tuple(sorted(self.suite.known_failures)) if self.suite else (),
            applied=False,
            stopped=self.stopped,
            crashed=self.has_crashed,
            precompiles=copies.precompiles,
            warnings=(
                *map(first_line, search.original.report.warnings),
                *copies.warnings,
                *(
                    f"With the patch the workload's {run} run was slower. Time it yourself before you take the patch."
                    for run in slower_runs(before, after)
                ),
            ),
        )


def _refused(report: Report, package: str) -> Iterator[Dropped]:
    """Yield the deletions that look sound from the source, but that Julia found to change behaviour while
    recording.
    """
    seen = set()
    for cause in report.causes:
        findings = cause.standing
        if (
            cause.package == package
            and findings
            and findings.verdict == "differs"
            and findings.use in ("repeats", "derived")
        ):
            if (cause.file, cause.name, findings.evidence) not in seen:
                what = f"Delete this method of {function_label(cause.name)}"
                yield Dropped(definition_place(cause), findings.use, what, findings.evidence)
            seen.add((cause.file, cause.name, findings.evidence))


def made(edits: Sequence[Rewrite], suite: Suite | None, files: Mapping[str, bytes]) -> Iterator[PatchEdit]:
    """Describe the edits of a patch.

    Each one's diff is against the files as the edits before it leave them, so the diffs can be applied in turn.
    """
    before = dict(files)
    for count, edit in enumerate(edits, 1):
        after = edited(files, splices_of(edits[:count]))
        is_unused = edit.building and not edit.sweeping
        yield PatchEdit(
            edit.at,
            edit.remedy,
            edit.what,
            edit.keeps_behaviour,
            edit.why + " This code runs only while the package precompiles." * is_unused,
            suite.reaches(edit) if suite else None,
            patch.unified(before, after),
        )
        before |= after
