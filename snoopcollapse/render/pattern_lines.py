"""Write patterns as lines. A hole is written `$name`, as it is in the loop of `@eval` that makes such methods."""

import re
from collections.abc import Iterator, Sequence

from snoopcollapse.analysis.model import Hole, Pattern
from snoopcollapse.analysis.names import shorten, unqualified
from snoopcollapse.render import words
from snoopcollapse.render.blocks import Line, Span, Text
from snoopcollapse.text import listing, plural

_INDENT = "    "
_HOLES_IN_BRIEF = 3
_HOLE = re.compile(r"(\$[\w!]+)")


def written(pattern: Pattern) -> str:
    return "".join(f"${part}" if at % 2 else part for at, part in enumerate(pattern.parts))


def _shortened(pattern: Pattern, width: int) -> str:
    """Drop module names, and then the parameters that have no hole in them, until it fits."""
    if not pattern.holes:
        return shorten(pattern.parts[0], width)
    text = unqualified(written(pattern))
    if len(text) > width:
        text = re.sub(r"(<:Any, )+", "…, ", text)
    while len(text) > width and (shorter := re.sub(r"\{[^{}$]*\}", "\0", text)) != text:
        text = shorter
    return text.replace("\0", "{…}")


def _with_holes(text: str) -> list[Text]:
    return [Span(part, "marked" if at % 2 else "code") for at, part in enumerate(_HOLE.split(text)) if part]


def _values(hole: Hole) -> list[str]:
    """Return the text of each value of a hole. Places that always have the same value give it once."""
    is_one = all(len(set(value)) == 1 for value in hole.values)
    return [value[0] if is_one else f"({', '.join(value)})" for value in hole.values]


def _name(hole: Hole) -> str:
    return ", ".join(f"${name}" for name in hole.names)


def _counted(hole: Hole) -> str:
    is_function = all(re.fullmatch(r"f(_\d+)?", name) for name in hole.names)
    return plural(
        len(hole.values), "function" if is_function else "type" if len(set(hole.values[0])) == 1 else "case"
    )


def _head(pattern: Pattern, text: str, is_whole: bool) -> Line:
    place = words.place(pattern.at) if pattern.at and pattern.at.file else ""
    count = Span(f"×{pattern.count:,}", "faint")
    parts = [
        *(_with_holes(text) if pattern.holes else [Span(text, "code")]),
        Span(place and f"  {place}", "file"),
    ]
    return Line(parts, count if pattern.count > 1 else "", is_whole=is_whole)


def brief(patterns: Sequence[Pattern], most: int, width: int) -> Iterator[Line]:
    """Yield a line for each of the first patterns, and a line for each of their first holes that was not listed
    before.
    """
    listed: dict[tuple[str, ...], Hole] = {}
    for pattern in patterns[:most]:
        place = words.short_place(pattern.at.file, pattern.at.line) if pattern.at else ""
        yield _head(pattern, _shortened(pattern, max(width - len(place) - 10, 24)), False)
        for hole in pattern.holes[:_HOLES_IN_BRIEF]:
            if listed.get(hole.names) == hole:
                continue
            listed[hole.names] = hole
            room = max(width - len(_INDENT + _name(hole) + _counted(hole)) - 4, 20)
            first = ", ".join(shorten(value, 40) for value in _values(hole)[:room])
            values = first if len(first) <= room else first[: room - 2].rpartition(", ")[0] + ", …"
            yield Line([_INDENT, Span(_name(hole), "marked"), Span(f"  {_counted(hole)}: ", "faint"), values])
    if rest := patterns[most:]:
        methods = sum(pattern.count for pattern in rest)
        more = plural(methods, "more method") + (
            f", in {plural(len(rest), 'pattern')}" if methods > len(rest) else ""
        )
        yield Line([f"… {more}"], role="faint")


