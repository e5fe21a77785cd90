"""What julia/src/judge/observe.jl says of a loaded package."""

from msgspec import Struct


class Name(Struct, frozen=True, array_like=True):
    exported: bool
    digest: str


class Variable(Struct, frozen=True, array_like=True):
    """The variables of one name in a method's lowered code. julia/src/judge/variables.jl explains the flags."""

    slots: int
    boxes: int
    captures: int
    shared: bool
    undefined: bool
    reassigned: bool


class Lowered(Struct, frozen=True, array_like=True):
    variables: dict[str, Variable]
    globals: frozenset[str]


class InferredCall(Struct, frozen=True):
    """A concrete call, as inferred. If it `fails`, that completes "It would".

    `cases` are the concrete types of its result, if those are few.
    """

    text: str
    fails: str | None = None
    result: str = ""
    cases: frozenset[str] = frozenset()
    dynamic_in_loops: int = 0
    failing_assertions: int = 0


class Observation(Struct, frozen=True):
    names: dict[str, Name]
    methods: dict[str, Lowered]
    calls: dict[str, InferredCall]
