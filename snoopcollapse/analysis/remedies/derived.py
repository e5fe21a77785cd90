"""The fallback is written with another function, which the package defines too: `>` with `<`."""

from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.remedies.kinds import AddedMethod, Remedy, added


def _sentence(case: AddedMethod) -> str | None:
    if case.use != "derived" or not (case.cause.standing and case.cause.standing.fallback):
        return None
    name, source = function_label(case.cause.name), case.cause.standing.fallback.package
    return f"{source} derives {name} from {case.detail}, which you define for this type: if the two agree, {case.delete}."


REMEDY = Remedy(
    AddedMethod,
    30,
    _sentence,
    added(
        "abstract type Thing end; above(a, b) = below(b, a)::Bool\n"
        "for T in (:A, :B, :C, :D); @eval (struct $T <: Thing end; below(::Nothing, ::$T) = true); end",
        "above(x, nothing)",
        "struct Sack <: Thing end; below(::Nothing, ::Sack) = false",
        "above(::Sack, ::Nothing) = false",
    ),
)
