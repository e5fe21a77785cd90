"""A script's one run is the user's: its files, its background jobs, its terminal and its depot."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support import COMMAND, cli, write_package, write_project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell and signals")


def wait_for(path):
    for _ in range(6000):
        if path.exists():
            return
        time.sleep(0.05)
    raise AssertionError(f"{path} never came")


def test_a_background_job_goes_on_and_can_print(lts, tmp_path):
    job = "until [ -e go ]; do sleep 0.1; done; echo late; echo late >&2; touch archived"
    (tmp_path / "s.jl").write_text(f"run(pipeline(`sh -c '{job}'`; stdout, stderr); wait = false)")
    command = [*COMMAND, "analyze", "s.jl", "--julia", lts, "--sites", "0", "-q"]
    status = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ).returncode
    (tmp_path / "go").touch()
    wait_for(tmp_path / "archived")
    assert status == 0


FILES = """
module Logs
const FILES = Dict{Symbol,Any}(:held => Ref(open("held.txt", "w")))
end
named = open("named.txt", "w")
print(open("dropped.txt", "w"), "written")
print(named, "written"); print(Logs.FILES[:held][], "written")
"""


def written(folder):
    return [(folder / f"{name}.txt").read_text() for name in ("held", "named", "dropped")]


def test_open_files_are_flushed_before_our_stages(lts, tmp_path):
    """Julia is killed in the first of them, as a crash would end it."""
    kill = "Core.eval(Base.root_module(id), :(Logs(::Recording) = ccall(:raise, Cint, (Cint,), 9)))"
    (tmp_path / "s.jl").write_text(
        f'{FILES}push!(Base.package_callbacks, id -> id.name == "SnoopCollapse" && {kill})'
    )
    done = cli("analyze", "s.jl", "--julia", lts, cwd=tmp_path)
    assert "ended by a signal" in done.stderr and written(tmp_path) == ["written"] * 3


def test_ctrl_c_ends_a_script_as_it_would_without_us(lts, tmp_path):
    (tmp_path / "s.jl").write_text(f'{FILES}atexit(() -> touch("hook")); touch("ready"); sleep(600)')
    command = [*COMMAND, "analyze", "s.jl", "--julia", lts, "-q"]
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True, **restore
    ) as job:
        wait_for(tmp_path / "ready")
        job.send_signal(signal.SIGINT)
    assert (job.returncode, (tmp_path / "hook").exists(), written(tmp_path)) == (130, True, ["written"] * 3)


def test_a_script_can_ask_on_the_terminal(lts, tmp_path):
    import fcntl
    import termios

    (tmp_path / "s.jl").write_text("run(`sh -c 'echo Password: > /dev/tty; head -n1 < /dev/tty > typed'`)")
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": theirs}
    own_terminal = {"start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    with subprocess.Popen(
        [*COMMAND, "analyze", "s.jl", "--julia", lts, "-q"], cwd=tmp_path, **streams, **own_terminal
    ) as job:
        os.close(theirs)
        shown = b""
        while b"Password:" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, b"sesame\n")
    os.close(ours)
    assert (job.returncode, (tmp_path / "typed").read_text()) == (0, "sesame\n")


PRECOMPILED = "Lab precompiled during the recording, which can move the counts. Run again."
LAB = """module Lab
const LOGS = IOStream[]
function __init__()
    read("settings/lab.toml")
    push!(LOGS, open("logs/run.log", "w"))
    try push!(LOGS, open(ENV["LAB_LOG"], "w")) catch end
