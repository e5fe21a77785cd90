"""Run `precompile`, from the request to the result."""

import dataclasses
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse import versions
from snoopcollapse.analysis.model import SCHEMA_VERSION
from snoopcollapse.errors import InputError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording import selfcheck
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.loads import moved
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.environment import starting_project
from snoopcollapse.recording.protocol.asking import Environment
from snoopcollapse.recording.protocol.caches import PackageKey, ReadCaches
from snoopcollapse.recording.request import Request, ScriptRequest
from snoopcollapse.trials.precompile import causes, known_case, script_depot, timing, workloads
from snoopcollapse.trials.precompile.depot import Depot, environment_in, in_front
from snoopcollapse.trials.precompile.latest import latest_round
from snoopcollapse.trials.precompile.loading import Loading, read
from snoopcollapse.trials.precompile.results import Precompiling
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.script_run import ScriptRun

# The preference that switches every workload off, by the key of the package that it belongs to.
_NO_WORKLOADS = {
    PackageKey("PrecompileTools", "aea7be01-6a6a-4083-8856-8a6e6704d82a"): "precompile_workloads"
}


def explain(request: Request, runner: Runner, rerun: bool) -> Precompiling:
    if request.versions:
        raise InputError(
            "precompile is about the versions that a project has.", "Leave out the @ and the version."
        )
    project = starting_project(request)
    julia = find_julia(request.julia, runner, request.julia_flags, project)
    if not versions.tells_what_is_precompiled(julia.version):
        raise InputError("precompile needs Julia 1.10 or later.", "Use `--julia 1.10`.")
    user = Project(request, julia, runner, Environment(project))
    selfcheck.once(julia, "precompile", lambda: known_case.fault_of(user))
    if isinstance(request, ScriptRequest):
        return _for_script(user, rerun)
    loading = read(user, [*request.preload, *request.packages] if request.packages else [])
    if not request.time:
        return _result(user, loading)
    with scratch_folder() as scratch:
        return _timed(user, loading, scratch)[0]


def _skipped(loading: Loading) -> Iterator[str]:
    for package in loading.order.values():
        for cache in package.caches:
            if cache.is_damaged:
                yield f"Skipped {cache.path}, which is damaged, or no cache file."


def _result(user: Project, loading: Loading) -> Precompiling:
    julia = user.julia.version
    prices = timing.remembered(julia)
    return Precompiling(
        schema_version=SCHEMA_VERSION,
        julia=julia,
        project=loading.caches.project and os.fsencode(loading.caches.project).decode(errors="replace"),
        checked=len(loading.order),
        stale=tuple(package.name for key, package in loading.order.items() if key in loading.stale),
        causes=causes.of_next_load(loading, julia, prices),
        latest=None if loading.stale else latest_round(loading, julia, prices),
        warnings=tuple(_skipped(loading)),
        seconds=causes.price(loading.stale, prices),
    )


def _timed(user: Project, loading: Loading, scratch: Path) -> tuple[Precompiling, Depot, Depot]:
    """Time the precompiling. Return the result, the depot with every workload, and the depot with none."""
    whole = Depot.from_empty(user, loading, scratch / "whole")
    timing.remember(user.julia.version, whole)
    without = whole.without_workloads(whole.with_workload, scratch / "without")
    return replace(_result(user, loading), time=timing.summary(whole, without)), whole, without


def _for_script(user: Project, rerun: bool) -> Precompiling:
    """Find the workloads that a script can spare.

    The script runs first, with no workloads, and so shows which packages it loads and all that it needs of them.
    """
    caches = user.ask(ReadCaches(["Base"]), "Reading the cache files")
    user = dataclasses.replace(user, julia=selfcheck.checked(user.julia, user.runner))
    selfcheck.require(user.julia, "A script", "timers")
    with scratch_folder() as scratch:
        behind = script_depot.depots_behind(caches, scratch)
        without_workloads = in_front(user, scratch / "first", behind, _NO_WORKLOADS)
        with script_depot.standing_for(Path(caches.depots[0]), scratch / "first"):
            run = ScriptRun.of(without_workloads, rerun)
        shutil.rmtree(environment_in(scratch / "first"))  # which stays on the script's load path
        for stand_in, depot in behind.items():
            run = dataclasses.replace(run, loads=moved(run.loads, Path(stand_in), Path(depot)))
        user = run.project().with_variables(JULIA_DEPOT_PATH=os.pathsep.join(caches.depots))
        if not (names := list(dict.fromkeys(load.name for load in run.loads))):
            raise InputError(
                "The script loads no package.",
                "It has nothing to precompile. `analyze` shows where its time goes.",
            )
        result, whole, without = _timed(user, read(user, names), scratch)
        chosen = workloads.choose(run, scratch / "first", whole, without, rerun)
    return replace(result, workloads=chosen, warnings=(*result.warnings, *run.warnings))
