"""A value comes from a global that is not constant."""

from snoopcollapse.analysis.plan.remedies.kinds import Remedy, WeakCall, compare, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("global"):
        return None
    return f"{case.subject('Global {}', 'The global')} is not constant: declare it const, or give it a concrete type."


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak("current = Square()\nrun() = area(current)\nprecompile(run, ())", "current =", "const current ="),
    judge=compare("Check that nothing assigns later to the global that {at} gets."),
)
