"""Write the warnings that a reader needs before trusting a report."""

from collections.abc import Iterator

from snoopcollapse import versions
from snoopcollapse.analysis.model import Summary
from snoopcollapse.capture.schema import Capture, Run
from snoopcollapse.text import first_line, listing

_PARTS = {
    "log": "some invalidations, so the counts can be too low",
    "graph": "the backedges that Julia does not log",
    "rejected": "the precompiled code that was rejected at load",
    "workload": "the workload's times",
    "sites": "call sites",
    "revival": "the quick search for call sites",
    "healed": "which invalidated code was recompiled",
    "ranges": "source ranges",
    "standing": "each new method's fallback",
    "verdicts": "what deleting each new method would do",
    "compiled_by": "who compiled each instance",
    "piracy": "the check for type piracy",
    "matching": "the other methods that match a call",
    "globals": "the names of redefined globals",
    "names": "readable forms of some signatures",
    "checksums": "the checksums of source files",
    "project": "the names of the project's packages",
    "dependencies": "the steps that change a package's dependencies",
    "startup": "the times of Julia's start and of loading",
    "rehearsal": "the recorder's own precompiled code",
}


def warnings(capture: Capture, summary: Summary) -> Iterator[str]:
    run = capture.run
    clean_run = "For a clean run, use `snoopcollapse analyze` or `snoopcollapse.analyze()`"
    if run.error is not None:
        yield f"Partial result: the recorded code failed. {first_line(run.error)}"
    if capture.workload and capture.workload.error is not None:
        what = "script" if capture.job and capture.job.script else "workload"
        yield f"The {what} failed, so its times are partial. {first_line(capture.workload.error)}"
    yield from _gaps(run)
    if run.why_log is not None:
        yield f"Recorded with Julia's load-time log, which is slower, as {run.why_log}."
    if run.self_check is not None:
        passed = {*run.self_check, "timers"}  # a run that needs those is refused without them
        failed = [words for name, words in versions.ABILITIES.items() if name not in passed]
        if failed and not run.gap("recorder"):
            yield f"Julia {run.julia[:40]} failed the self-check for {listing(failed, 20)}, which this report does without."
    elif run.julia and not versions.is_tested(run.julia):
        yield (
            f"snoopcollapse has been tested on Julia {listing(versions.TESTED, 20)}, but not on {run.julia[:40]}. "
            f"If a count looks wrong, compare with `--julia {versions.DEFAULT_VERSION}`."
        )
    if strangers := [name for name in run.mine if name not in {package.name for package in capture.packages}]:
        yield f"--mine names {listing(strangers)}, which did not load. Check the name."
    if run.flags:
        yield (
            f"Julia ran with {listing(run.flags)}, which changes what it compiles and keeps: "
            "these counts say nothing about normal use. Record again without it."
        )
    if run.already_loaded:
        fresh = run.engine in ("process", "juliacall")
        yield (
            f"{listing(run.already_loaded)} had loaded before the recording began, so there was nothing to record. "
            + ("It is preloaded, or part of the sysimage or of juliacall." if fresh else f"{clean_run}.")
        )
    elif run.engine == "live" and run.newly_loaded == 0 and not summary.lost and not summary.partial:
        yield f"No package loaded here: one that was already loaded leaves nothing to record. {clean_run}."
    if run.precompiled:
        yield f"{listing(run.precompiled)} precompiled during the recording, which can move the counts. Run again."


def _gaps(run: Run) -> Iterator[str]:
    unloadable = run.gap("recorder")
    if unloadable:
        timed = " the workload's times," if run.gap("workload") else ""
        yield (
            f"{first_line(unloadable.reason).rstrip('.')}. So this report has only the trees from Julia's log. "
            f"It lacks call sites, verdicts,{timed} the check for type piracy and exact savings. "
            f"For those, use `--julia {versions.DEFAULT_VERSION}`."
        )
    by_reason: dict[str, list[str]] = {}
    for gap in run.missing:
        if unloadable and gap.reason == unloadable.reason:
            continue
        part = "rejected" if gap.part == "graph" and run.source == "images" else gap.part
        by_reason.setdefault(first_line(gap.reason), []).append(_PARTS.get(part, part[:60]))
    for reason, parts in by_reason.items():
        yield f"Missing from this recording: {listing(parts, 20)}. {reason}"
