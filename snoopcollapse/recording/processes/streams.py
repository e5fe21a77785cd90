"""Connect the input and output of a user's script.

The script gets a terminal if we have one. Its output is read at once, so that it never waits for us.
"""

import os
import select
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

_CHUNK = 2**20
# A read of fewer bytes than this is followed by a pause. Waking for every line would slow the script's writes.
_TRICKLE, _PAUSE = 2**10, 0.0002


def _channel() -> tuple[int, int]:
    """Open a terminal like ours, or a pipe if we have none, and return its two ends."""
    ours = next((descriptor for descriptor in (1, 2) if os.isatty(descriptor)), None)
    if ours is None or sys.platform == "win32":
        return os.pipe()
    import termios

    reading, writing = os.openpty()
    termios.tcsetwinsize(writing, termios.tcgetwinsize(ours))
    modes = termios.tcgetattr(writing)
    modes[1] &= ~termios.OPOST  # our own terminal adds the carriage returns
    termios.tcsetattr(writing, termios.TCSANOW, modes)
    return reading, writing


@dataclass
class KeptInput:
    """Keeps our own input, so that several runs can read it.

    It is read only as fast as a script takes it, since it may never end.
    """

    _chunks: list[bytes] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def _chunk(self, number: int) -> bytes:
        if number >= len(self._chunks):
            with self._lock:
                if number >= len(self._chunks):
                    try:
                        self._chunks.append(os.read(0, _CHUNK))
                    except OSError:  # we have no input
                        self._chunks.append(b"")
        return self._chunks[number]

    def feed(self, descriptor: int) -> None:
        number = 0
        with suppress(OSError), os.fdopen(descriptor, "wb") as stream:  # a script need not read it all
            while chunk := self._chunk(number):
                stream.write(chunk)
                stream.flush()
                number += 1


_COPY = """
import os
try:
    while chunk := os.read(0, 65536):
        os.write(1, chunk)
except OSError:
    pass
"""


def _is_still_open(reading: int) -> bool:
    """Return whether some process can still write to this pipe or terminal. Windows does not say."""
    if sys.platform == "win32":
        return False
    poll = select.poll()
    poll.register(reading, select.POLLIN)
    return not any(events & select.POLLHUP for _, events in poll.poll(0))


def _keep_reading(reading: int, is_shown: bool) -> None:
    """Start a process that goes on reading a stream after we have ended.

    Without it, a job that a script left running would die at its next line of output.
    """
    output = 2 if is_shown else subprocess.DEVNULL
    command = [sys.executable, "-I", "-S", "-c", _COPY]
    reader = subprocess.Popen(
        command, stdin=reading, stdout=output, stderr=subprocess.DEVNULL, start_new_session=True
    )
    threading.Thread(target=reader.wait, daemon=True).start()


@dataclass
class ScriptStreams:
    """The streams of one run of a script."""

    # If this is None, the run reads our own input directly.
    kept: KeptInput | None = None
    # The checksum of what the script wrote to stdout.
    checksum: int = 0
    # For a run that is recorded: the folder in which julia/jobs/script.jl and we leave word for each other.
    folder: Path | None = None
    _is_muted: bool = False

    def has_ended(self) -> bool:
        """Return whether the script has ended by itself, so that Julia is now writing the capture."""
        return self.folder is not None and (self.folder / "exit_code").exists()

    def stop(self) -> None:
        """Prepare for telling Julia to end.

        It begins no further stage of the capture, and its complaints about one are not shown.
        """
        self._is_muted = self.has_ended()
        if self.folder:
            (self.folder / "stop").touch()

    @contextmanager
    def opened(self, show: Callable[[bytes], None], is_shown: bool) -> Iterator[tuple[int | None, int, int]]:
        """Give the child's stdin, stdout and stderr."""

        def read(descriptor: int, is_stdout: bool) -> None:
            with suppress(OSError), os.fdopen(descriptor, "rb", 0) as stream:  # a terminal ends with an error
                while chunk := stream.read(_CHUNK):
                    self.checksum = zlib.crc32(chunk, self.checksum) if is_stdout else self.checksum
                    if not self._is_muted:
                        show(chunk)
                    if len(chunk) < _TRICKLE:
                        time.sleep(_PAUSE)

        @contextmanager
        def output(is_stdout: bool) -> Iterator[int]:
            reading, writing = _channel()
            reader = threading.Thread(target=read, args=(os.dup(reading), is_stdout), daemon=True)
            reader.start()
            try:
                yield writing
            finally:
                os.close(writing)
                if _is_still_open(reading):
                    reader.join(0.2)
                    _keep_reading(reading, is_shown)
                else:
                    reader.join(2)
                os.close(reading)

        with ExitStack() as stack:
            stdin = None
            if self.kept and not os.isatty(0):  # from a terminal each run reads for itself
                stdin, feeding = os.pipe()
                threading.Thread(target=self.kept.feed, args=(feeding,), daemon=True).start()
                stack.callback(os.close, stdin)
            yield stdin, stack.enter_context(output(True)), stack.enter_context(output(False))
