"""Running a child process: its output, its time limit, and leaving nothing of it behind."""

import contextlib
import io
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes import guard
from snoopcollapse.recording.processes.precompiling import FOLDER_VARIABLE, Precompiling
from snoopcollapse.recording.processes.streams import ScriptStreams
from snoopcollapse.text import without_colour

# Seconds between looks at a running child, and at the processes that it has started.
_GLANCE, _CENSUS = 0.02, 0.5


class Progress:
    """Hears what a recording is doing. This one stays silent."""

    def phase(self, name: str) -> None:
        """A new step has begun."""

    def detail(self, text: str) -> None:
        """What the step is doing just now, if that is known. This comes twice a second."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    def output(self, line: str) -> None:
        """A line that Julia or a package printed."""

    def script_output(self, chunk: bytes) -> None:
        """What the user's script printed, as it came."""

    def ask(self, question: str) -> bool:
        """Whether a user at a terminal says yes."""
        return False


@dataclass(frozen=True)
class Outcome:
    status: int
    last_lines: list[str]
    overdue: bool = False
    ended: float = 0  # by time.perf_counter


class TimedOut(JuliaError):
    """The job's time limit has passed."""


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Ignore further requests to stop, while we are stopping."""
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    for number in handlers:
        signal.signal(number, lambda *_: None)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _start(
    command: Sequence[str],
    env: Mapping[str, str],
    stdin: int | None,
    stdout: int,
    stderr: int = subprocess.STDOUT,
) -> "subprocess.Popen[bytes]":
    """Out of the terminal's reach: Ctrl-C is for us alone, so Julia prints no stack trace."""
    return subprocess.Popen(
        command,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        bufsize=0 if stdin == subprocess.PIPE else -1,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # Windows has no sessions
    )


class _Family:
    """A child and all that it starts. A guard process ends them if we cannot."""

    def __init__(self) -> None:
        self.mark = os.urandom(8).hex()
        self.members: set[psutil.Process] = set()
        command = [sys.executable, "-P", "-S", guard.__file__, self.mark]
        self._guard = _start(command, os.environ, subprocess.PIPE, subprocess.DEVNULL)

    def count(self, child: int) -> set[psutil.Process]:
        """Those that run now."""
        running: set[psutil.Process] = set()
        with contextlib.suppress(psutil.Error, OSError):
            parent = psutil.Process(child)
            running = {parent, *guard.descendants(parent)}
            for process in running - self.members:
                self.members.add(process)
                if self._guard.stdin:
                    self._guard.stdin.write(f"{process.pid} {process.create_time()}\n".encode())
        return running

    def end(self) -> None:
        guard.end_all(self.mark, self.members)
        with self._guard:
            self._guard.kill()


@dataclass
class Runner:
    """Runs the processes of one job, which share its progress and its time limit."""

    progress: Progress = field(default_factory=Progress)
    timeout: float | None = None
    phase: str = "Starting"
    errors: deque[str] = field(default_factory=lambda: deque(maxlen=20))
    # The scratch environments that this job has resolved, each with the code that it was for.
    resolved: set[tuple[Path, str | None]] = field(default_factory=set)
    # How long the user's packages have been seen precompiling.
    precompile_seconds: float = 0
    _began: float = field(default_factory=time.monotonic)

    def with_cause(self, reason: str) -> str:
        """`reason` on one line. Where a package fails to precompile, Julia prints why and throws only that it did."""
        text = " ".join(reason.split())
        printed = [line for line in self.errors if "precompile" not in line]
        return (
            f"{printed[-1]} ({text[:60].partition(' [')[0]})" if printed and "to precompile" in text else text
        )[:400]

    def begin(self, phase: str) -> None:
        self.phase = phase
        self.progress.phase(phase)

    def remaining(self) -> float | None:
        return None if self.timeout is None else max(self._began + self.timeout - time.monotonic(), 0)

    def timed_out(self) -> TimedOut:
        return TimedOut(
            f"Stopped after {self.timeout:g} s, at: {self.phase}.",
            "Give a longer --timeout. What was precompiled is kept, so the next run gets further.",
        )

    def run(
        self,
        command: Sequence[str],
        variables: Mapping[str, str],
        quiet: bool = False,
        is_overdue: Callable[[], bool] = lambda: False,
        streams: ScriptStreams | None = None,
        stdout: int | None = None,
    ) -> Outcome:
        """Run to the end, or until `is_overdue`, which is asked often and once more at the end.

        A user's script has `streams`. Any other child's output is relayed, but for a `stdout` that is given.
        """
        precompiling = Precompiling(variables.get(FOLDER_VARIABLE))
        last_lines: deque[str] = deque(maxlen=200)
        opened = (
            streams.opened(self.progress.script_output)
            if streams
            else self._relayed(last_lines, quiet, stdout)
        )
        with opened as descriptors:
            family = _Family()
            try:
                child = _start(command, {**os.environ, **variables, guard.MARK: family.mark}, *descriptors)
            except OSError as error:
                family.end()
                raise JuliaError(
                    f"Cannot run {command[0]}: {error.strerror}.", "Name a working one with --julia."
                ) from error
            try:
                overdue, ended = self._wait(child, family, precompiling, is_overdue), time.perf_counter()
            finally:
                with undisturbed():
                    if child.poll() is None:
                        family.count(child.pid)
                        child.kill()
                    child.wait()
                    family.end()
        if streams:
            self._relay(io.BytesIO(streams.last_errors), last_lines, quiet=True)
        return Outcome(child.returncode, list(last_lines), overdue, ended)

    @contextlib.contextmanager
    def _relayed(
        self, last_lines: deque[str], quiet: bool, stdout: int | None
    ) -> Iterator[tuple[int | None, int, int]]:
        """The three streams of a child that reads nothing, and whose output is passed on line by line."""
        reading, writing = os.pipe()
        reader = threading.Thread(
            target=self._relay, args=(os.fdopen(reading, "rb"), last_lines, quiet), daemon=True
        )
        reader.start()
        try:
            yield subprocess.DEVNULL, stdout or writing, writing
        finally:
            with undisturbed():
                os.close(writing)
                reader.join(2)

    def _wait(
        self,
        child: "subprocess.Popen[bytes]",
        family: _Family,
        precompiling: Precompiling,
        is_overdue: Callable[[], bool],
    ) -> bool:
        # `wait` with a time limit only looks now and then, and so sees the end late.
        waiter = threading.Thread(target=child.wait, daemon=True)
        waiter.start()
        next_census = 0.0
        while True:
            if time.monotonic() > next_census:
                self.progress.detail(precompiling.status(family.count(child.pid)))
                self.precompile_seconds += _CENSUS * precompiling.is_users
                next_census = time.monotonic() + _CENSUS
            waiter.join(_GLANCE)
            has_ended, overdue = child.returncode is not None, is_overdue()
            if has_ended or overdue:
                return not has_ended
            if self.remaining() == 0:
                raise self.timed_out()

    def _relay(self, stream: IO[bytes], last_lines: deque[str], quiet: bool) -> None:
        with stream:
            while raw := stream.readline(2**16):
                if text := without_colour(raw.decode(errors="replace").rstrip("\r\n")):
                    last_lines.append(text)
                    if error := re.match(r"ERROR: (?:LoadError: )*(.+)", text):
                        self.errors.append(error[1])
                    if not quiet:
                        self.progress.output(text)
