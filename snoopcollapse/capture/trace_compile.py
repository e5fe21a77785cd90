"""Read what `--trace-compile` and `@trace_compile` print, with or without times, as people paste it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from snoopcollapse.capture.file import MAX_ROWS, too_large
from snoopcollapse.capture.pasted import MARGIN
from snoopcollapse.capture.schema import (
    FORMAT,
    VERSION,
    Capture,
    CopiesRow,
    FirstCallRow,
    Run,
    TimeSplit,
    WorkloadRow,
)
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError
from snoopcollapse.text import plural, without_colour

ENGINE = "trace-compile"
AGAIN = "compiled again, as it had been invalidated"

_HINT = re.compile(r"\s*".join("precompile"))
_START = re.compile(r"(?:= *(\d{1,9}\.\d) *ms *= *#? *)?precompile\( *Tuple *\{")
# A string or a character may hold any bracket.
_TOKEN = re.compile(r""""(?:[^"\\]|\\.){0,500}"|'(?:\\.{1,9}?|[^'\\])'|[(){}\[\],]""")
_END = re.compile(r"(?: *where [^#]{1,2000}?)? *\)( *#? *recompile)?")
_PACKAGE = re.compile(r'(?<![\w.#"])([^\W\d]\w*)\.(?=[^\s.])')
_JULIAS = ("Base", "Core")


class _Statement(NamedTuple):
    types: list[str]
    seconds: float | None
    is_again: bool


def _parameters(text: str) -> tuple[list[str], int]:
    """Return the parameters of a type whose brace has just opened, and where that brace closes.

    There are none if it never does.
    """
    found, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        if depth == 0 and token[0] in (",", "}"):
            found.append(text[start : token.start()].strip())
            start = token.end()
            if token[0] == "}":
                return found, start
        depth += (token[0] in "({[") - (token[0] in ")}]")
    return [], 0


def _statements(text: str) -> Iterator[_Statement | None]:
    """Yield each `precompile` statement, or None for one that is cut off.

    A terminal may have broken a line anywhere, so all the lines are joined first.
    """
    lines = without_colour(text).replace("\xa0", " ").expandtabs(1).splitlines()
    joined = "".join(line[margin.end() :] for line in lines if (margin := MARGIN.match(line)))
    starts = list(_START.finditer(joined))
    yield from _unread(joined[: starts[0].start()] if starts else "")
    for start, end in zip(starts, [*(start.start() for start in starts[1:]), len(joined)], strict=False):
        rest = joined[start.end() : end]
        types, closed = _parameters(rest)
        ending = _END.match(rest, closed) if types else None
        seconds = float(start[1]) / 1000 if start[1] else None
        yield _Statement(types, seconds, bool(ending[1])) if ending else None
        yield from _unread(rest[ending.end() :] if ending else "")


def _unread(text: str) -> list[None]:
    """Return a None for each damaged statement in the text between two that were read.

    A program's own output may stand there too.
    """
    return [None] * max(text.count("precompile("), int("typeof(" in text and "}" in text))


def _called(types: list[str]) -> tuple[str, str | None]:
    """Return the function that a signature calls, and the keywords that it gets, if any."""
    if types[0] == "typeof(Core.kwcall)" and len(types) > 2:
        names = types[1].partition("(")[2].partition(")")[0]
        return _called(types[2:])[0], ", ".join(re.findall(r":([^\s,]+)", names))
    if named := re.fullmatch(r"typeof\((.+)\)|Type\{([^{]+)(?:\{.*)?\}", types[0]):
        return named[1] or named[2], None
    return f"(::{types[0].partition('{')[0]})", None


def _package(types: list[str]) -> str:
    """Return the package that a signature belongs to.

    For a function of Julia's, such as `print`, that is the package of its argument.
    """
    names = (name for text in (_called(types)[0], *types) for name in _PACKAGE.findall(text))
    return next((name for name in names if name not in _JULIAS), "Base")


def _row(package: str, function: str, statements: list[_Statement]) -> FirstCallRow:
    seconds = min(sum(statement.seconds or 0 for statement in statements), 1e9)
    why = AGAIN if any(statement.is_again for statement in statements) else None
    keywords = list(dict.fromkeys(_called(statement.types)[1] for statement in statements))
    if len(statements) == 1:
        arguments = ", ".join(f"::{text}" for text in statements[0].types[1:])
        call = f"{function}({arguments if keywords[0] is None else f'…; {keywords[0]}'})"
        return FirstCallRow(package, call, seconds, why)
    if len(keywords) > 1:
        copies = CopiesRow(len(statements), "keywords", tuple(filter(None, keywords))[:3])
    else:
        columns = (
            dict.fromkeys(column) for column in zip(*(each.types for each in statements), strict=False)
        )
        varied = max(map(tuple[str, ...], columns), key=len)
        copies = (
            CopiesRow(len(statements), "type", varied[:3])
            if varied[1:]
            else CopiesRow(len(statements), "length")
        )
    return FirstCallRow(package, f"{function}(…)", seconds, why, copies=copies)


def parse(text: str, name: str) -> Trace | None:
    """Read a pasted `--trace-compile` into a trace. Return None if the text holds something else."""
    if "invalidated:" in text or not _HINT.search(text):
        return None
    if text.count("precompile(") > MAX_ROWS:
        raise too_large(name, f"{MAX_ROWS:,} lines of --trace-compile")
    if not (read := list(_statements(text))):
        return None
    if not (statements := list(filter(None, read))):
        raise InputError(f"Every line of --trace-compile in {name} is cut off.", "Paste whole lines.")
    warnings = [f"Left out: {plural(cut, 'line')} cut off or damaged."] if (cut := read.count(None)) else []
    if 0 < (untimed := sum(statement.seconds is None for statement in statements)) < len(statements):
        warnings.append(f"Counted with no time: {plural(untimed, 'line')}.")

    by_function: dict[tuple[str, str], list[_Statement]] = {}
    for statement in statements:
        by_function.setdefault((_package(statement.types), _called(statement.types)[0]), []).append(statement)
    rows = [_row(package, function, found) for (package, function), found in by_function.items()]
    rows.sort(key=lambda row: (-row.seconds, -(row.copies.count if row.copies else 1)))
    first: dict[str, float] = {}
    for row in rows:
        first[row.package] = min(first.get(row.package, 0) + row.seconds, 1e9)
    total = min(sum(first.values()), 1e9)
    split = TimeSplit(total, 0, first, rows, Counter(row.package for row in rows))
    workload = WorkloadRow("", None, total, 0, [], split)
    capture = Capture(FORMAT, VERSION, Run(julia="", engine=ENGINE), [], [], [], [], workload=workload)
    return Trace(capture, exact=False, warnings=warnings)
