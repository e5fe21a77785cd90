"""A method of `show` for a `Type`. Julia prints types it knows nothing of in many places, error messages among them."""

from snoopcollapse.analysis.model import Judged
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added


def _sentence(case: AddedMethod) -> str | None:
    if not case.takes("(show|print)", r"[^,]+, (.*, )?\w*::Type\{\}"):
        return None
    return f"Do not define {case.cause.name} for a Type: {case.delete}, and print the short name from the show method of its values."


REMEDY = Remedy(
    AddedMethod,
    25,
    _sentence,
    added(
        "const Thing = Type",
        "show(devnull, x)",
        "struct Sack{T} end",
        'Base.show(io::IO, ::Type{<:Sack}) = print(io, "Sack")',
    ),
    judge=lambda _: Judged(
        verdict="differs", evidence="The type is printed in full afterwards. Check your doctests."
    ),
)
