"""Generated Julia scripts whose results depend on their arguments, their ENV and the order of their statements."""

import os
import random
import subprocess

from support import write_package, write_project

# Its `__init__` reads ENV, and it adds a method after the fact to code that a script has compiled.
GAUGE = """module Gauge
export apply, level, Box
const LEVEL = Ref("")
__init__() = (LEVEL[] = get(ENV, "LEVEL", "unset"); nothing)
level() = LEVEL[]
struct Box{T}; value::T; end
@noinline apply(f, xs) = foldl((a, x) -> a + f(x), xs; init = 0)
@noinline describe(x) = "any"
tell(xs) = describe(xs[1])
end
"""
LATE = 'module Late\nimport Gauge\nGauge.describe(::Int) = "int " * get(ENV, "WHO", "")\nend\n'

# In each, § becomes a number of its own and ¤ a small random one.
PARTS = [
    "const N§ = parse(Int, ARGS[1]) + ¤\nscaled§(x; by = 2) = by * x * N§\nprintln(scaled§(3), Val(N§))",
    'const WHO§ = get(ENV, "WHO", "nobody")\ngreet§() = "hi " * WHO§\nprintln(greet§())',
    "f§(x) = 1\nprintln(f§(¤))\nf§(x::Int) = 2\nprintln(f§(¤))",
    "g§() = 1\nh§() = g§() + ¤\nprintln(h§())\ng§() = 5\nprintln(h§())",
    'struct P§; x::Int; end\nprintln(P§(¤))\nBase.show(io::IO, p::P§) = print(io, "<", p.x, ">")\nprintln(P§(1))',
    '"A shape."\nBase.@kwdef struct K§{T}\n    x::T = ¤\nend\nprintln(K§(), [K§(x = 1.5)])',
    "@enum Colour§ red§ green§\nprintln(repr(Colour§(length(ARGS) % 2)))",
    "total§ = 0\nfor i in 1:parse(Int, ARGS[1])\n    global total§ += i * ¤\nend\nprintln(total§)",
    "if length(ARGS) > 0\n    x§ = 1\n    foreach(v -> (x§ = v), 1:¤)\n    println(x§)\nend",
    "k§ = length(ARGS[1]) + ¤\nprintln(apply(v -> v * k§, [1, 2]))\nk§ = 0.5\nprintln(apply(v -> v * k§, [1, 2]))",
    "macro twice§(e)\n    :(2 * $(esc(e)))\nend\nd§(x) = @twice§ x + ¤\nprintln(d§(1), @twice§(length(ARGS)))",
    "module M§\ncount = ¤\nbump() = (global count += 1)\nend\nM§.bump()\nprintln(M§.count)",
    'module I§\nconst SEEN = String[]\n__init__() = push!(SEEN, get(ENV, "WHO", ""))\nend\nprintln(I§.SEEN)',
    "for op in (:+, :*)\n    @eval $(Symbol(:e§, op === :+ ? :a : :b))(x) = $op(x, ¤)\nend\nuse§() = e§a(1) + e§b(2)\nprintln(use§())",
    "const T§ = length(ARGS) > 1 ? Int : Float32\nstruct S§; x::T§; end\nprintln(S§(¤).x)",
    "const LIST§ = [¤]\npush!(LIST§, length(ARGS))\nconst SIZE§ = sum(LIST§)\nprintln(SIZE§)",
    'const TABLE§ = Dict("a" => ¤, ARGS[1] => 2)\nlook§(key) = get(TABLE§, key, 0)\nprintln(look§("a") + look§("7"))',
    'here§() = joinpath(@__DIR__, "out§.txt")  # @__DIR__\nwrite(here§(), join(ARGS, "@__FILE__"), basename(@__FILE__))',
    'include("defines.jl")\nprintln(shared(¤))',
    'include(joinpath(@__DIR__, "runs.jl"))\nprintln(seen + ¤)',
    "let n = length(ARGS)\n    global closed§() = n + ¤\nend\nprintln(closed§())",
    "println(@isdefined(later§))\nlater§() = ¤\nprintln(later§())",
    'println(Gauge.tell(Any[¤]))\nusing Late\nprintln(Gauge.tell(Any[1]), " ", level())',
    "using Random\nRandom.seed!(¤)\nprintln(rand(1:99), fetch(@async rand(1:99)))",
    'text§ = [s * """\n  two\n    lines""" for s in ARGS]\nprintln(text§)',
    "typed§::Float64 = length(ARGS)\nhalf§() = typed§ / ¤\nprintln(half§(), Box(typed§))",
    "@generated arity§(xs...) = length(xs) + ¤\nprintln(arity§(ARGS...))",
    'atexit(() -> println("bye ", ¤))',
    'length(ARGS) > 1 && ¤ == 1 && error("stop")',
    "length(ARGS) > 1 && ¤ == 1 && exit(4)",
    "main§() = println(readline())\nif abspath(PROGRAM_FILE) == @__FILE__\n    main§()\nend",
]
PREAMBLES = ["", 'ENV["LEVEL"] = ARGS[1]', 'first_word = ARGS[1]\nENV["LEVEL"] = get(ENV, "WHO", "")']


def write_script(home, seed):
    """A project with job.jl in it."""
    chance = random.Random(seed)
    packages = [
        write_package(home / "Gauge", "Gauge", GAUGE),
        write_package(home / "Late", "Late", LATE, ["Gauge"]),
    ]
    write_project(home, packages)
    preamble = chance.choice(PREAMBLES)
    parts = [
        part.replace("§", str(number)).replace("¤", str(chance.randint(1, 3)))
        for number, part in enumerate(chance.sample(PARTS, 9))
    ]
    last = f"println(level(), apply(abs, [1.5]){', first_word' * ('first_word' in preamble)})"
    (home / "job.jl").write_text("\n\n".join([preamble, "using Gauge", *parts, last]) + "\n")
    (home / "defines.jl").write_text("const OFFSET = 10\nshared(x) = x + OFFSET\n")
    (home / "runs.jl").write_text("seen = length(ARGS)\n")
    return home


def outcome(command, home, *arguments, **variables):
    """The output, the exit code and the .txt files of a run. Those files are then removed."""
    done = subprocess.run(
        [command[0], "--startup-file=no", *command[1:], *arguments],
        cwd=home,
        input="typed\n",
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    files = {path.name: path.read_text() for path in home.glob("*.txt")}
    for name in files:
        (home / name).unlink()
    return done.stdout, done.returncode, files


def said(command, home, *arguments):
    """What a run prints on stderr."""
    return subprocess.run(
        [command[0], "--startup-file=no", *command[1:], *arguments],
        cwd=home,
        input="",
        capture_output=True,
        text=True,
    ).stderr
