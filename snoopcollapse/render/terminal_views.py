"""The terminal's other views: the plan, the times, by victim and by package, and a diff."""

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Report, Step
from snoopcollapse.analysis.report.flows import flows_by_cause, owner
from snoopcollapse.analysis.trees import callers
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.render import plan_words, report_sections, words
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.medium import TERMINAL
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import diff, plan, time
from snoopcollapse.render.writers.terminal import item, write
from snoopcollapse.text import plural

_LINES_OF_A_DIFF = 58


def by_plan(page: Page, report: Report, commands: Commands, _: bool) -> None:
    reader = Reader(TERMINAL, commands, everything=True)
    write(page, [*report_sections.heading(report, reader), *plan.SECTION.build(report, reader)])


def by_upstream(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    write(page, [*plan.upstream(report, Reader(TERMINAL, commands, everything))])


def by_time(page: Page, report: Report, commands: Commands, _: bool) -> None:
    write(page, time.whole(report, Reader(TERMINAL, commands)))


def of_diff(page: Page, result: Diff, everything: bool, more: str = "add --all") -> None:
    """Write a diff to a page. `more` says how to see what does not fit."""
    blocks = diff.whole(result, Reader(TERMINAL, everything=everything, width=page.width), more)
    write(page, blocks, last_line=None if everything else _LINES_OF_A_DIFF)


def by_victim(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    """Write each package whose code was invalidated, with the steps of the plan that are in it."""
    write(page, report_sections.heading(report, Reader(TERMINAL)))
    totals: dict[str, int] = {}
    for index in callers.members(report, *report.groups):
        name = owner(report, report.instances[index])
        totals[name] = totals.get(name, 0) + report.instances[index].lost
    steps: dict[str, list[Step]] = {}
    for step in report.plan:
        steps.setdefault(step.at.package, []).append(step)
    names = sorted(totals.keys() | steps.keys(), key=lambda name: (-totals.get(name, 0), name))
    listed = names if everything else names[: max((page.height - len(page.lines) - 2) // 4, 1)][:8]
    each = max((page.height - len(page.lines) - 2) // max(len(listed), 1) - 3, 1)
    for name in listed:
        page.whole()
        page.line((name, "bold magenta"), right=(words.lost(report, totals.get(name, 0)), "bold red"))
        lines = steps.get(name, [])
        for step in lines if everything else lines[:each]:
            if everything:
                item(page, plan.step_item(step), "  ")
            else:
                where = words.short_place(step.at.file, step.at.line)
                page.line(
                    "  ",
                    (where, "cyan"),
                    f" {plan_words.where(step)}",
                    right=(plan_words.saving(step), "green"),
                )
        if not everything and len(lines) > each:
            page.whole((f"  … {plural(len(lines) - each, 'more step')}", "dim"))
    if not everything and names:
        more = f"{plural(len(names) - len(listed), 'more package')}, and " if len(names) > len(listed) else ""
        page.whole()
        page.whole((f"… {more}every step with its remedy: {commands.everything('victim')}", "dim"))


def by_package(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    """Write how much each package invalidates of each other package."""
    write(page, report_sections.heading(report, Reader(TERMINAL)))
    page.whole()
    page.paragraph("Who invalidates whom. Code that two packages invalidate counts for both.", "dim")
    largest = max((flow.lost for flow in report.flows), default=1)
    hidden = 0
    for cause, flows in flows_by_cause(report):
        listed = flows if everything else flows[: max(min(page.height - len(page.lines) - 2, 4), 0)]
        hidden += len(flows) - len(listed)
        if listed:
            page.line(
                ("The packages of the census" if cause == OTHERS else cause, "bold magenta"),
                right=(words.lost(report, sum(flow.lost for flow in flows)), "bold red"),
            )
        for flow in listed:
            bar = "█" * round(flow.lost / largest * page.width / 3)
            page.line(f"  → {flow.victim:<26} ", (bar, "cyan"), right=f"{flow.lost:,}     ")
    if hidden:
        page.whole((f"… {plural(hidden, 'more pair')}: {commands.everything('package')}", "dim"))
