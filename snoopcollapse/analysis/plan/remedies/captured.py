"""A closure holds a variable of which Julia knows too little, such as a type."""

from snoopcollapse.analysis.plan.remedies.kinds import Example, Remedy, WeakCall


def _sentence(case: WeakCall) -> str | None:
    if not case.because("captured"):
        return None
    return (
        f"{case.subject('The captured variable {}', 'A captured variable')} is only known to "
        f"be a {case.type}: pass it as an argument instead, or make the call with invokelatest."
    )


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    Example(
        "@noinline kind(x) = 0",
        "@noinline apply(f) = f()\nfunction run(flag)\nT = flag ? Int : Float64\napply(() -> kind(T))\nend\nprecompile(run, (Bool,))",
        "struct Mine end; kind(::Type{Mine}) = 1",
        ("kind(T)", "Base.invokelatest(kind, T)"),
    ),
)
