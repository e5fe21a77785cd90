"""Find Julia's own reason for ending badly, and put it in a few lines."""

import re
import signal
from pathlib import Path

from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes.runner import EndedProcess
from snoopcollapse.text import brief

# This matches what Julia, LLVM and the system say when memory runs out. Linux kills a process that takes too
# much.
_NO_MEMORY = re.compile(
    r"(?i)out ?of ?memory|bad_alloc|ENOMEM|(?:cannot|could not) allocate|not enough memory|signal: Killed"
)


def _next_step(reason: str) -> str:
    if _NO_MEMORY.search(reason):
        return (
            "Julia seems to have run out of memory. Free some, raise the limit on it, or load fewer packages."
        )
    return "Check that the same step works in plain `julia`, and that the disk has room. Julia's output is above."


class Failed(JuliaError):
    """Julia did not get through a step.

    The `reason` holds none of the user's data and may be saved. What Julia `said` may hold some, and is only for
    the terminal.
    """

    def __init__(self, reason: str, step: str, said: str = "") -> None:
        super().__init__(f"Julia failed at: {step}.\n{reason}", _next_step(f"{reason} {said}"), said)
        self.reason = reason


def message(folder: Path) -> str:
    """Return the message of the error that a job or the recorded code threw, if there was one."""
    file = folder / "message"
    return brief(file.read_text("utf-8", "replace")) if file.exists() else ""


def of(outcome: EndedProcess, folder: Path, step: str) -> Failed:
    """Make the error for a Julia that ended badly.

    It has what our job wrote down, or else how the process ended and the last error that it printed.
    """
    failure = folder / "failure"
    if failure.exists() and (text := failure.read_text("utf-8", "replace")).strip():
        return Failed(text, step, message(folder))
    errors = [line for line in outcome.last_lines if line.startswith("ERROR:") or _NO_MEMORY.search(line)]
    if outcome.status < 0:
        ending = f"Julia was ended by a signal: {signal.strsignal(-outcome.status)}."
    else:
        ending = f"Julia exited with code {outcome.status}."
    return Failed(ending, step, "".join(errors[-1:]))


def forget(folder: Path) -> None:
    for name in ("failure", "message"):
        (folder / name).unlink(missing_ok=True)
