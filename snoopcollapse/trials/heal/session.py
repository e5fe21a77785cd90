"""Run `heal` for a Julia session.

It makes a startup package that gives the seconds back, and chooses its kind by measuring.
"""

import dataclasses
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse.analysis.model import SCHEMA_VERSION
from snoopcollapse.errors import InputError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import Runner, TimedOut
from snoopcollapse.recording.protocol.jobs import TimeWorkload
from snoopcollapse.recording.request import Request
from snoopcollapse.text import first_line
from snoopcollapse.trials.experiment import Experiment, is_gain, noise
from snoopcollapse.trials.heal import object_cache, session_package
from snoopcollapse.trials.heal.folder import HealFolder, Unmeasured, julia_command
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Attempt, Healed, Strategy, Times
from snoopcollapse.trials.startup.signatures import seconds_in


def heal(request: Request, runner: Runner, into: Path, run_workload: bool) -> Healed:
    if request.workload is None or request.engine != "process":
        raise InputError(
            "heal needs a script or a workload, and does not work with --engine juliacall.",
            "Name a script, or give --workload what you first run, as code or a .jl file.",
        )
    folder = HealFolder.at(into, request)
    folder.check()
    user = Project.for_user(dataclasses.replace(request, site_seconds=0), runner)
    with scratch_folder() as scratch:
        caching = object_cache.switched_on(user, scratch)
        if caching is None:
            return _heal(user, folder, into, run_workload, scratch)
        first_use = caching.time("Filling Julia's own cache of compiled code")
        result = _heal(caching, folder, into, run_workload, scratch)
    is_needless = is_gain(first_use, result.before) and not result.paid
    return replace(result, warnings=(*result.warnings, object_cache.NEEDLESS)) if is_needless else result


def _heal(user: Project, folder: HealFolder, into: Path, run_workload: bool, scratch: Path) -> Healed:
    request, runner = user.request, user.runner
    folder, report = dataclasses.replace(folder, request=request), user.record(is_counted=False)
    folder.check([package.name for package in report.packages])
    if not (request.packages or report.run.named):
        raise InputError(
            "No package was named, so there is nothing to heal.", "Name the packages that you load."
        )
    timed = user.ask(TimeWorkload(trace=scratch / "trace"), "Timing the load and the workload before")
    before, signatures = Times.rounded(timed.load, *timed.runs), list(seconds_in(timed.compiled))
    # The recording's timers and the clock ran in different processes, so only the share carries over.
    work = report.workload
    recompile_seconds = (
        min(work.seconds / work.julia_compile_seconds, 1) * (before.workload_seconds or 0)
        if work and work.julia_compile_seconds
        else 0
    )
    loading = f"using {', '.join([folder.name, *request.preload, *request.packages])}"
    command, warnings = (
        (*julia_command(user), f"--project={into.expanduser()}", "-i", "-e", loading),
        list(map(first_line, report.warnings)),
    )
    first: Strategy = "workload" if run_workload else "signatures"
    with folder.made_anew(runner) as new:
        more, is_switched = session_package.pin(user, folder, new.draft)
        if is_switched:
            warnings.append(
                f"Your preferences switch precompile workloads off. In {folder.name} they are on, or it would cache nothing."
            )
        session_package.write_source(folder, new.draft, first, signatures, more)
        new.put_in_place()
        healed = dataclasses.replace(
            user.moved(folder.path),
            request=dataclasses.replace(user.request, preload=(folder.name, *request.preload)),
        )

        def attempt(strategy: Strategy) -> Attempt:
            session_package.write_source(folder, folder.path, strategy, signatures, more)
            price = healed.precompile(folder.name, f"Precompiling {folder.name}, with the {strategy}", True)
            try:
                return Attempt(
                    strategy,
                    healed.time("Timing the load and the workload after"),
                    price.seconds,
                    price.disk_bytes,
                )
            except TimedOut as error:
                raise (error if strategy.endswith("invalidations") else Unmeasured(error, command)) from None

        attempts = [best := attempt(first)]
        # Compiling all invalidated code again costs far more, and can give back no more than the invalidated code took.
        least = noise(before.workload_seconds)
        if (
            min(best.times.workload_seconds or 0, recompile_seconds) > least
            and _still_recompiles(healed) > least
        ):
            thorough: Strategy = (
                "workload and invalidations" if run_workload else "signatures and invalidations"
            )
            try:
                attempts.append(attempt(thorough))
            except (Failed, TimedOut) as error:
                attempts.append(Attempt(thorough, Times(), 0, 0, runner.for_result(error)))
            if attempts[-1].error is None and attempts[-1].times.total < best.times.total - least:
                best = attempts[-1]
            else:
                session_package.write_source(folder, folder.path, best.strategy, signatures, more)
                if runner.remaining() == 0:
                    warnings.append(
                        f"The time ran out, so {folder.name} precompiles again when it is first loaded."
                    )
                else:
                    with suppress(TimedOut):  # then Julia does it at the first load
                        healed.precompile(folder.name, f"Precompiling {folder.name} again", True)
        before, best = _with_loads_in_turns(user, before, healed, best)
    return Healed(
        schema_version=SCHEMA_VERSION,
        name=folder.name,
        folder=str(into),
        packages=(*request.preload, *request.packages),
        julia=report.run.julia,
        before=before,
        after=best.times,
        paid=is_gain(before, best.times),
        strategy=best.strategy,
        signatures=len(signatures),
        precompile_seconds=best.precompile_seconds,
        disk_bytes=best.disk_bytes,
        invalidation_seconds=round(recompile_seconds, 4),
        attempts=tuple(attempts),
        warnings=(*warnings, *folder.warnings()),
        command=command,
        saved_seconds=round(max(before.total - best.times.total, 0), 4),
    )


def _with_loads_in_turns(
    user: Project, before: Times, healed: Project, best: Attempt
) -> tuple[Times, Attempt]:
    """Return the times of both sides with the quickest load of each.

    The two loads differ by less than a machine drifts, so they are timed in turns.
    """
    try:
        loads = Experiment(user, healed).loads()
    except TimedOut:
        return before, best
    after = replace(best.times, load_seconds=loads.after)
    return replace(before, load_seconds=loads.before), replace(best, times=after)


def _still_recompiles(healed: Project) -> float:
    request = healed.request
    request = dataclasses.replace(request, preload=(), packages=(*request.preload, *request.packages))
    try:
        workload = dataclasses.replace(healed, request=request).record(is_counted=False).workload
    except TimedOut:
        return 0  # there is no time to try more
    return workload.seconds if workload else 0
