"""Split the printed text of a signature or a type at its outermost brackets."""

import re
from functools import lru_cache
from typing import NamedTuple

# A name in quotes is matched first, since it can hold brackets and commas.
_MARKS = re.compile(r'"[^"]*"|[(){}]|, ')


class SplitText(NamedTuple):
    """A text, split into items and what lies around them.

    The text is `around[0]`, `items[0]`, `around[1]` and so on, and ends with the last of `around`.
    """

    around: tuple[str, ...]
    items: tuple[str, ...]


def outermost(text: str) -> list[list[tuple[int, int]]]:
    """Return where each item starts and ends, for each outermost pair of brackets."""
    found: list[list[tuple[int, int]]] = []
    items: list[tuple[int, int]] = []
    depth = start = 0
    for mark in _MARKS.finditer(text):
        sign = mark[0]
        if sign in "({":
            depth += 1
            if depth == 1:
                items, start = [], mark.end()
        elif sign in ")}" and depth:
            depth -= 1
            if not depth:
                found.append([*items, (start, mark.start())] if items or start < mark.start() else [])
        elif sign == ", " and depth == 1:
            items.append((start, mark.start()))
            start = mark.end()
    return found


def _split(text: str, spans: list[tuple[int, int]]) -> SplitText:
    ends = [0, *(edge for span in spans for edge in span), len(text)]
    around = tuple(text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    return SplitText(around, tuple(text[start:end] for start, end in spans))


@lru_cache(maxsize=16384)
def of_type(text: str) -> SplitText:
    """Split a type's text, so that the items are its parameters."""
    return _split(text, [span for items in outermost(text) for span in items])


@lru_cache(maxsize=16384)
def of_call(text: str) -> SplitText:
    """Split a call's text into the function, the type of each argument, and the `where` clause.

    Text that is not a call gives a single item.
    """
    calls = [
        items
        for items in outermost(text)
        if items and items[0][0] > 1 and text[items[0][0] - 1] == "(" and text.startswith("::", items[0][0])
    ]
    if not calls or not all(text.startswith("::", start) for start, _ in calls[0]):
        return SplitText(("", ""), (text,))
    arguments = [(start + 2, end) for start, end in calls[0]]
    return _split(text, [(0, calls[0][0][0] - 1), *arguments, (arguments[-1][1] + 1, len(text))])
