"""Split pasted text into the items that SnoopCompile printed, whatever a terminal, a log or an editor did to it."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from snoopcollapse.text import without_colour

Kind = Literal["header", "entry", "section", "length", "elision", "end", "root", "table", "log", "other"]

# This matches what can stand before a line: a CI log's job and time, indentation, and the marks of quotes,
# comments and `@info`.
MARGIN = re.compile(
    r"(?:(?:[^\t]{0,200}\t){0,2}\ufeff?\d{4}-\d\d-\d\d[T ][\d:.]{8,20}Z? ?|\[[\d:.TZ-]{8,30}\] ?)?([ \t>`\ufeff#│┌└]*)"
)
# `@show` puts an expression before a tree, and `print(trees)` the vector's type before the first and a comma before the others.
_HEADER = re.compile(
    r"(?:julia> )?(?:[^=]{1,200} = )?(?:[\w.]{0,60}(?:Invalidations|StaleTree)\[|;?, )?"
    r"(inserting|deleting|rebinding|unknown|Invalidating methods:) (.*)"
)
_ITEM = re.compile(
    r"(?:((?:mt_)?backedges): *)?(?<!\d)(\d{1,9}): +(?=superseding |signature |MethodInstance for )"
)
_SECTION = re.compile(r"[;\]]*$|((?:mt_)?backedges):$|mt_disable:|\d{1,9} mt_cache|\+\d{1,9} more|blocked ")
_LENGTH = re.compile(r"(\d{1,9})-element (?:Vector|Array)\{[\w.]*(?:Invalidations|StaleTree)\b")
COUNT = re.compile(r" ?\((\d{1,9}) ?children\)| at depth \d{1,9} with (\d{1,9}) children")
_MOST_WRAPPED = 500


class PastedLine(NamedTuple):
    """One item of pasted text."""

    kind: Kind
    text: str = ""
    # A header's verb, or the section that an entry is in.
    word: str = ""
    # The number of an entry, or the length of a vector.
    number: int = 0


def items(lines: Iterable[str]) -> Iterator[PastedLine]:
    """Yield the items of pasted text.

    A header or an entry that was wrapped is joined, and one that never ends was cut off.
    """
    waiting, rest = None, list[str]()
    for raw in lines:
        raw = (without_colour(raw) if "\x1b" in raw else raw).replace("\xa0", " ").rstrip("\r\n")
        margin = MARGIN.match(raw)
        line = raw[margin.end() if margin else 0 :]
        found = _classified(line.rstrip(" \t`"))
        if waiting and found[0].kind in ("other", "root", "log") and len(rest) < _MOST_WRAPPED:
            rest.append((" " if margin and margin[1] else "") + line)
            ending = (waiting.text[-60:] + "".join(rest[-3:]))[-len(line) - 60 :]
            if not (
                COUNT.search(ending) if waiting.kind == "entry" else re.search(r"invalidated: *$", ending)
            ):
                continue
            found, waiting, rest = [waiting._replace(text=waiting.text + "".join(rest).rstrip())], None, []
        elif waiting:
            yield from (waiting, *(PastedLine("other", text) for text in rest))
            waiting, rest = None, []
        last = found[-1]
        if (last.kind == "entry" and not COUNT.search(last.text)) or (
            last.kind == "header" and not is_whole(last)
        ):
            waiting = found.pop()._replace(text=last.text + (" " if line.endswith(" ") else ""))
        yield from found
    if waiting:
        yield from (waiting, *(PastedLine("other", text) for text in rest))


def is_whole(header: PastedLine) -> bool:
    return header.word == "Invalidating methods:" or header.text.endswith("invalidated:")


def _classified(line: str) -> list[PastedLine]:
    header = _HEADER.match(line)
    # A sentence that only starts with the same word is no header.
    if header and (
        header[1] == "Invalidating methods:" or "invalidated:" in line or re.match(r"\S*\(", header[2])
    ):
        subject, mark, tail = header[2].partition("invalidated:")
        return [PastedLine("header", subject + mark, header[1]), *_entries(tail)]
    if entries := _entries(line):
        lead = _ITEM.split(line, 1)[0].strip(" ,")
        return ([PastedLine("other", lead)] if lead else []) + entries
    if line.startswith(("⋮", "…", "...", ". . .", "[...]", "(...)", "[…]")):
        return [PastedLine("elision")]
    if section := _SECTION.match(line):
        return [PastedLine("section", line.strip(";]"), section[1] or "")]
    if length := _LENGTH.match(line):
        return [PastedLine("length", number=int(length[1]))]
    if line.endswith(("Invalidations[]", "StaleTree[]")):
        return [PastedLine("length")]
    if line.startswith("julia>"):
        return [PastedLine("end")]
    if "Function Name" in line and "Invalidations" in line:
        return [PastedLine("table")]
    if re.match(r"(?:[├─]+ )?MethodInstance for ", line):
        return [PastedLine("root" if COUNT.search(line) else "log", line)]
    return [PastedLine("other", line)]


def _entries(line: str) -> list[PastedLine]:
    parts = _ITEM.split(line)
    return [
        PastedLine("entry", parts[at + 2], parts[at] or "", int(parts[at + 1]))
        for at in range(1, len(parts), 3)
    ]
