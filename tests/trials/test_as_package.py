"""`fix SCRIPT --as-package`: the patched script does what the script did, with its own code cached."""

import json

import pytest
from scripts import apply_patch, outcome, said
from support import ROOT, cli, commit, git, run_julia, write_package, write_project

TINY = """module Tiny
export apply
const EARLY = Ref("")
__init__() = (EARLY[] = get(ENV, "EARLY", "unset"); nothing)
@noinline apply(f, xs) = foldl((a, x) -> a + f(x), xs; init = 0)
end
"""
JOB = """#!/usr/bin/env julia
# What it is for.
word = ARGS[1]
ENV["EARLY"] = word
using Tiny
include("../lib/shared.jl")

# Why there is a point.
"A point."
Base.@kwdef struct Point; x::Int = 0; end  # and a remark
@enum Colour red green
macro twice(e); :(2 * $(esc(e))); end
module Inner
@noinline halve(xs) = map(x -> x / 2, xs)
end
@noinline here() = (@__DIR__, basename(@__FILE__), "@__DIR__")
const N = parse(Int, ARGS[1])
const NAMES = Dict("n" => length(ARGS[1]))
@noinline look(key) = NAMES[key] + @twice(offset)

offset = shared(N)
total = 0
# Add them up.
for i in 1:N
    global total += apply(v -> v * i, Int16[1, 2])
end
open(io -> print(io, "."), joinpath(@__DIR__, "runs"), "a")
println(Point(), [green], Inner.halve([total]), here(), look("n"), word, Tiny.EARLY[])
"""


@pytest.fixture(scope="module")
def patched(modern, tmp_path_factory):
    home = tmp_path_factory.mktemp("package") / "it's $mine"
    write_project(home, [write_package(home / "Tiny", "Tiny", TINY)])
    for file, text in (("jobs/job.jl", JOB), ("lib/shared.jl", "shared(x) = x + 1  # private\n")):
        (home / file).parent.mkdir()
        (home / file).write_text(text)
    if modern.version != "1.10":
        (home / "jobs/job.jl").write_text(JOB + '(@main)(args) = (println("main ", args); 5)\n')
    plain = [modern.executable, "--project", "jobs/job.jl"]
    before = outcome(plain, home, "4")
    commit(home)
    words = [
        "jobs/job.jl",
        "--as-package",
        "Job",
        "--apply",
        "--julia",
        modern.executable,
        "-f",
        "json",
        "--",
        "2",
    ]
    result = json.loads(cli("fix", *words, cwd=home).stdout)
    assert git(home, "diff", "--name-only") == "jobs/runs" and (home / "jobs/runs").read_text() == ".."
    apply_patch(home, result["patch"])
    return result, home, plain, before


def test_it_does_the_same_with_other_arguments(patched):
    _, home, plain, before = patched
    assert outcome(plain, home, "4") == before and "Point(0)Colour[green][15.0]" in before[0]


def test_its_own_code_is_cached(patched):
    _, home, plain, _ = patched
    outcome(plain, home, "4")
    compiled = said([plain[0], "--trace-compile=stderr", *plain[1:]], home, "4")
    assert "ERROR" not in compiled and "typeof(Job.Inner.halve)" in (home / "src/signatures.txt").read_text()
    assert [
        name
        for name in ("halve", "Job.here", "Job.look", "Int16", "step_2", "Job.shared")
        if name in compiled
    ] == []


def test_the_patch_is_for_review_and_copies_no_file(patched):
    result, home, _, _ = patched
    source, script = ((home / file).read_text() for file in ("src/Job.jl", "jobs/job.jl"))
    assert "--apply --unsafe" in result["not_applied"] and not result["measured"]
    assert "belong to Job" in result["edits"][0]["why"] and "@twice" in result["edits"][0]["why"]
    assert [(left["at"]["line"], left["what"]) for left in result["dropped"]] == [
        (17, "const N = parse(Int, ARGS[1])")
    ]
    assert (
        '# Why there is a point.\n"A point."\nBase.@kwdef struct Point; x::Int = 0; end  # and a remark\n'
        in source
    )
    assert 'include("../lib/shared.jl")' in source
    assert "# Add them up.\nfunction step_1()" in source and "global NAMES::Dict{String, Int" in source
    assert script.startswith(
        '#!/usr/bin/env julia\n# What it is for.\nword = ARGS[1]\nENV["EARLY"] = word\nusing Tiny\n'
    )
    assert "private" not in result["patch"] and "struct" not in script and str(home) not in result["patch"]


