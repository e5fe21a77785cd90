"""This package reads a file into a trace.

It knows the capture format, the dialects of Julia's log, and SnoopCompile's text.
"""

import re
from pathlib import Path
from typing import BinaryIO

from snoopcollapse.capture import file, log, time_imports, trace_compile, trees
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError
from snoopcollapse.files import decoded, why


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > file.MAX_BYTES:
            raise file.too_large(str(path))
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {str(path)[:300]}: {why(error)}.",
            "Give a capture from `snoopcollapse analyze --save FILE`, or SnoopCompile's printed trees.",
        ) from error


def read_stream(stream: BinaryIO, name: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(2**22):
        size += len(chunk)
        if size > file.MAX_BYTES:
            raise file.too_large(name)
        chunks.append(chunk)
    return b"".join(chunks)


def read_bytes(content: bytes, name: str) -> Trace:
    """Read a capture, printed trees or what `@time_imports` or `--trace-compile` printed, told apart by their content."""
    content = file.unpacked(content, name)
    start = decoded(content[:4000], "replace")
    if 3 * start.count("\0") > len(start):
        raise InputError(
            f"{name} is not UTF-8 text. It may be UTF-16 with no byte-order mark.", "Save it as UTF-8."
        )
    if not re.match(r'\s*\{\s*("|$)', start):
        return _read_text(decoded(content, "replace"), name)
    try:
        content = decoded(content).encode()
    except UnicodeDecodeError as error:
        raise file.damaged(name, "it is truncated, or has bytes that are not text") from error
    return log.parse(file.decode(content, name))


def _read_text(text: str, name: str) -> Trace:
    loads = time_imports.parse(text, name)
    if loads and "precompile(Tuple{" in text:
        loads.warnings.append("Left out: what --trace-compile printed. Give that in a file of its own.")
    return loads or trace_compile.parse(text, name) or trees.parse(text, name)
