"""A type is built from a value that is known only at run time."""

from snoopcollapse.analysis.plan.remedies.kinds import Example, Remedy, WeakCall


def _sentence(case: WeakCall) -> str | None:
    if not case.because("value"):
        return None
    return f"{case.type} is built from a value known only at run time: pass that as a Val, or make the call with invokelatest."


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    Example(
        "@noinline corners(::Val) = 4",
        "run(n) = corners(Val{n}())\nprecompile(run, (Int,))",
        "struct Circle end; corners(::Val{Circle}) = 0",
        ("corners(Val{n}())", "Base.invokelatest(corners, Val{n}())"),
    ),
)
