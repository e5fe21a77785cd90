"""A method for `<:T` matches a call only at `Union{}`, which is a subtype of everything."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare


def _sentence(case: AddedMethod) -> str | None:
    if case.meets_only != "Union{}":
        return None
    return (
        "This matches the poorly inferred calls only for Union{}, which is a subtype of every type: "
        "write it for your concrete types, not for <:."
    )


REMEDY = Remedy(
    AddedMethod,
    40,
    _sentence,
    added(
        "const Thing = Type{<:Real}; @noinline kind(::Type) = 0",
        "kind(x)",
        "abstract type Part end; struct Nut <: Part end",
        "kind(::Type{<:Part}) = 1",
        "kind(::Type{Nut}) = 1",
    ),
    judge=compare("Check that each of your subtypes still has a method in place of {at}."),
)
