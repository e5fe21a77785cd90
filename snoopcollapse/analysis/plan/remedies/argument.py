"""An argument is abstract because a caller passes it so."""

from snoopcollapse.analysis.plan.remedies.kinds import OR_CUT, Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("argument"):
        return None
    if case.reason and case.reason.subject == "#self#":
        return f"The function that is called is only known to be a {case.type}. {OR_CUT}"
    return (
        f"{case.subject('Argument {}', 'An unnamed argument')} is inferred as {case.type}: have "
        f"the callers pass a concrete type, or convert it here. {OR_CUT}"
    )


REMEDY = Remedy(
    WeakCall,
    40,
    _sentence,
    weak(
        "@noinline run(shape) = area(shape)\nprecompile(on_first, (typeof(run), Vector{Shape}))",
        "area(shape)",
        "area(shape::Square)",
    ),
)
