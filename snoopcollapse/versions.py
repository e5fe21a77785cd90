"""What the Python side knows of Julia's versions. The rest is in julia/src/internals."""

import re

# These are the releases that the tests run on. A patch release can move Julia's internals too, so no other is
# trusted. The last is fetched where a machine has no Julia.
TESTED = ("1.9.4", "1.10.4", "1.12.5")
OLDEST = (1, 9)
DEFAULT_VERSION = TESTED[-1]
# The self-check tries these abilities on any other Julia.
ABILITIES = {
    "log": "the invalidation log",
    "graph": "the whole graph",
    "images": "the package images",
    "sites": "call sites",
    "judge": "verdicts on edits",
    "timers": "the times of compiling",
}


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])


def is_tested(version: str) -> bool:
    return version in TESTED


def is_within(version: str, wanted: str) -> bool:
    """Return whether a version is within a shorter one, as 1.10.4 is within 1.10."""
    return numbers(version)[: len(numbers(wanted))] == numbers(wanted)


def logs_causes(version: str) -> bool:
    """Return whether this Julia's log names the causes of invalidations.

    A version may be given in part, such as `1`.
    """
    return numbers(version) >= OLDEST[: len(numbers(version))]


def has_parser(version: str) -> bool:
    """Return whether this Julia's parser gives ranges of bytes, which edits need."""
    return numbers(version) >= (1, 10)


def tells_what_is_precompiled(version: str) -> bool:
    return numbers(version) >= (1, 10)


def runs_juliacall(version: str) -> bool:
    return numbers(version) >= (1, 10, 3)


def lists_edges(version: str) -> bool:
    """Return whether each CodeInstance lists its edges in this Julia, and a second log has the code that is
    rejected at load.
    """
    return numbers(version) >= (1, 12)
