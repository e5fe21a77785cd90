"""Run `fix --precompile`, which adds a PrecompileTools workload, and with `--audit` the edits that keep it valid."""

import dataclasses
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.model import SCHEMA_VERSION, Place, Report
from snoopcollapse.analysis.rewrite.edit import Rewrite, splices_of
from snoopcollapse.analysis.rewrite.splices import edited
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording import census
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import Runner, TimedOut
from snoopcollapse.recording.request import AuditRequest, Request
from snoopcollapse.text import first_line, listing
from snoopcollapse.trials import patch
from snoopcollapse.trials.experiment import Experiment, is_gain, under_census
from snoopcollapse.trials.fix import leftovers
from snoopcollapse.trials.fix.census_search import LEAST_SHARE, CensusSearch
from snoopcollapse.trials.fix.choices import FixChoices
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.job import (
    INTERRUPTED,
    crash_text,
    made,
    package_to_edit,
    require_editing,
    why_not_to_apply,
)
from snoopcollapse.trials.fix.search import Variant
from snoopcollapse.trials.fix.suite import Suite
from snoopcollapse.trials.fix.workload import WorkloadPatch, workload_for
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import (
    Dropped,
    Fixed,
    Measured,
    PatchEdit,
    Price,
    Tests,
    Times,
    UnderCensus,
)

_WHAT = "Add a PrecompileTools workload"


def fix(request: Request, runner: Runner, choices: FixChoices) -> tuple[Fixed, patch.Files]:
    """Make a patch that adds the request's workload to the package, and measure what it gives.

    This returns the result and the changed files, and writes nothing into the package.
    """
    if request.workload is None or request.engine != "process":
        raise InputError(
            "--precompile needs a script or a workload, and does not work with --engine juliacall.",
            "Give --workload what your users first run, as code or a .jl file.",
        )
    if request.arguments:
        raise InputError(
            "The example becomes a part of the package, and its arguments could be private.",
            "Write the values that it needs into the example, and give it no arguments.",
        )
    alone = request.without_census() if isinstance(request, AuditRequest) else request
    user = Project.for_user(dataclasses.replace(alone, site_seconds=0), runner)
    if isinstance(request, AuditRequest):
        require_editing(user)
    report = user.record(request.mine)
    package = package_to_edit(report, runner, choices.apply)
    with scratch_folder() as scratch:
        copies = PackageCopies(user, package, report, scratch)
        workload = workload_for(copies, tries_oldest=choices.test)
        if not workload.refusal:
            staged = workload.example.staged(user.request, copies.folder, scratch / "example")
            copies.user = dataclasses.replace(user, request=staged)
        job = _AddingWorkload(
            copies, workload, report, Suite(copies) if choices.test else None, workload.refusal
        )
        job.run(request, choices.only_proved)
    result = job.result()
    if choices.apply and result.patch:
        for_review = (
            "a workload is for you to review; to write it, give --apply --unsafe"
            if choices.only_proved
            else None
        )
        result = replace(result, not_applied=why_not_to_apply(result) or for_review)
    return replace(result, only_proved=choices.only_proved and isinstance(request, AuditRequest)), job.files()


@dataclass
class _MeasuredCopy:
    """A copy of the package, as it is or with the patch so far, and its measurements."""

    project: Project
    price: Price
    times: Times = field(default_factory=Times)
    census_seconds: float = 0


