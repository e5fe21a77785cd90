"""The remedy for a method whose fallback may do as well. Only its author can tell."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, by_deleting
from snoopcollapse.analysis.rewrite.deleting import deletion
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import MethodTarget


def _sentence(case: AddedMethod) -> str | None:
    if case.use == "optional" and case.cause.standing and (through := case.cause.standing.derived_through):
        return (
            f"Without this, calls go to {case.fallback or 'the fallback'}, which does the work with your {through}. "
            f"If that is fast enough, {case.delete}."
        )
    if case.use == "optional" and case.fallback:
        return (
            f"Without this, calls go to {case.fallback}. If that will do, {case.delete}; if not, "
            "the fix belongs in the poorly inferred calls that it matches."
        )
    if case.use in (None, "optional") and case.cause.kind == "insert":
        return f"If a more general method will do, {case.delete}; if not, the fix belongs in the poorly inferred calls that it matches."
    return None


def _edit(target: MethodTarget) -> Iterator[Rewrite]:
    case = AddedMethod(target.cause)
    # A method of an interface is left to its author.
    if (
        case.fallback
        and not (target.cause.standing and target.cause.standing.use == "needed")
        and (found := deletion(target))
    ):
        why = f"Its calls go to {case.fallback}. Check other inputs, and the speed on large ones."
        yield Rewrite(*found, False, why, needs_values=True)


REMEDY = MethodRemedy(
    "optional",
    _sentence,
    added(
        "abstract type Thing end; @noinline mass(::Thing) = sum(rand(2))",
        "mass(x)",
        "struct Sack <: Thing end",
        "mass(::Sack) = rand() + rand()",
    ),
    rewrites=_edit,
    judge=by_deleting,
    effect="removes",
    is_last_resort=True,
)
