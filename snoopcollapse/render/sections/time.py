"""The section that shows where the seconds go."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from snoopcollapse.analysis.model import Cure, Report
from snoopcollapse.analysis.names import shorten
from snoopcollapse.render import time_words, words
from snoopcollapse.render.blocks import (
    Bar,
    Bars,
    Block,
    Command,
    EmptyLine,
    Heading,
    Item,
    Items,
    Line,
    Nested,
    Paragraph,
    Pointer,
    Source,
    Span,
)
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.render.time_words import TimeRow
from snoopcollapse.text import listing

_CURES = 3
# These are the numbers of rows at each depth, for the smallest sizes of a first screen. Larger sizes have all
# that a terminal does.
_ON_A_SCREEN = ((6, 0, 0), (6, 0, 0), (6, 1, 0), (9, 2, 1))


def _bar(row: TimeRow, shown: tuple[int, ...] | None, is_count: bool) -> Bar:
    """Return the bar for a row. `shown` says how many of the row's parts to show, then of their parts, and so on."""
    parts = time_words.largest(row, shown[0]) if shown and row.parts else row.parts
    inner = [_bar(part, shown and shown[1:], is_count) for part in parts]
    return Bar(row.label, row.seconds, time_words.amount(row.seconds, is_count), row.note, inner, row.is_code)


def _is_cut(rows: Sequence[TimeRow], bars: Sequence[Bar]) -> bool:
    return [row.label for row in rows] != [bar.label for bar in bars] or any(
        _is_cut(row.parts, bar.parts) for row, bar in zip(rows, bars, strict=True)
    )


def _cure(cure: Cure, most_lines: int | None) -> Item:
    where = Span(words.place(cure.at) if cure.at else cure.package, "place")
    body: list[Block] = [Source(words.source(cure.at))] if cure.at and cure.at.source else []
    body += [Paragraph(cure.finding), Paragraph(cure.advice, "advice")]
    if cure.lines:
        others = [words.short_place(line.file, line.line) for line in cure.lines]
        body.append(Paragraph(f"Also at {listing(others, most_lines or len(others))}", "faint"))
    return Item(Line([where], Span(f"saves {words.seconds(cure.saves)}" if cure.saves else "", "good")), body)


def _cures(cures: Sequence[Cure], report: Report, reader: Reader) -> Iterator[Block]:
    is_whole = reader.everything or reader.medium.can_fold
    # A terminal has room for fewer above a plan.
    most = 1 if reader.medium.is_compact and time_words.is_invalidation(report) else _CURES
    most = most if reader.size is None else min(most, (reader.size + 1) // 2)
    shown = cures if is_whole else [cure for cure in cures[:most] if not cure.is_minor]
    if not shown:
        return
    yield Heading("What to change", id="cures")
    yield Items([_cure(cure, None if is_whole else 4) for cure in shown], 1)
    if len(shown) < len(cures):
        yield Nested([Pointer(f"… {len(cures) - len(shown):,} more", reader.commands.view("time"))], 4)


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if report.breakdown is None:
        return
    rows = time_words.opened_rows(report) if reader.medium.can_fold else time_words.rows(report)
    shown, is_count = None if reader.everything else reader.medium.time_rows, time_words.is_untimed(report)
    if reader.size is not None and reader.size < len(_ON_A_SCREEN):
        shown = _ON_A_SCREEN[reader.size]
    listed = time_words.first_of(rows, shown[0]) if shown else rows
    bars = [_bar(row, shown and shown[1:], is_count) for row in listed]
    yield Heading(time_words.headline(report), 1)
    yield Bars(bars, time_words.amount(sum(row.seconds for row in rows), is_count), shorten, "time")
    if reader.medium.is_compact and (_is_cut(rows, bars) or reader.size == 0):
        yield Nested([Pointer("… every package and call", reader.commands.view("time"))], 4)
    for note in time_words.notes(report, 1000 if reader.everything else 3) if reader.size != 0 else ():
        yield Paragraph(note, "faint")
    if report.breakdown.cures:
        yield from _cures(report.breakdown.cures, report, reader)
    for sentence, command in time_words.advice(report):
        yield Paragraph(sentence, "good")
        if command:
            yield Command(command)
    if not time_words.is_only_time(report):
        yield EmptyLine()


def whole(report: Report, reader: Reader) -> list[Block]:
    if report.breakdown is None:
        return [Paragraph("This recording has no times. Analyze a script, or give --workload or --time.")]
    return [*_build(report, replace(reader, everything=True))]


SECTION = ReportSection(_build, sizes=6)
