"""A Julia and a project, in which `fix`, `heal` and `precompile` run the request's packages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.report.build import build
from snoopcollapse.recording import census
from snoopcollapse.recording.engines import julia_for, record
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.environment import prepare, starting_project
from snoopcollapse.recording.protocol.asking import Environment, Job, Reply, ask, job_folder
from snoopcollapse.recording.protocol.jobs import Precompile, TimeWorkload
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.request import Request
from snoopcollapse.trials.results import Price, Times


@dataclass(frozen=True)
class Project:
    request: Request
    julia: Julia
    runner: Runner
    environment: Environment

    @staticmethod
    def for_user(request: Request, runner: Runner) -> "Project":
        """Return the project in which the request's packages are, after precompiling them."""
        julia = julia_for(request, runner)
        request = census.resolved(request, julia, runner)
        with job_folder(request.settings()) as folder:
            start = Environment(starting_project(request))
            environment, survey = prepare(request, RecordingFolder(folder), julia, runner, start)
        return Project(request.prepared(julia, survey.packages), julia, runner, environment)

    @property
    def folder(self) -> Path:
        return Path(self.environment.project or "")

    def moved(self, folder: Path, **variables: str) -> "Project":
        return replace(self, environment=Environment(str(folder), self.environment.variables | variables))

    def with_variables(self, **variables: str) -> "Project":
        return replace(
            self, environment=replace(self.environment, variables=self.environment.variables | variables)
        )

    def ask(self, job: Job[Reply], step: str) -> Reply:
        """Run a job, and give it the request's packages and code if it reads those."""
        self.runner.errors.clear()
        try:
            with self.runner.hiding_output(self.request.workload is not None):
                return ask(job, step, self.julia, self.runner, self.environment, self.request.user_code())
        except Failed as error:
            raise Failed(error.reason, step, self.runner.with_cause(error.said)) from None

    def record(self, mine: Sequence[str] = (), is_counted: bool = True) -> Report:
        """Record the request, and raise an error unless its code ran to the end.

        If `is_counted` is true, no invalidation may be missing either.
        """
        self.runner.errors.clear()
        request = replace(self.request, project=self.environment.project, mine=tuple(mine))
        with self.runner.hiding_output(request.workload is not None):
            report = build(record(request, self.runner, self.environment.variables)[1])
        if unloadable := report.run.gap("recorder"):
            raise Failed(unloadable.reason, "Recording")
        cut_short = next(
            (gap.reason for gap in report.run.missing if gap.cut_short and gap.part != "sites"), None
        )
        partial = report.run.why_partial if is_counted else report.run.error
        if problem := partial or (report.workload and report.workload.error) or cut_short:
            if self.runner.remaining() == 0:
                raise self.runner.timed_out()
            raise Failed(problem, "Recording", self.runner.with_cause(self.runner.error_message))
        return report

    def precompile(self, name: str, step: str, for_this_cpu: bool = False) -> Price:
        reply = self.ask(Precompile(name, for_this_cpu), step)
        return Price(round(reply.seconds, 2), reply.disk_bytes)

    def time(self, step: str, runs: int = 1, others: Path | None = None) -> Times:
        """Time the load and some runs of the workload.

        The package in `others`, which stands for a census, loads in between.
        """
        reply = self.ask(TimeWorkload(runs, others=others), step)
        return Times.rounded(reply.load, *reply.runs)

    def warm_seconds(self) -> float:
        """Time the quickest of many runs of the workload in one process."""
        return self.ask(TimeWorkload(0, warm=True), "Timing a warm run").warm or 0
