"""Decide which differences fail the check, with the budgets and exceptions in snoopcollapse.toml."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from snoopcollapse.analysis.compare.attribution import Owner
from snoopcollapse.analysis.compare.diff import Change, Diff
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import place_text
from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.text import plural

FILE_NAME = "snoopcollapse.toml"

_Words = Annotated[str, Meta(pattern=r"\S")]
OWNERS: dict[Owner, str] = {
    "vulnerable": "{package} added a poorly inferred call",
    "piracy": "{package} added type piracy or a method overwrite",
    "ordinary": "{package} added an ordinary method that matches poorly inferred calls elsewhere",
    "dependency": "from a dependency or Julia",
}


class Accept(Struct, frozen=True, forbid_unknown_fields=True):
    group: _Words
    reason: _Words


class Budget(Struct, frozen=True, forbid_unknown_fields=True):
    """The most method instances that may be invalidated, in all or in one group.

    Such a group may grow up to its budget.
    """

    max_lost: Annotated[int, Meta(ge=0)]
    reason: _Words
    group: str | None = None


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    fail_on: tuple[Owner, ...] = ("vulnerable", "piracy")
    accept: tuple[Accept, ...] = ()
    budget: tuple[Budget, ...] = ()
    treat_as_own: tuple[_Words, ...] = ()
    max_growth: Annotated[int, Meta(ge=0)] | None = None


def read_policy(path: Path) -> Policy:
    hint = "It may hold fail_on, treat_as_own, max_growth, [[accept]] (group, reason) and [[budget]] (max_lost, reason, group)."
    text = read_text(path, "Check --config.")
    try:
        return msgspec.convert(tomllib.loads(text), Policy)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is not valid: {error}.", hint) from error


def policy_if_any(path: Path) -> Policy:
    """Read a policy file that a package need not have. Without it, return the default policy."""
    return read_policy(path) if os.path.lexists(path) else Policy()


def is_worse(change: Change) -> bool:
    return change.new_lost > change.old_lost or any(
        finding.status == "new" and (finding.own or change.new_lost == change.old_lost)
        for finding in change.findings
    )


def _sizes(report: Report) -> dict[str, int]:
    return {group.id: group.lost for group in report.groups}


def excused_groups(policy: Policy, report: Report) -> dict[str, str]:
    """Return the reason for each group that is accepted, or that is within its budget."""
    sizes, accepted = _sizes(report), {entry.group: entry.reason for entry in policy.accept}
    return accepted | {
        b.group: b.reason for b in policy.budget if b.group and sizes.get(b.group, 0) <= b.max_lost
    }


def judge(diff: Diff, new: Report, policy: Policy) -> Diff:
    sizes, excuses = _sizes(new), excused_groups(policy, new)
    changes = sorted(
        (_judged(change, policy, excuses) for change in diff.changes), key=lambda change: not change.fails
    )
    failures = [
        *(_failure(diff, change) for change in changes if change.fails),
        *over_budget(policy, new),
    ]
    growth = diff.new.left - diff.old.left
    if policy.max_growth is not None and growth > policy.max_growth:
        failures.append(
            f"Too much growth: {plural(growth, 'more method instance')} invalidated, at most {policy.max_growth:,}"
        )
    stale = [
        f"The entry for group {entry.group} ({entry.reason}) no longer matches a group: remove it."
        for entry in policy.accept + policy.budget
        if entry.group is not None and entry.group not in sizes
    ]
    return replace(
        diff,
        changes=tuple(changes),
        passed=not failures,
        failures=tuple(failures),
        warnings=(*diff.warnings, *stale),
    )


def _judged(change: Change, policy: Policy, excuses: dict[str, str]) -> Change:
    """Return the change, marked with whether it fails the check.

    An entry of the policy excuses only its own group, and not other groups in the same change.
    """
    blamed = [f for f in change.findings if f.status == "new" and f.own and f.owner in policy.fail_on]
    # A user who asks to fail on poorly inferred code in other packages means any growth there. The package's own
    # code fails only at a line that we can name.
    grows = change.owner in {"ordinary", "dependency"}.intersection(policy.fail_on) and is_worse(change)
    groups = [
        *(group for finding in blamed for group in finding.groups),
        *((change.grown_groups or change.new_groups) if grows or not blamed else ()),
    ]
    is_excused = bool(groups) and all(group in excuses for group in groups)
    failing = [finding for finding in blamed if not all(group in excuses for group in finding.groups)]
    findings = sorted(
        (replace(f, fails=True) if f in failing else f for f in change.findings), key=lambda f: not f.fails
    )
    return replace(
        change,
        fails=(grows or bool(blamed)) and not is_excused,
        accepted=excuses[groups[0]] if is_excused else None,
        findings=tuple(findings),
        owner=failing[0].owner if failing else change.owner,
        at=failing[0].at if failing else change.at,
    )


def _failure(diff: Diff, change: Change) -> str:
    where = f" at {place_text(change.at.package, change.at.file, change.at.line)}" if change.at else ""
    return f"{OWNERS[change.owner].format(package=diff.package)}{where}: {change.title}"


def over_budget(policy: Policy, report: Report) -> Iterator[str]:
    """Yield a sentence for each budget that the report exceeds."""
    total, sizes = report.summary.lost, _sizes(report)
    for budget in policy.budget:
        invalidated = total if budget.group is None else sizes.get(budget.group, 0)
        if invalidated > budget.max_lost:
            where = "in all" if budget.group is None else f"in group {budget.group}"
            count = plural(invalidated, "method instance")
            yield f"Over budget: {count} invalidated {where}, at most {budget.max_lost:,} ({budget.reason})"
