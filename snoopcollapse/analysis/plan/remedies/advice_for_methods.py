"""The remedies for an invalidating method that are only advice: `fix` makes no edit for them."""

from snoopcollapse.analysis.model import Judged
from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, MethodRemedy, added, by_deleting, compare


def _overwrite(case: AddedMethod) -> str | None:
    """Advise on a method that replaces another with the same signature."""
    return (
        "This replaces an existing method: remove it, or narrow it to a type of your own."
        if case.cause.kind == "overwrite"
        else None
    )


OVERWRITE = MethodRemedy(
    "overwrite",
    _overwrite,
    added(
        "abstract type Thing end; @noinline mass(::Thing) = 0",
        "mass(x)",
        "",
        "__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || @eval mass(::Thing) = 1",
    ),
    judge=compare("Check which calls rely on your version of {at}."),
    effect="removes",
    is_foreign=True,
)


def _piracy(case: AddedMethod) -> str | None:
    """Advise on a method whose function and argument types all belong to other packages."""
    if not case.cause.piracy:
        return None
    return "This is type piracy. The package owns neither this function nor an argument's type: move the method to one that does."


def _piracy_verdict(case: AddedMethod) -> Judged:
    """Return the verdict on moving a method to another package.

    That is the verdict on deleting it, since its calls go to the fallback until the other package is released.
    """
    if (deletion := case.deletion).verdict == "unknown":
        return Judged(evidence="Check which of your calls, and your users', rely on it.")
    evidence = f"Without it: {deletion.evidence}"
    return Judged(verdict=deletion.verdict, evidence=evidence, compared_calls=deletion.compared_calls)


PIRACY = MethodRemedy(
    "piracy",
    _piracy,
    added(
        "abstract type Thing end; struct Sack <: Thing end; @noinline mass(::Thing) = 0",
        "mass(x)",
        "",
        "mass(::Sack) = 1",
    ),
    judge=_piracy_verdict,
    effect="removes",
    is_foreign=True,
)


def _show_type(case: AddedMethod) -> str | None:
    """Advise on a method of `show` for a `Type`.

    Julia prints types that it knows nothing of in many places, such as errors.
    """
    arguments = case.arguments_if_of("show", "print")
    if len(arguments) < 2 or not arguments[-1].startswith("Type{"):
        return None
    return f"Do not define {case.cause.name} for a Type: {case.delete}, and print the short name from the show method of its values."


SHOW_TYPE = MethodRemedy(
    "show_type",
    _show_type,
    added(
        "const Thing = Type",
        "show(devnull, x)",
        "struct Sack{T} end",
        'Base.show(io::IO, ::Type{<:Sack}) = print(io, "Sack")',
    ),
    judge=lambda _: Judged(
        verdict="differs", evidence="The type is printed in full afterwards. Check your doctests."
    ),
    effect="removes",
)


def _bottom(case: AddedMethod) -> str | None:
    """Advise on a method for `<:T` that matches a call only for `Union{}`, which is a subtype of everything."""
    if case.meets_only != "Union{}":
        return None
    return (
        "This matches the poorly inferred calls only for Union{}, which is a subtype of every type: "
        "write it for your concrete types, not for <:."
    )


BOTTOM = MethodRemedy(
    "bottom",
    _bottom,
    added(
        "const Thing = Type{<:Real}; @noinline kind(::Type) = 0",
        "kind(x)",
        "abstract type Part end; struct Nut <: Part end",
        "kind(::Type{<:Part}) = 1",
        "kind(::Type{Nut}) = 1",
    ),
    judge=compare("Check that each of your subtypes still has a method in place of {at}."),
    effect="narrows",
)


def _conversion(case: AddedMethod) -> str | None:
    """Advise on a `convert` from the package's type to another's, which matches every assignment of an abstract
    value to that type.
    """
    if case.use != "conversion":
        return None
    if case.detail == "constructor":
        return (
            "Julia calls convert wherever a value is stored as this type. Define the constructor in its place: "
            "the general convert calls that, and far fewer calls match it."
        )
    return (
        "Julia calls convert wherever a value is stored as this type. Unless users rely on that, "
        "offer a constructor or a function of your own in its place."
    )


def _conversion_verdict(case: AddedMethod) -> Judged:
    """Judge replacing a `convert`.

    Julia's verdict on deleting it says nothing of a constructor that is yet to be written.
    """
    if case.detail == "constructor":
        return compare("Check that the constructor gives what {at} gave.")(case)
    return case.deletion


CONVERSION = MethodRemedy(
    "conversion",
    _conversion,
    added(
        "abstract type Thing end; struct Label end",
        "convert(Label, x)",
        "struct Sack <: Thing end",
        "Base.convert(::Type{Label}, ::Sack) = Label()",
        "label(::Sack) = Label()",
    ),
    judge=_conversion_verdict,
    effect="removes",
)


def _contradiction(case: AddedMethod) -> str | None:
    """Advise on a method that returns another type than its supertype's parameter, as an `eltype` can for an
    array.
    """
    if not (case.cause.standing and (supertype := case.cause.standing.contradicts)):
        return None
    return (
        f"This contradicts the type's supertype, {shorten(supertype, 50)}, on which generic code relies: "
        f"{case.delete}, or give it a name of your own."
    )


CONTRADICTION = MethodRemedy(
    "contradiction",
    _contradiction,
    added(
        "abstract type Holder{T} end; const Thing = Holder; @noinline held(::Holder{T}) where {T} = T",
        "held(x)",
        "struct Sack <: Holder{Bool} end",
        "held(::Sack) = Int",
    ),
    judge=by_deleting,
    effect="removes",
)
