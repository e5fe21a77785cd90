"""Once the load has ended the recording is safe, whatever ends Julia; and no Julia outlives us."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import COMMAND, REDEFINE, cli, write_package, write_project

import snoopcollapse
from snoopcollapse.recording.processes import guard

CRASH = "ccall(:raise, Cint, (Cint,), 9)"
HANG = 'touch(ENV["TEST_MARK"]); Libc.systemsleep(600)'


def in_search(action):
    """Inference evaluates `trap`, so inferring the lost caller again runs `action`."""
    return f"""
        const armed = Ref(false)
        Base.@assume_effects :total trap() = (armed[] && ({action}); Int(armed[]))
        @noinline a(x) = 1
        b(xs) = a(xs[1]) + trap()
        precompile(b, (Vector{{Any}},))
        a(::Int) = 2
        armed[] = true
    """


def gaps(report):
    return {gap["part"]: gap["reason"] for gap in report["run"]["missing"]}


def kept_report(done, lost=1):
    """The JSON that was printed, which the kept capture must give too."""
    report = json.loads(done.stdout)
    assert report["summary"]["lost"] == lost
    assert json.loads(cli("report", "last", "-f", "json").stdout) == report
    return report


def start(julia, mark, *arguments):
    """A run whose Julia has reached HANG."""
    run = subprocess.Popen(
        [*COMMAND, "analyze", "--julia", str(julia), "-f", "json", *map(str, arguments)],
        env=os.environ | {"TEST_MARK": str(mark)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not mark.exists() and run.poll() is None:
        time.sleep(0.05)
    assert mark.exists(), run.communicate()
    return run


def finish(run):
    output, errors = run.communicate(timeout=60)
    assert "Traceback" not in errors
    return subprocess.CompletedProcess(run.args, run.returncode, output, errors)


def survivors(mark, patience=0):
    deadline = time.monotonic() + patience
    while True:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                found += [process] if process.environ().get("TEST_MARK") == str(mark) else []
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.1)


@pytest.fixture(scope="module")
def warm(newest):
    """Julia 1.12 with the recorder precompiled, so that a time limit is spent on the run itself."""
    assert cli("analyze", "-e", "1", "--julia", newest).returncode == 0
    return newest


def analyze(julia, *arguments, **options):
    return cli("analyze", "--julia", julia, "-f", "json", *arguments, **options)


def test_a_workload_that_exits(julia):
    done = analyze(julia, "-e", REDEFINE, "--workload", "b(Any[1]); exit()")
    report = kept_report(done)
    assert (done.returncode, report["workload"]["error"]) == (3, "the workload called exit()")
    assert (report["workload"]["recompiled"], report["run"]["sites"]) == (1, "complete")


def test_a_workload_that_crashes(julia):
    done = analyze(julia, "-e", REDEFINE, "--workload", CRASH)
    report = kept_report(done)
    assert done.returncode == 3
    assert "ended by a signal" in gaps(report)["workload"]
    assert "Missing from this recording: call sites and the workload's times" in report["warnings"][0]
    assert (report["run"]["sites"], report["graph"]["whole"]) == ("incomplete", True)


def test_a_workload_that_failed_makes_no_group_cost_nothing(warm):
    done = cli("analyze", "-e", REDEFINE, "--workload", 'error("oops")', "--julia", warm)
    assert "nothing" not in done.stdout
    assert "the cost of that code is not known" in " ".join(done.stdout.split())
    assert [group.data.recompile_seconds for group in snoopcollapse.load("last").groups] == [None]


STAGES = {
    "workload": lambda action: ["-e", REDEFINE, "--workload", action],
    "sites": lambda action: ["-e", in_search(action)],
}


def test_a_crash_in_the_search(warm):
    done = analyze(warm, *STAGES["sites"](CRASH))
    assert done.returncode == 3
    assert "ended by a signal" in gaps(kept_report(done))["sites"]


def test_a_timeout(warm, tmp_path, monkeypatch):
    """The stages hang side by side, each with a cache of its own."""
    runs = {}
    for stage, hanging in STAGES.items():
        monkeypatch.setenv("SNOOPCOLLAPSE_CACHE", str(tmp_path / f"cache-{stage}"))
        runs[stage] = start(warm, tmp_path / stage, *hanging(HANG), "--timeout", 8)
    for stage, run in runs.items():
        monkeypatch.setenv("SNOOPCOLLAPSE_CACHE", str(tmp_path / f"cache-{stage}"))
        done = finish(run)
        assert done.returncode == 3
        assert gaps(kept_report(done))[stage] == "The --timeout of 8 s ran out."
        assert survivors(tmp_path / stage) == []


@pytest.mark.parametrize("stage", STAGES)
def test_ctrl_c(warm, stage, tmp_path):
    run = start(warm, tmp_path / "mark", *STAGES[stage](HANG), "--save", tmp_path / "saved")
    run.send_signal(signal.SIGINT)
    done = finish(run)
    assert done.returncode == 130
    assert gaps(kept_report(done))[stage] == "The run was interrupted."
    assert snoopcollapse.load(tmp_path / "saved").summary.lost == 1


def test_one_slow_inference_does_not_overrun_the_time_for_sites(warm, tmp_path):
    """It would sleep for ten minutes."""
    done = finish(start(warm, tmp_path / "mark", *STAGES["sites"](HANG), "--sites", 1))
    report = kept_report(done)
    assert (done.returncode, report["run"]["sites"], gaps(report)) == (0, "out_of_time", {})


@pytest.mark.parametrize(
    "trouble",
    [
        "atexit(() -> sleep(600))",
        "empty!(DEPOT_PATH)",
        "empty!(LOAD_PATH); cd(tempdir())",
        "close(stderr); close(stdout)",
        "ccall(:close, Cint, (Cint,), 2)",
        "redirect_stderr(devnull)",
    ],
)
def test_code_that_spoils_its_process(warm, trouble):
    done = analyze(warm, "-e", REDEFINE, "-e", trouble)
    report = kept_report(done)
    assert (done.returncode, report["warnings"], report["run"]["sites"]) == (0, [], "complete")
    assert ("An atexit hook did not return" in done.stderr) == ("atexit" in trouble)


@pytest.mark.parametrize("how", ["closed", "unread"])
def test_our_own_stderr_is_gone(warm, how):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "analyze", "-e", REDEFINE, "-e", 'println("hello")', "--julia", warm, "-f", "json"],
        stdout=subprocess.PIPE,
        stderr=writer,
        preexec_fn=(lambda: os.close(2)) if how == "closed" else None,
        timeout=600,
    )
    os.close(writer)
    assert done.returncode == 0
    kept_report(done)


needs_full = pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")


@needs_full
def test_a_save_that_fails(warm):
    done = analyze(warm, "-e", REDEFINE, "--save", "/dev/full")
    assert done.returncode == 2
    assert "No space left on device" in done.stderr
    assert snoopcollapse.load(done.stderr.split("`snoopcollapse report ")[1].split("`")[0]).summary.lost == 1
    kept_report(done)


@needs_full
def test_a_save_that_fails_in_python(warm):
    with pytest.raises(snoopcollapse.InputError, match=r"No space left.*\n.*is kept") as raised:
        snoopcollapse.analyze(code=REDEFINE, julia=warm, save="/dev/full", progress=False)
    assert raised.value.report.summary.lost == 1
    assert snoopcollapse.load(raised.value.hint.split('"')[1]).data == raised.value.report.data


def test_ctrl_c_in_python(warm):
    workload = (
        f'ccall(:kill, Cint, (Cint, Cint), parse(Int, ENV["TEST_PID"]), {int(signal.SIGINT)}); sleep(600)'
    )
    script = f"""
