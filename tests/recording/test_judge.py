"""What Julia says of deleting a method, and that the plan follows it. Each case is a module of Host and of Mine."""

import math

import pytest
from support import write_package, write_project

import snoopcollapse

THING = "abstract type Thing end\n"
# Host's code, Mine's, the verdict, and a part of its evidence. Host calls `f` on a Thing.
CASES = {
    "Repeats": ("f(x::Thing) = x.kg", "@noinline f(x::Sack) = x.kg", "same", "has the same code"),
    "NotInlined": ("f(x::Thing) = x.kg", "f(x::Sack) = x.kg", "same", "is not inlined"),
    "NotSpecialized": (
        "f(@nospecialize(x::Thing)) = x.kg::Int",
        "@noinline f(x::Sack) = x.kg::Int",
        "same",
        "does not specialize",
    ),
    "Diagonal": (
        "f(x::Thing) = f(x, x)\nstruct Tin <: Thing end\nf(::Thing, ::Thing) = Tin()\nf(one::T, ::T) where {T <: Thing} = one",
        "struct Gold <: Thing end\nf(::Gold, ::Thing) = Gold()",
        "differs",
        "and not Gold().",
    ),
    "Compiles": (
        "f(x::Thing) = x.kg::Int",
        "f(x::Sack) = getfield(x, :kg)",
        "same",
        "compiles to the same code",
    ),
    "Agrees": (
        "f(x::Thing) = x.kg::Int + x.kg::Int",
        "f(x::Sack) = x.kg * 2",
        "same",
        "same results on 7 sets of values",
    ),
    "Parameters": (
        "f(x::Thing) = 1",
        "struct Box{T} <: Good; item::T; end\nf(x::Box) = x.item isa Tuple ? 2 : 1",
        "unknown",
        "depends on type parameters",
    ),
    "Inner": (
        "f(x::Thing) = x",
        "struct Bag <: Good; kg::Int; global f(x::Bag) = new(x.kg); end",
        "differs",
        "inner constructor",
    ),
    "TypedKeyword": (
        "f(x::Thing; by::Int = 1) = 0.5",
        "f(x::Sack; by::Int = 1) = x.kg * by",
        "differs",
        "would return type Float64, and not Int64.",
    ),
    "Throws": ("f(x::Thing) = x.weight", "f(x::Sack) = x.kg", "differs", "f(::Sack) would always throw."),
    "Type": (
        "f(x::Thing) = x.kg::Int + 0.0",
        "f(x::Sack) = x.kg",
        "differs",
        "would return type Float64, and not Int64.",
    ),
    "Constant": ("f(x::Thing) = 1", "f(x::Sack) = 2", "differs", "would return 1, and not 2."),
    "Value": (
        "f(x::Thing) = x.kg::Int >= 0",
        "f(x::Sack) = x.kg > 0",
        "differs",
        "f(Sack(0)) would return true, and not return false.",
    ),
    "Hidden": (
        "f(x::Thing) = 1\nabstract type Solid <: Thing end; @noinline f(::Solid) = 2",
        "struct Ice <: Solid end\nf(x::Union{Sack,Ice}) = 1",
        "differs",
        "f(::Ice) would return 2, and not 1.",
    ),
    "Ambiguous": (
        "f(x::Thing) = f(x, x)\n@noinline f(::Thing, ::Any) = 1\nabstract type Heavy <: Thing end; f(::Any, ::Heavy) = 2",
        "struct Lead <: Heavy end\nf(::Sack, ::Lead) = 1",
        "differs",
        "f(::Sack, ::Lead) would be ambiguous.",
    ),
    "Recurses": (
        "f(x::Thing) = g(x)::Int\nfor T in (:A, :B, :C, :D); @eval (struct $T <: Thing end; g(::$T) = 1); end",
        "f(x::Sack) = x.kg\n@noinline g(x::Sack) = f(x)",
        "differs",
        "would call itself",
    ),
    "Forwards": (
        "f(x::Thing) = nothing\nf(x) = nothing\n"
        "for T in (:A, :B, :C, :D); @eval (struct $T end; f(::$T) = (println(1); nothing)); end",
        "struct Wrap{T} <: Thing; inner::T; end\nf(x::Wrap) = f(x.inner)",
        "differs",
        "f(::Wrap) would do nothing.",
    ),
    "Itself": (
        "f(x::Thing) = f(x, x)\n@noinline f(a::Thing, b) = a === b",
        "f(::Sack, ::Any) = false",
        "differs",
        "f(Sack(0), Sack(0)) would return true",
    ),
    "Random": (
        "f(x::Thing) = rand()",
        "f(x::Sack) = rand() + 1",
        "unknown",
        "f(::Sack) still infers as Float64.",
    ),
    "Stranger": (
        "f(x::Thing) = 0",
        "f(x::Sack) = 1",
        "differs",
        "would need Other, which is not a dependency.",
    ),
}
NOT_A_BOOL = """struct Symbolic <: Host.Term; name::Symbol; end
Base.:(==)(::Symbolic, ::Int) = Symbolic(:equal); Base.:!(::Symbolic) = Symbolic(:not)
Base.:(!=)(::Symbolic, ::Int) = Symbolic(gensym())
"""


