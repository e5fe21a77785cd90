"""The types of what julia/src/judge/observe.jl says about a loaded package."""

from msgspec import Struct


class Name(Struct, frozen=True, array_like=True):
    exported: bool
    digest: str


class Variable(Struct, frozen=True, array_like=True):
    """The variables of one name in a method's lowered code."""

    slots: int
    boxes: int
    captures: int
    # Whether it is boxed, and may be assigned once a closure holds it.
    shared: bool
    # Whether it may be read before it is assigned.
    undefined: bool
    # Whether a `let` copy of it is assigned again.
    reassigned: bool


class Lowered(Struct, frozen=True, array_like=True):
    variables: dict[str, Variable]
    globals: frozenset[str]
    # If the method is a constructor of one of the package's own types, the name of that type.
    constructs: str | None


class InferredCall(Struct, frozen=True):
    """What Julia infers for a concrete call."""

    text: str
    # If the call cannot return, the words that complete the sentence "It would".
    fails: str | None = None
    result: str = ""
    # The concrete types of its result, if those are few.
    cases: frozenset[str] = frozenset()
    dynamic_in_loops: int = 0
    failing_assertions: int = 0


class Observation(Struct, frozen=True):
    names: dict[str, Name]
    methods: dict[str, Lowered]
    calls: dict[str, InferredCall]
