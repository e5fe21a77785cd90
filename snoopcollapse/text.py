"""Small helpers for wording, and for making sure that text from Julia or users stays only text."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable

# This matches control characters, line separators, the marks that reorder text, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_GENERATED_NUMBER = re.compile(r"(?<=#)(s?)\d+")


def inert(text: str) -> str:
    """Return text as one line that a terminal only displays. The characters that it would act on are spelled out."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def inert_lines(text: str) -> str:
    """Return text that a terminal only displays, with its line breaks kept."""
    return "\n".join(map(inert, text.split("\n")))


def shell_words(words: Iterable[str], is_windows: bool = os.name == "nt") -> str:
    """Quote a command, or a part of one, as it is typed in this system's shell."""
    if not is_windows:
        return shlex.join(words)
    # Windows has only double quotes. Inside them a backslash is doubled only before a quote.
    return " ".join(
        word if re.fullmatch(r"[\w+=:./\\-]+", word) else '"' + _before_quotes(word) + '"' for word in words
    )


def _before_quotes(word: str) -> str:
    return re.sub(r'(\\*)("|$)', lambda found: 2 * found[1] + ('\\"' if found[2] else ""), word)


def without_colour(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def unnumbered(name: str) -> str:
    """Drop the numbers that Julia gives to closures and generated names, since any edit changes them."""
    return _GENERATED_NUMBER.sub(r"\1", name) if "#" in name else name


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listing(names: list[str] | tuple[str, ...], most: int = 3, noun: str | None = None) -> str:
    """Join names as `A, B and C`, or as `A, B and 4 more`."""
    rest = len(names) - most + 1
    shown = (
        list(names) if rest <= 1 else [*names[: most - 1], plural(rest, noun) if noun else f"{rest:,} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def near(word: str, known: list[str]) -> str:
    """Suggest the known words that are close to `word`, in a sentence that ends with a space.

    It is empty if none is close.
    """
    import difflib

    by_lower = {name.lower(): name for name in known}
    close = [by_lower[name] for name in difflib.get_close_matches(word.lower(), by_lower, cutoff=0.65)]
    return f"Did you mean {' or '.join(close)}? " if close else ""


def brief(text: str) -> str:
    """Return the start of an error from Julia, without its stack trace."""
    lines = [
        line.rstrip()
        for line in without_colour(text).partition("Stacktrace:")[0].splitlines()
        if line.strip()
    ]
    return "\n".join(line[:300] for line in lines[:8])


def first_line(text: str) -> str:
    return next((line.strip() for line in text.splitlines() if line.strip()), "")[:300]


def commonest(names: list[str]) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))
