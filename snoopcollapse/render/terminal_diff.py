"""A diff in a terminal."""

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.render import diff_words, words
from snoopcollapse.render.page import Page
from snoopcollapse.render.screen import INDENT, SCREEN
from snoopcollapse.text import plural


def diff(page: Page, result: Diff, everything: bool, more: str = "add --all") -> None:
    """`more` says how to see what does not fit."""
    colour = "red" if not result.passed else "yellow" if result.trend == "worse" else "green"
    page.paragraph(diff_words.verdict(result), f"bold {colour}")
    for failure in diff_words.other_failures(result):
        page.paragraph(failure, "red")
    for warning in result.warnings:
        page.paragraph(f"Warning: {warning}", "yellow")
    page.paragraph(diff_words.overlap(result), "dim")
    for position, change in enumerate(result.changes):
        page.whole()
        if not everything and not change.fails and len(page.lines) > SCREEN - 16:
            page.whole((f"… {plural(len(result.changes) - position, 'more change')}: {more}", "dim"))
            return
        status = ("FAIL  " if change.fails else "") + diff_words.STATUSES[change.status]
        page.line(
            (f"{status}  ", "bold red" if change.fails else "bold"),
            (change.title, "magenta"),
            right=diff_words.counts(change),
        )
        ids = f"group {', '.join(change.new_groups or change.old_groups)}"
        page.paragraph(" · ".join(filter(None, [diff_words.whose(result, change), ids])), "yellow", INDENT)
        page.paragraph(diff_words.old_line(change), "", INDENT)
        listed = (
            change.findings
            if everything
            else change.findings[: max(3, min(sum(f.own for f in change.findings), 10))]
        )
        for finding in listed:
            page.line(
                INDENT,
                "+ " if finding.status == "new" else "- ",
                (words.place(finding.at), "cyan"),
                f" {diff_words.where(finding)}  ",
                (words.source(finding.at), "italic"),
            )
            if remedy := diff_words.remedy(result, finding):
                page.line(INDENT + "  ", diff_words.about(finding, page.width - 6))
                page.paragraph(remedy, "", INDENT + "  ")
        if len(listed) < len(change.findings):
            page.whole(
                (f"{INDENT}… {plural(len(change.findings) - len(listed), 'more line')}: {more}", "dim")
            )
