"""The remedy for a method whose fallback is written with another function that the package defines, as `>` is with
`<`.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, by_deleting
from snoopcollapse.analysis.rewrite.deleting import deletion
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def _sentence(case: AddedMethod) -> str | None:
    findings = case.cause.standing
    if not (findings and findings.fallback and findings.use == "derived"):
        return None
    start = f"{findings.fallback.package} derives {function_label(case.cause.name)} from {case.detail}, which you define for this type"
    if findings.verdict != "differs":
        return f"{start}: if the two agree, {case.delete}."
    # The fallback agrees on other calls. So the call that differs shows a gap in the other function's methods.
    if findings.calls:
        return f"{start}, though one call would change. If that call matters, give {case.detail} a method for it. Then {case.delete}."
    return None


def _mirrors(target: MethodTarget, name: str, other: str) -> bool:
    """Return whether the method forwards to the function `other`, or is written just as one of that function's
    methods is.

    Only its author can judge a method that is written in any other way.
    """

    def words(definition: SyntaxNode, own: str) -> list[str]:
        return [
            "" if leaf.text == own else leaf.text for leaf in definition.parts[-1].walk() if not leaf.parts
        ]

    body, signature = target.definition.parts[-1], target.definition.signature
    is_brief = body.kind != "block" or len(body.parts) == 1
    twins = (words(definition, other) for _, definition in target.code.definitions(other))
    is_generated = signature is not None and signature.callee.startswith("$")
    return is_generated or (
        is_brief and (other in words(target.definition, name) or words(target.definition, name) in twins)
    )


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    case, name = AddedMethod(target.cause), function_label(target.cause.name)
    # If the package in turn writes the other function with this one, they would call each other for ever.
    bodies = (definition.parts[-1] for _, definition in target.code.definitions(case.detail))
    is_circular = any(node.text == name for body in bodies for node in body.walk() if not node.parts)
    if (
        case.use == "derived"
        and not is_circular
        and _mirrors(target, name, case.detail)
        and (found := deletion(target, case.detail))
    ):
        why = f"Its calls go to {case.fallback}, which uses your {case.detail}. Check that the two agree, in results and in speed."
        yield Rewrite(*found, False, why)


REMEDY = MethodRemedy(
    "derived",
    _sentence,
    added(
        "abstract type Thing end; above(a, b) = below(b, a)::Bool\n"
        "for T in (:A, :B, :C, :D); @eval (struct $T <: Thing end; below(::Nothing, ::$T) = true); end",
        "above(x, nothing)",
        "struct Sack <: Thing end; below(::Nothing, ::Sack) = false",
        "above(::Sack, ::Nothing) = false",
    ),
    rewrites=_edit,
    judge=by_deleting,
    effect="removes",
)
