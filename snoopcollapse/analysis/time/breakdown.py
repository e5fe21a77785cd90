"""Split the seconds of a run into their parts, and choose the command that would give the most of them back."""

from collections.abc import Iterator

from msgspec.structs import replace

from snoopcollapse.analysis.model import Breakdown, Cure, NextCommand, Report, Time
from snoopcollapse.analysis.time import compiling, loading
from snoopcollapse.capture import time_imports, trace_compile
from snoopcollapse.capture.schema import Capture, CommandWords, LoadTimes, TimeSplit

# A gain is worth a command if it is at least this many seconds, and this share of the wait.
_NOTICEABLE, _WORTHWHILE = 0.1, 0.05
# An edit to a package helps all its users, so it goes before `heal` if it gives this share of what that would.
_NEARLY = 0.8
# A change is listed if it saves at least this many seconds, and this share of the wait. One that mends a failure
# of caching is always listed.
_LISTED, _LISTED_SHARE, _FAILURES = 0.02, 0.02, ("never_cached", "clash")
_NOTHING = TimeSplit(0, 0, {}, [])


def with_time(report: Report, capture: Capture) -> Report:
    startup, job = capture.startup, capture.job or CommandWords()
    split = capture.workload.split if capture.workload else None
    if startup is None and split is None:
        return report
    startup = startup or LoadTimes(None, min(max(capture.run.timings.get("load", 0), 0), 1e9))
    split, engine = split or _NOTHING, capture.run.engine
    time, scale = _time(report, startup, split)
    packages = {package.name for package in report.packages if package.kind == "package"}
    breakdown = Breakdown(
        script=job.script,
        load_is_recorded=capture.startup is None and engine != trace_compile.ENGINE,
        loads=tuple(sorted(startup.loads, key=lambda load: -load.seconds)),
        first_compile=compiling.by_package(split, scale, packages, _editable(report)),
        precompiled=dict(startup.precompiled),
        next=None,
        precompile_seconds=startup.precompile_seconds,
    )
    if engine in (time_imports.ENGINE, trace_compile.ENGINE):
        words = (*capture.run.packages, "--time") if engine == time_imports.ENGINE else ("SCRIPT.jl",)
        more = NextCommand(("snoopcollapse", "analyze", *words), None)
        return replace(report, workload=None, breakdown=replace(breakdown, next=more))
    breakdown = replace(breakdown, cures=_cures(report, time, breakdown, startup, split))
    command = _next(report, time, breakdown, job)
    breakdown = replace(breakdown, next=command)
    return replace(report, time=time, breakdown=breakdown)


def _editable(report: Report) -> set[str]:
    return {
        package.name for package in report.packages if package.developed or package.name in report.run.mine
    }


def _cures(
    report: Report, time: Time, breakdown: Breakdown, startup: LoadTimes, split: TimeSplit
) -> tuple[Cure, ...]:
    shares = {entry.package: entry.seconds for entry in breakdown.first_compile}
    caching = [*loading.of_caching(startup, shares, "--compiled-modules=no" not in report.run.flags)]
    # Where the cache does not work, a workload would not help.
    broken = {cure.package for cure in caching if cure.kind != "clash"}
    edits = compiling.cures(split, breakdown.first_compile)
    found = [
        *caching,
        *loading.of_loading(startup, time.total),
        *(cure for cure in edits if not (cure.kind == "workload" and cure.package in broken)),
    ]
    least = max(_LISTED, _LISTED_SHARE * time.total)
    listed = (
        replace(cure, saves=round(cure.saves, 4))
        for cure in found
        if cure.saves >= least or cure.kind in _FAILURES
    )
    return tuple(sorted(listed, key=lambda cure: (cure.is_minor, -cure.saves)))


def _time(report: Report, startup: LoadTimes, split: TimeSplit) -> tuple[Time, float]:
    """Split a run's time into its six parts.

    Julia's timer says how long it compiled in all, and the times of the single instances say what it compiled. The
    second result is the factor that makes those times add up to the timer's.
    """
    work, first = report.workload, sum(split.first.values())
    again = work.seconds if work else 0
    compiled = min(work.julia_compile_seconds or again + first + split.own, split.seconds) if work else 0
    again = min(again, compiled)
    scale = (compiled - again) / (first + split.own) if first + split.own else 0
    own = compiled - again - first * scale
    parts = (startup.julia or 0, startup.load, again, first * scale, own, split.seconds - compiled)
    rounded = [max(round(part, 4), 0.0) for part in parts]
    return Time(round(sum(rounded), 4), *rounded), scale


def _next(report: Report, time: Time, breakdown: Breakdown, job: CommandWords) -> NextCommand | None:
    """Choose the command to run next. It is `heal` only where no edit does nearly as well."""
    if not job.words or (report.workload and report.workload.error and not job.script):
        return None
    cached = time.recompile + time.first_compile
    if sum(cure.saves for cure in breakdown.cures if cure.kind == "workload_off") >= _NEARLY * cached > 0:
        return None
    heal = _command(job, "heal", cached, "--into", "Quick" if job.script else "Startup")
    choices = [
        edit for edit in _edits(report, time, breakdown, job) if (edit.seconds or 0) >= _NEARLY * cached
    ]
    choices = choices or ([heal] if job.script or report.run.named else [])
    best = max(choices, key=lambda choice: choice.seconds or 0, default=None)
    return best if best and is_worthwhile(best.seconds or 0, time) else None


def _edits(report: Report, time: Time, breakdown: Breakdown, job: CommandWords) -> Iterator[NextCommand]:
    editable = _editable(report) - {
        cure.package for cure in breakdown.cures if cure.kind in ("never_cached", "workload_off")
    }
    # A package's workload caches the code of Julia and of its dependencies too.
    shares = {entry.package: entry.seconds for entry in breakdown.first_compile}
    shares |= {name: time.first_compile for name in report.run.named if len(report.run.named) == 1}
    for name in sorted(editable & shares.keys()):
        yield _command(job, "fix", shares[name], "--precompile", "--mine", name)
    if editable and not job.script:
        # A patch is for one package.
        mine = [step.at.package for step in report.plan if step.at.package in report.run.mine]
        options = ("--mine", mine[0]) if mine else ()
        yield _command(job, "fix", sum(step.seconds or 0 for step in report.plan), *options)


def _command(job: CommandWords, name: str, seconds: float, *options: str) -> NextCommand:
    return NextCommand(("snoopcollapse", name, *job.words, *options), round(seconds, 4), bool(job.arguments))


def is_worthwhile(seconds: float, time: Time) -> bool:
    """Return whether a gain is large enough to advise."""
    return seconds > max(_NOTICEABLE, _WORTHWHILE * time.total)
