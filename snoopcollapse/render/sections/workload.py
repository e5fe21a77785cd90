"""The section that shows what the invalidated code cost a workload."""

from collections.abc import Iterator

from snoopcollapse.analysis.model import Report
from snoopcollapse.render import words
from snoopcollapse.render.blocks import Block, EmptyLine, Line, Nested, Paragraph, Span
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.text import plural


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if (sentence := words.workload(report)) is None:
        return
    yield EmptyLine()
    yield Paragraph(sentence, "strong")
    if not reader.medium.costliest_groups or reader.size == 0:
        return
    costly = words.costliest(report)
    listed = costly[: None if reader.everything else reader.medium.costliest_groups]
    for group in listed:
        seconds = Span(words.seconds(group.recompile_seconds or 0), "bad")
        yield Line([Span(f"{group.rank:>2}", link=f"group-{group.id}"), f"  {group.title}"], seconds)
    rest = (
        [f"{plural(len(costly) - len(listed), 'more group')} cost less"] if len(costly) > len(listed) else []
    )
    free = sum(group.recompile_seconds == 0 for group in report.groups)
    rest += [f"{plural(free, 'group')} cost it nothing"] if costly and free else []
    if rest:
        yield Nested([Line(["; ".join(rest)], role="faint")], 4)


SECTION = ReportSection(_build, is_about_invalidations=True, sizes=2)
