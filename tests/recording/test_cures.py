"""The packages in fixtures/time and fixtures/precompile: each slow second gets a line and its cure."""

import shutil

import pytest
from registry import TOOLS
from support import FIXTURES, uuid_of, write_package, write_project

import snoopcollapse

# It does what Requires.jl does: it evaluates the code once the package has loaded.
REQUIRES = """module Requires
export @require
macro require(package, code)
    id = Base.PkgId(Base.UUID(package.args[2]), String(package.args[1]))
    esc(:($when_loaded($__module__, $id, $(QuoteNode(code)), $(String(__source__.file)))))
end
function when_loaded(mod, id, code, file)
    function run()
        Core.eval(mod, :(const $(Symbol(id.name)) = $(Base.root_module(id))))
        task_local_storage(() -> Core.eval(mod, code), :SOURCE_PATH, file)
    end
    Base.root_module_exists(id) ? run() : push!(Base.package_callbacks, other -> other == id && run())
end
end
"""


@pytest.fixture
def case(tmp_path):
    return lambda name: shutil.copytree(FIXTURES / name, tmp_path / name)


def analyze(*words, **options):
    return snoopcollapse.analyze(*words, sites=0, progress=False, **options)


def first(report):
    cure = report.data.breakdown.cures[0]
    return cure.kind, cure.package, cure.at and cure.at.line


def with_stdlib(project, name, uuid):
    """Give a project a standard library, as Pkg would."""
    with (project / "Project.toml").open("a") as file:
        file.write(f'{name} = "{uuid}"\n')
    with (project / "Manifest.toml").open("a") as file:
        file.write(f'[[deps.{name}]]\nuuid = "{uuid}"\n')
    return project


def test_many_copies_are_one_row(case, modern):
    home = case("time/many-copies")
    report = analyze(home / "job.jl", project=home / "Forms", julia=modern.executable)
    forms = report.data.breakdown.first_compile[0]
    (row,) = [call for call in forms.calls if "field!" in call.call]
    assert (row.at.file, row.at.line, row.copies, row.differ_in) == ("src/Forms.jl", 9, 30, "keywords")
    assert (row.reached_from.file, row.reached_from.line, row.reached_from.source) == ("job.jl", 3, None)
    assert first(report) == ("nospecialize", "Forms", 9) and 0 < row.saves < row.seconds
    assert "field!(…) is compiled 30 times, once for each set of keywords" in " ".join(
        report.to_text().split()
    )
    assert report.data.breakdown.next.command[1] == "fix"


KINDS = """module Kinds
@inline long(x) = Base.Cartesian.@nexprs 200 i -> (x = x > i ? sin(x) : sqrt(abs(x - i)))
@noinline apply(f, x) = long(f(x))
@noinline total(items) = long(float(sum(items)))
@noinline write_to(io::IO) = (print(io, "x"); long(time()))
outer(f) = apply(f, 1.0)
@noinline kernel(f, xs) = (for x in xs; long(f(x)) > 9 && return x; end; 0.0)
draw(x; title = "", name = "") = long(x)
struct Chart end
Base.show(io::IO, ::Chart) = print(io, long(time()))
end
"""
USES_KINDS = """using Kinds
function main()
    Kinds.outer(x -> x + 1)
    Kinds.draw(1.0; title = "a", name = "b")
end
for f in (sin, cos, tan, exp, abs); Kinds.outer(f); end
foreach(n -> Kinds.total(Base.inferencebarrier(ntuple(identity, n))), 1:5)
Kinds.write_to(devnull); Kinds.write_to(IOBuffer()); Kinds.write_to(IOContext(devnull)); Kinds.write_to(Base.BufferStream())
main()
println(devnull, Kinds.Chart())
for f in (sin, cos, tan, exp, abs); Kinds.kernel(f, [1.0]); end
"""


def test_what_differs_between_copies_and_whose_line_leads_there(newest, tmp_path):
    write_project(tmp_path, [write_package(tmp_path / "Kinds", "Kinds", KINDS)])
    (tmp_path / "job.jl").write_text(USES_KINDS)
    breakdown = analyze(tmp_path / "job.jl", julia=newest).data.breakdown
    (calls,) = [entry.calls for entry in breakdown.first_compile if entry.package == "Kinds"]
    rows = {call.call: (call.differ_in, call.cure, call.reached_from.line) for call in calls}
    assert rows["Kinds.apply(…)"] == ("closure", "nospecialize", 6)
    assert rows["Kinds.total(…)"] == ("length", "vector", 7)
    assert rows["Kinds.write_to(…)"] == ("stream", "nospecialize", 8)
    assert rows["Kinds.draw(…; title, name)"] == (None, "workload", 4)
    assert rows["println(::Base.DevNull, ::Kinds.Chart)"] == (None, "workload", 10)
    assert rows["Kinds.kernel(…)"] == ("closure", "heal", 11)
    assert any("@nospecialize(f)" in cure.advice for cure in breakdown.cures)


def test_a_script_is_charged_nothing_for_the_recorder(modern):
    report = analyze(FIXTURES / "time" / "nothing.jl", julia=modern.executable)
    assert (report.data.workload.julia_compile_seconds, report.data.breakdown.first_compile) == (0, ())
    assert report.data.breakdown.next is None


