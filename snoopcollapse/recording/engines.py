"""The two engines. Each starts a fresh process that runs julia/scripts/record.jl."""

import sys
from pathlib import Path

from snoopcollapse import capture
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError
from snoopcollapse.files import bundled
from snoopcollapse.recording import failure
from snoopcollapse.recording.environment import Environment, checked_project, prepare
from snoopcollapse.recording.julia import Julia, find_julia
from snoopcollapse.recording.process import Outcome, Runner
from snoopcollapse.recording.request import Request


def record(request: Request, runner: Runner) -> tuple[bytes, Trace]:
    """The capture's bytes and what they say. If the recorded code failed, the capture says so."""
    project = checked_project(request.project)
    julia = find_julia(request.julia, runner)
    bridged = request.engine == "juliacall"
    if bridged and julia.version.startswith("1.9."):
        raise InputError("juliacall needs Julia 1.10 or later.", "Use --engine process, or `--julia 1.10`.")
    # PythonCall is to use this Python, and to fetch none of its own.
    bridge = {"JULIA_CONDAPKG_BACKEND": "Null", "JULIA_PYTHONCALL_EXE": sys.executable} if bridged else {}
    with request.folder() as folder:
        environment = prepare(request, folder, julia, runner, Environment(project, bridge))
        content, trace = _record_once(request, folder, julia, runner, environment)
        # An extension that only this mix of packages triggers escapes the check beforehand.
        if trace.capture.run.precompiled and request.code is None and request.workload is None:
            runner.progress.note(
                "Julia precompiled during the recording, which moves the counts. Recording again."
            )
            return _record_once(request, folder, julia, runner, environment)
        return content, trace


def _record_once(
    request: Request, folder: Path, julia: Julia, runner: Runner, environment: Environment
) -> tuple[bytes, Trace]:
    runner.begin(f"Starting Julia {julia.version}")
    result = folder / "capture"
    for earlier in (result, folder / "failure"):
        earlier.unlink(missing_ok=True)
    variables = environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(folder)}
    if request.engine == "juliacall":
        outcome = _run_bridge(folder, julia, runner, variables)
    else:
        outcome = julia.run(runner, "record.jl", environment.project, variables)
    if not result.exists():
        raise failure.failed(outcome, folder, runner)
    content = result.read_bytes()
    return content, capture.read_bytes(content, "The new capture")


def _run_bridge(folder: Path, julia: Julia, runner: Runner, variables: dict[str, str]) -> Outcome:
    # juliacall wants a project that exists, as a path; prepare.jl has written down the active one.
    active = Path((folder / "project").read_text("utf-8", "surrogateescape"))
    options = {
        "PYTHON_JULIACALL_EXE": str(julia.executable),
        "PYTHON_JULIACALL_PROJECT": str(active if active.is_file() else folder),
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",
    }
    worker, script = Path(__file__).with_name("worker.py"), bundled("julia") / "scripts" / "record.jl"
    return runner.run(
        [sys.executable, "-P", str(worker), str(script)], julia.variables() | variables | options
    )
