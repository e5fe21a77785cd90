"""Start a child process, and end it together with all that it has started."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

import psutil

from snoopcollapse.recording.processes import guard

# A script gets this many seconds to end after Ctrl-C, as it may be saving its work. Julia gets the second figure
# to end otherwise.
_AFTER_INTERRUPT, _OTHERWISE = 60, 5


def start(
    command: Sequence[str],
    env: Mapping[str, str],
    stdin: int | None,
    stdout: int,
    stderr: int = subprocess.STDOUT,
    keeps_terminal: bool = False,
) -> "subprocess.Popen[bytes]":
    """Start a child process.

    Our own processes are out of the terminal's reach, so that Ctrl-C is for us alone. A user's script
    `keeps_terminal`.
    """
    return subprocess.Popen(
        command,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        bufsize=0 if stdin == subprocess.PIPE else -1,
        start_new_session=not keeps_terminal,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # Windows has no sessions
    )


class ProcessFamily:
    """A child process and all the processes that it starts. A guard process ends them if we cannot."""

    def __init__(self) -> None:
        self.mark = os.urandom(8).hex()
        self.members: set[psutil.Process] = set()
        command = [sys.executable, "-P", "-S", guard.__file__, self.mark]
        self._guard = start(command, os.environ, subprocess.PIPE, subprocess.DEVNULL)

    def count(self, child: int) -> set[psutil.Process]:
        """Return the processes that run now, and tell the guard of any new ones."""
        running: set[psutil.Process] = set()
        with contextlib.suppress(psutil.Error, OSError):
            parent = psutil.Process(child)
            running = {parent, *guard.descendants(parent)}
            for process in running - self.members:
                self.members.add(process)
                if self._guard.stdin and not self._guard.stdin.closed:
                    self._guard.stdin.write(f"{process.pid} {process.create_time()}\n".encode())
        return running

    def end(self) -> None:
        if self._guard.returncode is None:
            guard.end_all(self.mark, self.members)
        self.release()

    def release(self) -> None:
        """Let all the processes go on without us, as those that a script has started do when it ends."""
        if self._guard.returncode is None:
            with self._guard:
                self._guard.kill()


def _is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", 0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def ask_to_end(child: "subprocess.Popen[bytes]", was_ctrl_c: bool) -> None:
    """Have the Julia that runs a user's script exit as it would without us, which flushes and closes its files.

    A second Ctrl-C ends the wait.
    """
    if sys.platform == "win32":
        return
    if not (was_ctrl_c and _is_in_foreground()):  # or else the terminal has told it too
        child.send_signal(signal.SIGINT if was_ctrl_c else signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        child.wait(_AFTER_INTERRUPT if was_ctrl_c else _OTHERWISE)
