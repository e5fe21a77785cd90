"""The remedies for a catch-all, which is a method that takes anything at all beside the package's own type.

It is deleted or narrowed, together with the methods that exist only to settle its ambiguities.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import (
    AddedMethod,
    MethodRemedy,
    RemedyExample,
    added,
    by_deleting,
    compare,
)
from snoopcollapse.analysis.rewrite.asserting import declared
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget

# In these examples, `put(sink, x)` for any `x` is written with `put(sink, ::UInt8)`, as `write` is.
_SINKS = (
    "abstract type Thing end; put(::Thing, ::UInt8) = error()\n"
    "for T in (:A, :B, :C, :D); @eval (struct $T <: Thing end; put(::$T, ::UInt8) = 1); end\n"
    "@noinline put(sink::Thing, letter::Char) = put(sink, UInt8(letter))::Int"
)
_FORWARDS = "put(s::Sack, x) = put(s.inner, x)\nput(s::Sack, letter::Char) = put(s.inner, letter)"


def _companion(case: AddedMethod) -> str | None:
    if not case.is_companion or case.deletion.verdict == "differs":
        return None
    return f"This is there only because of the method that takes any argument: {case.delete}."


def _forwards(case: AddedMethod) -> str | None:
    findings = case.cause.standing
    if not (findings and findings.catch_all) or findings.verdict == "differs" or findings.use == "broad":
        return None
    if findings.verdict != "same" and not findings.derived_through:
        return None
    how = (
        f"reach your other methods of {findings.derived_through}"
        if findings.derived_through
        else "give the same"
    )
    return (
        "This takes any argument, and needs further methods to settle its ambiguities. "
        f"Without them all, the general methods {how}: delete them together."
    )


_FORWARDING = RemedyExample(
    _SINKS,
    "@noinline run(xs) = put(xs[1], 'a')\nprecompile(run, (Vector{Thing},))",
    "struct Pot <: Thing end; put(::Pot, byte::UInt8) = rand(Int)\n"
    f"struct Sack <: Thing; inner::Pot; end; put(s::Sack, byte::UInt8) = put(s.inner, byte)\n{_FORWARDS}",
    (_FORWARDS, ""),
)

COMPANION = MethodRemedy("companion", _companion, _FORWARDING, judge=by_deleting, effect="removes")
FORWARDS = MethodRemedy("forwards", _forwards, _FORWARDING, judge=by_deleting, effect="removes")


def _broad(case: AddedMethod) -> str | None:
    """Advise on an operator's method that takes anything at all beside the package's own type."""
    if case.use != "broad":
        return None
    start = f"Argument {case.detail} may be anything, so this matches calls that have nothing to do with your type"
    if narrowed := case.cause.standing and case.cause.standing.narrowed:
        return f"{start}: narrow it to {narrowed[1]}, the type that its code works for."
    or_delete = "" if case.deletion.verdict == "differs" else f", or {case.delete}"
    return f"{start}: narrow it to the types that you need{or_delete}."


def _narrow(target: MethodTarget) -> Iterator[Rewrite]:
    findings, signature = target.cause.standing, target.definition.signature
    if not (findings and findings.narrowed and signature and target.count == 1):
        return
    position, type_ = findings.narrowed
    if position > len(signature.arguments) or signature.callee.startswith("$"):
        return
    node = signature.arguments[position - 1]
    if node.kind == "Identifier" or (node.kind == "::" and node.parts[-1].text == "Any"):
        why = f"Its code failed for the other types that were tried, and their calls no longer reach it. Check types that are no {type_}."
        yield Rewrite(
            declared(target.cause.file, node, type_), f"Narrow argument {position} to {type_}", False, why
        )


BROAD = MethodRemedy(
    "broad",
    _broad,
    added(
        "abstract type Thing end; @noinline isless(a, b) = rand(Bool)",
        "isless(:a, x)",
        "struct Sack <: Thing end",
        "isless(x, ::Sack) = rand() < x / 2",
        "isless(x::Real, ::Sack) = rand() < x / 2",
    ),
    judge=compare("Check which other types your users pass to {at}."),
    effect="narrows",
    rewrites=_narrow,
)
