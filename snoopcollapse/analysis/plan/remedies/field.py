"""A value comes from a field that is declared abstract."""

from snoopcollapse.analysis.plan.remedies.kinds import OR_CUT, Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("field"):
        return None
    return (
        f"{case.subject('Field {}', 'The field')} is declared {case.type}: assert a concrete "
        f"type where it is read, or give it one or a type parameter. {OR_CUT}"
    )


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak(
        "struct Holder; shape::Shape; end\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder,))",
        "shape::Shape",
        "shape::Square",
    ),
)
