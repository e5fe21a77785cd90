"""Find which methods one loop generates."""

from collections import Counter
from collections.abc import Sequence

from snoopcollapse.analysis.model import Cause

# Lines that each generate methods, and are no further apart than this, are taken for one loop.
_NEAR = 4


Loop = tuple[str, str, int]


def loops(causes: Sequence[Cause]) -> list[Loop]:
    """Return the package, the file and the first line of the code that defines each cause."""
    counts = Counter((cause.package, cause.file, cause.line) for cause in causes)
    generating = {place for place, count in counts.items() if count > 1}
    generating |= {(c.package, c.file, c.line) for c in causes if "$" in (c.source or "").partition(" = ")[0]}
    first: dict[Loop, Loop] = {}
    for package, file, line in sorted(generating):
        above = (first.get((package, file, line - back)) for back in range(1, _NEAR + 1))
        first[package, file, line] = next(filter(None, above), (package, file, line))
    return [
        first.get(place, place) for place in ((cause.package, cause.file, cause.line) for cause in causes)
    ]
