"""The times that a recording cannot give, as its log slows them: Julia's start, and loading.

They come from a second process, which loads the same packages and runs nothing else.
"""

import time
from pathlib import Path

import msgspec

from snoopcollapse.capture import time_imports
from snoopcollapse.capture.schema import Capture, LoadTimes
from snoopcollapse.errors import JuliaError
from snoopcollapse.recording import failure, loads
from snoopcollapse.recording.environment import Environment
from snoopcollapse.recording.julia import Julia
from snoopcollapse.recording.process import Runner
from snoopcollapse.recording.request import Request, scratch_folder

# A load that compiles for so many seconds, and for this share of its time, is timed unasked.
_COMPILES, _SHARE = 0.05, 0.25


def is_wanted(request: Request, capture: Capture, answers: Path) -> bool:
    if request.engine != "process" or capture.run.error is not None:
        return False
    if capture.workload or request.time:
        return True
    compiled = answers / "compiled"
    return (
        request.code is None
        and compiled.exists()
        and int(compiled.read_bytes()) / 1e9 > max(_COMPILES, _SHARE * capture.run.timings.get("load", 0))
    )


def _to_load(request: Request, capture: Capture, answers: Path) -> dict[str, str | None]:
    """As scripts/imports.jl takes them."""
    loaded = {package.name for package in capture.packages}
    named = [*request.preload, *(() if request.script else capture.run.named)]
    return {"named": "\n".join(name for name in named if name in loaded), "loads": loads.text_in(answers)}


def _precompiled(request: Request, capture: Capture, answers: Path) -> tuple[tuple[str, str], ...]:
    """Each package that had to precompile, and why. A script's do so as it runs, and the reasons are from before."""
    file = answers / "precompiled"
    found = msgspec.json.decode(file.read_bytes(), type=tuple[tuple[str, str], ...]) if file.exists() else ()
    if not request.script:
        return found
    return tuple(
        (name, dict(found).get(name, "its cache was out of date")) for name in capture.run.precompiled
    )


def startup(
    request: Request, capture: Capture, answers: Path, julia: Julia, runner: Runner, environment: Environment
) -> LoadTimes:
    runner.begin("Timing the load, with nothing being recorded")
    with scratch_folder(_to_load(request, capture, answers)) as folder:
        variables = environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(folder)}
        began = time.time()
        outcome = julia.run(runner, "imports.jl", environment.project, variables)
        if outcome.status or not (folder / "times").exists():
            raise JuliaError(
                failure.reason(outcome, folder), "Check that the packages load in plain `julia`."
            )
        started, load = map(float, (folder / "times").read_text().split())
        by_package = time_imports.loads((folder / "imports").read_text("utf-8", "replace"))
    return LoadTimes(max(started - began, 0), load, by_package, _precompiled(request, capture, answers))
