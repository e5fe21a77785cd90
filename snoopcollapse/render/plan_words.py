"""The plan's wording, which every format shares. It is plain text, for the format to escape."""

from collections import Counter

from snoopcollapse.analysis.graph.calls import line_of
from snoopcollapse.analysis.model import Edit, Family, KeptMethod, Report, Step
from snoopcollapse.analysis.names import called_function, function_label
from snoopcollapse.analysis.report.families import members
from snoopcollapse.render.words import numbered, place, seconds, short_place
from snoopcollapse.text import commonest, listing, plural

OVERLAP = "Groups overlap: code with two causes counts in both."
# The seconds of the load are shown if they are at least this many.
_NOTICED = 0.01


def _bound(report: Report) -> str:
    return "" if report.graph.whole else "at most "


WHERE = "What was invalidated"


def heading(report: Report) -> str:
    whose = listing(report.outlook.mine, 3, "other package") or "your code"
    if not report.plan and not report.summary.exact:
        return "Printed trees name no line to edit here"
    if not report.plan and report.outlook.kept and not report.unfiltered:
        return f"{whose} could save up to {plural(report.outlook.kept[0].invalidates, 'invalidation')} by doing without a method"
    if not report.plan:
        return f"No edit was found for {whose}" + (
            " on its own" if report.outlook.upstream < report.summary.left else ""
        )
    saved, time = sum(step.saves for step in report.plan), sum(step.seconds or 0 for step in report.plan)
    verb = "saves" if len(report.plan) == 1 else "save"
    text = f"Plan for {whose}: {plural(len(report.plan), 'step')} {verb} {_bound(report)}{plural(saved, 'invalidation')}"
    load = sum(step.load_seconds for step in report.plan)
    gains = [f"{seconds(time)} of the workload"] * bool(time) + [f"{seconds(load)} of the load"] * (
        load >= _NOTICED
    )
    return text + (f", and {' and '.join(gains)}" if gains else "")


def remarks(report: Report) -> list[str]:
    """Return the sentences that are good to know about the plan, but that ask nothing of the reader."""
    found = []
    if report.plan and not report.graph.whole:
        found.append("This recording lacks some of the backedges, so each saving is an upper bound.")
    if report.summary.healed:
        healers = commonest([instance.healed_by for instance in report.instances if instance.healed_by])
        found.append(
            f"The plan leaves out the {report.summary.healed:,} that {listing(healers)} recompiled while precompiling."
        )
    if meant := commonest(
        [report.causes[group.causes[0]].package for group in report.groups if group.on_purpose]
    ):
        found.append(
            f"The invalidations by {listing(meant)} are on purpose, so that the code can be recompiled ahead of time."
        )
    run = report.run
    is_bare = (
        run.engine == "process"
        and run.packages
        and not (report.workload or report.census)
        and "REPL" not in {p.name for p in report.packages}
    )
    if is_bare:
        found.append("A REPL has more code to invalidate. To count that too, give --repl.")
    return found


def caveats(report: Report) -> list[str]:
    """Return the sentences that tell the reader how to get a better plan."""
    found = []
    if report.run.sites == "out_of_time":
        found.append("Time ran out before every call site was found. To find the rest, give `--sites inf`.")
    elif report.run.sites == "off" and report.summary.exact and report.summary.lost:
        found.append(
            "Call sites were not searched for, so most edits to calls are missing. Leave out `--sites 0`."
        )
    if count := report.outlook.unjudged:
        found.append(
            f"Time ran out before Julia had judged {plural(count, 'definition')}, those that could save least. "
            "To judge all, give `--sites inf`."
        )
    if (unstudied := report.outlook.unstudied) and report.run.sites != "off":
        found.append(
            f"Only some calls in {listing(unstudied)} were searched. For all, record with `--mine {unstudied[0]}`."
        )
    return found


