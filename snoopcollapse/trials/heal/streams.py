"""Giving two runs of a script the same input, and keeping what each prints."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from snoopcollapse.recording.process import Streams

_CHUNK, _KEPT_LINES = 2**16, 2000


def _without_numbers(line: bytes) -> bytes:
    """A time or a date is made of those."""
    return re.sub(rb" *-?\d[\d.]*(?:e[-+]?\d+)?", b"0", line)


@dataclass
class Printed:
    """A run's first lines, and checksums of all its output."""

    lines: list[bytes] = field(default_factory=list)
    exact: bytes = b""
    without_numbers: bytes = b""

    def read(self, descriptor: int) -> None:
        exact, loose = hashlib.sha256(), hashlib.sha256()
        with os.fdopen(descriptor, "rb") as stream:
            while line := stream.readline(_CHUNK):
                exact.update(line)
                loose.update(_without_numbers(line))
                if len(self.lines) < _KEPT_LINES:
                    self.lines.append(line)
        self.exact, self.without_numbers = exact.digest(), loose.digest()

    def first_change(self, before: "Printed") -> str:
        """The words for what this run printed in place of the other."""
        pairs = [*zip_longest(self.lines, before.lines, fillvalue=b"")]
        changed = [pair for pair in pairs if len({*map(_without_numbers, pair)}) > 1] or [
            pair for pair in pairs if pair[0] != pair[1]
        ]
        if not changed:
            return "something else"
        new, old = (line.decode(errors="replace").strip() for line in changed[0])
        same = next((at for at, pair in enumerate(zip_longest(new, old)) if pair[0] != pair[1]), 0)
        start = max(same - 30, 0)
        return f'"{new[start : start + 70]}", and not "{old[start : start + 70]}"'


@dataclass
class Input:
    """Our own input. It is read only as fast as a script takes it, since it may never end."""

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

    def _feed(self, descriptor: int) -> None:
        number = 0
        with suppress(OSError), os.fdopen(descriptor, "wb") as stream:  # a script need not read it all
            while chunk := self._chunk(number):
                stream.write(chunk)
                stream.flush()
                number += 1

    @contextmanager
    def streams(self, printed: Printed) -> Iterator[Streams]:
        """For one run. From a terminal each run reads for itself."""
        stdin = None
        if not os.isatty(0):
            stdin, feeding = os.pipe()
            threading.Thread(target=self._feed, args=(feeding,), daemon=True).start()
        reading, stdout = os.pipe()
        reader = threading.Thread(target=printed.read, args=(reading,), daemon=True)
        reader.start()
        try:
            yield Streams(stdin, stdout)
        finally:
            for descriptor in filter(None, (stdin, stdout)):
                os.close(descriptor)
            reader.join(2)
