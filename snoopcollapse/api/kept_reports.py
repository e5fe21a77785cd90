"""Build the report of a large capture once, and keep it for the commands that read the capture next."""

import contextlib
import os
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from snoopcollapse import kept
from snoopcollapse.analysis.model import Report
from snoopcollapse.capture.schema import PackageRow
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError
from snoopcollapse.files import write_atomically

# A smaller capture takes less time to build than to look up.
_LEAST_BYTES = 50_000

# A report, and the rows of its packages in the capture.
Built = tuple[Report, list[PackageRow]]


def _our_source() -> list[tuple[str, int, int]]:
    """Return the name, size and time of each of our Python files, as Python checks its own compiled files."""
    found = []
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        for name in (name for name in names if name.endswith(".py")):
            status = Path(folder, name).stat()
            found.append((folder + name, status.st_size, status.st_mtime_ns))
    return sorted(found)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _build(trace: Trace, mine: Sequence[str]) -> Built:
    from snoopcollapse.analysis.report.build import build

    return build(trace, mine), [*trace.capture.packages]


def _file(key: bytes, mine: Sequence[str]) -> Path | None:
    # A limit on memory refuses a capture whether or not its report is kept.
    conditions = _our_source(), tuple(mine), os.environ.get("SNOOPCOLLAPSE_MEMORY")
    return kept.file_for("reports", ascii(conditions).encode() + key)


def _read(file: Path | None) -> Built | None:
    with contextlib.suppress(OSError):
        stored = memoryview(file.read_bytes() if file else b"")
        if len(stored) > 4 and stored[:4] == _checksum(stored[4:]):
            return msgspec.msgpack.decode(stored[4:], type=Built)
    return None


def _write(result: Built, file: Path | None) -> bytes:
    data = msgspec.msgpack.encode(result)
    if file:
        with contextlib.suppress(InputError):
            write_atomically(file, _checksum(data) + data)
    return data


def _kept(key: bytes, mine: Sequence[str], trace: Callable[[], Trace]) -> Built:
    """Return the report that is kept for `key`, and build it first if there is none.

    A new report is read back from its bytes too, so that it cannot differ from a kept one.
    """
    file = _file(key, mine)
    return _read(file) or msgspec.msgpack.decode(_write(_build(trace(), mine), file), type=Built)


def built(content: bytes, mine: Sequence[str], trace: Callable[[], Trace]) -> Built:
    """Return the report of a capture. `trace` reads the capture, and is called only if no report is kept."""
    return _build(trace(), mine) if len(content) < _LEAST_BYTES else _kept(content, mine, trace)


def built_after_recording(content: bytes, trace: Trace) -> Built:
    """Return the report of a new recording.

    An earlier recording's report serves if the two differ only in how long their stages took. Any other time that
    was measured can change the plan.
    """
    capture = trace.capture
    if len(content) < _LEAST_BYTES or capture.workload or capture.startup or capture.load_costs:
        return built(content, (), lambda: trace)
    untimed = replace(capture, run=replace(capture.run, timings={}))
    report, packages = _kept(msgspec.msgpack.encode(untimed), (), lambda: trace)
    result = replace(report, run=replace(report.run, timings=capture.run.timings)), packages
    _write(result, _file(content, ()))
    return result
