"""The remedies for a poorly inferred call that are only advice: `fix` makes no edit for them."""

from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.remedies.kinds import CallRemedy, RemedyExample, WeakCall, compare, weak


def _main_binding(case: WeakCall) -> str | None:
    """Advise on code that names a global of `Main`.

    Julia 1.12 and later invalidate that code when the global is defined.
    """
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
    _main_binding,
    RemedyExample(
        "__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || @eval Main const in_notebook = true",
        "@noinline run() = Main.in_notebook === true\nprecompile(run, ())",
        "",
        ("Main.in_notebook", "Base.invokelatest(getglobal, Main, :in_notebook)"),
    ),
    judge=compare("Assert the type of what you read from {at}, and keep the lookup out of hot loops."),
)


def _captured(case: WeakCall) -> str | None:
    """Advise on a closure that holds a variable of which Julia knows too little, such as a type."""
    if not case.because("captured"):
        return None
    return (
        f"{case.subject('The captured variable {}', 'A captured variable')} is only known to "
        f"be a {case.type}: pass it as an argument instead."
    )


CAPTURED = CallRemedy(
    "captured",
    _captured,
    RemedyExample(
        "@noinline kind(x) = 0",
        "@noinline apply(f) = f(); @noinline apply(f, ::Type{S}) where {S} = f(S)\n"
        "function run(flag)\nT = flag ? Int : Float64\napply(() -> kind(T))\nend\nprecompile(run, (Bool,))",
        "struct Mine end; kind(::Type{Mine}) = 1",
        ("apply(() -> kind(T))", "apply(kind, T)"),
    ),
)


def _container(case: WeakCall) -> str | None:
    """Advise on a value that comes from a collection with abstract elements."""
    if not case.because("container"):
        return None
    start = f"{case.subject('Container {}', 'The container')} is a {case.type}"
    if case.is_declared or _is_made_here(case):
        return f"{start}: give it a narrower element type here. If it has to hold many types, assert the type of what you take out."
    return f"{start}: assert the type of what you take out, or guard it with isa."


def _is_made_here(case: WeakCall) -> bool:
    read, origin = case.site.reason if case.site else None, case.reason
    return bool(read and origin and read.kind == "container" and read.at != origin.at)


CONTAINER = CallRemedy(
    "container",
    _container,
    weak("run(shapes) = area(shapes[1])\nprecompile(run, (Vector{Any},))", "shapes[1]", "shapes[1]::Square"),
)


def _keywords(case: WeakCall) -> str | None:
    """Advise on keywords that are splatted from a collection, so that their names are not known when the call is
    compiled.
    """
    if not case.because("keywords"):
        return None
    return (
        f"{case.subject('The keywords in {}', 'Keywords')} are passed on from a {case.type}, so Julia does not know "
        "their names or types: make it a NamedTuple, with names that follow from the types alone."
    )


KEYWORDS = CallRemedy(
    "keywords",
    _keywords,
    weak(
        "@noinline draw(; shape) = area(shape)\nrun(n) = draw(; Dict(:shape => Square())...)\nprecompile(run, (Int,))",
        "Dict(:shape => Square())",
        "(shape = Square(),)",
    ),
)


def _nospecialize(case: WeakCall) -> str | None:
    """Advise on an argument that is abstract on purpose."""
    if not case.because("nospecialize"):
        return None
    return (
        f"{case.subject('Argument {}', 'An argument')} is @nospecialize, so this is compiled for any type: "
        "assert the type that you expect, or guard the call with isa."
    )


NOSPECIALIZE = CallRemedy(
    "nospecialize",
    _nospecialize,
    weak(
        "@noinline run(@nospecialize(shape)) = area(shape)\nprecompile(run, (Any,))",
        "area(shape)",
        "area(shape::Square)",
    ),
)


def _parameter(case: WeakCall) -> str | None:
    """Advise on a field that has a type parameter, in an object that was built with an abstract one."""
    if not case.because("parameter"):
        return None
    return (
        f"{case.subject('Field {}', 'The field')} has a type parameter, but the value is a {case.type}: "
        "build it with a concrete one, or assert a type where it is read."
    )


PARAMETER = CallRemedy(
    "parameter",
    _parameter,
    weak(
        "struct Holder{T<:Shape}; shape::T; end\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder{Shape},))",
        "Holder{Shape}",
        "Holder{Square}",
    ),
)


def _value(case: WeakCall) -> str | None:
    """Advise on a type that is built from a value which is known only at run time."""
    if not case.because("value"):
        return None
    return f"{case.type} is built from a value known only at run time: have the caller pass it as a Val, or as a type."


VALUE = CallRemedy(
    "value",
    _value,
    RemedyExample(
        "@noinline corners(::Val) = 4",
        "run(n) = corners(Val{n}())\nprecompile(run, (Int,))",
        "struct Circle end; corners(::Val{Circle}) = 0",
        ("corners(Val{n}())\nprecompile(run, (Int,))", "corners(n)\nprecompile(run, (Val{4},))"),
    ),
)


def _argument(case: WeakCall) -> str | None:
    """Advise on an argument that is abstract because a caller passes it so."""
    if not case.because("argument"):
        return None
    if case.reason and case.reason.subject == "#self#":
        return f"The function that is called is only known to be a {case.type}: have the callers pass one whose type is known."
    return (
        f"{case.subject('Argument {}', 'An unnamed argument')} is inferred as {case.type}: have "
        "the callers pass a concrete type, or convert it here."
    )


ARGUMENT = CallRemedy(
    "argument",
    _argument,
    weak(
        "@noinline run(shape) = area(shape)\nprecompile(on_first, (typeof(run), Vector{Shape}))",
        "area(shape)",
        "area(shape::Square)",
    ),
)


def _stub(case: WeakCall) -> str | None:
    """Advise on a call with concrete types that was compiled before its method existed."""
    if not (case.causes and case.site and case.site.inferred is None):
        return None
    cause = case.causes[0]
    if cause.package == case.site.at.package and not cause.file.startswith("ext/") and cause.kind == "insert":
        return f"{shorten(cause.signature, 40)} is defined after this call is compiled: define it earlier."
    whose = "An extension" if cause.file.startswith("ext/") else cause.package
    return (
        f"{whose} defines {shorten(cause.signature, 40)}, and cannot do so before this call "
        "is compiled: make the call with invokelatest."
    )


STUB = CallRemedy(
    "stub",
    _stub,
    RemedyExample(
        'backend(a) = error("no backend")',
        "run(a) = backend(a)\nprecompile(run, (Vector{Int},))",
        "backend(a::Vector) = a",
        ("backend(a)\n", "Base.invokelatest(backend, a)\n"),
    ),
    judge=compare("Time any hot loop with {at} in it, and assert the type of its result."),
)
