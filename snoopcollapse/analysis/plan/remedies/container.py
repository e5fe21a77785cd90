"""A value comes from a collection with abstract elements."""

from snoopcollapse.analysis.plan.remedies.kinds import Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("container"):
        return None
    return (
        f"{case.subject('Container {}', 'The container')} is a {case.type}: give it a narrower element "
        "type where it is made, as in Dict{Symbol,Int}() for Dict(), "
        "or assert the type of what you take out. If it can hold anything, make the call "
        "with invokelatest."
    )


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak("run(shapes) = area(shapes[1])\nprecompile(run, (Vector{Any},))", "shapes[1]", "shapes[1]::Square"),
)
