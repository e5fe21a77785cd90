"""A diff's wording, which every format shares. It is plain text, for the format to escape."""

from snoopcollapse.analysis.compare.attribution import Owner
from snoopcollapse.analysis.compare.diff import Change, Diff, Finding
from snoopcollapse.analysis.compare.policy import OWNERS, is_worse
from snoopcollapse.analysis.names import shorten
from snoopcollapse.analysis.plan.advice import about_call
from snoopcollapse.render import words
from snoopcollapse.render.words import cost, place
from snoopcollapse.text import plural

# The seconds of recompiling during the load are shown if they are at least this many.
_NOTICED = 0.05
_GAINS: dict[Owner, str] = {
    "vulnerable": "{package} fixed poorly inferred calls",
    "piracy": "{package} removed type piracy or a method overwrite",
    "ordinary": "{package} removed a method that matched poorly inferred calls elsewhere",
    "dependency": "from a dependency or Julia",
}


def verdict(diff: Diff) -> str:
    old, new, name = diff.old.lost, diff.new.lost, diff.package or "this load"
    if diff.not_compared is not None:
        return (
            f"{'Passed' if diff.passed else 'Failed'}: nothing was compared for {name} · {new:,} invalidated"
        )
    counts = f"{new:,} invalidated" + (f", was {old:,} ({new - old:+,})" if new != old else ", as before")
    if diff.old.healed != diff.new.healed:
        counts += f" · {diff.new.healed:,} recompiled by packages, was {diff.old.healed:,}"
    if diff.old_seconds is not None and diff.new_seconds is not None:
        counts += f" · costs the workload {cost(diff.new_seconds)}, was {cost(diff.old_seconds)}"
    if diff.old_load_seconds is not None and diff.new_load_seconds is not None:
        counts += f" · loading takes {cost(diff.new_load_seconds)}, was {cost(diff.old_load_seconds)}"
    if max(diff.old.load_seconds, diff.new.load_seconds) >= _NOTICED:
        counts += (
            f" · recompiling costs the load {cost(diff.new.load_seconds)}, was {cost(diff.old.load_seconds)}"
        )
    trend = {"better": "better", "worse": "worse", "same": "no better and no worse"}[diff.trend]
    if not diff.passed:
        return f"Failed: {plural(len(diff.failures), 'problem')}, and {name} is {trend} in all · {counts}"
    if diff.trend == "worse":
        is_others = diff.package and all(
            change.owner == "dependency" for change in diff.changes if is_worse(change)
        )
        return f"Worse for {name}, {'through no change of its own' if is_others else 'though nothing fails the check'} · {counts}"
    if diff.changes or diff.trend == "better":
        return f"Passed: {name} is {trend} · {counts}"
    return f"No difference{f' for {name}' if diff.package else ''} · {counts}"


STATUSES = {
    "new": "Newly invalidated",
    "grown": "More invalidated",
    "changed": "Other causes",
    "shrunk": "Less invalidated",
    "gone": "No longer invalidated",
}


def label(finding: Finding) -> str:
    return {
        ("new", "call"): "Now invalidated at this call",
        ("gone", "call"): "No longer invalidated at this call",
        ("new", "method"): "This method now invalidates code",
        ("gone", "method"): "This method no longer invalidates code",
    }[finding.status, finding.kind]


def overlap(diff: Diff) -> str:
    """Explain why the changes do not sum to the total, if they do not."""
    total, summed = diff.new.lost - diff.old.lost, sum(c.new_lost - c.old_lost for c in diff.changes)
    if total == summed or not diff.changes or diff.not_compared is not None:
        return ""
    return (
        f"The changes sum to {summed:+,}, not {total:+,}, because they overlap: code with two causes "
        "counts in each, but once in the total."
    )


def counts(change: Change) -> str:
    invalidated = f"{change.old_lost:,} → {change.new_lost:,} invalidated"
    if change.old_seconds is None or change.new_seconds is None:
        return invalidated
    return f"{invalidated} · {cost(change.old_seconds)} → {cost(change.new_seconds)}"


def whose(diff: Diff, change: Change) -> str:
    if diff.package is None:
        return ""
    worse = is_worse(change)
    text = (OWNERS if worse else _GAINS)[change.owner]
    if change.owner == "vulnerable" and not any(
        f.own and f.status == ("new" if worse else "gone") for f in change.findings
    ):
        amount, verb = ("more", "add") if worse else ("less", "touch")
        text = f"{amount} of {{package}}'s code is invalidated through calls that this change did not {verb}"
    return text.format(package=diff.package) + (f" · accepted: {change.accepted}" if change.accepted else "")


def old_line(change: Change) -> str:
    """Return a sentence that names the old line through which more code is now invalidated.

    The text is empty if the change is no worse, or has a new line to blame.
    """
    has_new = any(finding.status == "new" for finding in change.findings)
    return (
        f"More callers of {change.at.function} are invalidated, through the call at {place(change.at)}."
        if is_worse(change) and change.at and not has_new
        else ""
    )


def where(finding: Finding) -> str:
    return f"{'adds' if finding.kind == 'method' else 'in'} {finding.at.function}"


def about(finding: Finding, width: int = 140) -> str:
    return (
        shorten(finding.call, width)
        if finding.kind == "method"
        else about_call(finding.call, finding.site, width)
    )


def remedy(diff: Diff, finding: Finding) -> str:
    """Return the advice for a finding.

    Only the package's own lines get any, since its author cannot edit the others.
    """
    return (
        words.remedy(finding.site, finding.advice)
        if finding.status == "new" and (finding.own or diff.package is None)
        else ""
    )


def other_failures(diff: Diff) -> tuple[str, ...]:
    """Return the failures that belong to no change, such as an exceeded budget. They come last in `diff.failures`."""
    return diff.failures[sum(change.fails for change in diff.changes) :]
