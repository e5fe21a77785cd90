"""Lay out the report in a terminal: a first screen that fits it, or all the groups."""

from dataclasses import replace

from snoopcollapse.analysis.model import Report
from snoopcollapse.render import report_sections, time_words
from snoopcollapse.render.blocks import Nested, Pointer
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.medium import TERMINAL
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.render.sections import groups
from snoopcollapse.render.writers.terminal import write


def render(page: Page, report: Report, commands: Commands, everything: bool = False) -> None:
    reader = Reader(TERMINAL, commands, everything, width=page.width)
    if everything:
        write(page, report_sections.of_report(report, reader))
        write(page, [*groups.listed(report, report.groups, reader, groups.Extent(patterns=2, rows=8))])
        return
    is_script = report.breakdown is not None and report.breakdown.script is not None
    in_full = not is_script or time_words.is_invalidation(report)
    wanted = [
        section for section in report_sections.SECTIONS if in_full or not section.is_about_invalidations
    ]
    ending = page.blank()
    if report.groups and not in_full:
        write(ending, [Nested([Pointer("… the plan and the groups", commands.everything())], 4)])
    for part in (*_as_large_as_fit(page, report, reader, wanted, page.height - ending.rows), ending):
        page.lines += part.lines


def _as_large_as_fit(
    page: Page, report: Report, reader: Reader, wanted: list[ReportSection], height: int
) -> list[Page]:
    """Draw each section as large as the screen allows.

    Each begins at its smallest size. Then they grow in turn, each until its next size would not fit.
    """

    def drawn(section: ReportSection, size: int) -> Page:
        write(part := page.blank(), [*section.build(report, replace(reader, size=size))])
        return part

    parts = {section: drawn(section, 0) for section in wanted}
    growing = wanted
    for size in range(1, max(section.sizes for section in wanted)):
        still = []
        for section in (section for section in growing if size < section.sizes):
            larger = parts | {section: drawn(section, size)}
            if sum(part.rows for part in larger.values()) <= height:
                parts = larger
                still.append(section)
        growing = still
    return [*parts.values()]
