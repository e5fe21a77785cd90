"""Follow the phases of a Julia job, and tell when one has had its time."""

import time
from pathlib import Path

from snoopcollapse.recording.processes.runner import Runner

_NAMES = {
    "precompile": "Precompiling",
    "census": "Precompiling the census, once for this Julia",
    "code": "Running the code",
    "script": "Running the script",
    "capture": "Writing the capture",
    "graph": "Reading the backedges",
    "workload": "Running the workload",
    "sites": "Finding call sites",
    "done": "Exiting Julia",
}
# These are the seconds allowed for the inference that is under way when the time for call sites is up, and for
# `atexit` hooks.
_LAST_INFERENCE, _EXIT_HOOKS = 1.0, 3.0


def _in_words(phase: str) -> str:
    verb, _, name = phase.partition(" ")
    return f"{'Loading' if verb == 'load' else 'Precompiling'} {name}"


class Phases:
    """Reads the file to which a job adds a line for each phase.

    It is a file because the user's code may close or redirect the streams.
    """

    def __init__(self, file: Path, runner: Runner, site_seconds: float = 0) -> None:
        self._file, self._runner = file, runner
        self._file.write_bytes(b"")
        self._limits = {"sites": site_seconds + _LAST_INFERENCE, "done": _EXIT_HOOKS}
        self._seen, self._began = 0, time.monotonic()
        self.current = ""

    def is_overdue(self) -> bool:
        """Show any new phases as progress, and return whether the present one has had its time."""
        lines = self._file.read_text("utf-8", "replace").split("\n")[:-1]
        for phase in lines[self._seen :]:
            self.current, self._began = phase, time.monotonic()
            if phase != "check":  # which only asks us to begin a phase of our own
                self._runner.begin(_NAMES.get(phase) or _in_words(phase))
        self._seen = len(lines)
        return time.monotonic() - self._began > self._limits.get(self.current, float("inf"))
