"""`heal SCRIPT.jl`: the healed command does what plain Julia does, on other input than it was healed with."""

import json
import os
import subprocess

import pytest
from support import ROOT, cli, run_julia, write_package, write_project

TINY = "module Tiny\nexport apply\n@noinline apply(f, xs) = foldl((a, x) -> a + f(x), xs; init = 0)\nend\n"
JOB = """ENV["EARLY"] = "set"
began = time()
using Tiny
import Base: show
include(joinpath(@__DIR__, "lib.jl"))
open(io -> print(io, "."), joinpath(@__DIR__, "runs"), "a")
"A point."
Base.@kwdef struct Point; x::Int = 0; end
@enum Colour red green
show(io::IO, p::Point) = print(io, "<", p.x, ">")
struct Plain; value::Int; end
const N = isempty(ARGS) ? 3 : parse(Int, ARGS[1])
const WHO = get(ENV, "WHO", "nobody")
const STARTED = time()
const SQUARES = [1, 4, 9]
scaled(x; by = 2) = by * x * N
greet() = WHO * " "
f(x) = 1
println(f(1), greet(), scaled(2), STARTED >= parse(Float64, get(ENV, "NOW", "0")), began <= STARTED)
f(x::Int) = 2
println(f(1), " ", Plain, " ", parentmodule(Plain), " ", Point(x = 1), " ", repr(red), " ", repr(twice))
N == 3 || println(hash(Plain(1)), hash(green), hash(twice))
total = 0
for i in 1:N
    global total += SQUARES[mod1(i, 3)]
end
if N > 0
    x = 1
    foreach(v -> (x = v), 1:3)
    println(x, " ", total)
end
println(apply(v -> twice(v), SQUARES), PROGRAM_FILE, readline(), basename(dirname(Base.active_project())))
N == 4 && exit(3)
N == 5 && error("five")
"""


def run(command, home, *arguments):
    done = subprocess.run(
        [command[0], "--startup-file=no", *command[1:], *arguments],
        cwd=home,
        input="later\n",
        capture_output=True,
        text=True,
        env=os.environ | {"WHO": "me", "NOW": str((home / "runs").stat().st_mtime)},
    )
    return done.stdout, done.returncode, done.stderr.partition("Stacktrace")[0]


@pytest.fixture(scope="module")
def healed(modern, tmp_path_factory):
    home = tmp_path_factory.mktemp("heal") / "it's $mine"
    write_project(home, [write_package(home / "Tiny", "Tiny", TINY)])
    main = (
        '(@main)(args) = (println("main ", length(args)); N == 6 ? 6 : nothing)\n'
        if modern.version != "1.10"
        else ""
    )
    (home / "job.jl").write_text(JOB + main)
    (home / "lib.jl").write_text("twice(x) = 2x\n")
    done = cli(
        "heal",
        "job.jl",
        "--into",
        "Quick",
        "--julia",
        modern.executable,
        "-f",
        "json",
        cwd=home,
        input="first\n",
    )
    assert done.returncode == 0, done.stderr
    assert (home / "runs").read_text() == ".." and (home / "job.jl").read_text() == JOB + main
    assert done.stderr.startswith("job.jl will run twice")
    return json.loads(done.stdout), home, [modern.executable, "--project", "job.jl"]


@pytest.mark.parametrize(("argument", "status"), [("2", 0), ("4", 3), ("5", 1), ("6", None)])
def test_the_same_output_and_exit_code(healed, argument, status):
    result, home, plain = healed
    after = run(result["command"], home, argument)
    assert after == run(plain, home, argument)
    assert after[0].startswith(f"1me {4 * int(argument)}truetrue\n2 Plain Main <1>") and status in (
        None,
        after[1],
    )


def test_the_scripts_own_code_is_cached_and_the_rest_is_named(healed):
    result, home, _ = healed
    assert result["warnings"] == []
    assert [(left["file"], left["line"]) for left in result["uncached"]] == [("job.jl", 12), ("job.jl", 20)]
    command = result["command"]
    compiled = run([command[0], "--trace-compile=stderr", *command[1:]], home)[2]
    assert "scaled" in compiled and "Tiny.apply" not in compiled and "greet" not in compiled


