"""A `convert` from the package's type to another's matches every assignment of an abstract value to that type."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, by_deleting


def _sentence(case: AddedMethod) -> str | None:
    if case.use != "conversion":
        return None
    return (
        "Julia calls convert wherever a value is stored as this type. Unless users rely on that, "
        "offer a constructor or a function of your own in its place."
    )


REMEDY = Remedy(
    AddedMethod,
    55,
    _sentence,
    added(
        "abstract type Thing end; struct Label end",
        "convert(Label, x)",
        "struct Sack <: Thing end",
        "Base.convert(::Type{Label}, ::Sack) = Label()",
        "label(::Sack) = Label()",
    ),
    judge=by_deleting,
)