end
note(x) = foreach(log -> println(log, sort(Float32[x, 1]; rev = true)), LOGS)
end"""


@pytest.mark.parametrize("command", [["analyze"], ["heal", "--into", "Quick"], ["fix"]])
def test_no_init_empties_the_log_afterwards(lts, tmp_path, command):
    home = write_project(tmp_path / "home", [write_package(tmp_path / "Lab", "Lab", LAB)])
    for folder in (home / "logs", home / "settings", tmp_path / "temporary"):
        folder.mkdir()
    (home / "settings/lab.toml").touch()
    (home / "s.jl").write_text("using Lab\nLab.note(42)")
    variables = {"LAB_LOG": str(home / "far.log"), "TMPDIR": str(tmp_path / "temporary")}
    done = cli(*command, "s.jl", "--julia", lts, "-f", "json", cwd=home, env=variables, input="")
    assert done.returncode == 0 and json.loads(done.stdout)["warnings"] in ([], [PRECOMPILED]), done.stderr
    has_landlock = sys.platform == "linux" and ctypes.CDLL(None).syscall(444, 0, 0, 1) >= 3
    for log in ["logs/run.log", *["far.log"] * has_landlock]:
        assert (home / log).read_text() == "Float32[42.0, 1.0]\n"


def test_a_temporary_project_is_named_as_the_reason(lts, tmp_path):
    write_project(tmp_path / "project", [write_package(tmp_path / "Greet", "Greet", "module Greet end")])
    script = 'Base.set_active_project(cp("project", joinpath(mktempdir(), "project")))\nusing Greet'
    (tmp_path / "s.jl").write_text(
        f"{script}\natexit(() -> rm(dirname(Base.active_project()); recursive = true))"
    )
    done = cli("heal", "s.jl", "--into", "Quick", "--julia", lts, cwd=tmp_path)
    assert done.returncode == 3 and "loads Greet from a temporary project" in done.stderr


def test_a_flag_that_julia_cannot_take_with_ours_is_named(newest, tmp_path):
    (tmp_path / "s.jl").write_text('touch("ran")')
    (tmp_path / "empty.jl").touch()
    works = (
        subprocess.run(
            [newest, "-p1", "-L", "empty.jl", "-e", "0"], cwd=tmp_path, capture_output=True
        ).returncode
        == 0
    )
    done = cli("analyze", "s.jl", "--julia", newest, "--julia-flag=-p1", "--sites", "0", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "ran").exists()) == ((0, True) if works else (2, False))
    assert works or "call addprocs in the script" in done.stderr


def test_precompile_leaves_a_script_its_scratch_spaces(lts, tmp_path):
    source = """module Notes
    add(folder, line) = open(io -> print(io, line), joinpath(mkpath(joinpath(DEPOT_PATH[1], folder)), "notes"), "a")
    end"""
    write_project(tmp_path, [write_package(tmp_path / "Notes", "Notes", source)])
    (tmp_path / "s.jl").write_text('using Notes\nNotes.add("scratchspaces", 2); Notes.add("datadeps", 3)')
    (tmp_path / "depot/scratchspaces").mkdir(parents=True)
    (tmp_path / "depot/scratchspaces/notes").write_text("1")
    depots = {"JULIA_DEPOT_PATH": f"{tmp_path / 'depot'}{os.pathsep}{os.environ['JULIA_DEPOT_PATH']}"}
    assert cli("precompile", "s.jl", "--julia", lts, cwd=tmp_path, env=depots).returncode == 0
    assert [(tmp_path / "depot" / name / "notes").read_text() for name in ("scratchspaces", "datadeps")] == [
        "12",
        "3",
    ]
    assert not (tmp_path / "depot/compiled").exists()


CHAOS = """module Chaos
function orbit(x)
    for _ in 1:200
        x = 3.9 * muladd(-x, x, x)
    end
    return x
end
report(xs) = sprint(show, MIME"text/plain"(), sort!([(; x, last = orbit(x)) for x in xs]; by = first))
end"""


@pytest.mark.parametrize(("more", "is_same"), [("", True), ("println(time_ns())", False)])
def test_a_cache_is_for_this_cpu_and_a_second_run_is_compared(lts, tmp_path, more, is_same):
    if subprocess.run([lts, "-C", "generic", "-e", "0"], capture_output=True).returncode:
        pytest.skip("This build of Julia has no code for a generic CPU")
    write_project(tmp_path, [write_package(tmp_path / "Chaos", "Chaos", CHAOS)])
    (tmp_path / "s.jl").write_text(f"using Chaos\nprintln(Chaos.report([0.2, 0.3]))\n{more}")
    words = ["s.jl", "--into", "Quick", "--rerun", "--julia", lts, "-f", "json"]
    result = json.loads(
        cli("heal", *words, cwd=tmp_path, env={"JULIA_CPU_TARGET": "generic"}, input="").stdout
    )
    assert result["same_output"] == is_same
    assert any("printed something other" in warning for warning in result["warnings"]) == (not is_same)
