"""The check: which differences fail, and the budgets and exceptions in snoopcollapse.toml."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from snoopcollapse.analysis.diff import Change, Diff
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.ownership import Owner
from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.text import plural

FILE_NAME = "snoopcollapse.toml"

_Words = Annotated[str, Meta(pattern=r"\S")]
OWNERS: dict[Owner, str] = {
    "vulnerable": "{package}'s code became vulnerable",
    "piracy": "{package} added piracy or an overwrite",
    "ordinary": "{package} added an ordinary method that hits weak code elsewhere",
    "dependency": "from a dependency or Julia",
}


class Accept(Struct, frozen=True, forbid_unknown_fields=True):
    group: _Words
    reason: _Words


class Budget(Struct, frozen=True, forbid_unknown_fields=True):
    """The most that may be lost: in all, or in one group, which may then grow up to it."""

    max_lost: Annotated[int, Meta(ge=0)]
    reason: _Words
    group: str | None = None


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    fail_on: tuple[Owner, ...] = ("vulnerable", "piracy")
    accept: tuple[Accept, ...] = ()
    budget: tuple[Budget, ...] = ()


def read_policy(path: Path) -> Policy:
    hint = "It may hold `fail_on`, [[accept]] tables (group, reason) and [[budget]] tables (max_lost, reason, group)."
    text = read_text(path, "Check --config.")
    try:
        return msgspec.convert(tomllib.loads(text), Policy)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is not valid: {error}.", hint) from error


def is_worse(change: Change) -> bool:
    return change.new_lost > change.old_lost or any(finding.status == "new" for finding in change.findings)


def judge(diff: Diff, new: Report, policy: Policy) -> Diff:
    sizes = {group.id: group.lost for group in new.groups}
    excuses = {entry.group: entry.reason for entry in policy.accept}
    excuses |= {b.group: b.reason for b in policy.budget if b.group and sizes.get(b.group, 0) <= b.max_lost}
    changes = []
    for change in diff.changes:
        accepted = next((excuses[group] for group in change.new_groups if group in excuses), None)
        owners = {change.owner, *(finding.owner for finding in change.findings if finding.status == "new")}
        fails = is_worse(change) and accepted is None and not owners.isdisjoint(policy.fail_on)
        changes.append(replace(change, fails=fails, accepted=accepted))
    changes.sort(key=lambda change: not change.fails)
    failures = [
        *(f"{OWNERS[c.owner].format(package=diff.package)}: {c.title}" for c in changes if c.fails),
        *_over_budget(policy, new.summary.lost, sizes),
    ]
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


def _over_budget(policy: Policy, total: int, sizes: dict[str, int]) -> Iterator[str]:
    for budget in policy.budget:
        lost = total if budget.group is None else sizes.get(budget.group, 0)
        if lost > budget.max_lost:
            where = "in all" if budget.group is None else f"in group {budget.group}"
            yield f"Over budget: {plural(lost, 'instance')} lost {where}, at most {budget.max_lost:,} ({budget.reason})"
