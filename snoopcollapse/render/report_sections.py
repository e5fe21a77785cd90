"""The sections of a report, in the order in which they are shown."""

from snoopcollapse.analysis.model import Report
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import audit, largest, plan, summary, time, workload

SECTIONS = [
    time.SECTION,
    summary.SECTION,
    audit.SECTION,
    largest.PACKAGES,
    largest.TREE,
    largest.OTHERS,
    plan.SECTION,
    audit.AFTER,
    workload.SECTION,
]


def of_report(report: Report, reader: Reader) -> list[Block]:
    """Build the blocks of all the sections."""
    return [block for section in SECTIONS for block in section.build(report, reader)]


def heading(report: Report, reader: Reader) -> list[Block]:
    """Build the blocks with which every view of a report opens."""
    return [
        block for section in SECTIONS if section.opens_every_view for block in section.build(report, reader)
    ]
