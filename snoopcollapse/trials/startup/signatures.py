"""The signatures that a script compiled, as a package can precompile them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from snoopcollapse.recording import arguments
from snoopcollapse.recording.protocol.recording import Stretch

# The type of stdout is one of these, for a pipe, a terminal and a file.
_STREAMS = ("Base.PipeEndpoint", "Base.TTY", "Base.IOStream")
_STREAM = re.compile(r"Base\.(?:PipeEndpoint|TTY)\b")
_SYMBOL = re.compile(r'(?:Symbol\(|(?<![.\w]):?var)"((?:[^"\\]|\\.)*)"|(?<![^\s({]):([^\s,(){}]+)')
_ROOT = re.compile(r"(?<![^\s({:])([^\W\d][\w!]*)\.")
_OWN = re.compile(r"(?<![\w.])Main\b")


def seconds_in(stretches: Iterable[Stretch], roots: Collection[str]) -> dict[str, float]:
    """By signature. What was only traced had been inferred before, and its time is shared out among the others."""
    found: dict[str, float] = {}
    for stretch in stretches:
        scale = stretch.seconds / stretch.inferred_seconds if stretch.inferred_seconds else 0
        traced = re.findall(r"(?m)precompile\((.*)\)(?: # \w+)?\r?$", stretch.traced)
        for text, seconds in (*((text, 0.0) for text in traced), *stretch.inferred):
            found[text] = found.get(text, 0) + seconds * scale
    return {
        _as_code(text, roots): seconds
        for text, seconds in found.items()
        if "SnoopCollapse" not in text and text.isprintable()
    }


def _as_code(text: str, roots: Collection[str]) -> str:
    """Julia's runtime prints a character by its bits, and leaves `Main` out before a module of the script's."""
    text = re.sub(r"\bChar\((0x[0-9a-f]{8})\)", r"reinterpret(Char, \1)", text)
    return _ROOT.sub(lambda root: root[0] if root[1] in roots else f"Main.{root[0]}", text)


def symbols_in(signatures: Iterable[str]) -> set[str]:
    """The symbols that are type parameters, such as the names of keywords or of a table's columns."""
    return {quoted or plain for text in signatures for quoted, plain in _SYMBOL.findall(text)}


def without_own(found: Mapping[str, float]) -> dict[str, float]:
    return {text: seconds for text, seconds in found.items() if not _OWN.search(text)}


def without_data(
    found: Mapping[str, float], known: Collection[str], given: Sequence[str]
) -> dict[str, float]:
    """Only those whose symbols are `known` from code, and that hold none of the arguments that were `given`."""
    secret = arguments.pattern(given)
    return {
        text: seconds
        for text, seconds in found.items()
        if all(symbol in known for symbol in symbols_in([text])) and not (secret and secret.search(text))
    }


def for_any_output(signatures: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_STREAM.sub(stream, text) for text in signatures for stream in _STREAMS))
