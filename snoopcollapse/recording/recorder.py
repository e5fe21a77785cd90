"""Make one recording in a fresh process, which runs julia/jobs/record.jl, or script.jl and the user's script."""

import dataclasses
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse import kept, versions
from snoopcollapse.capture import file, log
from snoopcollapse.capture.schema import Capture, CommandWords, Gap
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError, Interrupted, JuliaError
from snoopcollapse.recording import bridge, timing
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes import failure
from snoopcollapse.recording.processes.phases import Phases
from snoopcollapse.recording.processes.runner import EndedProcess, Progress, Runner, TimedOut, undisturbed
from snoopcollapse.recording.processes.streams import ScriptStreams
from snoopcollapse.recording.projects.environment import may_skip_preparing, prepare
from snoopcollapse.recording.protocol.asking import Environment, job_file, write_settings
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.protocol.settings import DriverSettings, LogFallback
from snoopcollapse.recording.request import Request, ScriptRequest
from snoopcollapse.text import first_line


@dataclass
class Recorder:
    """Records one request into `folder`. `streams` and `flags` are only for a script."""

    request: Request
    folder: RecordingFolder
    julia: Julia
    runner: Runner
    environment: Environment
    is_prepared: bool = False
    streams: ScriptStreams = field(default_factory=ScriptStreams)
    flags: tuple[str, ...] = ()
    active_project: str | None = None

    def checked(self, recorded: tuple[bytes, Trace]) -> tuple[bytes, Trace]:
        """Record again if that would be more exact, and return the better recording. A script runs only once."""
        run, request = recorded[1].capture.run, self.request
        if isinstance(request, ScriptRequest):
            return recorded
        if run.source == "images" and run.gap("recorder"):
            return self.again(
                recorded, "Recording again with Julia's log, as the full recorder did not load."
            )
        if run.source == "images" and (gap := run.gap("graph")):
            why = f"reading the package images failed ({first_line(gap.reason).rstrip('.')})"
            write_settings(self.folder.path, LogFallback(why))
            return self.again(recorded, f"Recording again with Julia's log, as {why}.")
        # The check beforehand misses an extension that only this mix of packages triggers.
        if run.precompiled and request.code is None and request.workload is None:
            note = "Julia precompiled during the recording, which moves the counts. Recording again."
            return self.again(recorded, note)
        return recorded

    def timed(self, recorded: tuple[bytes, Trace]) -> tuple[bytes, Trace]:
        request, capture = self.request, recorded[1].capture
        if not timing.is_wanted(request, capture, self.folder, self.runner):
            return recorded
        script = _text(request.script) if isinstance(request, ScriptRequest) else None
        job = CommandWords(tuple(map(_text, request.again())), script, ("",) * len(request.arguments))
        capture = replace(capture, job=job)
        if script and capture.workload and (code := self.folder.exit_code()):
            error = f"It exited with code {code}. {capture.workload.error or ''}".strip()
            capture = replace(capture, workload=replace(capture.workload, error=error))
        try:
            startup = timing.load_times(
                request, capture, self.folder, self.julia, self.runner, self.environment
            )
            capture = replace(capture, startup=startup)
        except JuliaError as error:
            run = replace(
                capture.run, missing=(*capture.run.missing, Gap("startup", self.runner.for_result(error)))
            )
            capture = replace(capture, run=run)
        except KeyboardInterrupt:
            raise Interrupted(file.encode(capture)) from None
        recorded[1].capture = capture
        return file.encode(capture), recorded[1]

    def again(self, first: tuple[bytes, Trace], note: str) -> tuple[bytes, Trace]:
        """Return a second recording, or the first one if the second fails."""
        if self.runner.remaining() == 0:
            return first
        self.runner.progress.note(note)
        try:
            return self.record()
        except JuliaError:
            return first
        except KeyboardInterrupt as interrupt:
            raise interrupt if isinstance(interrupt, Interrupted) else Interrupted(first[0]) from None

    def record(self) -> tuple[bytes, Trace]:
        result, runner = self.folder.capture, self.runner
        result.unlink(missing_ok=True)
        phases = Phases(self.folder.phases, runner, self.request.site_seconds)
        try:
            outcome = self._run(phases)
            if not result.exists():
                raise failure.of(outcome, self.folder.path, runner.phase)
            if outcome.overdue and phases.current == "done":
                runner.progress.note(
                    "An atexit hook did not return, so Julia was ended. The recording is whole."
                )
            out_of_time = outcome.overdue and phases.current == "sites"
            ending = failure.of(outcome, self.folder.path, runner.phase)
            runner.error_message = failure.message(self.folder.path) or (
                ending.said if outcome.status else ""
            )
            return self._take(None if out_of_time else ending.reason)
        except TimedOut:
            if not result.exists():
                raise
            return self._take(f"The --timeout of {runner.timeout:g} s ran out.")
        except KeyboardInterrupt:
            with undisturbed():
                if not result.exists():
                    raise
                raise Interrupted(self._take("The run was interrupted.")[0]) from None

    def _take(self, ending: str | None) -> tuple[bytes, Trace]:
        text = self.folder.capture.read_bytes()
        whole = file.decode(text, "The new capture")
        capture = _ended(whole, ending)
        return file.packed(text) if capture is whole else file.encode(capture), log.parse(capture)

    def _prepare(self) -> None:
        if not self.is_prepared:
            self.environment, survey = prepare(
                self.request, self.folder, self.julia, self.runner, self.environment
            )
            self.is_prepared, self.active_project = True, survey.project
        self._announce()

    def _announce(self) -> None:
        failure.forget(self.folder.path)
        self.runner.begin(f"Starting Julia {self.julia.version}")

    def _variables(self) -> dict[str, str]:
        return self.environment.variables_for(self.folder.path)

    def _run(self, phases: Phases) -> EndedProcess:
        if self.request.engine == "juliacall":
            self._prepare()
            # juliacall wants a project that exists, as a path.
            active = Path(self.active_project or "")
            return _run_bridge(
                active if active.is_file() else self.folder.path,
                self.julia,
                self.runner,
                self._variables(),
                phases,
            )
        if isinstance(self.request, ScriptRequest):
            self._prepare()
            self._check_flags()
            self.streams.folder = self.folder.path
            words = [*self.flags, "-L", job_file("script"), self.request.script, *self.request.arguments]
            return self.julia.start(
                self.runner,
                words,
                self.environment.project,
                self._variables(),
                phases.is_overdue,
                self.streams,
            )
        return self._run_driver(phases)

    def _check_flags(self) -> None:
        """Refuse flags with which Julia cannot take -L.

        Julia 1.12 fails if it is given both -p and -L, before it comes to the script.
        """
        if not self.julia.flags:
            return
        (empty := self.folder.path / "empty.jl").touch()
        quiet = dataclasses.replace(self.runner, progress=Progress())
        if self.julia.start(quiet, ["-L", str(empty), "-e", "0"], self.environment.project, {}).status:
            raise InputError(
                f"Julia {self.julia.version} fails if it is given -L with {' '.join(self.julia.flags)}, as a recorded script is.",
                "If that flag starts workers, leave it out, and call addprocs in the script.",
            )

    def _kept_sites(self) -> Path | None:
        """Return the file for this request's call sites. Julia checks what is in it, so the name proves nothing."""
        request = self.request
        names = (
            self.julia.executable,
            self.environment.project,
            request.preload,
            request.packages,
            request.mine,
        )
        return kept.file_for("sites", repr((names, type(request).__name__)).encode(errors="replace"))

    def _run_driver(self, phases: Phases) -> EndedProcess:
        """Run record.jl.

        The packages are usually precompiled, and Julia can tell that by itself. Only otherwise does another
        process check and precompile them first.
        """
        if not (may_skip_preparing(self.request) and versions.tells_what_is_precompiled(self.julia.version)):
            self._prepare()
        else:
            self._announce()
        # A workload is timed with Julia's garbage collector as it is.
        tunes_gc = self.request.workload is None and versions.lists_edges(self.julia.version)
        has_ballast = tunes_gc and self.request.site_seconds > 0
        write_settings(
            self.folder.path, DriverSettings(not self.is_prepared, has_ballast, self._kept_sites())
        )
        variables = (_gc_threads() if tunes_gc else {}) | self._variables()
        project = self.environment.project
        outcome = self.julia.run(self.runner, job_file("record"), project, variables, phases.is_overdue)
        if phases.current != "check" or self.is_prepared:
            return outcome
        self._prepare()
        return self._run_driver(phases)


