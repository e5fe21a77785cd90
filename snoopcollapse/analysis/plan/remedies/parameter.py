"""A field has a type parameter, but the object was built with an abstract one."""

from snoopcollapse.analysis.plan.remedies.kinds import Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("parameter"):
        return None
    return (
        f"{case.subject('Field {}', 'The field')} has a type parameter, but the value is a {case.type}: "
        "build it with a concrete one, or assert a type where it is read."
    )


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak(
        "struct Holder{T<:Shape}; shape::T; end\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder{Shape},))",
        "Holder{Shape}",
        "Holder{Square}",
    ),
)
