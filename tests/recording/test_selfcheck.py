"""A Julia that the tests do not run on is checked once, and only what gives the known answer is used."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from support import LTS, cli, run_julia

from snoopcollapse.versions import ABILITIES, lists_edges

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the disguise is a shell script")


def in_recorder(code):
    """As if Julia's objects had changed under this reader of them."""
    return f"""push!(Base.package_callbacks, id -> id.name == "SnoopCollapse" &&
        Core.eval(Base.root_module(id), :({code})))"""


# All but the crash give a wrong answer, and throw nothing.
NO_LOAD_LOG = """Core.eval(isdefined(Base, :StaticData) ? Base.StaticData : Base.ReinferUtils,
    :(debug_method_invalidation(on::Bool) = (_jl_debug_method_invalidation[] = on ? Any[] : nothing; Any[])))"""
CRASHING_IMAGES = in_recorder("objects_in(::Image, ::DataType) = Any[unsafe_load(Ptr{Any}(8))]")
WRAPPED_NAMES = """syntax_json(node::Syntax) = json_array([
    json(node.kind == "macrocall" ? "macro_call" : node.kind), json(first(node.bytes) - 1), json(last(node.bytes)),
    json(node.line), json(node.operator - 1), json_array(String[syntax_json(part) for part in node.parts])])"""
BREAKS = {
    "log": NO_LOAD_LOG,
    "images": CRASHING_IMAGES,
    "graph": in_recorder("follow!(::EdgeReader, ::CodeNode, @nospecialize(target)) = nothing"),
    "sites": in_recorder("location(code::Inferred, ::Int) = (code.method.file, 1)"),
    "judge": in_recorder(
        'judge_deletion!(::Judge, ::Vector{Method}, ::Vector{Method}) = Verdict("same", "")'
    ),
}


def disguised(julia, version, folder, *breaks):
    (folder / "breaks.jl").write_text("\n".join(["let", *breaks, "end"]))
    real = shlex.join([str(julia), "-L", str(folder / "breaks.jl")])
    (folder / "julia").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo julia version {version} && exit\nexec {real} "$@"\n'
    )
    (folder / "julia").chmod(0o755)
    return folder / "julia"


def analyze(julia, project, *more):
    done = cli("analyze", "AddsCircle", "Weak", "--julia", julia, "--project", project, "-f", "json", *more)
    return done, json.loads(done.stdout)


@pytest.fixture(scope="module")
def undisguised(newest, project):
    return analyze(newest, project)[1]


def test_an_unknown_julia_is_checked_once_and_takes_the_quick_path(newest, project, tmp_path, undisguised):
    julia = disguised(newest, "1.99.0", tmp_path)
    (first, _), (second, report) = (analyze(julia, project) for _ in range(2))
    assert ["Checking what works on Julia 1.99.0" in done.stderr for done in (first, second)] == [True, False]
    assert (report["run"]["source"], report["run"]["self_check"]) == ("images", list(ABILITIES))
    assert report["warnings"] == []
    assert (report["summary"], report["plan"]) == (undisguised["summary"], undisguised["plan"])


def test_an_unknown_julia_with_backedges_gets_the_whole_graph(lts, project, tmp_path):
    if lists_edges(LTS):
        pytest.skip("It needs Julia 1.11 or earlier")
    report = analyze(disguised(lts, "1.11.99", tmp_path), project)[1]
    assert (report["run"]["self_check"], report["graph"]["whole"]) == (list(ABILITIES), True)


