"""A value comes from a call whose result Julia cannot infer."""

from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.remedies.kinds import OR_CUT, Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if case.reason is None or not case.because("return"):
        return None
    return f"{shorten(case.reason.subject, 36)} returns {case.type}: assert its result's type, or guard it with isa. {OR_CUT}"


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak(
        "@noinline pick(n) = Base.inferencebarrier(Square())\nrun(n) = area(pick(n))\nprecompile(run, (Int,))",
        "area(pick(n))",
        "area(pick(n)::Square)",
    ),
)
