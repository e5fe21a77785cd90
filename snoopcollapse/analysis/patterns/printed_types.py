"""Read facts from a printed signature.

The recorder prints each type in full, with its module and with no alias. SnoopCompile's trees and the captures of
earlier releases have nothing but that text, so this one reader serves them all.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from snoopcollapse.analysis.patterns import brackets

# A name with the modules that it is in, such as `Base.Broadcast.Broadcasted`.
_DOTTED_NAME = re.compile(r"[\w.]+")
# Nothing is read from the part of a signature beyond this many characters. Only pasted text can be so long.
_LONGEST = 8000


class Call(NamedTuple):
    """A signature's function and the types of its arguments. A function of Base's has no module or brackets."""

    function: str
    arguments: tuple[str, ...]


@lru_cache(maxsize=4096)
def call_in(signature: str) -> Call:
    """Split a signature such as `Base.:(==)(x::Symbol, ::Any)`. Other text gives a call with no arguments."""
    for spans in brackets.outermost(signature[:_LONGEST]):
        items = [signature[start:end] for start, end in spans]
        if items and spans[0][0] > 1 and signature[spans[0][0] - 1] == "(" and "::" in items[0]:
            function = signature[: spans[0][0] - 1].removeprefix("Base.").removeprefix(":")
            is_operator = function.startswith("(") and "::" not in function
            return Call(
                function[1:-1] if is_operator else function, tuple(item.partition("::")[2] for item in items)
            )
    return Call(signature, ())


def names_in(text: str) -> list[list[str]]:
    """Return each name in a type or a signature, split at its dots."""
    return [name.split(".") for name in _DOTTED_NAME.findall(text)]


def types_of(package: str, text: str) -> list[str]:
    """Return the names in a type or a signature that belong to a package, without their modules."""
    return [name[-1] for name in names_in(text) if name[0] == package and len(name) > 1]


def unions_in(text: str) -> Iterator[str]:
    """Yield each `Union` in a type or a signature, from left to right."""
    text, start = text[:_LONGEST], -1
    while (start := text.find("Union{", start + 1)) >= 0:
        if members := next(iter(brackets.outermost(text[start:])), None):
            yield text[start : start + members[-1][1] + 1]
