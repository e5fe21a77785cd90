"""The types of what julia/src/inference/facts.jl says about a package that is to be edited."""

from msgspec import Struct


class Syntax(Struct, frozen=True, array_like=True):
    """An expression in a source file, with its bytes and its first line."""

    kind: str
    start: int
    end: int
    line: int
    # For a call, the position among its `parts` of the function that it calls.
    operator: int
    parts: list["Syntax"]


class CallFacts(Struct, frozen=True):
    """What Julia infers for the calls of one function in one statement, over every specialization that can be
    dispatched to.
    """

    file: str
    line: int
    name: str
    signatures: int
    # Whether any of the calls is resolved when it is compiled.
    static: bool
    methods: int
    # The type that keeps all that Julia infers of their results. It is empty if Julia infers nothing, and null if
    # no type will do.
    result: str | None
    # The type that all the methods which they match return, though Julia does not see that.
    proven: str | None


class Subject(Struct, frozen=True, array_like=True):
    """A method of the package, and the concrete calls on which an edit to it is judged."""

    file: str
    line: int
    name: str
    signature: str
    calls: tuple[str, ...]
    # Whether its fallback has the same code and would take all its calls.
    repeated: bool
    module: str
    # Whether its source gives the same code on every machine. A proof reads only what this one has lowered.
    is_machine_independent: bool


class Facts(Struct, frozen=True):
    trees: dict[str, Syntax]
    calls: list[CallFacts]
    subjects: tuple[Subject, ...] = ()
