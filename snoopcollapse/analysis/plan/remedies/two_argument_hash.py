"""A method of `hash` with one argument. Base's own calls the one with two, which is the one to define."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice

_STORED = "Check that nothing stores these hashes, and that equal values still hash alike."


def _sentence(case: AddedMethod) -> str | None:
    if not case.takes("hash", "[^,]+") or case.use == "inherited":
        return None
    return "Define hash(x, h::UInt) in its place, and mix h into the result. Base's hash(x) calls that one."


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
    siblings = (other.signature for _, other in target.code.definitions("hash"))
    if any(
        s
        and len(s.parts) == 3
        and s.parts[1].parts[-1:]
        and s.parts[1].parts[-1].text == argument.parts[-1].text
        for s in siblings
    ):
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


REMEDY = Remedy(
    AddedMethod,
    25,
    _sentence,
    added(
        "const Thing = Any",
        "hash(x)",
        "struct Sack; kg::Int; end",
        "Base.hash(x::Sack) = hash(x.kg)",
        "Base.hash(x::Sack, h::UInt) = hash(x.kg, h)",
    ),
    at_method=_edit,
    judge=compare(_STORED),
)
