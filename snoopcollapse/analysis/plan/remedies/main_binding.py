"""Code names a global of `Main`, which Julia 1.12 and later invalidate when that is defined."""

from snoopcollapse.analysis.plan.remedies.kinds import Example, Remedy, WeakCall, compare


def _sentence(case: WeakCall) -> str | None:
    cause = next((cause for cause in case.causes if cause.kind == "binding"), None)
    if cause is None:
        return None
    lookup = f"Base.invokelatest(getglobal, {cause.module}, :{cause.name})"
    return (
        f"This depends on {cause.signature}, which is defined later. Look it up at run time, with "
        f"{lookup}, and likewise for isdefined."
    )


REMEDY = Remedy(
    WeakCall,
    5,
    _sentence,
    Example(
        "__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || @eval Main const in_notebook = true",
        "@noinline run() = Main.in_notebook === true\nprecompile(run, ())",
        "",
        ("Main.in_notebook", "Base.invokelatest(getglobal, Main, :in_notebook)"),
    ),
    judge=compare("Assert the type of what you read from {at}, and keep the lookup out of hot loops."),
)
