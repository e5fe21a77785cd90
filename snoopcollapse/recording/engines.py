"""Record a request, with either engine or as an audit."""

import dataclasses
import sys

from msgspec.structs import replace

from snoopcollapse import versions
from snoopcollapse.capture import file
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.recording import bridge, census, selfcheck
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.environment import starting_project
from snoopcollapse.recording.protocol.asking import Environment, job_folder
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.recorder import Recorder
from snoopcollapse.recording.request import AuditRequest, Request, ScriptRequest
from snoopcollapse.text import first_line


def julia_for(request: Request, runner: Runner) -> Julia:
    julia = request.found or find_julia(request.julia, runner, request.julia_flags, starting_project(request))
    julia = selfcheck.checked(julia, runner)
    if request.log:
        selfcheck.require(julia, "--log", "log")
    if isinstance(request, ScriptRequest) or request.workload is not None:
        selfcheck.require(julia, "A script or a workload", "timers")
    return julia


def record(
    request: Request, runner: Runner, variables: dict[str, str] | None = None, timed: bool = False
) -> tuple[bytes, Trace]:
    """Record a request, and return the capture's bytes and its trace. A failure after the load only leaves a gap
    in the capture.

    If `timed` is true, Julia's start and the load are measured too, where the report needs them.
    """
    project = starting_project(request)
    julia = julia_for(request, runner)
    bridged = request.engine == "juliacall"
    if bridged:
        bridge.require_julia(julia.version)
        bridge.variables(julia.flags)
    # PythonCall is to use this Python, and to fetch none of its own.
    python = {"JULIA_CONDAPKG_BACKEND": "Null", "JULIA_PYTHONCALL_EXE": sys.executable} if bridged else {}
    if isinstance(request, AuditRequest):
        return _audited(request, julia, runner, Environment(project, variables or {}))
    with job_folder(request.settings()) as folder:
        job = Recorder(
            request, RecordingFolder(folder), julia, runner, Environment(project, python | (variables or {}))
        )
        recorded = job.checked(job.record())
        return job.timed(recorded) if timed else recorded


def _audited(request: Request, julia: Julia, runner: Runner, start: Environment) -> tuple[bytes, Trace]:
    """Record an audit.

    The packages load unrecorded, and then the package that has a method for each shape of the census.
    """
    if not versions.has_parser(julia.version):
        raise InputError("An audit needs Julia 1.10 or later.", "Use `--julia 1.10`.")
    if not (request.packages or request.mine):
        raise InputError("There is no package to audit.", "Run this in a package's folder, or name one.")
    request = census.resolved(
        dataclasses.replace(request, mine=request.mine or request.packages), julia, runner
    )
    shapes = census.of(request)
    with job_folder(replace(request.settings(), others=census.package_folder(shapes))) as folder:
        job = Recorder(request, RecordingFolder(folder), julia, runner, start)
        trace = job.checked(job.record())[1]
        if (problem := trace.capture.run.error) is not None:
            raise JuliaError(
                f"The census's methods did not load: {first_line(problem)}",
                "Make it again with `snoopcollapse census`.",
            )
        run = replace(trace.capture.run, already_loaded=())
        trace.capture = replace(
            trace.capture, run=run, audit=census.audit_row(shapes, trace.capture, job.folder.audited())
        )
    return file.encode(trace.capture), trace
