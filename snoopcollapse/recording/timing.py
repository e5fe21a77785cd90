"""Measure Julia's start and the load. A recording cannot give those times, since its log slows them.

They come from a second process, which loads the same packages and runs nothing else.
"""

import time

from snoopcollapse.capture import time_imports
from snoopcollapse.capture.schema import Capture, LoadTimes
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording import loads, working_copy
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.protocol.asking import Environment, ask
from snoopcollapse.recording.protocol.jobs import TimeImports
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.request import Request, ScriptRequest

# A load is timed without being asked if it compiles for this many seconds, and for this share of its time.
_COMPILES, _SHARE = 0.05, 0.25
# A load is timed too if it had to precompile for this many seconds.
_LONG_WAIT = 30


def is_wanted(request: Request, capture: Capture, folder: RecordingFolder, runner: Runner) -> bool:
    if isinstance(request, ScriptRequest):
        return True
    if request.engine != "process" or capture.run.error is not None or capture.run.gap("recorder"):
        return False
    if capture.workload or request.time:
        return True
    least = max(_COMPILES, _SHARE * capture.run.timings.get("load", 0))
    is_slow = folder.load_compile_seconds() > least or runner.precompile_seconds > _LONG_WAIT
    return request.code is None and is_slow


def load_times(
    request: Request,
    capture: Capture,
    folder: RecordingFolder,
    julia: Julia,
    runner: Runner,
    environment: Environment,
) -> LoadTimes:
    named, precompiled = [*request.preload, *capture.run.named], folder.precompiled()
    if isinstance(request, ScriptRequest):
        # A script loads its own packages, which precompile as it runs. The reasons were found before it ran.
        named, reasons = [*request.preload], dict(precompiled)
        precompiled = tuple(
            (name, reasons.get(name, "its cache was out of date")) for name in capture.run.precompiled
        )
    loaded = {package.name for package in capture.packages}
    waited = round(runner.precompile_seconds, 1)
    replay = folder.loads()
    loads.require_projects(replay)
    if isinstance(request, ScriptRequest) or request.workload is not None:
        environment, replay = working_copy.apart(environment, replay, runner)
    job, began = TimeImports([name for name in named if name in loaded], replay), time.time()
    try:
        reply = ask(job, "Timing the load, with nothing being recorded", julia, runner, environment)
    except Failed as error:
        raise JuliaError(error.reason, "Check that the packages load in plain `julia`.", error.said) from None
    return LoadTimes(
        julia=max(reply.started - began, 0),
        load=reply.seconds,
        loads=time_imports.loads(reply.printed),
        precompiled=precompiled,
        precompile_seconds=waited,
        packages=reply.packages,
        roots=reply.roots,
        callbacks=reply.callbacks,
    )
