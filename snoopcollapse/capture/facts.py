"""What julia/src/inference/facts.jl says of a package that is to be edited."""

from msgspec import Struct


class Syntax(Struct, frozen=True, array_like=True):
    """An expression: its bytes, its first line, and for a call the place among its parts of what it calls."""

    kind: str
    start: int
    end: int
    line: int
    operator: int
    parts: list["Syntax"]


class CallFacts(Struct, frozen=True):
    """The calls of one function in one statement, over every specialization that can be dispatched to.

    They are `static` if any is resolved when it is compiled. `result` is the type that keeps all that
    Julia infers of them: empty if that is nothing, and null if no type will do. `proven` is the type
    that all the methods which they meet return, though Julia does not see it.
    """

    file: str
    line: int
    name: str
    signatures: int
    static: bool
    methods: int
    result: str | None
    proven: str | None


class Subject(Struct, frozen=True, array_like=True):
    """A method of the package, and the concrete calls on which an edit to it is judged.

    It is `repeated` if its fallback has the same code and would take all its calls.
    """

    file: str
    line: int
    name: str
    signature: str
    calls: tuple[str, ...]
    repeated: bool
    module: str
    # Whether its source gives the same code on every machine. A proof reads only what this one has lowered.
    is_machine_independent: bool


class Facts(Struct, frozen=True):
    trees: dict[str, Syntax]
    calls: list[CallFacts]
    subjects: tuple[Subject, ...] = ()
