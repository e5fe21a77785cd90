"""`heal` for a script: one run to see what it compiles, and one to check the result."""

import dataclasses
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from snoopcollapse.analysis.model import SCHEMA_VERSION, Report, Time
from snoopcollapse.analysis.report.build import build
from snoopcollapse.errors import InputError
from snoopcollapse.recording.process import Runner, TimedOut
from snoopcollapse.recording.recorder import Recorder
from snoopcollapse.recording.request import Request
from snoopcollapse.trials.bench import QUICK_START, Bench, Failed
from snoopcollapse.trials.heal.script_package import Plan, ScriptPackage, signatures_in
from snoopcollapse.trials.heal.startup import Startup, Unmeasured, julia_command
from snoopcollapse.trials.heal.streams import Input, Printed
from snoopcollapse.trials.results import Attempt, Healed, Times, Uncached, is_gain

_PROJECT_FILES = ("*Project.toml", "*Manifest*.toml", "*Preferences.toml")


@dataclass(frozen=True)
class _FirstRun:
    """`loads` has each package that the script asked for, with the load path in which Julia found it."""

    report: Report
    time: Time
    exit_code: int
    printed: Printed
    loads: dict[str, list[str]]
    signatures: list[str]
    closures: dict[str, str]


def heal(request: Request, runner: Runner, into: Path, run_workload: bool) -> Healed:
    if run_workload:
        raise InputError(
            "A script does not run while its package precompiles.",
            "Leave out --run-workload: its code is cached without.",
        )
    script, startup = request.script or "", Startup.at(into, request)
    startup.check()
    runner.progress.note(
        f"{script} will run twice, side effects and all: once to see what it compiles, and once to check the result."
    )
    user, given = Bench.for_user(dataclasses.replace(request, site_seconds=0), runner), Input()
    startup.check(user.request.packages)
    first = _first_run(user, given)
    startup.check([package.name for package in first.report.packages])
    # The script may have chosen another project for itself.
    path = next(reversed(first.loads.values()), None)
    found_in = user if path is None else user.moved(Path(path[0]), JULIA_LOAD_PATH=os.pathsep.join(path))
    plan, texts = _plan(found_in, script)
    packages = list(dict.fromkeys([*request.preload, *first.loads, *plan.packages]))
    uuids = {p.name: p.uuid for p in first.report.packages if p.kind == "package" and p.uuid}
    package = ScriptPackage(
        startup=startup,
        julia=first.report.run.julia,
        project=user.environment.project,
        watched=_project_files(path or []),
        packages=packages,
        waiting={name: uuids[name] for name in first.loads if name in uuids},
        signatures=first.signatures,
        closures=first.closures,
        texts=texts,
    )
    healed = user.moved(startup.folder)
    words = ["-L", str(into.expanduser() / "start.jl"), script]
    command = julia_command(user.julia, into.expanduser(), words)
    with startup.made_anew():
        startup.pin(found_in, packages)
        plan, price = _precompiled(healed, package, plan)
        try:
            seconds, exit_code, printed = _second_run(healed, [*words, *request.arguments], given)
        except TimedOut as error:
            package.write(_whole(plan, "its second run did not end"))
            caveat = " As the result is not checked, only the packages' code is cached." if plan.steps else ""
            raise Unmeasured(error, command, caveat) from None
        difference = _difference(first, exit_code, printed, texts)
        warnings = _warnings(first, printed, difference, bool(plan.steps))
        if difference and plan.steps:
            plan = _whole(plan, "its second run differed from the first")
            with suppress(TimedOut):  # then Julia precompiles it at the first run
                plan, price = _precompiled(healed, package, plan)
    before = Times(
        round(first.time.julia + first.time.load, 4),
        round(first.time.total - first.time.julia - first.time.load, 4),
    )
    load = min(before.load_seconds or 0, round(seconds, 4))
    after = Times(load, round(seconds - load, 4))
    return Healed(
        schema_version=SCHEMA_VERSION,
        name=startup.name,
        folder=str(into),
        packages=tuple(packages),
        julia=first.report.run.julia,
        before=before,
        after=after,
        paid=is_gain(before, after),
        strategy="signatures",
        signatures=len(first.signatures),
        precompile_seconds=price[0],
        disk_bytes=price[1],
        invalidation_seconds=first.time.recompile,
        attempts=(Attempt("signatures", after, *price),),
        warnings=warnings,
        command=command,
        script=script,
        uncached=tuple(replace(left, file=os.path.relpath(left.file)) for left in plan.left),
    )


