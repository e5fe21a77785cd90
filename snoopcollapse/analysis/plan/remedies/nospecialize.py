"""An argument is abstract on purpose."""

from snoopcollapse.analysis.plan.remedies.kinds import Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("nospecialize"):
        return None
    return f"{case.subject('Argument {}', 'An argument')} is @nospecialize: make the call with invokelatest, or remove that."


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak(
        "@noinline run(@nospecialize(shape)) = area(shape)\nprecompile(run, (Any,))",
        "area(shape)",
        "Base.invokelatest(area, shape)",
    ),
)