def test_a_require_block_whichever_loads_first(case, newest, tmp_path):
    home, requires = case("time/Diaries"), write_package(tmp_path / "Requires", "Requires", REQUIRES)
    about = home / "Project.toml"
    about.write_text(about.read_text().replace("ae029012-a4dd-5104-9daa-d747884805df", uuid_of("Requires")))
    project = write_project(tmp_path / "env", [home, requires])
    with_stdlib(project, "Dates", "ade2ca70-3891-5945-98fb-dc099432e06a")
    for order in (["Dates", "Diaries"], ["Diaries", "Dates"]):
        report = analyze(*order, project=project, time=True, julia=newest)
        assert first(report) == ("require", "Diaries", 11)
        assert report.data.breakdown.cures[0].saves > report.time.load / 2
        assert "precompiling the calls" not in report.to_text()


def test_an_init_that_compiles_leads_to_the_method(newest, tmp_path):
    source = """module Hooks
const HOOKS = Any[]
push!(HOOKS, x -> Base.Cartesian.@nexprs 100 i -> (x = x > i ? sin(x) : sqrt(abs(x - i))))
__init__() = for hook in HOOKS; hook(1.0); end
end
"""
    project = write_project(tmp_path, [write_package(tmp_path / "Hooks", "Hooks", source)])
    report = analyze("Hooks", project=project, time=True, julia=newest)
    assert first(report) == ("init", "Hooks", 3) and report.data.breakdown.cures[0].lines[-1].line == 4


def test_a_dependency_that_only_gets_a_method(case, newest):
    home = case("time/Scalings")
    report = analyze("Scalings", project=home, time=True, julia=newest)
    assert first(report) == ("extension", "Scalings", 10) and report.data.breakdown.cures[0].lines == ()
    assert "Make SparseArrays a weak dependency" in report.to_text()


def test_only_what_nothing_else_loads_is_saved(lts, tmp_path):
    slow = "using Shared\nexport Thing, make\nstruct Thing end\nmake() = 1\n__init__() = Libc.systemsleep({})"
    source = """module Top
using Alone, Shared, Unused
f(x::Int, y = Thing()) = 1
g(x::Alone.Thing) = make()
const ONE = Shared.ONE
h() = twice()  # which Alone only imports
end
"""
    packages = [
        write_package(tmp_path / "Alone", "Alone", f"module Alone\n{slow.format(0.5)}\nend", ["Shared"]),
        write_package(
            tmp_path / "Shared",
            "Shared",
            "module Shared\nexport twice; twice() = 2; const ONE = 1\n__init__() = Libc.systemsleep(0.3)\nend",
        ),
        write_package(
            tmp_path / "Unused",
            "Unused",
            "module Unused\nimport Shared\n__init__() = Libc.systemsleep(0.2)\nend",
            ["Shared"],
        ),
        write_package(tmp_path / "Top", "Top", source, ["Alone", "Shared", "Unused"]),
    ]
    report = analyze("Top", project=write_project(tmp_path, packages), time=True, julia=lts)
    cures = report.data.breakdown.cures
    alone, unused = (cure for cure in cures if cure.package == "Top")
    assert (alone.kind, [line.line for line in (alone.at, *alone.lines)]) == ("dependency", [3, 4])
    assert alone.saves >= 0.5 and unused.finding == "Only Top loads Unused. No line names it."
    assert {cure.package: cure.at.line for cure in cures if cure.kind == "init"} == {
        "Alone": 6,
        "Shared": 3,
        "Unused": 3,
    }


def test_a_package_that_is_never_cached(case, modern, tmp_path):
    home = case("precompile/never-cached")
    project = write_project(tmp_path / "env", [home / "Crates", home / "Harbours"])
    report = analyze("Harbours", project=project, time=True, julia=modern.executable)
    assert first(report) == ("never_cached", "Harbours", 13)
    assert "overwrites label(Crates.Crate) of Crates" in report.data.breakdown.cures[0].finding
    assert "Harbours  never cached" in report.to_text()


def test_a_workload_that_a_preference_switches_off(case, newest, tmp_path):
    home, tools = case("precompile/workload-off"), write_package(tmp_path / "Tools", "PrecompileTools", TOOLS)
    project = write_project(tmp_path / "env", [home / "Ledgers", tools])
    shutil.copy(home / "Ledgers" / "LocalPreferences.toml", project)
    report = analyze(home / "job.jl", project=project, julia=newest)
    assert first(report) == ("workload_off", "Ledgers", None)
    assert report.data.breakdown.next is None and "snoopcollapse heal" not in report.to_text()


def test_a_version_that_is_already_loaded_and_the_wait(lts, tmp_path):
    old, new = (
        write_package(tmp_path / v, "Twice", "module Twice end", version=v) for v in ("1.0.0", "2.0.0")
    )
    user = write_package(tmp_path / "Needs", "Needs", "module Needs\nimport Twice\nsleep(2)\nend", ["Twice"])
    write_project(tmp_path, [old])
    write_project(tmp_path / "other", [new, user])
    script = 'using Twice\nBase.set_active_project(joinpath(@__DIR__, "other"))\nusing Needs\n'
    (tmp_path / "job.jl").write_text(script)
    report = analyze(tmp_path / "job.jl", julia=lts)
    (clash,) = [cure for cure in report.data.breakdown.cures if cure.kind == "clash"]
    assert clash.finding.startswith(
        "Twice 1.0.0 was already loaded when the project changed to one with 2.0.0."
    )
    assert report.data.breakdown.precompile_seconds >= 1
    assert " s of precompiling" in " ".join(report.to_text().split("Julia's start")[0].split())