def _first_run(user: Bench, given: Input) -> _FirstRun:
    printed = Printed()
    with user.request.folder(traced="") as folder, given.streams(printed) as streams:
        flags = (f"--trace-compile={folder / 'trace'}",)
        recorder = Recorder(
            user.request, folder, user.julia, user.runner, user.environment, True, streams, flags
        )
        report = build(recorder.timed(recorder.record())[1])
        if report.time is None or report.workload is None:
            if user.runner.remaining() == 0:
                raise user.runner.timed_out()
            raise Failed(
                next((gap.reason for gap in report.run.missing), "It could not be timed."),
                "Running the script",
            )
        loads, traced, listed = (
            os.fsdecode((folder / name).read_bytes()) for name in ("loads", "traced", "signatures")
        )
        words = loads.split("\0")
        return _FirstRun(
            report,
            report.time,
            recorder.exit_code(),
            printed,
            {name: path.split("\n") for name, path in zip(words[::2], words[1::2], strict=False)},
            signatures_in(traced, listed),
            msgspec.json.decode((folder / "closures").read_bytes(), type=dict[str, str]),
        )


def _project_files(load_path: Sequence[str]) -> dict[str, bytes]:
    """Those of the script's own environment, which comes first."""
    files = (
        file for entry in load_path[:1] for name in _PROJECT_FILES for file in Path(entry).parent.glob(name)
    )
    return {str(file): file.read_bytes() for file in sorted(files)}


def _whole(plan: Plan, why: str) -> Plan:
    left = Uncached(plan.files[0], 1, f"None of the script's own code is cached: {why}.")
    return Plan(plan.files, (left,))


def _plan(bench: Bench, script: str) -> tuple[Plan, list[bytes]]:
    """With the text of each of its files."""
    try:
        with bench.script("plan.jl", "Deciding what can be cached", QUICK_START) as answers:
            plan = msgspec.json.decode((answers / "plan").read_bytes(), type=Plan)
            return plan, [(answers / f"script-{at}").read_bytes() for at in range(1, len(plan.files) + 1)]
    except Failed as error:
        unread = Plan((str(Path(script).absolute()),), ())
        return _whole(unread, f"Julia could not read it ({error.reason})"), [b""]


def _precompiled(healed: Bench, package: ScriptPackage, plan: Plan) -> tuple[Plan, tuple[float, int]]:
    """The plan that precompiled, and its price in seconds and bytes."""
    package.write(plan)
    try:
        return plan, healed.precompile(package.startup.name, f"Precompiling {package.startup.name}")
    except Failed as error:
        if not plan.steps:
            raise
        return _precompiled(healed, package, _whole(plan, f"it does not precompile ({error.reason})"))


def _second_run(healed: Bench, words: Sequence[str], given: Input) -> tuple[float, int, Printed]:
    healed.runner.begin("Running the healed script")
    printed, environment = Printed(), healed.environment
    with given.streams(printed) as streams:
        began = time.perf_counter()
        outcome = healed.julia.start(
            healed.runner, words, environment.project, environment.variables, streams=streams
        )
        return outcome.ended - began, outcome.status, printed


def _difference(first: _FirstRun, exit_code: int, printed: Printed, texts: Sequence[bytes]) -> str | None:
    """How the second run differed from the first. Numbers may, but only in a script that speaks of time or chance."""
    if exit_code != first.exit_code:
        return f"it exited with code {exit_code}, and not {first.exit_code}"
    may_vary = any(re.search(rb"(?i)time|elapsed|rand|now\(|today\(", text) for text in texts)
    if printed.exact == first.printed.exact or (
        may_vary and printed.without_numbers == first.printed.without_numbers
    ):
        return None
    return f"it printed {printed.first_change(first.printed)}"


def _warnings(
    first: _FirstRun, printed: Printed, difference: str | None, was_cached: bool
) -> tuple[str, ...]:
    found = []
    if first.exit_code:
        found.append(f"The script exited with code {first.exit_code}. What it did not reach is not cached.")
    if difference and was_cached:
        found.append(
            f"In the second run {difference}. Randomness, or a file that the first run wrote, can do that too. "
            "To be safe its own code is left uncached, so it will take longer than is measured here."
        )
    elif difference:
        found.append(f"In the second run {difference}, though Julia ran it as it is.")
    elif printed.exact != first.printed.exact:
        found.append(
            f"The second run printed {printed.first_change(first.printed)}. Check that a clock or a random number is why."
        )
    return tuple(found)
