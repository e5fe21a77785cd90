"""A method replaces another with the same signature."""

from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, Remedy, added, compare


def _sentence(case: AddedMethod) -> str | None:
    return (
        "This replaces an existing method: remove it, or narrow it to a type of your own."
        if case.cause.kind == "overwrite"
        else None
    )


REMEDY = Remedy(
    AddedMethod,
    10,
    _sentence,
    added(
        "abstract type Thing end; @noinline mass(::Thing) = 0",
        "mass(x)",
        "",
        "__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || @eval mass(::Thing) = 1",
    ),
    judge=compare("Check which calls rely on your version of {at}."),
)
