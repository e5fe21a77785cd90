"""Decode a capture. Its size is checked against limits, and every position in it is checked once, here."""

import re
import zlib
from collections.abc import Iterable, Iterator

import msgspec

from snoopcollapse.capture.memory import require_memory
from snoopcollapse.capture.schema import FORMAT, VERSION, Capture, GraphRows, LineRow
from snoopcollapse.errors import InputError

# What a release has opened, every later one opens: neither limit may be lowered.
MAX_BYTES = 512 * 2**20
MAX_ROWS = 750_000  # of `@time_imports`; other input is limited by the memory that it needs
_CHUNK = 2**22
_KEPT_AT_ONCE = 32 * 2**20
# This gives the table in which a log's entry has its value, by the entry's letter.
_TABLE_OF_KIND = {
    "i": "instances",
    "c": "codes",
    "m": "methods",
    "t": "types",
    "b": "bindings",
    "l": "lists",
    "s": "texts",
    "?": "texts",
}
_RECORD_AGAIN = "Copy the file again, or record a new one with `snoopcollapse analyze --save FILE`."


class _Header(msgspec.Struct):
    format: object = None
    version: object = None
    schema_version: object = None


def too_large(name: str, limit: str = f"{MAX_BYTES // 2**20} MiB") -> InputError:
    return InputError(
        f"{name} holds more than {limit}, the most that snoopcollapse reads.",
        "Check that it is the right file, or record fewer packages at a time.",
    )


def damaged(name: str, detail: str) -> InputError:
    return InputError(f"{name} is damaged: {detail}.", _RECORD_AGAIN)


def _inflate(content: bytes, name: str) -> Iterator[bytes]:
    size = 0
    while content.strip(b"\r\n \0"):  # an editor may have added a line ending after the last member
        inflater = zlib.decompressobj(wbits=31)
        while not inflater.eof:
            try:
                chunk = inflater.decompress(content, _CHUNK)
            except zlib.error as error:
                raise damaged(
                    name, "its compressed data is corrupt, or is followed by something else"
                ) from error
            content, size = inflater.unconsumed_tail, size + len(chunk)
            if not (chunk or content or inflater.eof):
                raise InputError(f"{name} is truncated: it ends before its data does.", _RECORD_AGAIN)
            if size > MAX_BYTES:
                raise too_large(name)
            yield chunk
        content = inflater.unused_data


def unpacked(content: bytes, name: str) -> bytes:
    """Decompress the content if it is gzip.

    Large data is measured before it is kept, so a refusal takes little memory.
    """
    if not content.startswith(b"\x1f\x8b"):
        return content
    chunks: list[bytes] = []
    size = 0
    for chunk in _inflate(content, name):
        size += len(chunk)
        if size <= _KEPT_AT_ONCE:
            chunks.append(chunk)
    return b"".join(chunks if size <= _KEPT_AT_ONCE else _inflate(content, name))


def decode(text: bytes, name: str) -> Capture:
    # The memory that is needed depends on what a file holds more than on its size. These factors are the measured
    # bytes for each byte, comma and bracket.
    require_memory(name, 3 * len(text) + 16 * text.count(b",") + 90 * (text.count(b"[") + text.count(b"{")))
    try:
        try:
            capture = msgspec.json.decode(text, type=Capture)
        except msgspec.ValidationError as error:
            _check_header(msgspec.json.decode(text, type=_Header), name)
            raise damaged(name, str(error)) from error
    except RecursionError as error:
        raise damaged(name, "it nests far deeper than the 8 levels that a capture has") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if not re.search(FORMAT.encode(), text[:200]):
            raise _foreign(name) from error
        if "truncated" in str(error):
            raise InputError(f"{name} is truncated: it ends before its data does.", _RECORD_AGAIN) from error
        raise damaged(name, str(error)) from error
    _check_header(_Header(capture.format, capture.version), name)
    _check_references(capture, name)
    return capture


def encode(capture: Capture) -> bytes:
    return packed(msgspec.json.encode(capture))


def packed(text: bytes) -> bytes:
    return zlib.compress(text, level=3, wbits=31)  # a third of the default's time, for a fifth more bytes


