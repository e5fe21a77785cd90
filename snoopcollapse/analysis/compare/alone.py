"""Judge one recording of a package with nothing to compare it to, as `test_invalidations` does in Julia."""

from msgspec import Struct
from msgspec.structs import replace

from snoopcollapse.analysis.compare.attribution import Recorded
from snoopcollapse.analysis.compare.diff import Finding, compare
from snoopcollapse.analysis.compare.policy import Policy, excused_groups, judge, over_budget
from snoopcollapse.analysis.model import Graph, Report, Step


class Problems(Struct, frozen=True):
    """The reasons why a recording fails the test. It passes if there are no `findings` and no `overruns`."""

    report: Report
    # The package's own lines that fail.
    findings: tuple[Finding, ...]
    # The ids of the groups that those lines invalidate code in, and that the policy does not accept.
    groups: tuple[str, ...]
    # A sentence for each budget that is exceeded.
    overruns: tuple[str, ...]

    @property
    def steps(self) -> list[Step]:
        """The steps of the plan that mend a finding. If a budget is exceeded, every step helps."""
        failing = set(self.groups)
        return [step for step in self.report.plan if self.overruns or not failing.isdisjoint(step.groups)]


def problems(recorded: Recorded, package: str, policy: Policy) -> Problems:
    """Apply the pull-request check as if a pull request had added the whole package."""
    report = recorded.report
    nothing = replace(
        report, groups=(), causes=(), graph=Graph(), summary=replace(report.summary, lost=0, healed=0)
    )
    diff = judge(compare(Recorded(nothing, {}), recorded, package, policy.treat_as_own), report, policy)
    findings = [finding for change in diff.changes for finding in change.findings if finding.fails]
    excused = excused_groups(policy, report)
    groups = dict.fromkeys(id_ for finding in findings for id_ in finding.groups if id_ not in excused)
    return Problems(report, tuple(findings), tuple(groups), tuple(over_budget(policy, report)))
