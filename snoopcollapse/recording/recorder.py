"""One recording in a fresh process, which runs julia/scripts/record.jl, or script.jl and a script."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse.capture import file, log
from snoopcollapse.capture.schema import Capture, Gap, Job
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import Interrupted, JuliaError
from snoopcollapse.recording import arguments, bridge, failure, timing
from snoopcollapse.recording.environment import Environment, prepare
from snoopcollapse.recording.julia import Julia, script_path
from snoopcollapse.recording.phases import Phases
from snoopcollapse.recording.process import Outcome, Runner, TimedOut, undisturbed
from snoopcollapse.recording.request import Request
from snoopcollapse.recording.streams import ScriptStreams
from snoopcollapse.text import first_line


@dataclass
class Recorder:
    """One request, recorded into `folder`. `streams` and `flags` are for a script."""

    request: Request
    folder: Path
    julia: Julia
    runner: Runner
    environment: Environment
    is_prepared: bool = False
    streams: ScriptStreams = field(default_factory=ScriptStreams)
    flags: tuple[str, ...] = ()

    def checked(self, recorded: tuple[bytes, Trace]) -> tuple[bytes, Trace]:
        """Record again if that would be more exact. A script runs only once."""
        run, request = recorded[1].capture.run, self.request
        if request.script:
            return recorded
        if run.source == "images" and (gap := run.gap("graph")):
            why = f"reading the package images failed ({first_line(gap.reason).rstrip('.')})"
            (self.folder / "log").write_text(why, "utf-8")
            return self.again(recorded, f"Recording again with Julia's log, as {why}.")
        # An extension that only this mix of packages triggers escapes the check beforehand.
        if run.precompiled and request.code is None and request.workload is None:
            note = "Julia precompiled during the recording, which moves the counts. Recording again."
            return self.again(recorded, note)
        return recorded

    def timed(self, recorded: tuple[bytes, Trace]) -> tuple[bytes, Trace]:
        request, capture = self.request, recorded[1].capture
        if not (timing.is_wanted(request, capture, self.folder) or request.script):
            return recorded
        job = Job(
            tuple(map(_text, request.again())),
            request.script and _text(request.script),
            ("",) * len(request.arguments),
        )
        capture = replace(capture, job=job)
        if request.script and capture.workload and (code := self.exit_code()):
            # An error's message may well quote an argument.
            printed = f" {self.runner.errors[-1]}" if self.runner.errors and not request.arguments else ""
            capture = replace(
                capture, workload=replace(capture.workload, error=f"It exited with code {code}.{printed}")
            )
        try:
            startup = timing.startup(request, capture, self.folder, self.julia, self.runner, self.environment)
            capture = replace(capture, startup=startup)
        except JuliaError as error:
            run = replace(capture.run, missing=(*capture.run.missing, Gap("startup", error.message)))
            capture = replace(capture, run=run)
        except KeyboardInterrupt:
            raise Interrupted(file.encode(capture)) from None
        recorded[1].capture = capture
        return file.encode(capture), recorded[1]

    def exit_code(self) -> int:
        """The script's."""
        return int((self.folder / "exit_code").read_bytes())

    def again(self, first: tuple[bytes, Trace], note: str) -> tuple[bytes, Trace]:
        """A second recording, or the first if the second gives nothing."""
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
        result, runner = self.folder / "capture", self.runner
        result.unlink(missing_ok=True)
        phases = Phases(self.folder / "phases", runner, self.request.site_seconds)
        try:
            outcome = self._run(phases)
            if not result.exists():
                raise failure.failed(outcome, self.folder, runner)
            if outcome.overdue and phases.current == "done":
                runner.progress.note(
                    "An atexit hook did not return, so Julia was ended. The recording is whole."
                )
            out_of_time = outcome.overdue and phases.current == "sites"
            return self._take(None if out_of_time else failure.reason(outcome, self.folder))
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
        text = (self.folder / "capture").read_bytes()
        whole = file.decode(text, "The new capture")
        capture = arguments.hidden_in(_ended(whole, ending), self.request.arguments)
        return file.packed(text) if capture is whole else file.encode(capture), log.parse(capture)

    def _prepare(self) -> None:
        if not self.is_prepared:
            self.environment = prepare(self.request, self.folder, self.julia, self.runner, self.environment)
            self.is_prepared = True
        (self.folder / "failure").unlink(missing_ok=True)
        self.runner.begin(f"Starting Julia {self.julia.version}")

    def _variables(self) -> dict[str, str]:
        return self.environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(self.folder)}

    def _run(self, phases: Phases) -> Outcome:
        if self.request.engine == "juliacall":
            self._prepare()
            return _run_bridge(self.folder, self.julia, self.runner, self._variables(), phases)
        if script := self.request.script:
            self._prepare()
            self.runner.errors.clear()
            words = [*self.flags, "-L", script_path("script.jl"), script, *self.request.arguments]
            return self.julia.start(
                self.runner,
                words,
                self.environment.project,
                self._variables(),
                phases.is_overdue,
                self.streams,
            )
        # Julia starts while the packages are being checked, and waits for as long as this file is there.
        gate, started_in = self.folder / "wait", self.environment
        gate.touch()

        def is_overdue() -> bool:
            if gate.exists():
                self._prepare()
                if self.environment != started_in:
                    return True
                gate.unlink()
            return phases.is_overdue()

        outcome = self.julia.run(self.runner, "record.jl", started_in.project, self._variables(), is_overdue)
        return outcome if self.environment == started_in else self._run(phases)


def _text(word: str) -> str:
    """A word of a command line may hold bytes that are not UTF-8."""
    return os.fsencode(word).decode(errors="backslashreplace")


def _ended(capture: Capture, ending: str | None) -> Capture:
    """The stages that it lacks get `ending` as their reason: None if the search had its time."""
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
    folder: Path, julia: Julia, runner: Runner, variables: dict[str, str], phases: Phases
) -> Outcome:
    # juliacall wants a project that exists, as a path; prepare.jl has written down the active one.
    active = Path((folder / "active_project").read_text("utf-8", "surrogateescape"))
    options = {
        "PYTHON_JULIACALL_EXE": str(julia.executable),
        "PYTHON_JULIACALL_PROJECT": str(active if active.is_file() else folder),
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",
        **bridge.variables(julia.flags),
    }
    worker, script = Path(__file__).with_name("worker.py"), script_path("record.jl")
    return runner.run(
        [sys.executable, "-P", str(worker), script],
        julia.variables() | variables | options,
        is_overdue=phases.is_overdue,
    )
