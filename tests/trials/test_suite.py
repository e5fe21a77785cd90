"""`fix --test` and `--workload`: what is compared, and when nothing is applied."""

import json

import pytest
from support import cli, write_package, write_project

HOST = """module Host
abstract type Thing end
for f in (:total, :label, :unused)
    @eval @noinline $(Symbol(f, :s))(xs) = $f(xs[1])
end
@noinline total(x::Thing) = sum(x.items::Vector{Int})
@noinline label(x::Thing) = string(length(x.items::Vector{Int}))
@noinline unused(x::Thing) = copy(x.items::Vector{Int})
foreach(f -> precompile(f, (Vector{Thing},)), (totals, labels, unuseds))
end
"""
MINE = """module Mine
import Host
struct Sack <: Host.Thing; items::Vector{Int}; end
Host.total(x::Sack) = foldl(+, x.items; init = 0)
Host.label(x::Sack) = string(first(x.items))
Host.unused(x::Sack) = collect(x.items)
@noinline keep(v::Vector{Any}) = v[1] != :drop
@noinline never_tested(v::Vector{Any}) = v[1] == :never
foreach(f -> precompile(f, (Vector{Any},)), (keep, never_tested))
end
"""
ADDER = "module Adder\nimport Mine\nstruct Blank end\nBase.:(==)(::Blank, ::Symbol) = false\nend"
TESTS = """using Test, Mine
using Mine: Host, Sack
struct Name; text::Symbol; end
Base.:(==)(name::Name, text::Symbol) = name.text === text
@testset "first" begin
    @test 1 == 2
end
@testset "second" begin
    @test Host.total(Sack([1, 2])) == 3 && Host.label(Sack([5])) isa String
    @test !Mine.keep(Any[Name(:drop)])
end
"""
USES_TEST = '[extras]\nTest = "8dfed614-e22c-5e08-85e1-65c5234f0b40"\n[targets]\ntest = ["Test"]\n'


def fix(julia, folder, *options, tests=TESTS, extras=USES_TEST):
    needs = {"Host": [], "Mine": ["Host"], "Adder": ["Mine"]}
    packages = [
        write_package(folder / n, n, s, needs[n]) for n, s in zip(needs, (HOST, MINE, ADDER), strict=True)
    ]
    (folder / "Mine/test").mkdir()
    (folder / "Mine/test/runtests.jl").write_text(tests)
    with (folder / "Mine/Project.toml").open("a") as project:
        project.write(extras)
    where = ["--project", write_project(folder, packages), "--julia", julia]
    done = cli(
        "fix", "Mine", "Adder", "--mine", "Mine", *where, "--apply", "--unsafe", "-f", "json", *options
    )
    return done, json.loads(done.stdout), (folder / "Mine/src/Mine.jl").read_text()


@pytest.fixture(scope="module")
def tested(lts, offline, tmp_path_factory):
    _, result, source = fix(lts, tmp_path_factory.mktemp("tested"), "--test")
    return result, source, {entry["at"]["line"]: entry for entry in result["dropped"]}


def test_an_old_failure_does_not_hide_a_new_one(tested):
    result, source, dropped = tested
    assert (result["tests"], result["test_failures"], result["applied"]) == (
        "already failing",
        ["test/runtests.jl:6"],
        True,
    )
    assert dropped[7]["why"] == "It breaks the tests: test/runtests.jl:10"
    assert "v[1] != :drop" in source


def test_a_method_goes_only_if_its_fallback_agrees_on_real_calls(tested):
    result, source, dropped = tested
    assert [f"Host.{name}(" in source for name in ("total", "label", "unused")] == [False, True, True]
    assert "They gave the same on 1 call in the tests." in result["edits"][0]["why"]
    assert dropped[5]["why"] == "label(::Sack) would return something else."  # with none of the values
    assert "could not be compared" in dropped[6]["why"]


def test_an_edit_that_the_tests_never_reach_is_marked(tested):
    assert {edit["at"]["line"]: edit["tested"] for edit in tested[0]["edits"]} == {4: True, 8: False}


def test_nothing_is_applied_if_the_tests_stop_early(lts, offline, tmp_path):
    done, result, source = fix(
        lts, tmp_path, "--test", tests='using Test\n@testset "all" begin\ninclude("absent.jl")\nend'
    )
    assert (done.returncode, result["tests"], result["applied"], source) == (3, "unfinished", False, MINE)
    assert result["patch"] and "test/runtests.jl" in result["test_failures"][0]


def test_tests_that_cannot_be_set_up_end_the_run_at_once(lts, offline, tmp_path):
    absent = '[extras]\nAbsent = "11111111-e22c-5e08-85e1-65c5234f0b40"\n[targets]\ntest = ["Absent"]\n'
    done, result, source = fix(lts, tmp_path, "--test", extras=absent)
    assert (done.returncode, source) == (3, MINE)
    assert "Setting up the tests" in result["error"]["message"] and "Looking for edits" not in done.stderr


def test_one_slow_run_does_not_hold_the_patch_back(lts, tmp_path):
    # With the patch, the second process is the first to be timed. Only that one is held up.
    tally = tmp_path / "tally"
    count = f'open(io -> write(io, getpid() % UInt32), "{tally}", "a")'
    is_held_up = f'length(unique(reinterpret(UInt32, read("{tally}")))) == 2'
    workload = f'Mine.keep(Any[1]); occursin("===", read(pathof(Mine), String)) && ({count}; {is_held_up}) && sleep(1)'
    _, result, _ = fix(lts, tmp_path, "--workload", workload)
    assert result["applied"] and result["after"]["workload_seconds"] < 1
    assert len(set(memoryview(tally.read_bytes()).cast("I"))) >= 3


def test_nothing_is_applied_if_the_workload_gets_slower(lts, tmp_path):
    workload = 'Mine.keep(Any[1]); occursin("===", read(pathof(Mine), String)) && sleep(0.7)'
    _, result, source = fix(lts, tmp_path, "--workload", workload)
    assert (result["not_applied"], result["applied"], source) == ("the workload got slower", False, MINE)
