"""A package adds a method for a function and types that are all others'."""

from snoopcollapse.analysis.model import Judged
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added


def _sentence(case: AddedMethod) -> str | None:
    if not case.cause.piracy:
        return None
    return "This is type piracy. The package owns neither this function nor an argument's type: move the method to one that does."


def _verdict(case: AddedMethod) -> Judged:
    """Until its new home is released, moving a method is deleting it."""
    if (deletion := case.deletion).verdict == "unknown":
        return Judged(evidence="Check which of your calls, and your users', rely on it.")
    return Judged(verdict=deletion.verdict, evidence=f"Without it: {deletion.evidence}")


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
    judge=_verdict,
)
