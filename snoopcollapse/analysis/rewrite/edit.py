"""The type of an edit that can be made automatically, from the remedy that proposes it to the patch."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from snoopcollapse.analysis.model import Place
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.capture.facts import Subject

_NOWHERE = Place("", "", "", 0, None)


@dataclass(frozen=True)
class Rewrite:
    """An edit to a package's bytes. A remedy proposes it, and the planner fills in `at` and the fields after that."""

    splices: tuple[Splice, ...]
    what: str
    # The remedy only claims this. Julia then judges it.
    keeps_behaviour: bool = field(compare=False)
    # Why the edit keeps behaviour, or what to review.
    why: str = field(compare=False)
    # Whether it changes a whole module.
    sweeping: bool = False
    # If this is set, the edit stands for an assertion at those bytes, whose type is yet to be observed.
    guess: Splice | None = None
    # Whether it is made only if real calls show no difference.
    needs_values: bool = False
    # Whether it is made only if a warm run of an example is timed with it.
    needs_timing: bool = False
    at: Place = field(default=_NOWHERE, compare=False)
    remedy: str = field(default="", compare=False)
    # Whether its code runs only while the package precompiles.
    building: bool = field(default=False, compare=False)
    # The methods that it changes.
    subjects: tuple[Subject, ...] = field(default=(), compare=False)
    # The bytes of the code that runs differently.
    changes: tuple[Splice, ...] = field(default=(), compare=False)
    # The constant lists of names that it is meant to change.
    constants: frozenset[str] = field(default=frozenset(), compare=False)
    # The type whose field it declares anew. Julia's default constructor for that type changes with the field.
    retyped: str | None = field(default=None, compare=False)
    deletes: bool = field(default=False, compare=False)
    # Whether it deletes methods or changes their signatures.
    removes_methods: bool = field(default=False, compare=False)


def splices_of(edits: Iterable[Rewrite]) -> list[Splice]:
    return [splice for edit in edits for splice in edit.splices]