@pytest.fixture(scope="module")
def report(modern, tmp_path_factory):
    folder, host, mine = tmp_path_factory.mktemp("judge"), "", "import Host\n"
    for name, (theirs, ours, *_) in CASES.items():
        host += f"module {name}_\n{THING}abstract type Good <: Thing end\n@noinline {theirs}\n"
        host += "@noinline run(xs) = f(xs[1])\nprecompile(run, (Vector{Thing},))\nend\n"
        imports = ", ".join(
            [
                "f",
                "Good",
                *(
                    word
                    for word in ("g", "Solid", "Heavy")
                    if f"{word}(" in theirs or f"type {word}" in theirs
                ),
            ]
        )
        mine += f"module {name}_\nimport Host.{name}_: Thing, {imports}\nstruct Sack <: Good; kg::Int; end\n{ours}\nend\n"
    host += (
        "abstract type Term end\n@noinline differs(xs) = xs[1] != 1\nprecompile(differs, (Vector{Term},))\n"
    )
    other = "import Host\nHost.Stranger_.f(::Host.Stranger_.Good) = 1\n"
    sources = {"Host": host, "Mine": mine + NOT_A_BOOL, "Other": other}
    packages = [
        write_package(
            folder / name, name, f"module {name}\n{source}end\n", [] if name == "Host" else ["Host"]
        )
        for name, source in sources.items()
    ]
    return snoopcollapse.analyze(
        "Mine",
        "Other",
        mine="Mine",
        project=write_project(folder, packages),
        julia=modern.executable,
        progress=False,
    )


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_on_deleting(report, name):
    (cause,) = (
        cause for cause in report.data.causes if cause.module == f"Mine.{name}_" and cause.name == "f"
    )
    verdict, evidence = CASES[name][2:]
    assert (cause.standing.verdict, cause.standing.proven) == (verdict, name == "Repeats")
    assert evidence in cause.standing.evidence
    steps = [step for step in report.plan if report.data.causes.index(cause) in step.cuts.deleted]
    assert [step.verdict for step in steps] == ([] if verdict == "differs" else [verdict])


def test_not_equal_stays_where_equal_gives_no_bool(report):
    (cause,) = (cause for cause in report.data.causes if cause.name == "!=")
    assert (cause.standing.verdict, "written for a Bool" in cause.standing.evidence) == ("differs", True)


def test_every_format_gives_the_verdict(report):
    assert report.warnings == ()
    assert all(
        f"{words}: " in report.to_text(by="plan") for words in ("Proved", "Agrees on 1 call", "Not verified")
    )
    for html in (report.to_html(), report._repr_html_()):
        assert ">Proved</b>" in html and ">Not verified</b>" in html
    assert f"{report.plan[0].evidence[:8]}" in report.to_markdown()


def test_the_fallback_is_julias_where_a_signature_leaves_out_a_bound(newest, tmp_path):
    host = """module Host
struct Box{T<:Real,F} end
f(x) = 0; @noinline f(::Box) = rand(Int)
@noinline run(xs) = f(xs[1]); precompile(run, (Vector{Any},))
end"""
    mine = "module Mine\nimport Host\nstruct Own end\nHost.f(::Host.Box{T,Own}) where {T} = rand(Int)\nend"
    packages = [
        write_package(tmp_path / "Host", "Host", host),
        write_package(tmp_path / "Mine", "Mine", mine, ["Host"]),
    ]
    report = snoopcollapse.analyze(
        "Mine", project=write_project(tmp_path, packages), julia=newest, sites=0, progress=False
    )
    assert [cause.standing.fallback.signature for cause in report.data.causes] == ["Host.f(::Host.Box)"]


GENERATED = """module Lists
abstract type Thing end
for f in (:a, :b, :c, :d); @eval ($f(x::Thing) = x.kg; @noinline $(Symbol(f, :s))(xs) = $f(xs[1])); end
foreach(f -> precompile(f, (Vector{Thing},)), (as, bs, cs, ds))
end
"""
ADDS = """module Adds
import Lists: Thing, a, b, c, d
struct Sack <: Thing; kg::Int; end
for f in (:other,
          :a)
    @eval $f(x::Sack) = x.kg
end
const SHARED = [:b]
for f in SHARED
    @eval $f(x::Sack) = x.kg
end
const ONLY_HERE = [:c]
definition(f) = :($f(x::Sack) = x.kg)
foreach(ONLY_HERE) do f
    eval(definition(f))
end
d(x::Sack) = x.kg; first(SHARED) in (:d, :e)
end
"""


