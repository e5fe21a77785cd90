"""The remedy for a method of `hash` with one argument.

Base's own calls the one with two, which is the one to define.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, compare
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode

_STORED = "Check that nothing stores these hashes, and that equal values still hash alike."


def _sentence(case: AddedMethod) -> str | None:
    if len(case.arguments_if_of("hash")) != 1 or case.use == "inherited":
        return None
    return "Define hash(x, h::UInt) in its place, and mix h into the result. Base's hash(x) calls that one."


def _with_two_arguments(target: MethodTarget, type_: str) -> Iterator[tuple[str, SyntaxNode]]:
    for file, other in target.code.definitions("hash"):
        parts = other.signature.parts if other.signature else []
        if len(parts) == 3 and parts[1].parts and parts[1].parts[-1].text == type_:
            yield file, other


def _in_place_of(twin: tuple[str, SyntaxNode], file: str, argument: SyntaxNode) -> Iterator[Rewrite]:
    """Yield an edit that puts the method in the place of its `twin` with two arguments, if that one only throws.

    The hashes are then the same as now.
    """
    twin_file, whole = twin
    body = whole.parts[-1]
    body = body.parts[0] if body.kind == "block" and len(body.parts) == 1 else body
    if (
        body.callee in ("throw", "error")
        and whole.statement is whole
        and whole.starts_line
        and whole.ends_line
    ):
        splices = (
            Splice(twin_file, whole.line_start, whole.line_end, ""),
            Splice(file, argument.end, argument.end, ", ::UInt"),
        )
        why = "hash(x) gives what it gave. hash(x, h) threw, and now ignores h: check that no container hashes these."
        yield Rewrite(splices, "Define hash with two arguments, in place of the one that throws", False, why)


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    definition, file = target.definition, target.cause.file
    signature, body = definition.signature, definition.parts[-1]
    if signature and len(signature.parts) == 3 and (second := signature.parts[2]).kind == "=":
        yield Rewrite(
            (Splice(file, second.parts[0].end, second.end, ""),),
            "Drop the default seed of hash",
            False,
            _STORED,
        )
        return
    body = body.parts[0] if body.kind == "block" and len(body.parts) == 1 else body
    body = body.parts[0] if body.kind == "return" and body.parts else body
    if (
        signature is None
        or body.kind in ("block", "return")
        or any(node.kind == "return" for node in body.walk())
    ):
        return
    if (argument := signature.parts[-1]).kind != "::":
        return
    # A second method with two arguments would replace the package's own.
    if twins := list(_with_two_arguments(target, argument.parts[-1].text)):
        yield from _in_place_of(twins[0], file, argument) if len(twins) == 1 else ()
        return
    names = {node.text for node in definition.walk() if node.kind == "Identifier"}
    if (seed := next((name for name in ("h", "seed") if name not in names), None)) is None:
        return
    if body.callee == "hash" and len(body.parts) == 2 and body.parts[1].kind != "...":
        mixing = [Splice(file, body.parts[1].end, body.parts[1].end, f", {seed}")]
    else:
        mixing = [
            Splice(file, body.start, body.start, "Base.hash("),
            Splice(file, body.end, body.end, f", {seed})"),
        ]
    splices = Splice(file, argument.end, argument.end, f", {seed}::UInt"), *mixing
    yield Rewrite(splices, "Define hash with two arguments", False, _STORED)


REMEDY = MethodRemedy(
    "two_argument_hash",
    _sentence,
    added(
        "const Thing = Any",
        "hash(x)",
        "struct Sack; kg::Int; end",
        "Base.hash(x::Sack) = hash(x.kg)",
        "Base.hash(x::Sack, h::UInt) = hash(x.kg, h)",
    ),
    rewrites=_edit,
    judge=compare(_STORED),
    effect="removes",
)
