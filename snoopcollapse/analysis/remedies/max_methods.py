"""Inference follows an abstract call into each of the few methods that it meets."""

from snoopcollapse.analysis.remedies.kinds import SHAPES, Example, Remedy, WeakCall


def _sentence(case: WeakCall) -> str | None:
    count = (case.site and case.site.methods) or 0
    if count < 2 or not (case.site and case.site.inferred) or case.site.inferred.startswith("Union{"):
        return None
    return (
        f"Julia compiles this call against all {count} methods that it can meet. Assert a concrete "
        "type or call with invokelatest; `Base.Experimental.@max_methods 1` at the top of the "
        "module stops it everywhere."
    )


REMEDY = Remedy(
    WeakCall,
    30,
    _sentence,
    Example(
        f"{SHAPES}; @noinline area(::Square) = 2",
        "# top\n@noinline run(shape) = area(shape)\nprecompile(on_first, (typeof(run), Vector{Shape}))",
        "struct Circle <: Shape end; area(::Circle) = 3",
        ("# top", "Base.Experimental.@max_methods 1"),
    ),
)
