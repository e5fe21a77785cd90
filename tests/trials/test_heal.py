"""`heal` on real Julia, and what reports say of code that is valid again."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import tomllib

import pytest
from support import cli, uuid_of, write_package, write_project

import snoopcollapse
from snoopcollapse.api.settings import request_for
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes.runner import Progress, Runner
from snoopcollapse.trials.heal import script, session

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
        if not (registry.index / "Slow").exists():  # pytest may set this module up more than once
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


def test_healing_again_after_a_move_keeps_what_the_user_added(lts, installed, tmp_path):
    env, home = installed(lts), tmp_path / "first" / "project"
    write_project(
        home, [write_package(home / "Local", "Local", SLOW.replace("Slow", "Local").replace("150", "1"))]
    )
    manifest = home / "Manifest.toml"
    manifest.write_text(manifest.read_text().replace(json.dumps(str(home / "Local")), '"Local"'))
    write_package(home / "Extra", "Extra", "module Extra end")
    tools = f'[extras]\nPrecompileTools = "{uuid_of("PrecompileTools")}"\n'
    (home / "Project.toml").write_text((home / "Project.toml").read_text() + tools)
    (home / "LocalPreferences.toml").write_text(
        "[PrecompileTools]\nprecompile_workloads = false\n[Local]\nold = 1\n"
    )
    (home / "input").write_text("99")
    (home / "work.jl").write_text(  # an inferred call, which PrecompileTools' stand-in caches too
        'main() = read("input", String) == "99" && Local.step(Val(99), [Local.Sack()])\n'
        "abspath(PROGRAM_FILE) == @__FILE__() && main()\n"
    )

    def julia(code, cwd, *flags):
        command = [lts, f"--project={home / 'Startup'}", *flags, "-e", code]
        done = subprocess.run(command, env=os.environ | env, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    options = ["Local", "--project", ".", "--julia", lts, "--workload", "work.jl", "--into", "Startup"]
    done = cli("heal", *options, "--run-workload", "-f", "json", cwd=home, env=env)
    assert "switch precompile workloads off" in json.loads(done.stdout)["warnings"][-1]
    julia(
        'ENV["JULIA_PKG_PRECOMPILE_AUTO"] = 0; using Pkg; Pkg.add("Slow"); Pkg.develop(path = "Extra")', home
    )
    project, preferences = (f"Startup/{name}.toml" for name in ("Project", "LocalPreferences"))
    (home / project).write_text('authors = ["me"]\n' + (home / project).read_text())
    (home / preferences).write_text((home / preferences).read_text() + "[Extra]\nmine = 2\n")

    home = shutil.move(home, tmp_path / "second")
    call = "using Startup, Local; Local.step(Val(99), [Local.Sack()])"
    julia(call, tmp_path)
    assert "Local.step" not in julia(call, tmp_path, "--trace-compile=stderr").stderr

    (home / "LocalPreferences.toml").write_text("[Local]\nnew = 1\n")
    before = tomllib.loads((home / project).read_text())
    assert cli("heal", *options, cwd=home, env=env).returncode == 0
    after = tomllib.loads((home / project).read_text())
    assert [after[key] for key in ("uuid", "authors", "deps")] == [
        before[key] for key in ("uuid", "authors", "deps")
    ]
    assert tomllib.loads((home / preferences).read_text()) == {"Local": {"new": 1}, "Extra": {"mine": 2}}
    julia("using Startup, Extra, Slow", tmp_path)


class OutOfTimeAt(Progress):
    """The time is up as a phase begins."""

    def __init__(self, phase):
        self.runner, self.last = Runner(self, 3600), phase

    def phase(self, name):
        if name == self.last:
            self.runner.timeout = 0.001


def test_a_package_is_kept_if_only_the_measuring_runs_out_of_time(lts, installed, tmp_path, monkeypatch):
    for name, value in installed(lts).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "s.jl").write_text("f() = 1\nprint(f())")
    for name, words, settings, phase in (
        ("Startup", ["Slow"], {"workload": "1"}, "Timing the load and the workload after"),
        ("Quick", [tmp_path / "s.jl"], {}, "Precompiling Quick"),
    ):
        with pytest.raises(JuliaError, match="finished and kept, but its gain is not measured") as caught:
            request, runner = request_for(words, settings | {"julia": lts}), OutOfTimeAt(phase).runner
            if settings:
                session.heal(request, runner, tmp_path / name, False)
            else:
                script.heal(request, runner, tmp_path / name, False, False)
        command = shlex.split(caught.value.hint.split("`")[1])
        ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert ran.returncode == 0 and "ERROR" not in ran.stderr
    assert ran.stdout == "1"
