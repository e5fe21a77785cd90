"""Recording from the command line, with real Julia: the main job, and each way it can go wrong."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIXTURES, MODERN, REDEFINE, cli, write_project


def without_timings(text):
    report = json.loads(text)
    del report["run"]["timings"]
    return report


def test_the_demo_cold_and_warm(julia, version):
    cold, warm = (cli("demo", "--julia", julia, "--format", "json") for _ in range(2))
    assert (cold.returncode, warm.returncode) == (0, 0)
    assert "Loading TinyPlots" in warm.stderr
    assert "Precompiling" not in warm.stderr
    assert ("Checking the packages" in warm.stderr) == (version == "1.9")
    assert without_timings(cold.stdout) == without_timings(warm.stdout)
    report = json.loads(warm.stdout)
    assert report["run"]["julia"].startswith(version)
    assert [report["summary"][key] for key in ("lost", "causes", "groups", "unattributed")] == [
        33,
        2000,
        1,
        0,
    ]
    assert [len(edge["dependents"]) for edge in report["groups"][0]["edges"]] == [15]
    assert re.search(r"materialize\(::Lazy\{Rule\{\$\w+.*×2,000", cli("show", "last", "1").stdout)


@pytest.mark.parametrize("flag", ["--threads=1,0", "--heap-size-hint=400M"])
def test_one_thread_or_a_small_heap_gives_the_same_report(newest, flag):
    words = ["FloodDiff", "TinyPlots", "--project", FIXTURES / "demo", "--julia", newest, "-f", "json"]
    usual, other = (
        json.loads(cli("analyze", *words, *more).stdout) for more in ([], [f"--julia-flag={flag}"])
    )
    assert usual["plan"] and usual["graph"]["sites"]
    assert usual | {"run": None} == other | {"run": None}


def test_tasks_that_the_code_leaves_behind_do_not_hold_up_the_recorder(newest):
    """One keeps the second thread busy for ever, and the other would end Julia if it were given a turn."""
    busy = "started = Threads.Atomic{Bool}(false); Threads.@spawn while true; started[] = true; GC.safepoint(); end"
    code = f"{busy}; while !started[]; GC.safepoint(); end; @async ccall(:_exit, Cvoid, (Cint,), 9)"
    words = ["FloodDiff", "TinyPlots", "--project", FIXTURES / "demo", "--julia", newest, "-f", "json"]
    report = json.loads(cli("analyze", *words, "-e", code, "--julia-flag=--threads=1,1").stdout)
    assert (report["run"]["missing"], report["run"]["sites"]) == ([], "complete")


def test_a_cold_run_equals_a_warm_one_when_only_the_mix_triggers_an_extension(julia, project, tmp_path):
    copy = tmp_path / "packages"
    shutil.copytree(project.parent, copy, copy_function=shutil.copy)
    env = {"JULIA_DEPOT_PATH": f"{tmp_path / 'depot'}{os.pathsep}{os.environ['JULIA_DEPOT_PATH']}"}
    options = [
        "--julia",
        julia,
        "--project",
        write_project(tmp_path, [copy / n for n in ("Callees", "Extended", "Trigger")]),
    ]
    for alone in ("Extended", "Trigger"):
        assert cli("analyze", alone, *options, env=env).returncode == 0
    cold, warm = (cli("analyze", "Extended", "Trigger", *options, "-f", "json", env=env) for _ in range(2))
    assert without_timings(cold.stdout) == without_timings(warm.stdout)
    assert json.loads(cold.stdout)["summary"]["lost"] == 1


def test_preload_and_code(lts, project):
    done = cli(
        "analyze",
        "--preload",
        "AddsCircle",
        "AddsCircle",
        "Weak",
        "-e",
        'println("hello")',
        "--julia",
        lts,
        "--project",
        project,
    )
    assert "AddsCircle adds 2 methods of area" in done.stdout
    assert "AddsCircle had loaded before the recording began" in done.stdout
    assert "hello" in done.stderr.splitlines()


def test_an_unknown_package(lts, project):
    done = cli("analyze", "Shape", "--julia", lts, "--project", project, "-q")
    assert (done.returncode, done.stdout) == (2, "")
    assert "has no package Shape.\nDid you mean Shapes?" in done.stderr


def test_a_package_that_is_listed_but_not_installed(lts, project, tmp_path):
    shutil.copy(project / "Project.toml", tmp_path)
    (tmp_path / "Manifest.toml").write_text('manifest_format = "2.0"\n[deps]\n')
    done = cli("analyze", "Shapes", "--julia", lts, "--project", tmp_path, "-q")
    assert done.returncode == 2
    assert "Pkg.instantiate()" in done.stderr


@pytest.mark.parametrize(
    ("package", "reason"),
    [("Throws", "no [red]licence[/red] key"), ("Exits", "called exit()"), ("Broken", "undefined_name")],
)
def test_a_failing_package_leaves_a_partial_report(lts, project, package, reason, tmp_path):
    done = cli(
        "analyze",
        "Weak",
        "AddsCircle",
        package,
        "--julia",
        lts,
        "--project",
        project,
        "--save",
        tmp_path / "c",
    )
    assert done.returncode == 3
    assert reason in done.stderr
    assert "Stacktrace" not in done.stderr
    assert "PARTIAL" in done.stdout
    summary = json.loads(cli("report", tmp_path / "c", "-f", "json").stdout)["summary"]
    assert summary["partial"]
    assert summary["lost"] >= 7


def test_a_crash(lts):
    done = cli("analyze", "-e", "ccall(:raise, Cint, (Cint,), 9)", "--julia", lts, "-f", "json")
    assert done.returncode == 3
    assert "ended by a signal" in json.loads(done.stdout)["error"]["message"]


def test_a_failing_workload(lts):
    done = cli("analyze", "-e", REDEFINE, "--workload", 'b(Any[1]); error("oops")', "--julia", lts)
    assert done.returncode == 3
    assert "The workload failed" in done.stdout
    assert "recompiled 1 invalidated method instance" in done.stdout


def test_two_runs_at_once_on_a_read_only_project(lts, project):
    files = [project / "Project.toml", project / "Manifest.toml"]
    before = [(file.read_bytes(), file.stat().st_mtime_ns) for file in files]
    project.chmod(0o555)
    try:
        with ThreadPoolExecutor() as pool:
            pairs = (["Weak", "AddsCircle"], ["Painter", "Pirate"])
            runs = list(
                pool.map(lambda pair: cli("analyze", *pair, "--julia", lts, "--project", project), pairs)
            )
    finally:
        project.chmod(0o755)
    assert [(file.read_bytes(), file.stat().st_mtime_ns) for file in files] == before
    assert sorted(project.iterdir()) == sorted(files)
    assert "Type piracy by Pirate" in runs[1].stdout
    command = re.search(r"more steps.*: snoopcollapse (.*)", runs[0].stdout)[1]
    assert "Weak.jl:10 in Holder" in cli(*command.split()).stdout


def test_importing_starts_no_julia():
    code = "import sys, snoopcollapse; print([m for m in ('juliacall', 'juliapkg', 'rattler') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("version", MODERN)
def test_the_juliacall_engine(bridge, version, project):
    julia, variables = bridge(version)
    options = ["--engine", "juliacall", "--julia", julia, "--project", project, "-f", "json"]
    report = json.loads(cli("analyze", "Painter", "Pirate", *options, env=variables).stdout)
    assert (report["run"]["engine"], report["summary"]["lost"], report["groups"][0]["blame"]) == (
        "juliacall",
        1,
        "piracy",
    )
    assert "PythonCall" in {package["name"] for package in report["packages"]}
    crashed = cli("analyze", "-e", "ccall(:raise, Cint, (Cint,), 9)", *options, env=variables)
    assert crashed.returncode == 3
