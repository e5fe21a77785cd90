"""The sections of a report, and of other results. Each builds its blocks once, for every format.

A file here that declares a `ReportSection` is in every report: nothing else lists them.
"""

import functools
import importlib
import pkgutil

from snoopcollapse.analysis.model import Report
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.reader import Reader, ReportSection


@functools.cache
def declared() -> list[ReportSection]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    found = [
        value for module in modules for value in vars(module).values() if isinstance(value, ReportSection)
    ]
    return sorted(found, key=lambda section: section.order)


def of_report(report: Report, reader: Reader) -> list[Block]:
    return [block for section in declared() for block in section.build(report, reader)]


def heading(report: Report, reader: Reader) -> list[Block]:
    return [
        block for section in declared() if section.opens_every_view for block in section.build(report, reader)
    ]