def test_a_step_is_at_the_line_that_gives_a_generated_method_its_name(modern, tmp_path):
    packages = [
        write_package(tmp_path / "Lists", "Lists", GENERATED),
        write_package(tmp_path / "Adds", "Adds", ADDS, ["Lists"]),
    ]
    project = write_project(tmp_path, packages)
    report = snoopcollapse.analyze(
        "Adds", mine="Adds", project=project, julia=modern.executable, progress=False
    )
    assert {step.at.function: step.at.line for step in report.plan} == {"a": 5, "b": 9, "c": 12, "d": 17}


def test_a_concrete_call_of_a_nospecialize_method_is_not_blamed(lts, tmp_path):
    """Inlining gives `run` an edge to `copied(::Any)`, which a method for another type does not invalidate."""
    code = """
        @noinline has(x) = rand(Int)
        @noinline copied(@nospecialize(x)) = has(Base.inferencebarrier(x))
        run(x) = copied(x) + 1
        precompile(run, (Int,))
        struct Shelf end
    """
    shelf = "module Shelves\nimport Host\nHost.copied(::Host.Shelf) = 2\nHost.has(::Host.Shelf) = 2\nend"
    packages = [
        write_package(tmp_path / "Host", "Host", f"module Host\n{code}end"),
        write_package(tmp_path / "Shelves", "Shelves", shelf, ["Host"]),
    ]
    report = snoopcollapse.analyze(
        "Shelves", project=write_project(tmp_path, packages), julia=lts, progress=False
    )
    assert report.saves(methods="has").lost == report.summary.lost == 3


def test_a_parameter_that_bounds_another_does_not_stop_the_judge(newest, tmp_path):
    """A number is tried for a parameter that no field has. Julia then throws on the bound that it makes."""
    host = "module Host\nabstract type Thing end\n@noinline f(::Thing) = 1\n"
    host += "@noinline run(xs) = f(xs[1]); precompile(run, (Vector{Thing},))\nend"
    mine = """module Mine
import Host
abstract type Keys{I} end
struct Listed{I,V<:AbstractVector{<:I}} <: Keys{I}; items::V; end
abstract type Table <: Host.Thing end
struct Plain <: Table end
struct Keyed{I,K<:Keys{I}} <: Table; keys::K; end
@noinline Host.f(::Table) = 0 + 1
end"""
    packages = [
        write_package(tmp_path / "Host", "Host", host),
        write_package(tmp_path / "Mine", "Mine", mine, ["Host"]),
    ]
    report = snoopcollapse.analyze(
        "Mine", project=write_project(tmp_path, packages), julia=newest, sites=math.inf, progress=False
    )
    assert (report.warnings, [step.verdict for step in report.plan]) == ((), ["same"])


def test_a_definition_that_is_too_costly_to_try_on_every_subtype_is_not_said_to_agree(newest, tmp_path):
    """Each subtype has Julia infer 100 functions, and only the last one's result would change."""
    host = """module Host
    abstract type Shape end
    for n in 0:9
        @eval struct $(Symbol(:Shape, n)) <: Shape end
    end
    @noinline f0(shape) = time_ns()
    for n in 1:100
        @eval @noinline $(Symbol(:f, n))(shape) = $(Symbol(:f, n - 1))(shape)
    end
    paint(shape) = f100(shape)
    paint(::Shape9) = nothing
    @noinline draw(shape::Shape, pen) = paint(shape)
    first_of(shapes, pens) = draw(shapes[1], pens[1])
    precompile(first_of, (Vector{Shape}, Vector{Any}))
    end"""
    guest = """module Guest
    import Host
    struct Own <: Host.Shape end
    struct Pen end
    Host.draw(shape::Host.Shape, ::Pen) = Host.f100(shape)
    end"""
    packages = [
        write_package(tmp_path / "Host", "Host", host),
        write_package(tmp_path / "Guest", "Guest", guest, ["Host"]),
    ]
    project = write_project(tmp_path / "env", packages)

    def judged(**options):
        (cause,) = snoopcollapse.analyze("Guest", project=project, julia=newest, **options).data.causes
        return cause.standing

    bounded = judged()
    assert bounded.verdict == "unknown" and "A longer --sites" in bounded.evidence
    assert judged(sites=math.inf).verdict == "differs"
