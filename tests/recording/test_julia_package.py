"""SnoopCollapse.jl as a Julia user has it, with no Python."""

import os

import pytest
from support import ROOT, lost_functions, run_julia

import snoopcollapse

SETUP = "@noinline a(x) = 1; @noinline b(xs) = a(xs[1]); precompile(b, (Vector{Any},))\n"


def test_its_own_tests(julia, project):
    assert "Pass" in run_julia(julia, project, ROOT / "julia/test/runtests.jl").stdout


def test_a_log_in_the_shape_that_snoopcompilecore_returns(julia, project, tmp_path):
    """A vector up to 1.11, a struct of two from 1.12 on; recorded before SnoopCollapse loads."""
    script = """
        struct InvalidationLists; logedges; logmeths; end
        two = VERSION >= v"1.12-"
        owner = two && getglobal(Base, isdefined(Base, :ReinferUtils) ? :ReinferUtils : :StaticData)
        edges = two ? owner.debug_method_invalidation(true) : nothing
        inserts = ccall(:jl_debug_method_invalidation, Any, (Cint,), 1)
        a(::Int) = 2
        using Pirate, Painter
        ccall(:jl_debug_method_invalidation, Any, (Cint,), 0)
        two && owner.debug_method_invalidation(false)
        using SnoopCollapse
        SnoopCollapse.save(ARGS[1], two ? InvalidationLists(edges, inserts) : inserts)
    """
    run_julia(julia, project, "-e", "using Pirate, Painter")
    run_julia(julia, project, "-e", SETUP + script, tmp_path / "é c")
    assert sorted(lost_functions(group) for group in snoopcollapse.load(tmp_path / "é c").groups) == [
        ["b"],
        ["paint"],
    ]


def test_a_log_from_snoopcompilecore_itself(julia, version, tmp_path):
    projects = dict(
        pair.split("=", 1) for pair in os.environ.get("SNOOPCOLLAPSE_TEST_PEER", "").split(",") if pair
    )
    if version not in projects:
        pytest.skip("SNOOPCOLLAPSE_TEST_PEER names no project with SnoopCompileCore for this Julia")
    macro = "@snoopr" if version == "1.9" else "@snoop_invalidations"
    script = f"using SnoopCompileCore\n{SETUP}log = {macro} @eval a(::Int) = 2\nimport SnoopCollapse\nSnoopCollapse.save(ARGS[1], log)"
    run_julia(julia, projects[version], "-e", script, tmp_path / "c")
    assert [lost_functions(group) for group in snoopcollapse.load(tmp_path / "c").groups] == [["b"]]


def test_coverage_is_warned_about(lts, project, tmp_path):
    script = SETUP + "using SnoopCollapse; SnoopCollapse.save(ARGS[1], @snoopr a(::Int) = 2)"
    run_julia(lts, project, f"--code-coverage=@{tmp_path}", "-e", script, tmp_path / "c")
    assert any(
        "Julia ran with --code-coverage" in text for text in snoopcollapse.load(tmp_path / "c").warnings
    )