def saving(step: Step, is_brief: bool = False) -> str:
    count = f"saves {'' if step.exact else 'at most '}{step.saves:,}{' or more' if step.or_more else ''}"
    if step.saves_alone != step.saves and not is_brief:
        count += f" ({step.saves_alone:,} alone)"
    if step.load_seconds >= _NOTICED:
        count = f"{seconds(step.load_seconds)} of the load · {count}"
    if step.seconds is not None:
        return (
            f"{seconds(step.seconds)} of the workload · {count}"
            if step.seconds
            else f"no workload time · {count}"
        )
    is_timed = step.compile_seconds and not is_brief and step.load_seconds < _NOTICED
    return count + (f" · {seconds(step.compile_seconds or 0)} of compiling" if is_timed else "")


def verdict_label(step: Step) -> str:
    if step.checked_calls and step.verdict != "differs":
        return f"Checked on {plural(step.checked_calls, 'call')}"
    if step.verdict != "same":
        return "Not verified" if step.verdict == "unknown" else "Changes behaviour"
    if step.proved:
        return "Proved"
    return f"Agrees on {plural(step.compared_calls, 'call') if step.compared_calls else 'a sample'}"


def verdict(step: Step) -> str:
    return f"{verdict_label(step)}: {step.evidence}"


def how_savings_add(report: Report) -> str:
    return (
        "Each saving adds to those above it. The figure in brackets is what the step saves if you take no other."
        if any(step.saves_alone != step.saves for step in report.plan)
        else ""
    )


def dependency(step: Step) -> str:
    return f"An edit in {step.at.package} would help:"


def where(edit: Edit) -> str:
    """Name the method that an edit is in, or the one that it defines. It is printed after the edit's file and line."""
    return f"adds {edit.at.function}" if edit.side == "cause" else f"in {edit.at.function}"


def calls(edit: Edit) -> str:
    """List the calls that an edit mends, if there are more than the one which its `about` describes."""
    if len(edit.calls) <= 1 and all(line_of(site.at) == line_of(edit.at) for site in edit.calls):
        return ""
    counts: Counter[str] = Counter()
    for site in edit.calls:
        at, name = site.at, function_label(called_function(site.call or "")) or "a call"
        elsewhere = (
            f"line {at.line}" if at.file == edit.at.file else short_place(at.file, at.line) or place(at)
        )
        counts[name if line_of(at) == line_of(edit.at) else f"{name} at {elsewhere}"] += 1
    return "The poorly inferred calls: " + listing(
        [name + (f" ×{count}" if count > 1 else "") for name, count in counts.items()], 8
    )


def together(edit: Edit) -> str:
    return f"together with {place(edit.at)} {where(edit)}"


def unused(step: Step) -> str:
    """Say how much of a step's saving is code that a user does not wait for, if any is."""
    if step.seconds is not None or step.why_unused is None:
        return ""
    if step.why_unused == "precompiling":
        return "This runs only while the package precompiles, so users gain no time."
    share = (
        "All of it is"
        if step.unused == step.saves
        else f"{step.unused:,} of these {'is' if step.unused == 1 else 'are'}"
    )
    return f"{share} in Julia's compiler, which is never recompiled: that costs users no time."


def rest(report: Report, shown: int) -> str:
    steps = report.plan[shown:]
    return f"{plural(len(steps), 'more step')} save{'s' if len(steps) == 1 else ''} {_bound(report)}{sum(step.saves for step in steps):,}"


def upstream(report: Report) -> str:
    """Say how much only Julia and the dependencies could save.

    A filtered report gets no text, as the totals are the whole run's.
    """
    if not report.outlook.upstream or report.unfiltered or not report.summary.exact:
        return ""
    count = f"{'' if report.graph.whole else 'At least '}{report.outlook.upstream:,}"
    return f"{count} have no step here. What Julia and the dependencies could change"


KEPT = "These methods of yours invalidate code, and only you can tell whether to give one up:"


def why_kept(method: KeptMethod) -> str:
    if method.needed_for:
        return f"Needed, since otherwise {method.needed_for}"
    return "Julia could not tell whether it is needed. Try your tests without it."


def group_numbers(report: Report, item: Step | Family, most: int = 6) -> str:
    return numbered("group", [str(group.rank) for group in members(report, item)], most)
