"""A package adds a method for a function and types that are all others'."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare


def _sentence(case: AddedMethod) -> str | None:
    if not case.cause.piracy:
        return None
    return "This is type piracy. The package owns neither this function nor an argument's type: move the method to one that does."


REMEDY = Remedy(
    AddedMethod,
    20,
    _sentence,
    added(
        "abstract type Thing end; struct Sack <: Thing end; @noinline mass(::Thing) = 0",
        "mass(x)",
        "",
        "mass(::Sack) = 1",
    ),
    judge=compare("Check which of your calls, and your users', rely on it."),
)
