"""Where the seconds go, in a terminal."""

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import shorten
from snoopcollapse.render import time_words
from snoopcollapse.render.page import Page
from snoopcollapse.render.screen import INDENT, Commands
from snoopcollapse.render.time_words import Row

_BAR, _PASTED = 20, 15


def summary(page: Page, report: Report, commands: Commands, everything: bool = False) -> None:
    if report.breakdown is None:
        return
    page.paragraph(time_words.headline(report), "bold")
    rows = time_words.rows(report)
    total, shown = sum(row.seconds for row in rows), rows if everything else rows[:_PASTED]
    hides = len(shown) < len(rows)
    for row in shown:
        bar = "█" * round(_BAR * row.seconds / total) if total and page.width >= 80 else ""
        page.line(
            (f"{time_words.amount(row.seconds):>10}  ", "bold"), row.label, _note(row), right=(bar, "red")
        )
        hides |= _parts(page, row, 1, everything)
    if hides:
        page.whole((f"{INDENT}… every package and call: {commands.view('time')}", "dim"))
    for note in time_words.notes(report, 1000 if everything else 3):
        page.paragraph(note, "dim")
    for sentence, command in time_words.advice(report):
        page.paragraph(sentence, "bold green")
        if command:
            page.whole(INDENT, (command, "cyan"))
    page.lines += [] if time_words.is_only_time(report) else [[]]


def _note(row: Row) -> tuple[str, str]:
    return (f"  {row.note}" if row.note else "", "yellow")


def _parts(page: Page, row: Row, depth: int, everything: bool) -> bool:
    """Whether some were left out."""
    parts = row.parts if everything else time_words.largest(row, 3 if depth == 1 else 1)
    hides = len(parts) < len(row.parts)
    for part in parts:
        lead = f"{time_words.amount(part.seconds):>{10 + 4 * depth}}  "
        label = shorten(part.label, max(page.width - len(lead), 24))
        if len(lead) + len(label) + len(part.note) + 2 <= page.width:
            page.line((lead, "dim"), label, _note(part))
        else:
            page.line((lead, "dim"), label)
            page.paragraph(part.note, "yellow", " " * len(lead))
        hides |= _parts(page, part, depth + 1, everything)
    return hides


def whole(page: Page, report: Report, commands: Commands, _: bool) -> None:
    if report.breakdown is None:
        page.paragraph("This recording has no times. Analyze a script, or give --workload or --time.")
    summary(page, report, commands, True)
