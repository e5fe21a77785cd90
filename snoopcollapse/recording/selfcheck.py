"""Find out what works on a Julia that the tests do not run on, by recording a case with a known answer."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from snoopcollapse import versions
from snoopcollapse.capture.schema import Capture
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import FailedSelfCheck, InputError, Interrupted, JuliaError
from snoopcollapse.files import bundled, cache_folder, write_atomically
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.runner import Progress, Runner, TimedOut
from snoopcollapse.recording.protocol.asking import Environment, job_folder
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.recorder import Recorder
from snoopcollapse.recording.request import PackageRequest
from snoopcollapse.text import first_line, listing
from snoopcollapse.versions import ABILITIES

USE_TESTED = f"Use `--julia {versions.DEFAULT_VERSION}`, which fetches that version if need be."

# These are the packages in julia/selfcheck, and below them the results that they must give.
PACKAGES = ("CheckEarly", "CheckAdds", "CheckLate")
_INVALIDATED = {"first_area", "first_sum", "last_area", "last_sides", "last_sum"}
_CALLS = {
    "first_area > area",
    "first_sum > first_area",
    "first_sum > sides",
    "last_area > area",
    "last_sides > sides",
    "last_sum > last_area",
    "last_sum > last_sides",
}
_SITES = {"first_area:10", "first_sum:12", "last_area:6", "last_sides:7"}
_VERDICTS = {"area differs", "sides same"}
# This workload loads a package, compiles one function of another in a call from one of its own, and then rests.
_WORKLOAD = "using CheckAlone; own(x) = CheckLate.late_and_sound(x); own((1, 2.0)); Libc.systemsleep(0.3)"


def checked(julia: Julia, runner: Runner) -> Julia:
    """Return the Julia with the abilities that it may use.

    They are found once for each executable and each version of the recorder.
    """
    if versions.is_tested(julia.version) or julia.abilities is not None:
        return julia
    kept, failed = _cache_file(julia), None
    with suppress(OSError, msgspec.DecodeError):
        failed = msgspec.json.decode(kept.read_bytes(), type=dict[str, str])
    if failed is None:
        runner.begin(f"Checking what works on Julia {julia.version}, once")
        failed = _Check(Julia(julia.executable, julia.version), runner).failures()
        write_atomically(kept, msgspec.json.encode(failed))
    if failed:
        reasons = " ".join(f"For {ABILITIES[name]}: {why}" for name, why in failed.items())
        runner.progress.note(
            f"Julia {julia.version} failed the self-check. {reasons} Delete {kept} to check again."
        )
    return replace(julia, abilities=tuple(name for name in ABILITIES if name not in failed))


def once(julia: Julia, purpose: str, fault_of: Callable[[], str | None]) -> None:
    """Refuse to go on if a command's own case with a known answer fails.

    A pass is remembered, so the case runs once.
    """
    passed = _cache_file(julia).with_suffix(f".{purpose}")
    if versions.is_tested(julia.version) or passed.exists():
        return
    try:
        fault = fault_of()
    except TimedOut:
        raise
    except JuliaError as error:
        fault = first_line(error.said or error.message.partition("\n")[2] or error.message)
    if fault:
        raise InputError(f"Julia {julia.version} failed the self-check for {purpose}: {fault}", USE_TESTED)
    write_atomically(passed, b"")


def require(julia: Julia, purpose: str, *abilities: str) -> None:
    if lacking := [ABILITIES[name] for name in abilities if not julia.can(name)]:
        raise InputError(
            f"{purpose} needs {listing(lacking)}, for which Julia {julia.version} failed the self-check.",
            USE_TESTED,
        )


def case_environment(project: Path | None = None) -> Environment:
    """Return an environment that has the packages of julia/selfcheck, or of a copy of it, and none of the user's."""
    stack = {"JULIA_LOAD_PATH": os.pathsep.join(["@", "@stdlib"])}
    return Environment(str(project or bundled("julia") / "selfcheck"), stack)


def _cache_file(julia: Julia) -> Path:
    executable = julia.executable.resolve()
    digest = hashlib.sha256(repr((executable, executable.stat().st_mtime_ns, julia.version)).encode())
    for path in [Path(__file__), *sorted(bundled("julia").rglob("*.jl"))]:
        digest.update(path.read_bytes())
    return cache_folder("selfcheck") / f"{digest.hexdigest()[:16]}.json"


