"""Run `heal` for a script. It only adds compiled code: Julia runs the user's own file, in the user's own project."""

import os
from collections import defaultdict
from pathlib import Path

from snoopcollapse.analysis.model import SCHEMA_VERSION
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.processes.runner import Runner, TimedOut
from snoopcollapse.recording.protocol.jobs import LoadHealed
from snoopcollapse.recording.request import ScriptRequest
from snoopcollapse.text import listing
from snoopcollapse.trials.experiment import noise
from snoopcollapse.trials.heal import object_cache, script_package
from snoopcollapse.trials.heal.folder import HealFolder, Unmeasured, julia_command
from snoopcollapse.trials.heal.script_package import Cache
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Attempt, Healed
from snoopcollapse.trials.script_run import ScriptRun
from snoopcollapse.trials.startup import signatures

# Loading a cache takes about as long as this, so less compiling is not worth one.
_LEAST_SECONDS = 0.01


def heal(request: ScriptRequest, runner: Runner, into: Path, run_workload: bool, rerun: bool) -> Healed:
    if run_workload:
        raise InputError(
            "A script does not run while its package precompiles.",
            "Leave out --run-workload: its code is cached without.",
        )
    folder = HealFolder.at(into, request)
    folder.check()
    user = Project.for_user(request, runner)
    folder.check(user.request.packages)
    words = ["-L", str(into.expanduser() / "start.jl"), request.script]
    command = (*julia_command(user), *_project_flag(user), *words)
    script_package.check_tables(folder)
    run, same_output = ScriptRun.of(user, rerun), None
    with folder.made_anew(runner) as new:
        added = script_package.keep_only_additions(folder, new.draft)
        caches, warnings = _caches(run), run.warnings
        script_package.write(folder, new.draft, user.environment.project, caches)
        new.put_in_place()
        try:
            precompiling = _load(run, folder, f"Precompiling {folder.name}")[0]
            loading, disk_bytes = _load(run, folder, f"Timing the load of {folder.name}")
            new.is_final = True
            by_julia = _spared_by_julia(run, caches)
            saved, after = sum(cache.seconds for cache in caches) - loading, None
            if caches and run.may_run_again(rerun, "to measure the gain"):
                second = run.again(words, "Running the healed script")
                same_output = second.checksum == run.streams.checksum
                if not same_output:
                    warnings.append(
                        "The second run printed something other than the first. "
                        "Unless the script prints times or random numbers, compare its results before you rely on this."
                    )
                if second.exit_code == run.exit_code:
                    saved, after = run.time.total - second.seconds, run.times_at(second.seconds)
                else:
                    warnings.append(
                        f"The second run exited with code {second.exit_code}, and not {run.exit_code}, so it measures nothing."
                    )
        except TimedOut as error:
            raise Unmeasured(error, command) from None
    if added:
        warnings.append(
            f"What you added to {listing(added)} in {into} is kept, but the script runs in your own project: move it there."
        )
    # Caching can save no more than compiling took. Whatever else made a run quicker was chance, or less work.
    saved = max(min(saved, run.compile_seconds) - by_julia, 0)
    before = run.times_at(run.time.total - by_julia)
    times, price = after or run.times_at(before.total - saved), round(max(precompiling - loading, 0), 2)
    is_gain = saved > noise(before.workload_seconds)
    if by_julia > noise(before.workload_seconds) and not is_gain:
        warnings.append(object_cache.NEEDLESS)
    return Healed(
        schema_version=SCHEMA_VERSION,
        name=folder.name,
        folder=str(into),
        packages=tuple(dict.fromkeys(load.name for load in run.loads)),
        julia=run.report.run.julia,
        before=before,
        after=times,
        paid=is_gain,
        strategy="signatures",
        signatures=sum(len(cache.signatures) for cache in caches),
        precompile_seconds=price,
        disk_bytes=disk_bytes,
        invalidation_seconds=run.time.recompile,
        attempts=(Attempt("signatures", times, price, disk_bytes),),
        warnings=(*warnings, *folder.warnings()),
        command=command,
        script=request.script,
        measured=after is not None,
        saved_seconds=round(saved, 4),
        own_seconds=run.time.own_compile,
        same_output=same_output,
    )


def _spared_by_julia(run: ScriptRun, caches: list[Cache]) -> float:
    """Return how much of these caches' gain, in seconds, a plain run gets anyway from Julia's own cache on disk."""
    with scratch_folder() as scratch:
        if not caches or (project := object_cache.switched_on(run.user, scratch)) is None:
            return 0
        left = object_cache.share_left(
            project, run.loads, [text for cache in caches for text in cache.signatures]
        )
    return (1 - left) * sum(cache.seconds for cache in caches)


def _project_flag(user: Project) -> list[str]:
    """Return the --project flag.

    A project at or below the working folder is named from there, so that the command outlasts a move.
    """
    if (project := user.environment.project) is None:
        return []
    return [f"--project={os.path.relpath(project) if Path(project).is_relative_to(Path.cwd()) else project}"]


def _caches(run: ScriptRun) -> list[Cache]:
    """Plan the script's caches. It gets one for each point between its loads at which it compiled enough code."""
    loads, stretches = run.loads, defaultdict(list)
    for stretch in run.compiled:
        stretches[len({load.name for load in loads[: stretch.loads]})].append(stretch)
    packages = list({load.name: load for load in loads}.values())
    caches = (Cache(packages[:count], signatures.seconds_in(some)) for count, some in stretches.items())
    return [cache for cache in caches if cache.seconds >= _LEAST_SECONDS]


def _load(run: ScriptRun, folder: HealFolder, step: str) -> tuple[float, int]:
    """Return how many seconds loading the folder's caches adds to the script's start, and their size in bytes."""
    reply = run.user.ask(LoadHealed(folder.name, folder.uuid, folder.path / "start.jl", run.loads), step)
    if reply.problem is not None:
        raise JuliaError(
            f"Julia cannot cache the script's code, as {reply.problem}.",
            "Check that each of its packages precompiles. Julia's output is above.",
            "".join(list(run.user.runner.errors)[:1]),
        )
    return reply.seconds, reply.disk_bytes
