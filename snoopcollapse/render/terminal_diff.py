"""A diff in a terminal."""

from snoopcollapse.analysis import advice
from snoopcollapse.analysis.diff import Diff
from snoopcollapse.render import words
from snoopcollapse.render.page import Page
from snoopcollapse.render.screen import INDENT, SCREEN
from snoopcollapse.text import plural


def diff(page: Page, result: Diff, everything: bool) -> None:
    page.paragraph(words.verdict(result), "bold green" if result.passed else "bold red")
    for failure in words.budget_failures(result):
        page.paragraph(failure, "red")
    for warning in result.warnings:
        page.paragraph(f"Warning: {warning}", "yellow")
    for position, change in enumerate(result.changes):
        if not everything and not change.fails and len(page.lines) > SCREEN - 16:
            page.whole()
            page.whole((f"… {plural(len(result.changes) - position, 'more change')}: add --all", "dim"))
            return
        page.whole()
        status = ("FAIL  " if change.fails else "") + change.status
        page.line(
            (f"{status}  ", "bold red" if change.fails else "bold"),
            (change.title, "magenta"),
            right=words.change_counts(change),
        )
        ids = f"group {', '.join(change.new_groups or change.old_groups)}"
        page.paragraph(" · ".join(filter(None, [words.change_owner(result, change), ids])), "yellow", INDENT)
        listed = change.findings if everything else change.findings[:3]
        for finding in listed:
            page.line(INDENT, "+ " if finding.status == "new" else "- ", (words.place(finding.at), "cyan"),
                      f" in {finding.at.function}  ", (words.source(finding.at), "italic"))  # fmt: skip
            if finding.status == "new":
                page.line(INDENT + "  ", advice.about_call(finding.call, finding.site, page.width - 6))
                page.paragraph(words.remedy(finding.site, finding.advice), "", INDENT + "  ")
        if len(listed) < len(change.findings):
            page.whole(
                (f"{INDENT}… {plural(len(change.findings) - len(listed), 'more line')}: add --all", "dim")
            )
