"""The wording of an audit. It is plain text, for the format to escape."""

import statistics

from snoopcollapse.analysis.model import Report, Step
from snoopcollapse.text import listing, plural, shell_words

_HARM_SHOWN = 3
# A package with fewer precompiled method instances than this has little. Its top-level code alone leaves some
# hundreds, and a workload about a thousand or more.
LITTLE_PRECOMPILED = 500
WORKLOAD_COMMAND = "snoopcollapse fix example.jl --precompile --audit --test"


def headline(report: Report) -> str:
    whose = listing(report.run.mine)
    if report.census and not any(report.census.precompiled.values()) and not report.summary.lost:
        return f"{whose} has no precompiled code, so it has nothing to lose"
    return f"Forecast: other packages would invalidate {plural(report.summary.lost, 'method instance')} of {whose}"


def facts(report: Report) -> list[tuple[str, str]]:
    """Return the sentences about an audit, each with the command that it leads to, if any."""
    if (census := report.census) is None:
        return []
    cached, analyze = sum(census.precompiled.values()), ["snoopcollapse", "analyze", *report.run.mine]
    if not cached and not report.summary.lost:
        waiting = "Its users wait for all of its code to compile. To precompile it:"
        found = [(waiting, WORKLOAD_COMMAND)]
    else:
        basis = f"from the methods that {plural(len(census.packages), 'package')} add"
        found = [(f"This is a forecast {basis}. It has {plural(cached, 'method instance')} precompiled.", "")]
        if cached < LITTLE_PRECOMPILED:
            little = "That is little, so its users may wait longer for code that was never compiled. To cache that, and keep it valid:"
            found.append((little, WORKLOAD_COMMAND))
    if worst := list(census.exposure.items())[:3]:
        most = listing([f"{name} ({count:,})" for name, count in worst], 4)
        found.append(
            (f"The most would come from {most}. To confirm it:", shell_words([*analyze, *dict(worst)]))
        )
    if harm := census.harm:
        count = plural(harm.lost, "method instance")
        sentence = f"In turn, its own methods invalidate {count} of Base and the standard libraries."
        if peers := list(census.peers.values()):
            sentence += (
                f" Of {len(peers)} packages in the census, {sum(other > harm.lost for other in peers)} invalidate more;"
                f" their median is {statistics.median_low(peers):,}"
                + ("." if harm.julia == report.run.julia else f", on Julia {harm.julia}.")
            )
        found.append((f"{sentence} For the edits:", shell_words(analyze)) if harm.lost else (sentence, ""))
    return found


def harms(report: Report) -> list[str]:
    causes = report.census.harm.causes if report.census and report.census.harm else ()
    return [f"{cause.lost:,} by {cause.file}:{cause.line}  {cause.title}" for cause in causes[:_HARM_SHOWN]]


def triggered(step: Step, most: int = 6) -> str:
    count = plural(len(step.triggers), "package")
    return f"Triggered by {count}: {listing(step.triggers, most)}" if step.triggers else ""


def confirmation(report: Report, package: str) -> str:
    return shell_words(["snoopcollapse", "analyze", *report.run.mine, package])
