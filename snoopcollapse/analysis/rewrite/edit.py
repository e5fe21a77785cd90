"""An edit that can be made, from the remedy that proposes it to the patch."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from snoopcollapse.analysis.model import Place
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.capture.facts import Subject

_NOWHERE = Place("", "", "", 0, None)


@dataclass(frozen=True)
class Rewrite:
    """`why` says why it keeps behaviour, or what to review. A remedy only claims that; the judge decides.

    A `sweeping` one changes a whole module. One with a `guess` stands for an assertion at those bytes,
    whose type is yet to be observed. It is `building` if its code runs only while the package precompiles.
    One that `needs_values` is made only if real calls show no difference, and one that `needs_timing` only
    if a warm run of an example is timed with it.
    The planner adds `at` and the fields after it. `subjects` are the methods that it changes, and `changes` the
    bytes of the code that runs differently. It `removes_methods` if it deletes them or changes their signatures.
    It is meant to change the `constants`, which are lists of names.
    """

    splices: tuple[Splice, ...]
    what: str
    keeps_behaviour: bool = field(compare=False)
    why: str = field(compare=False)
    sweeping: bool = False
    guess: Splice | None = None
    needs_values: bool = False
    needs_timing: bool = False
    at: Place = field(default=_NOWHERE, compare=False)
    remedy: str = field(default="", compare=False)
    building: bool = field(default=False, compare=False)
    subjects: tuple[Subject, ...] = field(default=(), compare=False)
    changes: tuple[Splice, ...] = field(default=(), compare=False)
    constants: frozenset[str] = field(default=frozenset(), compare=False)
    deletes: bool = field(default=False, compare=False)
    removes_methods: bool = field(default=False, compare=False)


def splices_of(edits: Iterable[Rewrite]) -> list[Splice]:
    return [splice for edit in edits for splice in edit.splices]