class _Check:
    """Runs the self-check. It tries all abilities at once.

    If that fails, it adds them one by one, so that a crash or a wrong answer is known to be that ability's.
    """

    def __init__(self, julia: Julia, runner: Runner) -> None:
        self.julia, self.runner = julia, runner
        self.quiet = replace(runner, progress=Progress())
        self.passed: list[str] = []
        self.failed: dict[str, str] = {}
        self.is_prepared = False
        # The packages that the stopwatch saw the last workload load.
        self.loaded: list[str] = []

    def failures(self) -> dict[str, str]:
        has_edges = versions.lists_edges(self.julia.version)
        has_log = self.add(["log"], _count)
        if has_log and self.add([name for name in ABILITIES if name != "log"], self.everything):
            return {}
        self.failed = {} if has_log else self.failed
        if not has_log:
            # From 1.12 on the images can stand in for the load-time log.
            if not (has_edges and self.add(["graph", "images"], _whole_graph)):
                raise FailedSelfCheck(
                    f"Julia {self.julia.version} failed the self-check, so no count from it could be trusted. "
                    + self.failed["log"],
                    USE_TESTED,
                )
        elif self.add(["graph"], _graph if has_edges else _early_graph):
            self.add(["images"], _whole_graph)
        self.add(["sites"], self.sites)
        if "graph" in self.passed:
            self.add(["judge"], _verdicts)
        else:
            self.failed |= dict.fromkeys(["images", "judge"], "That needs the whole graph.")
        self.add(["timers"], self.timers)
        return self.failed

    def add(self, abilities: list[str], fault_in: Callable[[Trace], str | None]) -> bool:
        try:
            trace = self.record([*self.passed, *abilities], _WORKLOAD if "timers" in abilities else None)
            broken = (gap.reason for name in abilities if (gap := trace.capture.run.gap(_PARTS[name])))
            fault = next(broken, None) or _count(trace) or fault_in(trace)
        except TimedOut:
            raise self.runner.timed_out() from None
        except (JuliaError, InputError) as error:
            fault = " ".join(f"{error.message} {error.said}".split())
        except Interrupted:  # which would offer our case as the user's recording
            raise KeyboardInterrupt from None
        if self.runner.remaining() == 0:
            raise self.runner.timed_out()
        if fault is None:
            self.passed += abilities
        else:
            self.failed |= dict.fromkeys(abilities, first_line(fault)[:300].rstrip(".") + ".")
        return fault is None

    def record(self, abilities: list[str], workload: str | None) -> Trace:
        is_searched = "sites" in abilities or "judge" in abilities
        request = PackageRequest(packages=PACKAGES, workload=workload, site_seconds=600 if is_searched else 0)
        julia = replace(self.julia, abilities=tuple(abilities))
        with job_folder(request.settings()) as path:
            folder = RecordingFolder(path)
            trace = Recorder(
                request, folder, julia, self.quiet, case_environment(), self.is_prepared
            ).record()[1]
            self.loaded = [load.name for load in folder.loads()]
        self.is_prepared = True
        return trace

    def everything(self, trace: Trace) -> str | None:
        return _whole_graph(trace) or self.sites(trace) or _verdicts(trace) or self.timers(trace)

    def timers(self, trace: Trace) -> str | None:
        return _timers(trace) or (
            None if self.loaded == ["CheckAlone"] else "The workload's `using` was not seen."
        )

    def sites(self, trace: Trace) -> str | None:
        capture = trace.capture
        found = {
            f"{_name(capture, search.dependent)}:{site.at.line}"
            for search in capture.searches
            for site in search.sites
        }
        # Without the whole graph only the calls that the log names are looked for.
        return _differs("call sites", found | (set() if capture.graph else {"first_sum:12"}), _SITES)


# This gives the part that a capture lacks if an ability throws.
_PARTS = {
    "log": "rejected",
    "graph": "graph",
    "images": "graph",
    "sites": "sites",
    "judge": "verdicts",
    "timers": "workload",
}


def _name(capture: Capture, instance: int) -> str:
    method = capture.instances[instance].method
    return "" if method is None else capture.methods[method].name


def _differs(what: str, found: set[str], right: set[str]) -> str | None:
    problems = [
        f"{verb} {listing(sorted(names))}"
        for verb, names in (("lack", right - found), ("wrongly have", found - right))
        if names
    ]
    return f"The {what} {' and '.join(problems)}." if problems else None


def _count(trace: Trace) -> str | None:
    capture = trace.capture
    own = [
        at
        for at in trace.lost
        if capture.instances[at].had_code and "Check" in capture.instances[at].signature
    ]
    causes = {
        capture.methods[cause.row].name
        for hit in trace.hits
        for cause in hit.causes
        if cause.kind == "insert"
    }
    return (
        capture.run.why_partial
        or next(iter(trace.warnings), None)
        or _differs("invalidations", {_name(capture, at) for at in own}, _INVALIDATED)
        or (
            f"It counts {len(own)} instances, not {len(_INVALIDATED)}."
            if len(own) != len(_INVALIDATED)
            else None
        )
        or _differs("causes", causes, {"area", "sides"})
    )


def _calls(capture: Capture) -> set[str]:
    if (graph := capture.graph) is None:
        return set()
    names = [_name(capture, node.instance) for node in graph.pieces]
    inner = {
        f"{names[at]} > {names[callee]}" for at, node in enumerate(graph.pieces) for callee in node.callees
    }
    return inner | {
        f"{names[call.piece]} > {capture.methods[method].name}"
        for call in graph.calls
        for method in capture.lists[call.added]
    }


def _graph(trace: Trace) -> str | None:
    return _differs("calls", _calls(trace.capture), _CALLS)


def _early_graph(trace: Trace) -> str | None:
    """Check the graph of a Julia up to 1.11, where only the package images have all the calls of rejected code."""
    return _differs(
        "calls", _calls(trace.capture) | {call for call in _CALLS if call.startswith("last")}, _CALLS
    )


def _whole_graph(trace: Trace) -> str | None:
    graph = trace.capture.graph
    return _graph(trace) or (
        None if graph and graph.whole else "The rejected code's calls were not found there."
    )


def _verdicts(trace: Trace) -> str | None:
    capture = trace.capture
    found = {f"{capture.methods[at].name} {row.verdict}" for row in capture.verdicts for at in row.methods}
    return _differs("verdicts", found, _VERDICTS)


def _timers(trace: Trace) -> str | None:
    work = trace.capture.workload
    if work is None or work.split is None or work.error:
        return "The workload was not timed."
    if not 0 < work.compile_seconds <= work.split.seconds - 0.29:
        return "The time of compiling is not a part of the workload's."
    timed = {row.package for row in work.split.calls if row.seconds > 0} & {"CheckLate"}
    return _differs("times", timed | ({"Main"} if work.split.own > 0 else set()), {"CheckLate", "Main"})
