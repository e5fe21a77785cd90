"""The middle of the first screen: the packages that cause the invalidations, the largest tree, and the other
groups.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.analysis.report import families
from snoopcollapse.analysis.report.flows import flows_by_cause
from snoopcollapse.render import words
from snoopcollapse.render.blocks import Block, EmptyLine, Line, Nested, Pointer, Span
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.render.sections import groups
from snoopcollapse.text import listing, plural

# With more packages than this among the causes, the first screen opens with a row for each.
_MANY_PACKAGES = 12


def _items(report: Report, reader: Reader) -> list[Family | Group]:
    if "items" not in reader.kept:
        reader.kept["items"] = families.rows(report)
    return list(reader.kept["items"])


def _packages(report: Report, reader: Reader) -> Iterator[Block]:
    if reader.size is None or len(causes := flows_by_cause(report)) <= _MANY_PACKAGES:
        return
    yield EmptyLine()
    shown = causes[: reader.size + 2]
    for name, flows in shown:
        whose = listing([flow.victim for flow in flows], 3, "other")
        count = words.lost(report, sum(flow.lost for flow in flows))
        yield Line([Span(name, "title"), Span(f"  invalidates code in {whose}", "faint")], Span(count, "bad"))
    if more := len(causes) - len(shown):
        yield Nested([Pointer(f"… {plural(more, 'more package')}", reader.commands.view("package"))], 4)


def _tree(report: Report, reader: Reader) -> Iterator[Block]:
    if reader.size is not None and report.groups:
        item = _items(report, reader)[0]
        # The title has the signature of a single method.
        has_many = isinstance(item, Family) or len(item.causes) > 1
        extent = groups.Extent(patterns=has_many * min((reader.size + 7) // 8, 2), rows=max(reader.size, 1))
        yield from (EmptyLine(), groups.block(report, item, reader, extent))


def _others(report: Report, reader: Reader) -> Iterator[Block]:
    if reader.size is None or not (items := _items(report, reader)[1:]):
        return
    # Where there is room for all, the further sizes give each its tree.
    with_trees, titled = max(2 * reader.size - len(items), 0) // 2, min(2 * reader.size, len(items))
    for item in items[:with_trees]:
        yield from (EmptyLine(), groups.block(report, item, reader, groups.Extent(patterns=0, rows=3)))
    if items[with_trees:titled]:
        yield EmptyLine()
        yield from (groups.title(report, item, reader.width) for item in items[with_trees:titled])
    if items[with_trees:]:
        more = groups.rest(items[titled:]) if items[titled:] else "… their trees"
        yield Nested([Pointer(more, reader.commands.everything())], 4)


PACKAGES = ReportSection(_packages, is_about_invalidations=True, sizes=14)
TREE = ReportSection(_tree, is_about_invalidations=True, sizes=16)
OTHERS = ReportSection(_others, is_about_invalidations=True, sizes=8)
