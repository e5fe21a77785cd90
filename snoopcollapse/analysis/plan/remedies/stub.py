"""A call with concrete types was compiled before the method that answers it existed."""

from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.remedies.kinds import Example, Remedy, WeakCall, compare


def _sentence(case: WeakCall) -> str | None:
    if not (case.causes and case.site and case.site.inferred is None):
        return None
    cause = case.causes[0]
    if cause.package == case.site.at.package and not cause.file.startswith("ext/") and cause.kind == "insert":
        return (
            f"{shorten(cause.signature, 40)} is defined after this call is compiled: define it earlier, "
            "or make the call with invokelatest."
        )
    whose = "An extension" if cause.file.startswith("ext/") else cause.package
    return (
        f"{whose} defines {shorten(cause.signature, 40)}, and cannot do so before this call "
        "is compiled: make the call with invokelatest."
    )


REMEDY = Remedy(
    WeakCall,
    50,
    _sentence,
    Example(
        'backend(a) = error("no backend")',
        "run(a) = backend(a)\nprecompile(run, (Vector{Int},))",
        "backend(a::Vector) = a",
        ("backend(a)\n", "Base.invokelatest(backend, a)\n"),
    ),
    judge=compare("Time any hot loop with {at} in it, and assert the type of its result."),
)
