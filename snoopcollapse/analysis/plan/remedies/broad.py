"""An operator's method takes anything at all beside the package's own type."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare


def _sentence(case: AddedMethod) -> str | None:
    if case.use != "broad":
        return None
    or_delete = "" if case.deletion.verdict == "differs" else f", or {case.delete}"
    return (
        f"Argument {case.detail} may be anything, so this matches calls that have nothing to do "
        f"with your type: narrow it to the types that you need{or_delete}."
    )


REMEDY = Remedy(
    AddedMethod,
    50,
    _sentence,
    added(
        "abstract type Thing end",
        "Val(1) == x",
        "struct Sack <: Thing end",
        "Base.:(==)(::Any, ::Sack) = rand(Bool)",
        "Base.:(==)(::Sack, ::Sack) = rand(Bool)",
    ),
    judge=compare("Check which other types your users pass to {at}."),
)
