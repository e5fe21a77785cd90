"""From a file to a trace: the capture format, Julia's log dialects and SnoopCompile's text."""

import codecs
import re
from pathlib import Path
from typing import BinaryIO

from snoopcollapse.capture import file, log, trees
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > file.MAX_BYTES:
            raise file.too_large(str(path))
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.",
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
    """Read a capture or printed trees, told apart by their content."""
    content = _as_utf8(file.unpacked(content, name))
    if re.match(rb'\s*\{\s*("|$)', content):
        return log.parse(file.decode(content, name))
    return trees.parse(content, name)


def _as_utf8(content: bytes) -> bytes:
    """PowerShell's `>` writes UTF-16, and Windows editors add a byte-order mark."""
    head = content[:400]
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif head[1::2].count(0) > len(head) // 3 and not head[::2].count(0):
        encoding = "utf-16-le"
    elif head[::2].count(0) > len(head) // 3 and not head[1::2].count(0):
        encoding = "utf-16-be"
    else:
        return content.removeprefix(codecs.BOM_UTF8)
    return content.decode(encoding, "replace").encode()
