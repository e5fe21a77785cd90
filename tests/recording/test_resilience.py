"""A part of the recorder that fails costs that part, and the report says so."""

import json
import os
import shutil

import pytest
from builders import Builder
from support import REDEFINE, ROOT, cli, run_julia, write_package, write_project

import snoopcollapse
from snoopcollapse.versions import TESTED

# Each makes the package images unreadable in its own way, once the packages have loaded.
SPOILS = {
    "fails": """
        slow = SnoopCollapseDriver.LOAD_LOG._jl_debug_method_invalidation[] !== nothing
        slow || @eval Base.Libc.Libdl.dlopen(file::String, flags::UInt32; throw_error = true) = error("it is gone")
    """,
    "crashes": """
        slow = SnoopCollapseDriver.LOAD_LOG._jl_debug_method_invalidation[] !== nothing
        @eval Base.Libc.Libdl.dlsym(library::Ptr{Nothing}, name::Symbol; throw_error = true) =
            $slow ? nothing : name === :jl_system_image_size ? Libc.calloc(1, 8) |> p -> (unsafe_store!(Ptr{UInt}(p), 2^45); p) :
            ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), library, name)
    """,
}


@pytest.fixture(scope="module")
def rejected(newest, project):
    """Weak's code is rejected as it loads, so on Julia 1.12 no log names it by default."""
    options = ["analyze", "AddsCircle", "Weak", "--julia", newest, "--project", project, "-f", "json"]
    return options, json.loads(cli(*options).stdout)


def test_the_log_is_off_unless_it_is_asked_for(rejected):
    options, quick = rejected
    logged = json.loads(cli(*options, "--log").stdout)
    assert [(r["run"]["source"], r["warnings"], r["graph"]["whole"]) for r in (quick, logged)] == [
        ("images", [], True),
        ("log", [], False),
    ]
    assert quick["summary"] == logged["summary"]
    assert quick["summary"]["lost"] >= 9
    assert [(g["id"], g["lost"]) for g in quick["groups"]] == [(g["id"], g["lost"]) for g in logged["groups"]]


@pytest.mark.parametrize("how", SPOILS)
def test_the_log_takes_over_when_the_images_cannot_be_read(rejected, how):
    options, quick = rejected
    done = cli(*options, "-e", SPOILS[how])
    report = json.loads(done.stdout)
    assert (done.returncode, report["run"]["source"]) == (0, "log")
    assert "Recording again with Julia's log" in done.stderr
    assert ("ended by a signal" in report["run"]["why_log"]) == (how == "crashes")
    assert any(
        "load-time log, which is slower, as reading the package images failed" in w
        for w in report["warnings"]
    )
    assert {group["id"] for group in quick["groups"]} <= {group["id"] for group in report["groups"]}


def test_an_image_is_found_though_no_library_names_it(rejected):
    """As where Julia maps it from the .ji file."""
    options, quick = rejected
    code = "for origin in values(Base.pkgorigins); origin.cachepath = nothing; end"
    report = json.loads(cli(*options, "-e", code).stdout)
    assert (report["run"]["source"], report["summary"]) == ("images", quick["summary"])


def test_the_log_is_used_where_julia_keeps_no_images(newest, project, tmp_path):
    script = f"using SnoopCollapse; SnoopCollapse.save(ARGS[1], @snoopr(begin {REDEFINE} end); sites = 0)"
    run_julia(newest, project, f"--code-coverage=@{tmp_path}", "-e", script, tmp_path / "c", checked=True)
    assert "under this Julia's options" in snoopcollapse.load(tmp_path / "c").run.why_log


SHEDS = {
    "Tools": "abstract type Tool end\n@noinline weight(::Tool) = 1",
    "Shed": "import Tools\nstruct Rack\n    tool::Tools.Tool\nend\nload(rack) = Tools.weight(rack.tool) + 1\n"
    "precompile(load, (Rack,))\nlabel(tools) = string(Tools.weight(tools[1]))\n"
    "struct Peg <: Tools.Tool end\nconst LABEL = label(Tools.Tool[Peg()])",
    "Saws": "import Tools\nstruct Saw <: Tools.Tool end\nTools.weight(::Saw) = 1",
}


def test_a_depot_that_has_moved_gives_the_same_report(newest, tmp_path):
    """Julia goes on using the caches, whose methods still name the files by their old paths."""
    own = os.environ["JULIA_DEPOT_PATH"].split(os.pathsep)[0]
    for name, code in SHEDS.items():
        needs = [] if name == "Tools" else ["Tools"]
        write_package(tmp_path / "old/packages" / name / "slug", name, f"module {name}\n{code}\nend\n", needs)

    def record(depot):
        project = write_project(tmp_path / "env", sorted(depot.glob("packages/*/slug")))
        variables = {
            "JULIA_DEPOT_PATH": os.pathsep.join([own, str(depot), ""]),
            "SNOOPCOLLAPSE_CACHE": str(tmp_path / f"cache-{depot.name}"),
        }
        done = cli(
            "analyze", "Shed", "Saws", "--project", project, "--julia", newest, "-f", "json", env=variables
        )
        report = json.loads(done.stdout)
        del report["run"]["timings"]
        return report, "Precompiling" in done.stderr

    before, precompiled = record(tmp_path / "old")
    assert precompiled
    assert {cause["file"] for cause in before["causes"]} == {"src/Saws.jl"}
    assert record((tmp_path / "old").rename(tmp_path / "new")) == (before, False)


