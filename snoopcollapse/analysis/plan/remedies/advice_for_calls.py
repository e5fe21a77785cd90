"""The remedies for a poorly inferred call that are only advice: `fix` makes no edit for them."""

from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.remedies.kinds import OR_CUT, CallRemedy, Example, WeakCall, compare, weak


def _main_binding(case: WeakCall) -> str | None:
    """Code names a global of `Main`, which Julia 1.12 and later invalidate when that is defined."""
    cause = next((cause for cause in case.causes if cause.kind == "binding"), None)
    if cause is None:
        return None
    lookup = f"Base.invokelatest(getglobal, {cause.module}, :{cause.name})"
    return (
        f"This depends on {cause.signature}, which is defined later. Look it up at run time, with "
        f"{lookup}, and likewise for isdefined."
    )


MAIN_BINDING = CallRemedy(
    "main_binding",
    5,
    _main_binding,
    Example(
        "__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || @eval Main const in_notebook = true",
        "@noinline run() = Main.in_notebook === true\nprecompile(run, ())",
        "",
        ("Main.in_notebook", "Base.invokelatest(getglobal, Main, :in_notebook)"),
    ),
    judge=compare("Assert the type of what you read from {at}, and keep the lookup out of hot loops."),
)


def _captured(case: WeakCall) -> str | None:
    """A closure holds a variable of which Julia knows too little, such as a type."""
    if not case.because("captured"):
        return None
    return (
        f"{case.subject('The captured variable {}', 'A captured variable')} is only known to "
        f"be a {case.type}: pass it as an argument instead, or make the call with invokelatest."
    )


CAPTURED = CallRemedy(
    "captured",
    20,
    _captured,
    Example(
        "@noinline kind(x) = 0",
        "@noinline apply(f) = f()\nfunction run(flag)\nT = flag ? Int : Float64\napply(() -> kind(T))\nend\nprecompile(run, (Bool,))",
        "struct Mine end; kind(::Type{Mine}) = 1",
        ("kind(T)", "Base.invokelatest(kind, T)"),
    ),
)


def _constant(case: WeakCall) -> str | None:
    """A value comes from a global that is not constant."""
    if not case.because("global"):
        return None
    if case.reason and "." in case.reason.subject:  # it is another package's, or Julia's
        return f"{case.reason.subject} is a global of type {case.type}: take its value as an argument, or assert the type that you expect."
    return f"{case.subject('Global {}', 'The global')} is not constant: declare it const, or give it a concrete type."


CONSTANT = CallRemedy(
    "constant",
    20,
    _constant,
    weak("current = Square()\nrun() = area(current)\nprecompile(run, ())", "current =", "const current ="),
    judge=compare("Check that nothing assigns later to the global that {at} gets."),
)


def _container(case: WeakCall) -> str | None:
    """A value comes from a collection with abstract elements."""
    if not case.because("container"):
        return None
    return (
        f"{case.subject('Container {}', 'The container')} is a {case.type}: give it a narrower element "
        "type where it is made, as in Dict{Symbol,Int}() for Dict(), "
        "or assert the type of what you take out. If it can hold anything, make the call "
        "with invokelatest."
    )


CONTAINER = CallRemedy(
    "container",
    20,
    _container,
    weak("run(shapes) = area(shapes[1])\nprecompile(run, (Vector{Any},))", "shapes[1]", "shapes[1]::Square"),
)


def _field(case: WeakCall) -> str | None:
    """A value comes from a field that is declared abstract."""
    if not case.because("field"):
        return None
    return (
        f"{case.subject('Field {}', 'The field')} is declared {case.type}: assert a concrete "
        f"type where it is read, or give it one or a type parameter. {OR_CUT}"
    )


FIELD = CallRemedy(
    "field",
    20,
    _field,
    weak(
        "struct Holder; shape::Shape; end\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder,))",
        "shape::Shape",
        "shape::Square",
    ),
)


def _nospecialize(case: WeakCall) -> str | None:
    """An argument is abstract on purpose."""
    if not case.because("nospecialize"):
        return None
    return f"{case.subject('Argument {}', 'An argument')} is @nospecialize: make the call with invokelatest, or remove that."


NOSPECIALIZE = CallRemedy(
    "nospecialize",
    20,
    _nospecialize,
    weak(
        "@noinline run(@nospecialize(shape)) = area(shape)\nprecompile(run, (Any,))",
        "area(shape)",
        "Base.invokelatest(area, shape)",
    ),
)


def _parameter(case: WeakCall) -> str | None:
    """A field has a type parameter, but the object was built with an abstract one."""
    if not case.because("parameter"):
        return None
    return (
        f"{case.subject('Field {}', 'The field')} has a type parameter, but the value is a {case.type}: "
        "build it with a concrete one, or assert a type where it is read."
    )


PARAMETER = CallRemedy(
    "parameter",
    20,
    _parameter,
    weak(
        "struct Holder{T<:Shape}; shape::T; end\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder{Shape},))",
        "Holder{Shape}",
        "Holder{Square}",
    ),
)


def _value(case: WeakCall) -> str | None:
    """A type is built from a value that is known only at run time."""
    if not case.because("value"):
        return None
    return f"{case.type} is built from a value known only at run time: pass that as a Val, or make the call with invokelatest."


VALUE = CallRemedy(
    "value",
    20,
    _value,
    Example(
        "@noinline corners(::Val) = 4",
        "run(n) = corners(Val{n}())\nprecompile(run, (Int,))",
        "struct Circle end; corners(::Val{Circle}) = 0",
        ("corners(Val{n}())", "Base.invokelatest(corners, Val{n}())"),
    ),
)


def _argument(case: WeakCall) -> str | None:
    """An argument is abstract because a caller passes it so."""
    if not case.because("argument"):
        return None
    if case.reason and case.reason.subject == "#self#":
        return f"The function that is called is only known to be a {case.type}. {OR_CUT}"
    return (
        f"{case.subject('Argument {}', 'An unnamed argument')} is inferred as {case.type}: have "
        f"the callers pass a concrete type, or convert it here. {OR_CUT}"
    )


ARGUMENT = CallRemedy(
    "argument",
    40,
    _argument,
    weak(
        "@noinline run(shape) = area(shape)\nprecompile(on_first, (typeof(run), Vector{Shape}))",
        "area(shape)",
        "area(shape::Square)",
    ),
)


def _stub(case: WeakCall) -> str | None:
    """A call with concrete types was compiled before the method that answers it existed."""
    if not (case.causes and case.site and case.site.inferred is None):
        return None
    cause = case.causes[0]
    if cause.package == case.site.at.package and not cause.file.startswith("ext/") and cause.kind == "insert":
        return (
            f"{shorten(cause.signature, 40)} is defined after this call is compiled: define it earlier, "
            "or make the call with invokelatest."
        )
    whose = "An extension" if cause.file.startswith("ext/") else cause.package
    return (
        f"{whose} defines {shorten(cause.signature, 40)}, and cannot do so before this call "
        "is compiled: make the call with invokelatest."
    )


STUB = CallRemedy(
    "stub",
    50,
    _stub,
    Example(
        'backend(a) = error("no backend")',
        "run(a) = backend(a)\nprecompile(run, (Vector{Int},))",
        "backend(a::Vector) = a",
        ("backend(a)\n", "Base.invokelatest(backend, a)\n"),
    ),
    judge=compare("Time any hot loop with {at} in it, and assert the type of its result."),
)
