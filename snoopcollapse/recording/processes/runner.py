"""Run a child process, with its output relayed and a time limit, and leave nothing of it behind."""

import contextlib
import os
import re
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from snoopcollapse.errors import JuliaError, SnoopCollapseError
from snoopcollapse.recording.processes import guard
from snoopcollapse.recording.processes.family import ProcessFamily, ask_to_end, start
from snoopcollapse.recording.processes.precompiling import FOLDER_VARIABLE, PrecompileProgress
from snoopcollapse.recording.processes.streams import ScriptStreams
from snoopcollapse.text import without_colour

# These are the seconds between looks at a running child, and at the processes that it has started.
_GLANCE, _CENSUS = 0.02, 0.5


class Progress:
    """Receives word of what a recording is doing. This base class shows nothing."""

    shows_output = False

    def pause(self) -> None:
        """Leave the terminal to the user's script, until the next phase."""

    def phase(self, name: str) -> None:
        """Show that a new step has begun."""

    def detail(self, text: str) -> None:
        """Show what the step is doing just now, if that is known. This is called twice a second."""

    def note(self, text: str) -> None:
        """Show something that the user should know."""

    def output(self, line: str) -> None:
        """Show a line that Julia or a package printed."""

    def script_output(self, chunk: bytes) -> None:
        """Show what the user's script printed, as it came."""

    def ask(self, question: str) -> bool:
        """Ask a question, and return whether a user at a terminal says yes."""
        return False


@dataclass(frozen=True)
class EndedProcess:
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
    # The message of the error that the last recording's code threw.
    error_message: str = ""
    # This removes the job's temporary files when it ends.
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _hides_output: bool = False
    _began: float = field(default_factory=time.monotonic)

    def with_cause(self, said: str) -> str:
        """Return what Julia `said` on one line, with its cause.

        Where a package fails to precompile, Julia prints the cause and throws an error that only says that it
        failed.
        """
        text = " ".join(said.split())
        printed = [line for line in self.errors if "precompile" not in line]
        return (
            f"{printed[-1]} ({text[:60].partition(' [')[0]})" if printed and "to precompile" in text else text
        )[:400]

    def for_result(self, error: SnoopCollapseError) -> str:
        """Return an error as one line that may be saved. What Julia said goes to the terminal instead."""
        if error.said:
            self.progress.note(self.with_cause(error.said))
        return " ".join(getattr(error, "reason", error.message).split())[:300]

    @contextlib.contextmanager
    def hiding_output(self, is_hidden: bool) -> Iterator[None]:
        """Hide the output of the processes in this block.

        A workload that runs many times would bury the progress under it.
        """
        self._hides_output, before = is_hidden, self._hides_output
        try:
            yield
        finally:
            self._hides_output = before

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
    ) -> EndedProcess:
        """Run a command to its end, or until `is_overdue` is true. That is asked often, and once more at the end.

        A user's script has `streams`. Any other child's output is relayed, unless a `stdout` is given.
        """
        precompiling = PrecompileProgress(variables.get(FOLDER_VARIABLE))
        last_lines: deque[str] = deque(maxlen=200)
        opened = (
            streams.opened(self.progress.script_output, self.progress.shows_output)
            if streams
            else self._relayed(last_lines, quiet or self._hides_output, stdout)
        )
        with opened as descriptors:
            family = ProcessFamily()
            try:
                environment = {**os.environ, **variables, guard.MARK: family.mark}
                child = start(command, environment, *descriptors, keeps_terminal=streams is not None)
            except OSError as error:
                family.end()
                raise JuliaError(
                    f"Cannot run {command[0]}: {error.strerror}.", "Name a working one with --julia."
                ) from error
            try:
                if streams:
                    overdue = self._wait_for_script(child, family, precompiling, is_overdue, streams)
                else:
                    overdue = self._wait(child, family, precompiling, is_overdue)
                ended = time.perf_counter()
            finally:
                with undisturbed():
                    if child.poll() is None:
                        family.count(child.pid)
                        child.kill()
                    child.wait()
                    family.end()
        return EndedProcess(child.returncode, list(last_lines), overdue, ended)

    @contextlib.contextmanager
    def _relayed(
        self, last_lines: deque[str], quiet: bool, stdout: int | None
    ) -> Iterator[tuple[int | None, int, int]]:
        """Give the stdin, stdout and stderr for a child that reads nothing, and whose output is passed on line by
        line.
        """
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
        family: ProcessFamily,
        precompiling: PrecompileProgress,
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

    def _wait_for_script(
        self,
        child: "subprocess.Popen[bytes]",
        family: ProcessFamily,
        precompiling: PrecompileProgress,
        is_overdue: Callable[[], bool],
        streams: ScriptStreams,
    ) -> bool:
        """Wait for a user's script.

        If it ends by itself, the processes that it has started go on. Otherwise Julia is asked to end before it is
        killed.
        """

        def follow() -> bool:
            has_had_its_time = is_overdue()
            if streams.has_ended():
                family.release()
            else:
                self.progress.pause()
            return has_had_its_time

        was_ctrl_c = False
        try:
            overdue = self._wait(child, family, precompiling, follow)
            family.release()
            return overdue
        except KeyboardInterrupt as interrupt:
            was_ctrl_c = not interrupt.args and not streams.has_ended()
            raise
        finally:
            if child.poll() is None:
                streams.stop()
                ask_to_end(child, was_ctrl_c)

    def _relay(self, stream: IO[bytes], last_lines: deque[str], quiet: bool) -> None:
        with stream:
            while raw := stream.readline(2**16):
                if text := without_colour(raw.decode(errors="replace").rstrip("\r\n")):
                    last_lines.append(text)
                    if error := re.match(r"ERROR: (?:LoadError: )*(.+)", text):
                        self.errors.append(error[1])
                    if not quiet:
                        self.progress.output(text)
