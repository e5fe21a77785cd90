"""A method has a fallback that may do as well. Only its author can tell."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, by_deleting


def _sentence(case: AddedMethod) -> str | None:
    if case.use == "optional" and case.fallback:
        return (
            f"Without this, calls go to {case.fallback}. If that will do, {case.delete}; if not, "
            "the fix belongs in the poorly inferred calls that it matches."
        )
    if case.use in (None, "optional") and case.cause.kind == "insert":
        return f"If a more general method will do, {case.delete}; if not, the fix belongs in the poorly inferred calls that it matches."
    return None


REMEDY = Remedy(
    AddedMethod,
    60,
    _sentence,
    added(
        "abstract type Thing end; @noinline mass(::Thing) = sum(rand(2))",
        "mass(x)",
        "struct Sack <: Thing end",
        "mass(::Sack) = rand() + rand()",
    ),
    judge=by_deleting,
)