def test_beside_a_package_and_as_windows_saves_a_script(lts, tmp_path):
    home = write_package(tmp_path / "Tiny", "Tiny", TINY)
    text = '\ufeff# Twice.\ntwice(x) = 2x\nusing Tiny, Printf\n@printf("é %d\\n", apply(x -> twice(x), [1]))'
    (home / "s.jl").write_bytes(text.replace("\n", "\r\n").encode())
    words = ["s.jl", "--as-package", "Job", "--apply", "--unsafe", "--rerun", "--julia", lts, "-f", "json"]
    result = json.loads(cli("fix", *words, cwd=home).stdout)
    assert (
        result["applied"]
        and result["measured"]
        and not [each for each in result["warnings"] if "With the patch" in each]
    )
    assert outcome([lts, "--project", "s.jl"], home) == ("é 2\n", 0, {})
    assert b"# Twice.\r\ntwice(x) = 2x\r\n" in (home / "Job/src/Job.jl").read_bytes()
    assert (home / "s.jl").read_bytes().startswith("\ufeffusing Tiny, Printf\r\n".encode())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["s.jl", "--as-package", "my-job"], "cannot be named"),
        (["s.jl", "--as-package", "Taken"], "is there already"),
        (["Dates", "--as-package", "Job"], "is for a script"),
        (["s.jl", "--as-package", "Job", "--test"], "edits no other"),
    ],
)
def test_it_is_refused_before_the_script_runs(words, message, tmp_path):
    (tmp_path / "s.jl").write_text("1")
    (tmp_path / "Taken").mkdir()
    done = cli("fix", *words, "--julia", "/no/julia", cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr


# The first letter of each statement's action, or words from the refusal. A `|` is a line's end.
DECISIONS = {
    "struct A end| println(A())| Base.show(io::IO, ::A) = 1": "drr",
    "struct A end| println(1)| Base.show(io::IO, ::A) = 1": "drd",
    "h() = g(1)| g(x) = 1| atexit(h)| g(x::Int) = 2": "ddrr",
    "f(x) = 1| n = length(ARGS)| f(x::Int) = 2": "drd",
    "Base.length(::Symbol) = 7| const N = length(:a)": "rr",
    "struct A end| Base.abs(::Union{A,Symbol}) = 1": "dr",
    "f() = 1| f() = 2": "dr",
    "const T = isempty(ARGS) ? Int : Float64| f(x::T) = 1| g(x) = 2": "rrd",
    "f(x::typeof(stdout)) = 1| struct A; x::(isempty(ARGS) ? Int : Bool); end": "rr",
    "const A = 10^3| const B = (1, :a)| const C = Vector{Int}| f(x::C) = A": "dddd",
    "const A = length(ARGS)| const C = stdout| const D = rand()| const E = pwd()": "rrrr",
    "const X = [1]| push!(X, 2)| const N = length(X)": "drr",
    "const count = length(ARGS)| const D = count": "rr",
    "let n = length(ARGS); global f() = n; end": "r",
    "s = 0| for i in 1:3; global s += i; end| t = map(x -> x, 1:2)": "rcc",
    "if true; x = 1; foreach(v -> (x = v), 1:3); end": "r",
    "for i in 1:2; @eval f() = $i; end| const N = f()": "rr",
    "g() = sum([1])| g()| sum(x) = 0": "drr",
    "g() = @isdefined(h)| g()| h() = 1": "drr",
    "__init__() = 1| module M; x = time(); end| module K; x = 1; f() = x; end": "rrd",
    '@time begin; f() = 1; touch("ran"); end| f() = 1; touch("ran")': "rr",
    'ENV["A"] = 1| f() = 1| using Tiny| f()': "pddr",
    "f() = 1| f()| using Tiny| g() = 1": "drrd",
    "f() = Main.x": "names Main",
    "using Distributed": "loads Distributed",
}
DECIDE = """
for file in split("internals/effects packages/modules script/reading script/definitions script/splitting")
    include(joinpath(ARGS[1], file * ".jl"))
end
cd(ARGS[2])
for text in ARGS[3:end]
    try
        found = split_script(statements_in(replace(text, "| " => "\\n"), "/s.jl"), "/s.jl", :Job)
        println(join(first(String(decision.action)) for decision in found.decisions))
    catch problem
        println(problem isa Refusal ? problem.why : problem)
    end
end
"""


def test_what_moves_and_what_stays(modern, tmp_path):
    write_project(tmp_path, [write_package(tmp_path / "Tiny", "Tiny", TINY)])
    done = run_julia(
        modern.executable, tmp_path, "-O0", "-e", DECIDE, ROOT / "julia/src", tmp_path, *DECISIONS
    )
    found = dict(zip(DECISIONS, done.stdout.splitlines(), strict=True))
    assert {
        code: DECISIONS[code] if " " in DECISIONS[code] in text else text for code, text in found.items()
    } == DECISIONS
    assert not (tmp_path / "ran").exists()
