"""The wording that every format shares. Everything here is plain text, for the format to escape."""

import textwrap
from collections import Counter

from snoopcollapse.analysis.model import Cause, Group, Place, Report, Site, Victim
from snoopcollapse.analysis.names import place_text
from snoopcollapse.analysis.plan.advice import for_cause
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.capture import trace_compile
from snoopcollapse.render import audit_words
from snoopcollapse.text import commonest, listing, plural

_RECORDED = {"julia": "recorded in a Julia session", "live": "live in juliacall", "juliacall": "in juliacall"}


def headline(report: Report) -> str:
    summary = report.summary
    if report.time is None and report.breakdown:
        return (
            f"Read from {'--trace-compile' if report.run.engine == trace_compile.ENGINE else '@time_imports'}"
        )
    parts = [f"{'' if summary.exact else 'At most '}{plural(summary.lost, 'method instance')} invalidated"]
    parts = [audit_words.headline(report)] if report.census else parts
    if summary.healed:
        parts.append(f"{summary.healed:,} recompiled")
    if summary.groups and not report.census:
        parts.append(f"{plural(summary.causes, 'cause')} in {plural(summary.groups, 'group')}")
    if summary.unattributed:
        parts.append(f"{summary.unattributed:,} with no known cause")
    if report.run.julia:
        parts.append(f"Julia {report.run.julia}")
    parts = (["Nothing was compared"] if report.not_compared is not None else []) + parts
    return " · ".join(parts + (["PARTIAL"] if summary.partial else []))


def context(report: Report) -> str:
    """Say what was recorded, and how."""
    run = report.run
    if report.time is None and report.breakdown:
        return ""
    if not report.summary.exact:
        return "read from SnoopCompile's printed trees"
    origins = {
        p.name: " ".join(filter(None, [p.version, p.folder and f"from {p.folder}"])) for p in report.packages
    }
    named = [f"{name} ({origins[name]})" if origins.get(name) else name for name in run.packages]
    parts = (
        [f"using {', '.join(named[:20])}" + (f" and {len(named) - 20:,} more" if named[20:] else "")]
        if named
        else []
    )
    parts += [textwrap.shorten(run.code[:1000], 80, placeholder=" …")] if run.code else []
    parts += [f"after {listing(run.preload)}"] if run.preload else []
    if how := _RECORDED.get(run.engine):
        parts.append(how)
    if 0 < report.outlook.own_lost < report.summary.lost and report.summary.exact and not report.unfiltered:
        parts.append(f"{report.outlook.own_lost:,} in the code of {listing(report.outlook.mine)}")
    if whole := report.unfiltered:
        parts.append(f"filtered from {whole.lost:,} invalidated in {plural(whole.groups, 'group')}")
    elif count := report.summary.without_code:
        parts.append(f"{count:,} more in Julia's log had never been compiled")
    return " · ".join(parts)


def lost(report: Report, count: int) -> str:
    return f"{'' if report.summary.exact else '≤ '}{count:,} invalidated"


def place(at: Place | Cause) -> str:
    return place_text(at.package, at.file, at.line)


def described(report: Report, index: int) -> tuple[str, str]:
    """Return a cause's signature and its line.

    In an audit the packages that have such a method stand in place of the line.
    """
    cause = stand_ins.as_read(report.causes[index])
    is_real = cause is report.causes[index]
    return cause.signature, place(cause) if is_real else ", ".join(stand_ins.packages_of(report, [index]))


def mark(report: Report, index: int) -> str:
    """Say what sets a cause apart from an ordinary new method, if anything does."""
    cause = report.causes[index]
    if stand_ins.as_read(cause) is not cause:
        return f"In {', '.join(stand_ins.packages_of(report, [index]))}"
    kind = {"overwrite": "Overwritten", "delete": "Deleted", "binding": "Redefined"}.get(cause.kind, "")
    return " and ".join(filter(None, [kind, "type piracy" * cause.piracy])).capitalize()


def numbered(noun: str, numbers: list[str], most: int = 6) -> str:
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listing(numbers, most)}"


def short_place(file: str, line: int) -> str:
    return f"{file.rpartition('/')[2]}:{line}" if file and line > 0 else ""


