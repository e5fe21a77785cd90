"""What is left: a call that is abstract for no reason that shows. `invokelatest` cuts any call loose."""

from snoopcollapse.analysis.remedies.kinds import OR_CUT, Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if case.because("passed"):
        return f"That call passes a value inferred as {case.type}: assert a concrete type there. {OR_CUT}"
    return "Its inferred code does not show why: assert a concrete type, or make the call with invokelatest."


REMEDY = Remedy(
    WeakCall,
    60,
    _sentence,
    weak(
        "run(xs) = area(Core.compilerbarrier(:type, Square()))\nprecompile(run, (Int,))",
        "area(Core",
        "Base.invokelatest(area, Core",
    ),
)
