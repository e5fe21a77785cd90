"""The plan in a terminal: its first steps, all of them, and what is left for others to fix."""

from collections.abc import Sequence

from snoopcollapse.analysis.model import Edit, Report, Step
from snoopcollapse.analysis.plan.planner import upstream_plan
from snoopcollapse.render import audit_words, plan_words, words
from snoopcollapse.render.page import Page
from snoopcollapse.render.screen import INDENT, Commands, heading
from snoopcollapse.text import listing, plural

_MOST_SHOWN = 5
_UPSTREAM_SHOWN = 10


def summary(page: Page, report: Report, commands: Commands, last_line: int | None) -> None:
    """As many steps as end by `last_line` of the page, and at least one; all of them if that is None."""
    if not report.summary.lost:
        return
    page.whole()
    page.paragraph(plan_words.heading(report), "bold")
    for caveat in plan_words.caveats(report):
        page.paragraph(caveat, "dim")
    for step in () if report.unfiltered else report.outlook.dependency:
        page.paragraph(plan_words.dependency(step), "bold")
        step_block(page, step, INDENT, last_line is None)
    ending = page.blank()
    if sentence := plan_words.upstream(report):
        ending.whole((sentence, "bold"), (f": {commands.view('upstream')}", "dim"))
    ending.paragraph(plan_words.needed(report), "dim")
    for shown, step in enumerate(report.plan):
        block = page.blank()
        step_block(block, step, f"{shown + 1:>2}  ", last_line is None)
        fits = last_line is None or (
            shown < _MOST_SHOWN and len(page.lines) + len(block.lines) + len(ending.lines) < last_line
        )
        if shown and not fits:
            page.whole((f"{INDENT}… {plan_words.rest(report, shown)}: {commands.view('plan')}", "dim"))
            break
        page.lines += block.lines
    page.lines += ending.lines


def step_block(page: Page, step: Step, lead: str, whole: bool = True) -> None:
    where = words.place(step.at)
    page.line(
        (lead, "bold"),
        (where, "bold cyan"),
        f" {plan_words.where(step)}",
        right=(plan_words.saving(step), "green"),
    )
    _details(page, step)
    for edit in step.also:
        page.line(
            INDENT,
            (f"+ {plan_words.together(edit)}", "cyan"),
            "" if whole else (f"  {edit.advice}", "yellow"),
        )
        if whole:
            _details(page, edit)
    page.paragraph(audit_words.triggered(step), "magenta", INDENT)
    page.paragraph(plan_words.verdict(step), "green" if step.verdict == "same" else "", INDENT)
    page.paragraph(plan_words.unused(step), "dim", INDENT)


def _details(page: Page, edit: Edit) -> None:
    if edit.at.source:
        page.line(INDENT, (words.source(edit.at), "italic"))
    page.line(INDENT, edit.about)
    page.paragraph(plan_words.calls(edit), "", INDENT)
    page.paragraph(edit.advice, "yellow", INDENT)


def whole(page: Page, report: Report, commands: Commands, _: bool) -> None:
    heading(page, report)
    summary(page, report, commands, None)


def upstream(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    """It names versions and needs no capture to be understood, so it can be pasted into a bug report."""
    whose, count = (
        listing(report.outlook.mine, 5) or "my code",
        plural(report.outlook.upstream, "method instance"),
    )
    julia = f" on Julia {report.run.julia}" if report.run.julia else ""
    page.paragraph(f"Invalidated{julia}, whatever is changed in {whose}: {count}.", "bold")
    page.paragraph(f"Recorded with snoopcollapse: {words.context(report).partition(' · ')[0]}", "dim")
    steps = upstream_plan(report)
    shown: Sequence[Step] = steps if everything else steps[:_UPSTREAM_SHOWN]
    involved = {*report.run.packages, *(edit.at.package for step in shown for edit in (step, *step.also))}
    versions = [f"{p.name} {p.version}" for p in report.packages if p.version and p.name in involved]
    page.paragraph(f"Versions: {', '.join(versions)}" if versions else "", "dim")
    page.paragraph(
        "Each saving adds to those above it."
        if steps
        else "No single edit elsewhere would prevent any of it.",
        "dim",
    )
    for number, step in enumerate(shown, 1):
        page.whole()
        step_block(page, step, f"{number:>2}  ")
    if len(shown) < len(steps):
        page.whole()
        page.whole((f"… {len(steps) - len(shown):,} more: {commands.everything('upstream')}", "dim"))