def cause_place(report: Report, group: Group) -> str:
    """Return the line at which most of a group's causes are written, as a path within their package."""
    causes = [stand_ins.as_read(report.causes[index]) for index in group.causes]
    package = commonest([cause.package for cause in causes])[:1]
    places = Counter(f"{c.file}:{c.line}" for c in causes if c.file and [c.package] == package)
    return places.most_common(1)[0][0] if places else ""


def victim(entry: Victim) -> str:
    name = f"the {entry.package} stdlib" if entry.kind == "stdlib" else entry.package
    return name + (f" (compiled by {entry.compiled_by})" if entry.compiled_by else "")


def blame(report: Report, group: Group) -> str:
    """Say whose fix a group is. The text is empty for printed trees, which do not show that."""
    causes = [report.causes[index] for index in group.causes]
    victims = listing([victim(entry) for entry in group.victims], 2, "other")
    pirated = [index for index in group.causes if report.causes[index].piracy]
    pirates = listing(stand_ins.packages_of(report, pirated), 2) if pirated else ""
    if group.on_purpose:
        whose = listing(commonest([cause.package for cause in causes]), 2)
        return f"On purpose: {whose} invalidates this code so that it can be recompiled once, ahead of time"
    return {
        "inference": f"Poorly inferred calls in {victims}"
        + (f"; some methods of {pirates} are type piracy" if pirates else ""),
        "piracy": f"Type piracy by {pirates}, which invalidates code in {victims}",
        "overwrite": f"An overwritten method, which invalidates code in {victims}",
        "redefinition": f"A definition was deleted or changed, which invalidates code in {victims}",
        "undefined": "Nothing is redefined, and there is nothing to fix: Julia only looks these names up there",
        "late_method": f"The method was defined after its caller in {victims} was compiled",
        "unknown": "It was caused before the recording began, or Julia did not log the cause"
        if report.summary.exact
        else "",
    }[group.blame]


def notes(report: Report, group: Group) -> list[str]:
    found = []
    if group.also_matching:
        packages = listing(stand_ins.packages_of(report, group.also_matching), 2, "other package")
        count = len(group.also_matching)
        found.append(f"{plural(count, 'more method')} from {packages} also match{'es' if count == 1 else ''}")
    if group.healed:
        found.append(f"{group.healed:,} recompiled by a package")
    if generated := group.flood:
        lines = "one line" if generated.lines == 1 else f"{generated.lines} lines"
        found.append(f"{generated.methods:,} methods are generated from {lines}")
    for cause in map(report.causes.__getitem__, group.causes[:1]):
        if cause.kind == "binding" and cause.module == "Main" and not report.summary.exact:
            found.append(f"look it up at run time, with Base.invokelatest(getglobal, Main, :{cause.name})")
    causes = [report.causes[index] for index in group.causes]
    if group.blame == "inference" and all(
        AddedMethod(cause).use == "needed" and not for_cause(cause) for cause in causes
    ):
        found.append(f"needed, since otherwise {AddedMethod(causes[0]).deletion.evidence.removesuffix('.')}")
    if group.load_seconds >= 0.001:
        found.append(f"costs the load {seconds(group.load_seconds)}")
    if group.recompile_seconds is not None:
        found.append(f"costs the workload {cost(group.recompile_seconds)}")
    return found


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.0f} ms" if value >= 0.001 else "under 1 ms"


def cost(value: float) -> str:
    return seconds(value) if value else "nothing"


def workload(report: Report) -> str | None:
    if (work := report.workload) is None:
        return None
    if not work.recompiled and work.error is not None:
        return "The workload failed before it recompiled any invalidated code, so the cost of that code is not known"
    if not work.recompiled:
        return "The workload recompiled no invalidated code" if report.summary.lost else None
    return (
        f"The workload recompiled {plural(work.recompiled, 'invalidated method instance')}: "
        f"{seconds(work.seconds)} of its {seconds(work.julia_compile_seconds)} of compilation time"
    )


def costliest(report: Report) -> list[Group]:
    return sorted(
        (g for g in report.groups if g.recompile_seconds), key=lambda g: -(g.recompile_seconds or 0)
    )


def source(at: Place) -> str:
    return " ".join((at.source or "").splitlines())


def remedy(site: Site | None, advice: str) -> str:
    """Return the advice for a call, after the place at which it applies if that is not the call's own line."""
    reason = site and (site.origin or site.reason)
    if site and reason and reason.at and (reason.at.file, reason.at.line) != (site.at.file, site.at.line):
        return f"It comes from {place(reason.at)}. {advice}"
    return advice
