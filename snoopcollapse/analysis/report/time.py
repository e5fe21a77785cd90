"""Where the seconds of a run went, and the command that would give the most of them back."""

from functools import partial

from msgspec.structs import replace

from snoopcollapse.analysis.model import Breakdown, FirstCall, FirstCompile, NextCommand, Report, Time
from snoopcollapse.capture.schema import Capture, Job, LoadTimes, Split
from snoopcollapse.capture.time_imports import ENGINE

# A gain is worth a command from so many seconds, and this share of the wait.
_NOTICEABLE, _WORTHWHILE = 0.1, 0.05
# An edit to a package helps all its users, so it goes before `heal` if it gives this share of what that would.
_NEARLY = 0.8
_NOTHING = Split(0, 0, {}, [])


def with_time(report: Report, capture: Capture) -> Report:
    startup, job = capture.startup, capture.job or Job()
    split = capture.workload.split if capture.workload else None
    if startup is None and split is None:
        return report
    startup = startup or LoadTimes(None, min(max(capture.run.timings.get("load", 0), 0), 1e9))
    time, scale = _time(report, startup, split or _NOTHING)
    breakdown = Breakdown(
        script=job.script,
        load_is_recorded=capture.startup is None,
        loads=tuple(sorted(startup.loads, key=lambda load: -load.seconds)),
        first_compile=_by_package(split or _NOTHING, scale),
        precompiled=dict(startup.precompiled),
        next=None,
    )
    if capture.run.engine == ENGINE:
        more = NextCommand(("snoopcollapse", "analyze", *capture.run.packages, "--time"), None)
        return replace(report, breakdown=replace(breakdown, next=more))
    own = _command(job, "fix", time.recompile + time.first_compile + time.own_compile, "--as-package", "Job")
    as_package = own if job.script and _is_worthwhile(own, time) else None
    breakdown = replace(breakdown, next=_next(report, time, breakdown, job), as_package=as_package)
    return replace(report, time=time, breakdown=breakdown)


def _time(report: Report, startup: LoadTimes, split: Split) -> tuple[Time, float]:
    """Julia's timer says how long it compiled, and the times of the single instances say for what.

    Also gives the factor that makes the second fit the first.
    """
    work, first = report.workload, sum(split.first.values())
    again = work.seconds if work else 0
    compiling = min(work.julia_compile_seconds or again + first + split.own, split.seconds) if work else 0
    again = min(again, compiling)
    scale = (compiling - again) / (first + split.own) if first + split.own else 0
    own = compiling - again - first * scale
    parts = (startup.julia or 0, startup.load, again, first * scale, own, split.seconds - compiling)
    rounded = [max(round(part, 4), 0.0) for part in parts]
    return Time(round(sum(rounded), 4), *rounded), scale


def _by_package(split: Split, scale: float) -> tuple[FirstCompile, ...]:
    calls: dict[str, list[FirstCall]] = {}
    for row in split.calls:
        calls.setdefault(row.package, []).append(FirstCall(row.call, round(row.seconds * scale, 4), row.why))
    return tuple(
        FirstCompile(package, round(seconds * scale, 4), tuple(calls.get(package, ())))
        for package, seconds in sorted(split.first.items(), key=lambda pair: -pair[1])
    )


def _next(report: Report, time: Time, breakdown: Breakdown, job: Job) -> NextCommand | None:
    if not job.words or (report.workload and report.workload.error and not job.script):
        return None

    command = partial(_command, job)
    cached = time.recompile + time.first_compile
    if job.script:
        choices = [command("heal", cached, "--into", "Quick")]
    else:
        choices = [command("heal", cached, "--into", "Startup")] if report.run.named else []
        editable = {p.name for p in report.packages if p.developed or p.name in report.run.mine}
        # A package's workload caches the code of Julia and of its dependencies too.
        shares = {entry.package: entry.seconds for entry in breakdown.first_compile}
        shares |= {name: time.first_compile for name in report.run.named if len(report.run.named) == 1}
        edits = [
            command("fix", shares[name], "--precompile", "--mine", name)
            for name in sorted(editable & shares.keys())
        ]
        if editable:
            # A patch is for one package.
            mine = [step.at.package for step in report.plan if step.at.package in report.run.mine]
            options = ("--mine", mine[0]) if mine else ()
            edits.append(command("fix", sum(step.seconds or 0 for step in report.plan), *options))
        choices = [edit for edit in edits if (edit.seconds or 0) >= _NEARLY * cached] or choices
    best = max(choices, key=lambda choice: choice.seconds or 0, default=None)
    return best if best and _is_worthwhile(best, time) else None


def _command(job: Job, name: str, seconds: float, *options: str) -> NextCommand:
    return NextCommand(("snoopcollapse", name, *job.words, *options), round(seconds, 4), bool(job.arguments))


def _is_worthwhile(command: NextCommand, time: Time) -> bool:
    return (command.seconds or 0) > max(_NOTICEABLE, _WORTHWHILE * time.total)
