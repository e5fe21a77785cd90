"""`heal` on real Julia, and what reports say of code that is valid again."""

import functools
import json
import os
import subprocess
import tomllib

import pytest
from support import cli, write_package, write_project

import snoopcollapse

# Each of its functions takes a while to compile.
SLOW = """module Slow
abstract type Thing end
@noinline mass(::Thing) = 1
struct Sack <: Thing end
@generated long(::Val{N}, x) where {N} = Expr(:block, [:(x = x > $i ? sin(x + N) : sqrt(abs(x - $i))) for i in 1:150]...)
@noinline step(n::Val, things) = long(n, float(mass(things[1])))
for n in 1:8
    precompile(step, (Val{n}, Vector{Thing}))
end
end
"""
ADDS = "module Adds\nimport Slow\nstruct Box <: Slow.Thing end\nSlow.mass(::Box) = 2\n{}\nend\n"
WORK = """open(io -> print(io, "."), joinpath(@__DIR__, "runs"), "a")
job(things) = {}
job(Slow.Thing[Slow.Sack()])
""".format(" + ".join(f"Slow.step(Val({n}), things)" for n in range(1, 9)))


@pytest.fixture(scope="module")
def installed(tools):
    @functools.cache
    def for_julia(julia):
        registry = tools(julia)
        registry.publish("Slow", SLOW)
        registry.publish("Adds", ADDS.format(""), ["Slow"])
        return registry.stacked()

    return for_julia


def test_a_startup_package_gives_the_time_back(modern, installed, tmp_path):
    julia, env = modern.executable, installed(modern.executable)
    (tmp_path / "work.jl").write_text(WORK)
    options = ["Slow", "Adds", "--julia", julia, "--workload", "work.jl"]
    done = cli("heal", *options, "--into", "my jobs/Startup", "-f", "json", cwd=tmp_path, env=env)
    result, folder = json.loads(done.stdout), tmp_path / "my jobs" / "Startup"
    assert done.returncode == 0 and result["disk_bytes"] > 0 < result["invalidation_seconds"]
    assert (
        tomllib.loads((folder / "Project.toml").read_text())["compat"].items()
        >= {
            "Slow": "=0.1.0",
            "Adds": "=0.1.0",
        }.items()
    )

    # The workload's own function stands for what it calls, and precompiling again does not run it.
    assert (
        sum("Slow.step" in line for line in (folder / "src" / "signatures.txt").read_text().splitlines()) == 8
    )
    runs = (tmp_path / "runs").read_text()
    with (folder / "src" / "Startup.jl").open("a") as source:
        source.write("# changed\n")
    subprocess.run(
        [julia, f"--project={folder}", "-e", "using Startup, Slow, Adds"], env=os.environ | env, check=True
    )
    assert (tmp_path / "runs").read_text() == runs

    after = json.loads(
        cli("analyze", "Startup", *options, "--project", folder, "-f", "json", cwd=tmp_path, env=env).stdout
    )
    assert (
        after["summary"]["lost"],
        after["summary"]["healed"],
        after["workload"]["recompiled"],
        after["plan"],
    ) == (8, 8, 0, [])


def test_the_workload_runs_while_precompiling_only_if_asked(lts, installed, tmp_path):
    (tmp_path / "work.jl").write_text(
        WORK + 'ccall(:jl_generating_output, Cint, ()) == 1 && touch(joinpath(@__DIR__, "precompiled"))'
    )
    env, options = (
        installed(lts),
        ["Slow", "Adds", "--julia", lts, "--workload", "work.jl", "--into", "Startup"],
    )
    assert cli("heal", *options, cwd=tmp_path, env=env).returncode == 0
    assert not (tmp_path / "precompiled").exists()
    done = cli("heal", *options, "--run-workload", cwd=tmp_path, env=env)
    assert (tmp_path / "precompiled").exists() and not (
        tmp_path / "Startup" / "src" / "signatures.txt"
    ).exists()
    assert "The cost: " in done.stdout and "runs your workload each time" in done.stdout

    # A run that fails leaves the package as it was.
    before = {path: path.read_bytes() for path in (tmp_path / "Startup").rglob("*") if path.is_file()}
    (tmp_path / "work.jl").write_text('isdefined(Main, :Startup) && error("not here")')
    failed = cli("heal", *options, cwd=tmp_path, env=env)
    assert failed.returncode == 3 and "not here" in failed.stderr
    assert {path: path.read_bytes() for path in (tmp_path / "Startup").rglob("*") if path.is_file()} == before


def test_a_package_that_does_not_pay_says_so(lts, installed, tmp_path, monkeypatch):
    for name, value in installed(lts).items():
        monkeypatch.setenv(name, value)
    result = snoopcollapse.heal(
        "Slow", workload="1 + 1", into=tmp_path / "Startup", julia=lts, progress=False
    )
    assert not result.paid and "does not help" in repr(result) and "does not help" in result._repr_html_()


@pytest.mark.parametrize(
    ("name", "message"),
    [("Mine", "did not make"), ("my-startup", "cannot be named"), ("Slow", "cannot be named")],
)
def test_a_folder_is_refused_before_any_work(name, message, tmp_path):
    (tmp_path / name).mkdir()
    (tmp_path / name / "notes").write_text("mine")
    done = cli("heal", "Slow", "--workload", "1", "--into", tmp_path / name, "--julia", "/no/julia")
    assert done.returncode == 2 and message in done.stderr
    assert [path.name for path in (tmp_path / name).iterdir()] == ["notes"]


def test_a_package_that_compiles_again_what_it_invalidates_does_so_on_purpose(julia, tmp_path):
    def record(again):
        folder = tmp_path / str(len(again))
        packages = [
            write_package(folder / "Slow", "Slow", SLOW.replace("150", "1")),
            write_package(folder / "Adds", "Adds", ADDS.format(again), ["Slow"]),
        ]
        return snoopcollapse.analyze(
            "Adds", project=write_project(folder, packages), julia=julia, progress=False
        )

    plain, healed = (
        record(""),
        record("foreach(n -> precompile(Slow.step, (Val{n}, Vector{Slow.Thing})), 1:7)"),
    )
    assert (plain.summary.lost, plain.summary.healed, plain.groups[0].data.on_purpose) == (8, 0, False)
    assert (healed.summary.lost, healed.summary.healed, healed.groups[0].data.on_purpose) == (8, 7, True)
    assert "On purpose: Adds" in repr(healed) and "7 recompiled" in repr(healed)
    assert healed.data.outlook.planned + healed.data.outlook.upstream == 1
    assert "No difference" not in repr(snoopcollapse.diff(plain, healed))
