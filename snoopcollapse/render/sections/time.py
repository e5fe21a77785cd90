"""Where the seconds go."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import shorten
from snoopcollapse.render import time_words
from snoopcollapse.render.blocks import Bar, Bars, Block, Command, Gap, Heading, Nested, Paragraph, Pointer
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.render.time_words import Row

# How many rows are shown at each depth, where the rest cannot be opened.
_SHOWN = {"terminal": (15, 3, 1), "markdown": (30, 3, 3)}


def _bar(row: Row, depth: int, shown: tuple[int, ...] | None) -> Bar:
    parts = time_words.largest(row, shown[depth + 1]) if shown and row.parts else row.parts
    inner = [_bar(part, depth + 1, shown) for part in parts]
    return Bar(row.label, row.seconds, time_words.amount(row.seconds), row.note, inner, is_code=depth == 2)


def _is_cut(rows: Sequence[Row], bars: Sequence[Bar]) -> bool:
    return len(bars) < len(rows) or any(
        _is_cut(row.parts, bar.parts) for row, bar in zip(rows, bars, strict=True)
    )


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if report.breakdown is None:
        return
    rows = time_words.opened_rows(report) if reader.can_fold else time_words.rows(report)
    shown = None if reader.everything else _SHOWN.get(reader.medium)
    bars = [_bar(row, 0, shown) for row in rows[: shown[0] if shown else None]]
    yield Heading(time_words.headline(report), 1)
    yield Bars(bars, time_words.amount(sum(row.seconds for row in rows)), shorten, "time")
    if reader.is_terminal and _is_cut(rows, bars):
        yield Nested([Pointer("… every package and call", reader.commands.view("time"))], 4)
    for note in time_words.notes(report, 1000 if reader.everything else 3):
        yield Paragraph(note, "faint")
    for sentence, command in time_words.advice(report):
        yield Paragraph(sentence, "good")
        if command:
            yield Command(command)
    if not time_words.is_only_time(report):
        yield Gap()


def whole(report: Report, reader: Reader) -> list[Block]:
    if report.breakdown is None:
        return [Paragraph("This recording has no times. Analyze a script, or give --workload or --time.")]
    return [*_build(report, replace(reader, everything=True))]


SECTION = ReportSection(10, _build)
