"""Julia's own reason for ending badly, in a few lines."""

import re
import signal
from pathlib import Path

from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes.runner import Outcome
from snoopcollapse.text import brief

# What Julia, LLVM and the system say. Linux kills a process that takes too much.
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
    """Julia did not get through a step."""

    def __init__(self, reason: str, step: str) -> None:
        super().__init__(f"Julia failed at: {step}.\n{reason}", _next_step(reason))
        self.reason = reason


def reason(outcome: Outcome, folder: Path) -> str:
    """What our script wrote down, else the last error printed, else how the process ended."""
    failure = folder / "failure"
    if failure.exists() and (text := failure.read_text("utf-8", "replace")).strip():
        return brief(text)
    errors = [line for line in outcome.last_lines if line.startswith("ERROR:") or _NO_MEMORY.search(line)]
    if outcome.status < 0:
        ending = f"Julia was ended by a signal: {signal.strsignal(-outcome.status)}."
    else:
        ending = f"Julia exited with code {outcome.status}."
    return "\n".join([ending, *errors[-1:]])


def forget(folder: Path) -> None:
    (folder / "failure").unlink(missing_ok=True)
