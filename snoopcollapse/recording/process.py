"""Running a child process: its output, its time limit, and leaving nothing of it behind."""

import contextlib
import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO

import psutil

from snoopcollapse.errors import JuliaError
from snoopcollapse.text import without_colour

_MARKER = "\x1esnoopcollapse:"
_PHASES = {
    "precompile": "Precompiling",
    "code": "Running the code",
    "capture": "Writing the capture",
    "workload": "Running the workload",
    "sites": "Finding call sites",
}


class Progress:
    """Hears what a recording is doing. This one stays silent."""

    def phase(self, name: str) -> None:
        """A new step has begun."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    def output(self, line: str) -> None:
        """A line that Julia or a package printed."""


@dataclass(frozen=True)
class Outcome:
    status: int
    last_lines: list[str]


@dataclass
class Runner:
    """Runs the processes of one job, which share its progress and its time limit."""

    progress: Progress = field(default_factory=Progress)
    timeout: float | None = None
    phase: str = "Starting"
    _began: float = field(default_factory=time.monotonic)

    def begin(self, phase: str) -> None:
        self.phase = phase
        self.progress.phase(phase)

    def remaining(self) -> float | None:
        return None if self.timeout is None else max(self._began + self.timeout - time.monotonic(), 0)

    def timed_out(self) -> JuliaError:
        return JuliaError(
            f"Stopped after {self.timeout:g} s, at: {self.phase}.",
            "Give a longer --timeout. What was precompiled is kept, so the next run gets further.",
        )

    def run(self, command: Sequence[str], variables: Mapping[str, str], quiet: bool = False) -> Outcome:
        # Every descendant inherits the mark, so it is found even after its parent has gone.
        mark = os.urandom(8).hex()
        try:
            child = subprocess.Popen(
                command,
                env={**os.environ, **variables, "SNOOPCOLLAPSE_JOB": mark},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C reaches only us, so Julia prints no stack trace
            )
        except OSError as error:
            raise JuliaError(
                f"Cannot run {command[0]}: {error.strerror}.", "Name a working one with --julia."
            ) from error
        last_lines: deque[str] = deque(maxlen=200)
        reader = threading.Thread(target=self._relay, args=(child.stdout, last_lines, quiet), daemon=True)
        try:
            reader.start()
            child.wait(self.remaining())
        except subprocess.TimeoutExpired:
            raise self.timed_out() from None
        finally:
            child.kill()
            child.wait()
            _kill_marked(mark)
            reader.join(2)
        return Outcome(child.returncode, list(last_lines))

    def _relay(self, stream: IO[bytes], last_lines: deque[str], quiet: bool) -> None:
        with stream:
            while raw := stream.readline(2**16):
                text, marked, phase = raw.decode(errors="replace").rstrip("\r\n").partition(_MARKER)
                if text := without_colour(text):
                    last_lines.append(text)
                    if not quiet:
                        with contextlib.suppress(OSError):  # keep reading, or Julia would block
                            self.progress.output(text)
                if marked:
                    with contextlib.suppress(OSError):
                        self.begin(_PHASES.get(phase) or phase.replace("load ", "Loading ", 1))


def _kill_marked(mark: str) -> None:
    """Julia detaches its precompile workers, so a process group would miss them."""
    for _ in range(5):  # one may start another while we look
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get("SNOOPCOLLAPSE_JOB") == mark:
                    process.kill()
                    found.append(process)
        if not found:
            return
        psutil.wait_procs(found, timeout=0.3)
