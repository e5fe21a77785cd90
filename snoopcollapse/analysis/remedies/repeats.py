"""A method does just what the more general one does."""

from snoopcollapse.analysis.remedies.kinds import AddedMethod, Remedy, added


def _sentence(case: AddedMethod) -> str | None:
    return f"This repeats the fallback, {case.fallback}: {case.delete}." if case.use == "repeats" else None


REMEDY = Remedy(
    AddedMethod,
    30,
    _sentence,
    added(
        "abstract type Thing end; @noinline mass(x::Thing) = x.kg",
        "mass(x)",
        "struct Sack <: Thing; kg::Int; end",
        "mass(x::Sack) = x.kg",
    ),
)
