"""Run a user's script once, and keep what that run tells. A script may do what cannot be done twice."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from snoopcollapse.analysis.model import Report, Time
from snoopcollapse.analysis.report.build import build
from snoopcollapse.errors import InputError
from snoopcollapse.recording import working_copy
from snoopcollapse.recording.loads import require_projects
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.streams import KeptInput, ScriptStreams
from snoopcollapse.recording.protocol.asking import Environment, job_folder
from snoopcollapse.recording.protocol.recording import PackageLoad, RecordingFolder, Stretch
from snoopcollapse.recording.recorder import Recorder
from snoopcollapse.recording.request import ScriptRequest
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Times


@dataclass(frozen=True)
class Rerun:
    seconds: float
    exit_code: int
    checksum: int


@dataclass(frozen=True)
class ScriptRun:
    """The one run of a script."""

    # The project for later jobs, which work in a copy of the script's folder.
    user: Project
    request: ScriptRequest
    report: Report
    time: Time
    exit_code: int
    streams: ScriptStreams
    # The packages that the script loaded, for those jobs to load again.
    loads: list[PackageLoad]
    compiled: list[Stretch]

    @staticmethod
    def of(user: Project, rerun: bool) -> "ScriptRun":
        assert isinstance(user.request, ScriptRequest)
        streams = ScriptStreams(KeptInput() if rerun else None)
        request = replace(user.request, site_seconds=0)
        with job_folder(structs.replace(request.settings(), traced=True)) as path:
            folder = RecordingFolder(path)
            flags = (f"--trace-compile={folder.trace}",)
            recorder = Recorder(
                request, folder, user.julia, user.runner, user.environment, True, streams, flags
            )
            report = build(recorder.timed(recorder.record())[1])
            if report.time is None or report.workload is None:
                if user.runner.remaining() == 0:
                    raise user.runner.timed_out()
                reason = next((gap.reason for gap in report.run.missing), "It could not be timed.")
                raise Failed(reason, "Running the script", user.runner.error_message)
            require_projects(folder.loads())
            environment, loads = working_copy.apart(user.environment, folder.loads(), user.runner)
            later, exit_code = replace(user, environment=environment), folder.exit_code()
            return ScriptRun(
                later, user.request, report, report.time, exit_code, streams, loads, folder.compiled_code()
            )

    @property
    def times(self) -> Times:
        """The times of the run. Julia's start counts as part of the load."""
        load = self.time.julia + self.time.load
        return Times(round(load, 4), round(self.time.total - load, 4))

    @property
    def compile_seconds(self) -> float:
        return self.time.recompile + self.time.first_compile + self.time.own_compile

    @property
    def warnings(self) -> list[str]:
        if not self.exit_code:
            return []
        return [f"The script exited with code {self.exit_code}. What it did not reach is not cached."]

    def project(self) -> Project:
        """Return the project in which the script found its packages, with the `ENV` that it had set for them."""
        variables: dict[str, str] = {}
        for load in self.loads:
            for key, value in map(structs.astuple, load.variables):
                if value is None or key.startswith("SNOOPCOLLAPSE_"):
                    continue
                if variables.setdefault(key, value) != value:
                    raise InputError(
                        f"The script changes ENV[{key!r}] between two packages, and they would have to load together.",
                        "Set it once, or use `heal`.",
                    )
        if not self.loads:
            return self.user
        path, environment = self.loads[-1].load_path, self.user.environment
        has_project = bool(path) and path[0].endswith(".toml")
        variables["JULIA_LOAD_PATH"] = os.pathsep.join(["@", *path[1:]] if has_project else path)
        project = str(Path(path[0]).parent) if has_project else environment.project
        return replace(self.user, environment=Environment(project, environment.variables | variables))

    def may_run_again(self, rerun: bool, purpose: str) -> bool:
        question = f"Run {self.request.script} again, side effects and all, {purpose}?"
        return rerun or self.user.runner.progress.ask(question)

    def again(self, words: Sequence[str], step: str, **variables: str) -> Rerun:
        """Run Julia with these words and then the script's arguments, on the same input as before."""
        user, streams = self.user, ScriptStreams(self.streams.kept)
        user.runner.begin(step)
        began = time.perf_counter()
        outcome = user.julia.start(
            user.runner,
            [*words, *user.request.arguments],
            user.environment.project,
            working_copy.left(user.environment).variables | variables,
            streams=streams,
        )
        return Rerun(outcome.ended - began, outcome.status, streams.checksum)

    def times_at(self, seconds: float) -> Times:
        """Return the times of a run that has this run's load, and takes `seconds` in all."""
        load = min(self.times.load_seconds or 0, round(seconds, 4))
        return Times(load, round(seconds - load, 4))