def _foreign(name: str) -> InputError:
    return InputError(
        f"{name} is not a snoopcollapse capture.",
        "Give a file from `snoopcollapse analyze --save`, or the trees that SnoopCompile printed.",
    )


def _check_header(header: _Header, name: str) -> None:
    if header.schema_version is not None:
        raise InputError(
            f"{name} is a JSON report, not a capture.",
            "Give the file from `snoopcollapse analyze --save FILE`.",
        )
    if header.format != FORMAT:
        raise _foreign(name)
    if isinstance(header.version, int) and header.version > VERSION:
        raise InputError(
            f"{name} has capture format {header.version}; this snoopcollapse reads up to format {VERSION}.",
            "Upgrade snoopcollapse.",
        )
    if header.version not in range(1, VERSION + 1):
        raise damaged(name, "its format version is not valid")


def _lines(capture: Capture) -> Iterator[LineRow]:
    for search in capture.searches:
        for site in search.sites:
            yield site.at
            yield from (reason.at for reason in (site.reason, site.origin) if reason and reason.at)


def _references(capture: Capture) -> Iterator[tuple[str, Iterable[int | None]]]:
    """Yield the name of each table, with positions in it that other rows hold.

    A table can be yielded several times.
    """
    yield "packages", (row.package for row in capture.methods)
    yield "packages", (row.package for row in capture.bindings)
    yield "packages", (row.compiled_by for row in capture.instances)
    yield "packages", (package for _, package in capture.healed)

    yield "methods", (row.method for row in capture.instances)
    yield "methods", (max(methods) for methods in capture.lists if methods)
    yield "methods", (method for pair in capture.removed for method in pair)
    yield "methods", (method for method, _ in capture.globals)
    yield (
        "methods",
        (method for row in capture.verdicts for method in (*row.methods, *row.takers, row.catch_all)),
    )
    yield "methods", capture.unjudged
    yield "methods", (row.method for row in capture.definitions)
    yield "methods", (method for row in capture.call_lines for method in (row.caller, row.callee))
    yield "methods", (row.standing.fallback for row in capture.definitions if row.standing)

    yield "bindings", (binding for _, bindings in capture.globals for binding in bindings)

    yield "instances", capture.codes
    yield "instances", (instance for pair in capture.abandoned_calls for instance in pair)
    yield "instances", (instance for instance, _ in capture.load_costs)
    yield "instances", (instance for instance, _ in capture.healed)
    yield "instances", (row.dependent for row in capture.searches)
    yield "instances", (line.instance for line in _lines(capture))
    yield "instances", (instance for instance, _ in (capture.workload.costs if capture.workload else ()))

    yield "lists", (index for row in capture.edges for index in (row.matching, row.deleted))
    if graph := capture.graph:
        yield "instances", (row.instance for row in graph.pieces)
        yield "lists", (index for row in graph.calls for index in (row.added, row.deleted, row.named))


def _check_references(capture: Capture, name: str) -> None:
    for table, references in _references(capture):
        size = len(getattr(capture, table))
        if any(reference is not None and not 0 <= reference < size for reference in references):
            raise damaged(name, f"it refers to a row that its table of {table} lacks")
    audit = capture.audit
    if audit and any(n >= len(audit.packages) for _, holders in audit.triggers for n in holders):
        raise damaged(name, "it refers to a package that its census lacks")
    sizes = {kind: len(getattr(capture, table)) for kind, table in _TABLE_OF_KIND.items()}
    if capture.graph:
        _check_graph(capture.graph, sizes, name)
    for log in capture.logs:
        if len(log.kinds) != len(log.values):
            raise damaged(name, "a log has more kinds than values, or fewer")
        for kind, value in zip(log.kinds, log.values, strict=True):
            if kind in sizes and not 0 <= value < sizes[kind]:
                raise damaged(name, "a log refers to a row that its tables lack")


def _check_graph(graph: GraphRows, sizes: dict[str, int], name: str) -> None:
    nodes = [row.piece for row in graph.calls]
    nodes += [callee for row in graph.pieces for callee in row.callees + row.unchecked]
    if max(nodes, default=-1) >= len(graph.pieces) or any(
        row.value >= sizes[row.kind] for row in graph.calls
    ):
        raise damaged(name, "its graph refers to a row that its tables lack")
