"""The section with the headline, what was recorded, and the warnings."""

from collections.abc import Iterator, Sequence

from snoopcollapse.analysis.model import Report
from snoopcollapse.render import time_words, words
from snoopcollapse.render.blocks import Block, Caution, Heading, Line, Paragraph
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.text import plural


def warnings(texts: Sequence[str], reader: Reader) -> Iterator[Block]:
    most = reader.medium.most_warnings
    shown = texts[: most - 1] if most and len(texts) > most else texts
    yield from map(Caution, shown)
    if len(shown) < len(texts):
        yield Paragraph(f"Left out: {plural(len(texts) - len(shown), 'more warning')}.")


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if not (reader.medium.is_compact and time_words.is_only_time(report)):
        yield Heading(words.headline(report), 1)
        context = words.context(report)
        yield (
            Line([context], role="faint")
            if reader.size in (0, 1, 2) and context
            else Paragraph(context, "faint")
        )
    yield from warnings(report.warnings, reader)


SECTION = ReportSection(_build, opens_every_view=True, sizes=4)
