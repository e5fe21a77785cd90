"""The test that `SnoopCollapse.test_invalidations` runs in Julia."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse.analysis.compare.alone import Problems, problems
from snoopcollapse.analysis.compare.policy import Budget, Policy, policy_if_any
from snoopcollapse.api import entry
from snoopcollapse.api.settings import Settings, request_for
from snoopcollapse.errors import FailedSelfCheck, InputError, JuliaError
from snoopcollapse.recording import selfcheck
from snoopcollapse.recording.engines import julia_for


def why_untestable(package: str, settings: Settings) -> str | None:
    """Return why this Julia cannot be trusted with the test, or None if it can."""
    try:
        with entry.runner(None, False) as runner:
            julia = julia_for(request_for([package], settings), runner)
    except FailedSelfCheck as error:
        return error.message
    try:
        selfcheck.require(julia, "The test", "graph", "sites")
    except InputError as error:
        return error.message
    return None


def policy_for(file: Path, max_lost: int | None, is_audit: bool) -> Policy:
    """Read the package's snoopcollapse.toml, if it has one, and add the test's own limit.

    A limit on the total is for the packages that were named. An audit's total depends on the census.
    """
    policy = policy_if_any(file)
    budgets = (*policy.budget, *([] if max_lost is None else [Budget(max_lost, "max_lost in the test")]))
    return replace(policy, budget=tuple(budget for budget in budgets if budget.group or not is_audit))


def tested(packages: Sequence[str], is_audit: bool, policy: Policy, settings: Settings) -> Problems:
    """Record `packages`, of which the first is the one under test, and return its problems.

    The search for call sites has no time limit, so that a busy machine gives the same result.
    """
    report = entry.analyze(
        *packages, progress=False, mine=packages[0], sites=float("inf"), audit=is_audit, **settings
    )
    gaps = (
        gap.reason for gap in report.run.missing if gap.cut_short or gap.part in ("graph", "sites", "piracy")
    )
    if reason := report.run.why_partial or next(gaps, None):
        raise JuliaError(
            f"The recording is not whole, so nothing was tested. {reason}",
            f"Check that `using {', '.join(packages)}` works in a fresh Julia.",
            report.error_message,
        )
    return problems(report.recorded, packages[0], policy)
