"""List the signatures that a script compiled, in the form in which a package can precompile them."""

import re
from collections.abc import Iterable

from snoopcollapse.recording.protocol.recording import Stretch

# The type of stdout is one of these, for a pipe, a terminal and a file.
_STREAMS = ("Base.PipeEndpoint", "Base.TTY", "Base.IOStream")
_STREAM = re.compile(r"Base\.(?:PipeEndpoint|TTY)\b")


def seconds_in(stretches: Iterable[Stretch]) -> dict[str, float]:
    """Return the seconds of compiling for each signature.

    Julia's timer gives their sum, and their own times give their shares.
    """
    found: dict[str, float] = {}
    for stretch in stretches:
        scale = stretch.seconds / stretch.inferred_seconds if stretch.inferred_seconds else 0
        for text, seconds, _ in stretch.signatures:
            found[text] = found.get(text, 0) + seconds * scale
    return found


def for_any_output(signatures: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_STREAM.sub(stream, text) for text in signatures for stream in _STREAMS))
