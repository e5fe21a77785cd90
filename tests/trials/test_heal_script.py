"""`heal SCRIPT.jl`: the healed command does what plain Julia does, on other input than it was healed with."""

import json
import shutil

import pytest
from scripts import outcome, said
from support import NEWEST, cli, write_package, write_project

RATES = """module Rates
export apply
release() = {}
limit() = 10
@noinline apply(f, xs) = foldl((a, x) -> a + f(x), xs; init = 0)
@noinline tag(::Val{{name}}) where {{name}} = sum(codeunits(String(name)))
function __init__()
    println("Rates is up")
    open(io -> println(io, get(ENV, "BACKEND", "unset"), " ", get(ENV, "LATER", "unset")), joinpath(@__DIR__, "../../../inits.log"), "a")
end
end
"""
TOOL = """module Tool
export main
main(args) = (println("main ", args); length(args))
isdefined(Base, Symbol("@main")) && @eval @main
end
"""
JOB = """ENV["BACKEND"] = "set"
setprecision(BigFloat, 512)
Base.set_active_project(joinpath(@__DIR__, ARGS[1], "Project.toml"))
push!(LOAD_PATH, joinpath(@__DIR__, "lib"))
using Rates
ENV["LATER"] = "set"
"workers" in ARGS && @eval (using Distributed; addprocs(1; exeflags = "--compile=min"))
using Tool, Doubling, Serialization
include("login.jl")
open(io -> print(io, "."), joinpath(@__DIR__, "runs"), "a")

const LIMIT = Rates.limit()
const STARTS = Ref(0)
__init__() = (STARTS[] += 1)
__init__()
tenth() = big"0.1"
write("result.txt", string(tenth(), Rates.release(), LIMIT, STARTS[], Doubling.twice(2)))
println(join(LOAD_PATH), Base.active_project(), length(names(Main; all = true)))
println(apply(v -> 2v, [1, 2]) + apply(abs, Int8[1]), Rates.tag(Val(Symbol(PASSWORD))) + Rates.tag(Val(Symbol(ARGS[end]))))

module Hidden; weigh(x) = x; end
apply(Hidden.weigh, [1])
struct Model{F}; activation::F; end
relu(x) = max(x, 0)
isfile("model.bin") ? deserialize("model.bin") isa Model && println("the same model") : serialize("model.bin", Model(relu))

scale = 10
"workers" in ARGS && println(remotecall_fetch(x -> x * scale, workers()[1], 2))
"""


@pytest.fixture(scope="module")
def healed(modern, tmp_path_factory):
    home = tmp_path_factory.mktemp("heal") / "it's $mine"
    write_project(home, [])
    for name, release in (("old", 1), ("new", 2)):
        rates = write_package(home / name / "Rates", "Rates", RATES.format(release))
        write_project(home / name, [rates, write_package(home / "Tool", "Tool", TOOL)])
    (home / "lib").mkdir()
    (home / "lib" / "Doubling.jl").write_text("module Doubling\ntwice(x) = 2x\nend\n")
    (home / "login.jl").write_text('const PASSWORD = "swordfish"\n')
    (home / "job.jl").write_text(JOB)
    words = [
        "job.jl",
        "--into",
        "Quick",
        "--julia",
        modern.executable,
        "-f",
        "json",
        "--",
        "old",
        "--token=opensesame",
    ]
    done = cli("heal", *words, cwd=home)
    assert done.returncode == 0, done.stderr
    assert (home / "runs").read_text() == "." and "opensesame" not in done.stdout
    return json.loads(done.stdout), home, [modern.executable, "--project=.", "job.jl"]


def test_a_package_only_ever_starts_with_the_scripts_env(healed):
    _, home, _ = healed
    assert set((home / "inits.log").read_text().splitlines()) == {"set unset"}


def test_the_folder_has_nothing_of_the_script_or_its_data(healed):
    result, home, _ = healed
    text = "".join(path.read_text() for path in (home / "Quick").rglob("*") if path.is_file())
    assert "Rates.apply" in text
    assert [
        word for word in ("swordfish", "opensesame", "PASSWORD", "relu", "Hidden", "BACKEND") if word in text
    ] == []
    assert result["measured"] is False and result["saved_seconds"] > 0


def test_the_same_output_files_and_exit_code(healed, modern):
    result, home, plain = healed
    arguments = ("old", "workers") if modern.version == NEWEST else ("old",)
    after = outcome(result["command"], home, *arguments)
    assert after == outcome(plain, home, *arguments)
    assert "the same model" in after[0] and len(after[2]["result.txt"]) > 150


def test_the_packages_code_is_cached_also_with_the_folder_as_the_project(healed):
    _, home, plain = healed
    command = [plain[0], "--trace-compile=stderr", "--project=Quick", "-L", "Quick/start.jl", "job.jl"]
    assert "Array{Int8" in said([plain[0], "--trace-compile=stderr", *plain[1:]], home, "old")
    assert "Array{Int8" not in said(command, home, "old")
    (home / "where.jl").write_text("print(Base.active_project())")
    assert outcome([*command[:-1], "where.jl"], home)[0] == str(home / "Project.toml")


def test_it_goes_on_helping_after_an_edit_and_with_other_versions(healed):
    result, home, plain = healed
    (home / "job.jl").write_text(JOB + 'using Random; println("edited")\n')
    source = home / "new" / "Rates" / "src" / "Rates.jl"
    source.write_text(
        source.read_text().replace("limit() = 10", 'limit() = parse(Int, get(ENV, "LIMIT", "10"))')
    )
    outcome(plain, home, "new")  # so that neither of the two precompiles Rates
    for limit in ("11", "12"):
        after = outcome(result["command"], home, "new", LIMIT=limit)
        assert after == outcome(plain, home, "new", LIMIT=limit) and after[2]["result.txt"].endswith(
            f"2{limit}14"
        )
    traced = said([plain[0], "--trace-compile=stderr", *result["command"][1:]], home, "new")
    assert "Array{Int8" not in traced and "not used" not in traced
    assert set((home / "inits.log").read_text().splitlines()) == {"set unset"}


def test_where_it_cannot_help_one_line_says_so(healed):
    result, home, plain = healed
    (home / "job.jl").write_text('println("no packages")')
    assert outcome(result["command"], home)[:2] == ("no packages\n", 0)
    assert said(result["command"], home).startswith(
        "Quick is not used, as the script did not load Rates. Run "
    )

    (home / "job.jl").write_text(JOB)
    (home / "lib" / "Doubling.jl").write_text("__precompile__(false)\nmodule Doubling\ntwice(x) = 2x\nend\n")
    assert outcome(result["command"], home, "old") == outcome(plain, home, "old")
    assert said(result["command"], home, "old").splitlines() == [
        "Quick is not used, as Doubling is not precompiled. Run `snoopcollapse heal` again."
    ]

    shutil.rmtree(home / "Quick" / "src")
    assert said(result["command"], home, "old").count("\n") == 1
