"""The input and output of a user's script: a terminal if we have one, and read so that the script never waits for us."""

import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

_CHUNK, _KEPT_ERRORS = 2**20, 2**16
# A read of less than so many bytes is followed by a pause. Waking for every line would slow the script's writes.
_TRICKLE, _PAUSE = 2**10, 0.0002


def _channel() -> tuple[int, int]:
    """The two ends of a terminal like ours, or of a pipe if we have none."""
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
    """Our own input, for more than one run. It is read only as fast as a script takes it, since it may never end."""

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


@dataclass
class ScriptStreams:
    """For one run. It reads our own input, unless that is `kept` for another. `checksum` is of its stdout."""

    kept: KeptInput | None = None
    checksum: int = 0
    last_errors: bytes = b""

    def _note_output(self, chunk: bytes) -> None:
        self.checksum = zlib.crc32(chunk, self.checksum)

    def _note_errors(self, chunk: bytes) -> None:
        self.last_errors = (self.last_errors + chunk)[-_KEPT_ERRORS:]

    @contextmanager
    def opened(self, show: Callable[[bytes], None]) -> Iterator[tuple[int | None, int, int]]:
        """The child's stdin, stdout and stderr."""

        def read(descriptor: int, note: Callable[[bytes], None]) -> None:
            with suppress(OSError), os.fdopen(descriptor, "rb", 0) as stream:  # a terminal ends with an error
                while chunk := stream.read(_CHUNK):
                    note(chunk)
                    show(chunk)
                    if len(chunk) < _TRICKLE:
                        time.sleep(_PAUSE)

        with ExitStack() as stack:

            def output(note: Callable[[bytes], None]) -> int:
                reading, writing = _channel()
                reader = threading.Thread(target=read, args=(reading, note), daemon=True)
                reader.start()
                stack.callback(reader.join, 2)
                stack.callback(os.close, writing)
                return writing

            stdin = None
            if self.kept and not os.isatty(0):  # from a terminal each run reads for itself
                stdin, feeding = os.pipe()
                threading.Thread(target=self.kept.feed, args=(feeding,), daemon=True).start()
                stack.callback(os.close, stdin)
            yield stdin, output(self._note_output), output(self._note_errors)