def test_parts_that_do_not_load_cost_only_themselves(lts, tmp_path):
    """As if a newer Julia had dropped what they are written with."""
    recorder = shutil.copytree(ROOT / "julia", tmp_path / "julia")
    parts = {
        "graph/broken_calls": "graph",
        "inference/typed_code": "sites",
        "methods/piracy": "piracy",
        "graph/also_matching": "matching",
        "packages/syntax": "ranges",
        "record/workload": "workload",
    }
    for name, part in parts.items():
        file = recorder / "src" / f"{name}.jl"
        file.write_text(f"Core.gone_from_{part}\n" + file.read_text("utf-8"), "utf-8")
    script = (
        f'using SnoopCollapse; SnoopCollapse.save(ARGS[1], @snoopr(begin {REDEFINE} end); workload = "1")'
    )
    run_julia(lts, recorder, "-e", script, tmp_path / "c")
    report = snoopcollapse.load(tmp_path / "c")
    assert (report.summary.lost, report.summary.causes, report.run.sites) == (1, 1, "incomplete")
    for part in parts.values():
        assert f"gone_from_{part}" in report.run.gap(part).reason
        assert any(f"gone_from_{part}" in warning for warning in report.warnings)


@pytest.mark.parametrize(
    ("version", "is_tested"),
    [("1.12.5", True), ("1.9.4", True), ("1.12.7", False), ("1.10.12", False), ("1.13.0", False)],
)
def test_an_untested_julia_is_warned_about(version, is_tested):
    warnings = Builder(julia=version).log().report().warnings
    assert [f"but not on {version}" in warning for warning in warnings] == [True] * (not is_tested)


def test_the_compiler_and_the_parser_are_named_as_they_are(newest):
    """These two methods hit weak calls in both. Compiling afterwards does not compile the compiler again."""
    code = """
        struct Index <: Integer end
        Base.:>(::Index, ::Integer) = true; Base.:>=(::Index, ::Integer) = true
        Base.convert(::Type{T}, ::Index) where {T<:Union{Signed,Unsigned}} = T(1)
    """
    workload = 'f(x) = sum(sin, x); f([1.0]); Meta.parse("a + b")'
    report = snoopcollapse.analyze(code=code, workload=workload, julia=newest, sites=0, progress=False)
    methods = report.data.methods
    compiler = [method for method in methods if "Compiler" in method.module]
    parser = [method for method in methods if "JuliaSyntax" in method.module and method.line > 0]
    assert {method.package for method in compiler} == {"Compiler"}
    assert any(method.file.startswith("src/ssair/") for method in compiler)
    assert {(method.package, "/".join(method.file.split("/")[:2])) for method in parser} == {
        ("Base", "JuliaSyntax/src")
    }
    lost = [i for i in report.data.instances if i.lost and methods[i.method].package == "Compiler"]
    assert len(lost) > 100
    assert [instance.signature for instance in lost if instance.recompile_seconds] == []


# What `@recompile_invalidations` and `@snoop_invalidations` do to the logs.
SWITCH = """function borrow(on)
    ccall(:jl_debug_method_invalidation, Any, (Cint,), on)
    foreach(name -> isdefined(Base, name) && getglobal(Base, name).debug_method_invalidation(on), (:StaticData, :ReinferUtils))
end
"""


@pytest.mark.parametrize("more", [[], ["--log"]])
def test_a_package_that_switches_the_log_off_is_named_and_the_rest_is_counted(
    rejected, project, tmp_path, more
):
    options, quick = rejected
    source = f"module Borrows\n{SWITCH}__init__() = (borrow(true); borrow(false))\nend"
    write_package(tmp_path / "Borrows", "Borrows", source)
    stack = {"JULIA_LOAD_PATH": os.pathsep.join(["@", str(tmp_path), "@stdlib"])}
    done = cli(options[0], "Borrows", *options[1:], "--sites", "0", *more, env=stack)
    report = json.loads(done.stdout)
    assert (done.returncode, report["summary"]["partial"]) == (3, True)
    assert report["summary"]["lost"] == quick["summary"]["lost"]
    assert any("can be too low" in text and "`--preload Borrows`" in text for text in report["warnings"])


@pytest.mark.parametrize("after", ["borrow(false)", "borrow(false); borrow(true)"])
def test_code_that_switches_the_log_off_makes_the_report_partial(lts, after):
    report = snoopcollapse.analyze(code=f"{SWITCH}{after}; {REDEFINE}", julia=lts, sites=0, progress=False)
    assert "The recorded code switched Julia's invalidation log off" in report.run.why_partial


def test_an_error_of_the_system_is_not_blamed_on_the_disk(lts):
    done = cli("analyze", "--julia", lts, "-e", 'mkdir(joinpath(SnoopCollapseDriver.folder, "failure"))')
    assert done.returncode == 2 and "failure: Is a directory" in done.stderr
    assert "TMPDIR" not in done.stderr and "space" not in done.stderr


def test_julia_and_python_trust_the_same_releases(julia):
    code = 'include(ARGS[1]); print(VERSION, " ", IS_TESTED)'
    version, is_trusted = run_julia(
        julia, "@.", "-e", code, ROOT / "julia/src/internals/hook.jl"
    ).stdout.split()
    assert (is_trusted == "true") == (version in TESTED)