import os, signal, sys, snoopcollapse
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["TEST_PID"] = str(os.getpid())
try:
    snoopcollapse.analyze(code={REDEFINE!r}, workload={workload!r}, julia=sys.argv[1], progress=False)
except KeyboardInterrupt as interrupt:
    print(interrupt.report.summary.lost, snoopcollapse.load("last").run.gap("workload").reason)
"""
    done = subprocess.run([sys.executable, "-c", script, warm], capture_output=True, text=True, timeout=600)
    assert done.stdout == "1 The run was interrupted.\n"


@pytest.mark.parametrize("ending", ["timeout", "SIGINT", "SIGTERM", "SIGKILL", "SIGINT again and again"])
def test_stopping_leaves_no_process(warm, tmp_path, ending):
    """The package hangs while precompiling, in a worker that Julia has detached."""
    name = "Hangs" + ending.replace(" ", "")  # or Julia waits for the lock that the last case left
    project = write_project(tmp_path, [write_package(tmp_path / name, name, f"module {name}\n{HANG}\nend")])
    mark = tmp_path / "mark"
    run = start(warm, mark, name, "--project", project, *(["--timeout", "8"] if ending == "timeout" else []))
    if ending != "timeout":
        assert sum("julia" in process.name() for process in survivors(mark)) >= 2
        run.send_signal(getattr(signal, ending.split()[0]))
    while "again" in ending and run.poll() is None:
        run.send_signal(signal.SIGINT)
        time.sleep(0.002)
    errors = run.communicate(timeout=60)[1]
    if ending in ("timeout", "SIGINT", "SIGTERM"):
        assert run.returncode == (3 if ending == "timeout" else 130)
        assert ("Stopped after 8 s" if ending == "timeout" else "Interrupted") in errors
    assert "Traceback" not in errors
    assert survivors(mark, patience=20 if ending == "SIGKILL" else 0) == []


@pytest.mark.parametrize("environ", [SystemError, dict], ids=["raises", "is empty"])
def test_processes_are_found_where_environments_cannot_be_read(monkeypatch, environ):
    detached = (
        "import subprocess, sys, time; child = subprocess.Popen(sys.argv[1:], start_new_session=True)\n"
    )
    detached += "print(child.pid, flush=True); time.sleep(600)"
    command = [sys.executable, "-c", detached, sys.executable, "-c", "import time; time.sleep(600)"]
    with psutil.Popen(command, stdout=subprocess.PIPE) as child:
        grandchild = psutil.Process(int(child.stdout.readline()))

        def unreadable(_):
            if environ is SystemError:
                raise SystemError
            return {}

        monkeypatch.setattr(psutil.Process, "environ", unreadable)
        guard.end_all("mark", [psutil.Process(child.pid)])
        assert not child.is_running()
        assert not grandchild.is_running() or grandchild.status() == psutil.STATUS_ZOMBIE