@dataclass
class _AddingWorkload:
    """The state of one run of `fix --precompile`. Once it has a `refusal`, there is no patch."""

    copies: PackageCopies
    workload: WorkloadPatch
    report: Report
    suite: Suite | None
    refusal: str
    before: _MeasuredCopy | None = None
    after: _MeasuredCopy | None = None
    patched_report: Report | None = None
    search: CensusSearch | None = None
    tests: Tests = "not run"
    stopped: str | None = None
    has_crashed: bool = False

    def run(self, request: Request, only_proved: bool) -> None:
        if self.refusal:
            return
        if self.suite:
            self.suite.check()
        patched = self.copies.with_files(self.workload.new, "PrecompileTools")
        self.before = before = self._precompiled(self.copies.copy([]), "as it is")
        try:
            self.after = after = self._precompiled(patched.copy([]), "with the workload")
            _time(before, after)
            self.patched_report = after.project.record([self.copies.package.name])
        except Failed as error:
            self.refusal = leftovers.failure(self.copies.user.runner.for_result(error))
            return
        if not is_gain(before.times, after.times):
            self.refusal = "It saves too little to tell from noise."
            return
        self.tests = "unfinished" if self.suite else "not run"
        try:
            if isinstance(request, AuditRequest):
                self._search(patched, request, before, after, only_proved)
            if self.suite:
                self._test(self.suite, patched)
            self._measure_whole(patched, before)
        except TimedOut as error:
            self.stopped = error.message
        except KeyboardInterrupt:
            self.stopped = INTERRUPTED
        except JuliaError as error:  # the workload is measured by now, and worth having by itself
            self.stopped, self.has_crashed = crash_text(error, self.copies.user.runner), True

    def _precompiled(self, project: Project, how: str) -> _MeasuredCopy:
        name = self.copies.package.name
        return _MeasuredCopy(project, project.precompile(name, f"Precompiling {name} {how}"))

    def _search(
        self,
        patched: PackageCopies,
        request: Request,
        before: _MeasuredCopy,
        after: _MeasuredCopy,
        only_proved: bool,
    ) -> None:
        user, name = patched.user, patched.package.name
        asked = census.resolved(request, user.julia, user.runner)
        audit = user.request.as_kind(
            AuditRequest, audit=True, census=asked.census, site_seconds=request.site_seconds, mine=(name,)
        )
        patched.user, project = (dataclasses.replace(each, request=audit) for each in (user, after.project))
        others = census.package_folder(census.of(audit))
        before.census_seconds = under_census(before.project, others)
        least = LEAST_SHARE * (before.census_seconds - (after.times.workload_seconds or 0))
        self.search = CensusSearch(
            patched, Variant((), project, project.record([name])), others, least, only_proved
        )
        self.search.run()

    def _test(self, suite: Suite, patched: PackageCopies) -> None:
        if suite.original.stopped:
            return
        suite.copies = patched
        if broken := suite.failures(self.edits):
            if not self.search or (broken := suite.failures([]) if self.edits else broken):
                self.refusal, self.tests = f"It breaks the tests: {listing(sorted(broken))}", "not run"
                return
            verdicts = suite.harmless(self.edits)
            for edit, failures in verdicts.items():
                self.search.drop(
                    [edit] if failures else [], f"It breaks the tests: {listing(sorted(failures))}"
                )
            self.search.keep_only([edit for edit, failures in verdicts.items() if not failures])
        self.tests = "already failing" if suite.known_failures else "passed"

    def _measure_whole(self, patched: PackageCopies, before: _MeasuredCopy) -> None:
        if self.refusal or not self.after:
            return
        if self.edits:
            after = self._precompiled(patched.copy(splices_of(self.edits)), "with the whole patch")
            _time(before, after)
            self.after = after
        for side, seconds in zip(
            (before, self.after), Experiment(before.project, self.after.project).warm_runs(), strict=True
        ):
            side.times = replace(side.times, second_run_seconds=seconds)

    @property
    def edits(self) -> tuple[Rewrite, ...]:
        return self.search.best.edits if self.search else ()

    def files(self) -> patch.Files:
        changed = edited(self.search.copies.files, splices_of(self.edits)) if self.search else {}
        new = {} if self.refusal else self.workload.new | changed
        return patch.Files(self.copies.folder, self.copies.files | self.workload.old, new)

    def _made(self, at: Place) -> list[PatchEdit]:
        workload = patch.unified(self.workload.old, self.workload.new)
        found = [PatchEdit(at, "precompile", _WHAT, False, _review(self.workload), diff=workload)]
        if search := self.search:
            suite = self.suite if self.tests in ("passed", "already failing") else None
            found += [
                replace(each, saved_seconds=round(search.gains[edit], 4))
                for edit, each in zip(self.edits, made(self.edits, suite, search.copies.files), strict=True)
            ]
        return found

    def _under_census(self) -> UnderCensus | None:
        if self.refusal or not (self.search and self.before and self.search.original.report.census):
            return None
        packages = len(self.search.original.report.census.packages)
        return UnderCensus(
            packages, self.before.census_seconds, self.search.original_seconds, self.search.seconds
        )

    def result(self) -> Fixed:
        name, search = self.copies.package.name, self.search
        at = Place(name, "", self.workload.file, 1, None)
        old = _measured(self.report, self.before)
        tried = (
            [dropped for edit, dropped in search.dropped.items() if edit not in self.edits] if search else []
        )
        return Fixed(
            schema_version=SCHEMA_VERSION,
            package=name,
            julia=self.report.run.julia,
            before=old,
            after=old if self.refusal else _measured(self.patched_report or self.report, self.after),
            patch=self.files().diff,
            edits=() if self.refusal else tuple(self._made(at)),
            dropped=(Dropped(at, "precompile", _WHAT, self.refusal),) if self.refusal else tuple(tried),
            advice=search.advice() if search and not self.refusal else (),
            tests=self.tests,
            test_failures=tuple(sorted(self.suite.known_failures)) if self.suite else (),
            applied=False,
            stopped=self.stopped,
            crashed=self.has_crashed,
            precompiles=bool(self.before) + bool(self.after) + (search.copies.precompiles if search else 0),
            warnings=(*map(first_line, self.report.warnings), *self.copies.warnings),
            precompile_before=self.before.price if self.before else None,
            precompile_after=self.after.price if self.after and not self.refusal else None,
            adds_workload=True,
            under_census=self._under_census(),
        )


def _time(before: _MeasuredCopy, after: _MeasuredCopy) -> None:
    """Time both sides: the quickest of a few loads, taken in turns, and one first use.

    The first load may precompile other packages.
    """
    for side, seconds in zip((before, after), Experiment(before.project, after.project).loads(), strict=True):
        first = side.times if side.times.workload_seconds else side.project.time("Timing the first use")
        side.times = replace(first, load_seconds=seconds)


def _measured(report: Report, side: _MeasuredCopy | None) -> Measured:
    times = side.times if side else Times()
    return Measured(lost=report.summary.lost, healed=report.summary.healed, **asdict(times))


def _review(workload: WorkloadPatch) -> str:
    found = ["It runs on every machine that installs the package, so check that it needs no network."]
    if workload.example.data:
        found.append(f"It reads {listing(workload.example.data, 5)}.")
    found += filter(None, [workload.on_oldest])
    return " ".join([*found, "After applying, run Pkg.resolve() wherever the package is dev'ed."])