def differences(patterns: Sequence[Pattern]) -> str:
    """Say in which arguments some specializations differ, with the abstract ones first.

    The text is empty if they differ in none.
    """
    names = [
        re.sub(r"_\d+$", "", name) for pattern in patterns for hole in pattern.holes for name in hole.names
    ]
    named = [re.sub(r"^arg(?=\d+$)", "argument ", name) for name in dict.fromkeys(names)]
    found = listing(named + ["the number of arguments"] * (len(patterns) > 1), 5)
    return found and f"The {sum(pattern.count for pattern in patterns):,} differ in {found}"


def whole(patterns: Sequence[Pattern], width: int) -> Iterator[Line]:
    """Yield the lines of some patterns with nothing left out.

    A long list that an earlier pattern has too is only referred to.
    """
    listed: dict[frozenset[str], str] = {}
    for pattern in patterns:
        yield _head(pattern, written(pattern), True)
        if pattern.rows is not None and len(pattern.holes) > 1:
            yield from _table(pattern, width)
            continue
        for position, hole in enumerate(pattern.holes):
            values = _values(hole)
            if pattern.rows is None and len(hole.names) > 2 and values[0] != hole.values[0][0]:
                yield from _numbered(hole, width)
                continue
            if pattern.rows is not None:  # two signatures can read the same
                values = [values[row[position]] for row in pattern.rows]
            elif len(values) > 5 and pattern.at and pattern.at.file:
                here = f"{_name(hole)} at {words.short_place(pattern.at.file, pattern.at.line)}"
                first = listed.setdefault(frozenset(values), here)
                values = values if first == here else [f"as for {first}"]
            yield from _list(hole, values, width)


def _list(hole: Hole, values: Sequence[str], width: int, lead: str = "") -> Iterator[Line]:
    before, after = (f"{_INDENT}  {lead}", ": ") if lead else (_INDENT, f"  {_counted(hole)}: ")
    parts: list[Text] = [before, Span(_name(hole), "marked"), Span(after, "faint")]
    room = width - len(before + _name(hole) + after)
    text = ""
    for value in values:
        if text and len(text) + len(value) > room:
            yield Line([*parts, Span(text.rstrip(), "code")], is_whole=True)
            parts, text, room = [2 * _INDENT], "", width - 2 * len(_INDENT)
        text += f"{value}, "
    yield Line([*parts, Span(text.removesuffix(", "), "code")], is_whole=True)


def _numbered(hole: Hole, width: int) -> Iterator[Line]:
    """List a hole's values, each with a number.

    The places that vary together share the numbers, and are indented under the first.
    """
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, column in zip(hole.names, zip(*hole.values, strict=True), strict=True):
        alike.setdefault(column, []).append(name)
    for position, (column, names) in enumerate(alike.items()):
        values = [f"[{number}] {value}" for number, value in enumerate(column, 1)]
        part = Hole(tuple(names), tuple((value,) for value in column))
        yield from _list(part, values, width, "with " if position else "")


def _table(pattern: Pattern, width: int) -> Iterator[Line]:
    """Write a pattern as a table with a row for each signature.

    Values that are too long for that are listed and numbered first.
    """
    columns, names = [_values(hole) for hole in pattern.holes], [_name(hole) for hole in pattern.holes]
    if sum(max(map(len, [name, *values])) + 2 for name, values in zip(names, columns, strict=True)) > width:
        for hole in pattern.holes:
            yield from _numbered(hole, width)
        columns = [[str(number) for number in range(1, len(values) + 1)] for values in columns]
        names = [f"${hole.names[0]}" for hole in pattern.holes]
    widths = [max(map(len, [name, *values])) for name, values in zip(names, columns, strict=True)]

    def aligned(cells: Sequence[str]) -> str:
        return "  ".join(cell.ljust(each) for cell, each in zip(cells, widths, strict=True)).rstrip()

    yield Line([_INDENT, Span(aligned(names), "marked")], is_whole=True)
    for row in pattern.rows or ():
        cells = [values[choice] for values, choice in zip(columns, row, strict=True)]
        yield Line([_INDENT, Span(aligned(cells), "code")], is_whole=True)