def test_an_edit_is_seen_and_so_is_a_change_to_the_project(healed):
    result, home, plain = healed
    for file, text in (
        ("lib.jl", "twice(x) = 3x\n"),
        ("job.jl", 'using Tiny; println("new", apply(abs, [-1]))'),
    ):
        before = run(result["command"], home)
        (home / file).write_text(text)
        assert before != run(result["command"], home) == run(plain, home)
    with (home / "Manifest.toml").open("a") as manifest:
        manifest.write("# updated\n")
    printed, status, said = run(result["command"], home)
    assert (printed, status) == ("new1\n", 0) and "Run `snoopcollapse heal` again" in said


def test_a_second_run_that_differs_leaves_the_script_whole(lts, tmp_path):
    (tmp_path / "s.jl").write_text('f() = isfile("mark") ? 2 : 1\nprintln(f())\ntouch("mark")\nexit(3)')
    result = json.loads(
        cli("heal", "s.jl", "--into", "Quick", "--julia", lts, "-f", "json", cwd=tmp_path).stdout
    )
    assert "exited with code 3" in result["warnings"][0] and '"2", and not "1"' in result["warnings"][1]
    assert "None of the script's own code is cached" in result["uncached"][0]["why"]
    assert ":define" not in (tmp_path / "Quick/src/script/plan.jl").read_text()


# The first letter of each statement's action, or the start of the reason for leaving the whole script as it is.
DECISIONS = {
    "struct A end; println(A()); Base.show(io::IO, ::A) = 1": "dee",
    "struct A end; println(1); Base.show(io::IO, ::A) = 1": "ded",
    "h() = g(1); atexit(h); g(x) = 1; isempty(ARGS) || exit(); g(x::Int) = 2": "dedee",
    "Base.length(::Symbol) = 7": "e",
    "f() = 1; f() = 2": "de",
    "const T = isempty(ARGS) ? Int : Float64; f(x::T) = 1; f(x) = 2": "eee",
    "const A = 10^3; const B = (1, :a); const C = Vector{Int}; f(x::C) = A": "dddd",
    "const A = length(ARGS); const B = Base.PROGRAM_FILE; const C = stdout; const D = rand(); const E = pwd()": "eeeee",
    "const X = [1]; push!(X, 2); const N = length(X)": "dee",
    "let n = length(ARGS); global f() = n; end": "e",
    "s = 0; for i in 1:3; global s += i; end; t = map(x -> x, 1:2)": "ecc",
    "if true; x = 1; foreach(v -> (x = v), 1:3); end": "e",
    "g() = sum([1]); g(); sum(x) = 0": "sum is used before",
    "g() = @isdefined(h); g(); h() = 1": "h is used before",
    'f() = @static touch("ran") == "" ? 1 : 2': "a macro here runs code",
    "macro m() time() end; f() = @m": "it defines a macro",
    "@generated g() = length(ARGS)": "it has a generated function",
    "module M end": "it defines a module",
    "for i in 1:2; @eval f() = $i; end": "it uses Main, eval",
    "f() = Main.x": "it uses Main, eval",
    "include(ARGS[1])": "it uses Main, eval",
    "isempty(ARGS) || (using Dates)": "it uses Main, eval",
    "if isempty(ARGS); struct A end; end": "a type is defined",
    "f(": "Julia cannot read",
}
DECIDE = """
for file in split("internals/method_tables internals/runtime_text internals/as_main internals/toplevel
                   script/statements script/survey script/decide")
    include(joinpath(ARGS[1], file * ".jl"))
end
cd(ARGS[2])
for text in ARGS[3:end]
    try
        println(join(first(String(step.action)) for step in decide(statements!(Statement[], _ -> text, "/s.jl"))[1]))
    catch problem
        println(problem.why)
    end
end
"""


def test_what_is_cached_and_what_is_left(modern, tmp_path):
    done = run_julia(
        modern.executable, tmp_path, "--compile=min", "-e", DECIDE, ROOT / "julia/src", tmp_path, *DECISIONS
    )
    found = dict(zip(DECISIONS, done.stdout.splitlines(), strict=True))
    assert {
        code: said[: len(DECISIONS[code]) if " " in DECISIONS[code] else None] for code, said in found.items()
    } == DECISIONS
    assert not (tmp_path / "ran").exists()