@pytest.mark.parametrize("ability", BREAKS)
def test_a_broken_internal_drops_only_its_ability(
    newest, project, tmp_path, undisguised, ability, monkeypatch
):
    julia = disguised(newest, "1.99.0", tmp_path, BREAKS[ability])
    done, report = analyze(julia, project)
    dropped = {ability, "images", "judge"} if ability == "graph" else {ability}  # those two need it
    assert (done.returncode, set(ABILITIES) - set(report["run"]["self_check"])) == (0, dropped)
    assert f"For {ABILITIES[ability]}: " in done.stderr
    assert any(f"failed the self-check for {ABILITIES[ability]}" in text for text in report["warnings"])
    assert report["summary"]["lost"] == undisguised["summary"]["lost"]
    assert report["run"]["source"] == ("log" if "images" in dropped else "images")
    assert bool(report["graph"]["whole"]) == ("images" not in dropped)
    assert any(fix["kind"] == "call" for fix in report["fixes"]) == (ability != "sites")
    if needy := {"log": ["analyze", "--log"], "judge": ["fix"], "sites": ["fix"]}.get(ability):
        refused = cli(*needy, "Weak", "--julia", julia, "--project", project)
        assert refused.returncode == 2 and f"needs {ABILITIES[ability]}" in refused.stderr
    if ability == "sites":
        monkeypatch.setenv("SNOOPCOLLAPSE_COMMAND", str(Path(sys.executable).with_name("snoopcollapse")))
        script = """using Test, SnoopCollapse, Weak
            @eval SnoopCollapse julia_executable() = $(ARGS[1])
            print(only(SnoopCollapse.test_invalidations(Weak).results).test_type)"""
        printed = run_julia(newest, project, "-e", script, julia).stdout
        assert f"is skipped. The test needs {ABILITIES[ability]}" in printed and printed.endswith("skipped")


def test_a_julia_that_gives_a_wrong_count_either_way_gives_none(newest, project, tmp_path):
    done, answer = analyze(disguised(newest, "1.99.0", tmp_path, NO_LOAD_LOG, CRASHING_IMAGES), project)
    assert done.returncode == 3 and "summary" not in answer
    assert "no count from it could be trusted" in done.stderr and "--julia 1.12.5" in done.stderr


def test_timers_that_give_nothing_time_nothing(newest, project, tmp_path):
    julia = disguised(newest, "1.99.0", tmp_path, in_recorder("seconds_spent(::CodeInstance) = 0.0"))
    done, _ = analyze(julia, project, "--workload", "1")
    assert done.returncode == 2 and f"needs {ABILITIES['timers']}" in " ".join(done.stderr.split())
    assert analyze(julia, project)[1]["warnings"] == []


def test_fix_checks_that_it_edits_under_a_macro(newest, project, tmp_path):
    """As when the parser came to wrap a macro's name."""
    julia = disguised(newest, "1.99.0", tmp_path, in_recorder(WRAPPED_NAMES))
    done = cli("fix", "Weak", "--julia", julia, "--project", project)
    assert done.returncode == 2 and "did not make the edit under a macro" in " ".join(done.stderr.split())


def test_a_stopwatch_that_misses_a_using_times_nothing(newest, project, tmp_path):
    julia = disguised(
        newest, "1.99.0", tmp_path, in_recorder("package_loads(_::Vector{Any}, _) = PackageLoad[]")
    )
    done, _ = analyze(julia, project, "--workload", "1")
    assert done.returncode == 2 and "The workload's `using` was not seen" in " ".join(done.stderr.split())


SEES_NO_PREFERENCE = "Base.get_preferences(::Base.UUID) = Dict{String,Any}()"


@pytest.mark.parametrize(
    "breaks", [[], ["Base.isvalid_cache_header(::IOStream) = UInt64(0)"], [SEES_NO_PREFERENCE]]
)
def test_precompile_checks_its_own_case_first(newest, project, tmp_path, breaks):
    done = cli(
        "precompile", "Weak", "--julia", disguised(newest, "1.99.0", tmp_path, *breaks), "--project", project
    )
    assert done.returncode == (2 if breaks else 0), done.stderr
    assert ("failed the self-check for precompile" in done.stderr) == bool(breaks)


def test_a_repl_on_an_unknown_julia_asks_for_the_self_check(newest, project, tmp_path, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_COMMAND", str(Path(sys.executable).with_name("snoopcollapse")))
    script = """using SnoopCollapse
        @eval SnoopCollapse (julia_executable() = $(ARGS[1]); lacks_self_check() = self_check() === nothing)
        setglobal!(Base, :is_interactive, true)
        print(join((@snoopr 1).run.self_check, ","))"""
    printed = run_julia(newest, project, "-e", script, disguised(newest, "1.99.0", tmp_path)).stdout
    assert printed == ",".join(ABILITIES)
