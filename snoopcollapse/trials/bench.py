"""A place to run Julia for a trial: one project, and the scripts that look into it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.report.build import build
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording import census, failure
from snoopcollapse.recording.engines import julia_for, record
from snoopcollapse.recording.environment import Environment, prepare, starting_project
from snoopcollapse.recording.julia import Julia
from snoopcollapse.recording.process import Runner
from snoopcollapse.recording.request import Request
from snoopcollapse.text import brief
from snoopcollapse.trials.results import Times

# For a script that only handles a few small files: compiling it would take longer than running it.
QUICK_START = ("--compile=min",)


class Failed(JuliaError):
    """The code under trial did not precompile, load or run."""

    def __init__(self, reason: str, step: str) -> None:
        super().__init__(
            f"Julia failed at: {step}.\n{reason}", "Check that the same step works in plain `julia`."
        )
        self.reason = reason


@dataclass(frozen=True)
class Project:
    request: Request
    julia: Julia
    runner: Runner
    environment: Environment

    @staticmethod
    def for_user(request: Request, runner: Runner) -> "Project":
        """Where the request's packages are, precompiled."""
        julia = julia_for(request, runner)
        request = census.resolved(request, julia, runner)
        with request.folder() as folder:
            environment = prepare(request, folder, julia, runner, Environment(starting_project(request)))
            packages = tuple(
                (folder / "packages").read_text("utf-8").split()
            )  # with those that it only implies
        return Project(
            replace(
                request,
                found=julia,
                packages=packages,
                folders=(),
                versions=(),
                test_env=False,
                all_deps=False,
            ),
            julia,
            runner,
            environment,
        )

    def moved(self, project: Path, **variables: str) -> "Project":
        return replace(self, environment=Environment(str(project), self.environment.variables | variables))

    def with_variables(self, **variables: str) -> "Project":
        return replace(
            self, environment=replace(self.environment, variables=self.environment.variables | variables)
        )

    @contextmanager
    def attempt(
        self, script: str, step: str, flags: Sequence[str] = (), /, **settings: str | None
    ) -> Iterator[tuple[Path, Failed | None]]:
        """Run one of julia/scripts. Gives the folder with its answers, and why it failed if it did."""
        self.runner.begin(step)
        self.runner.errors.clear()
        with self.request.folder(**settings) as folder:
            variables = self.environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(folder)}
            outcome = self.julia.run(self.runner, script, self.environment.project, variables, flags=flags)
            reason = self.runner.with_cause(failure.reason(outcome, folder)) if outcome.status else None
            yield folder, None if reason is None else Failed(reason, step)

    @contextmanager
    def script(
        self, script: str, step: str, flags: Sequence[str] = (), /, **settings: str | None
    ) -> Iterator[Path]:
        """The same, for a script that must not fail."""
        with self.attempt(script, step, flags, **settings) as (folder, error):
            if error:
                raise error
            yield folder

    def record(self, mine: Sequence[str] = (), is_counted: bool = True) -> Report:
        """A recording of code that ran to its end. If it `is_counted`, it has every invalidation too."""
        self.runner.errors.clear()
        request = replace(self.request, project=self.environment.project, mine=tuple(mine))
        report = build(record(request, self.runner, self.environment.variables)[1])
        cut_short = next(
            (gap.reason for gap in report.run.missing if gap.cut_short and gap.part != "sites"), None
        )
        partial = report.run.why_partial if is_counted else report.run.error
        if problem := partial or (report.workload and report.workload.error) or cut_short:
            if self.runner.remaining() == 0:
                raise self.runner.timed_out()
            raise Failed(self.runner.with_cause(brief(problem)), "Recording")
        return report

    def precompile(self, name: str, step: str) -> tuple[float, int]:
        """How many seconds a package takes to precompile, and how many bytes its cache has."""
        with self.script("precompile.jl", step, name=name) as answers:
            seconds, size = (answers / "price").read_text().split()
        return round(float(seconds), 2), int(size)

    def time(
        self, step: str, runs: int = 1, trace: Path | None = None, others: Path | None = None
    ) -> tuple[Times, list[str]]:
        """The load and so many runs of the workload; and the signatures that they compiled, if there is a file to `trace` to.

        The package in `others`, which stands for a census, loads in between.
        """
        flags = [f"--trace-compile={trace}"] if trace else []
        paths = {name: str(path) for name, path in (("trace", trace), ("others", others)) if path}
        with self.script("time.jl", step, flags, runs=str(runs), **paths) as folder:
            times = Times(*(round(seconds, 4) for seconds in _seconds(folder, step)))
            signatures = (folder / "signatures").read_text("utf-8", "replace").split("\n") if trace else []
            return times, list(filter(None, signatures))

    def warm_seconds(self) -> float:
        """The quickest of many runs of the workload in one process."""
        step = "Timing a warm run"
        with self.script("time.jl", step, runs="0", warm="") as folder:
            return _seconds(folder, step)[-1]


def _seconds(answers: Path, step: str) -> list[float]:
    if not (answers / "times").exists():
        raise Failed("The workload called exit(), so it cannot be timed.", step)
    return [float(line) for line in (answers / "times").read_text().split()]