def _gc_threads() -> dict[str, str]:
    """Return the variable that gives the garbage collector a second thread, which halves its pauses.

    Without it, recording two large packages takes 4% to 8% longer. The user's own variable or flag takes precedence.
    """
    name = "JULIA_NUM_GC_THREADS"
    return {name: "2"} if name not in os.environ and (os.cpu_count() or 1) > 1 else {}


def _text(word: str) -> str:
    """Return a word of a command line as text that can be saved. It may hold bytes that are not UTF-8."""
    return os.fsencode(word).decode(errors="backslashreplace")


def _ended(capture: Capture, ending: str | None) -> Capture:
    """Give `ending` as the reason for each stage that a capture lacks.

    None means that the search for call sites had had its time.
    """
    run = capture.run
    if not any(gap.cut_short for gap in run.missing):
        return capture
    if ending is None:
        run = replace(
            run, sites="out_of_time", missing=tuple(gap for gap in run.missing if not gap.cut_short)
        )
    else:
        run = replace(
            run, missing=tuple(replace(gap, reason=ending) if gap.cut_short else gap for gap in run.missing)
        )
    return replace(capture, run=run)


def _run_bridge(
    project: Path, julia: Julia, runner: Runner, variables: dict[str, str], phases: Phases
) -> EndedProcess:
    options = {
        "PYTHON_JULIACALL_EXE": str(julia.executable),
        "PYTHON_JULIACALL_PROJECT": str(project),
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",
        **bridge.variables(julia.flags),
    }
    worker, script = Path(__file__).with_name("worker.py"), job_file("record")
    return runner.run(
        [sys.executable, "-P", str(worker), script],
        julia.variables() | variables | options,
        is_overdue=phases.is_overdue,
    )
