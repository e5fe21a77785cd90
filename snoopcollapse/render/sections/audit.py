"""The sections of an audit: what it is against, and which package would invalidate what."""

from collections.abc import Iterator, Sequence

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.analysis.report.stand_ins import Share
from snoopcollapse.render import audit_words, words
from snoopcollapse.render.blocks import (
    Block,
    Command,
    Fold,
    Heading,
    Line,
    Nested,
    Paragraph,
    Pointer,
    Span,
    Text,
)
from snoopcollapse.render.reader import Reader, ReportSection
from snoopcollapse.text import plural

_SHOWN = 8


def _trigger(report: Report, package: str, shares: Sequence[Share], invalidated: int, most: int) -> Fold:
    lines: list[Block] = [
        Line([Span(f"{group.rank}.", "strong", f"group-{group.id}"), f" {added}"], words.lost(report, count))
        if group
        else Line([f"It also {added}, where the groups name an earlier cause"], f"{count:,} more")
        for group, added, count in shares
    ]
    body = lines[:_SHOWN]
    if lines[_SHOWN:]:
        body.append(Fold(Line([plural(len(lines) - _SHOWN, "smaller group")]), lines[_SHOWN:]))
    steps: list[Text] = []
    for number, step in enumerate(report.plan, 1):
        steps += [Span(str(number), link=f"step-{number}"), ", "] if package in step.triggers else []
    if steps:
        body.append(Line(["Steps that help: ", *steps[:-1], "."]))
    body.append(Pointer("To confirm it", audit_words.confirmation(report, package), ""))
    return Fold(Line([Span(f"{invalidated:,}", "strong"), f" {package}"]), body, share=invalidated / most)


def _triggers(report: Report, reader: Reader) -> Iterator[Block]:
    if reader.medium.can_fold and report.census and (exposure := report.census.exposure):
        shares, most = stand_ins.shares(report), max(exposure.values())
        rows = [
            _trigger(report, name, shares.get(name, ()), invalidated, most)
            for name, invalidated in exposure.items()
        ]
        more = (
            [Fold(Line([plural(len(rows) - _SHOWN, "more package")]), rows[_SHOWN:])] if rows[_SHOWN:] else []
        )
        yield Heading("Who would trigger what")
        yield Paragraph(
            "The method instances that each package would invalidate by itself. Packages overlap.", "faint"
        )
        yield Nested([*rows[:_SHOWN], *more], style="triggers")


def _facts(report: Report, size: int | None = None) -> Iterator[Block]:
    """Yield the sentences about the audit. A first screen has as many of them as it has room for."""
    facts = audit_words.facts(report)
    for sentence, command in facts[: None if size is None else size + 1]:
        yield Paragraph(sentence)
        if command:
            yield Command(command)
    if size is None or size >= len(facts):
        yield Nested([Line([line], role="faint") for line in audit_words.harms(report)], 4)


def _before_the_plan(report: Report, reader: Reader) -> Iterator[Block]:
    if report.census and not (reader.medium.has_links and report.plan):
        yield from _facts(report, reader.size)


def _after_the_plan(report: Report, reader: Reader) -> Iterator[Block]:
    """Yield the audit's details, which follow the plan. On a phone they would push the first step off the screen."""
    if report.census and reader.medium.has_links and report.plan:
        yield from (Heading("The forecast"), *_facts(report))
    yield from _triggers(report, reader)


SECTION = ReportSection(_before_the_plan, opens_every_view=True, sizes=5)
AFTER = ReportSection(_after_the_plan)
