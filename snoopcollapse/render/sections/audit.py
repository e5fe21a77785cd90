"""An audit: what it is against, and who would trigger what."""

from collections.abc import Iterator

from snoopcollapse.analysis.model import Report
from snoopcollapse.render import audit_words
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


def _trigger(report: Report, package: str, lost: int, most: int) -> Fold:
    groups = audit_words.groups_of(report, package)
    body: list[Block] = [
        Line([Span(f"{group.rank}.", "strong", f"group-{group.id}"), f" {audit_words.added(group)}"])
        for group in groups[:_SHOWN]
    ]
    if groups[_SHOWN:]:
        body.append(Pointer(f"… {plural(len(groups) - _SHOWN, 'smaller group')}"))
    steps: list[Text] = []
    for number, step in enumerate(report.plan, 1):
        steps += [Span(str(number), link=f"step-{number}"), ", "] if package in step.triggers else []
    if steps:
        body.append(Line(["Steps that help: ", *steps[:-1], "."]))
    body.append(Pointer("To confirm it", audit_words.confirmation(report, package), ""))
    return Fold(Line([Span(f"{lost:,}", "strong"), f" {package}"]), body, share=lost / most)


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if report.census is None:
        return
    for sentence, command in audit_words.facts(report):
        yield Paragraph(sentence)
        if command:
            yield Command(command)
    yield Nested([Line([line], role="faint") for line in audit_words.harms(report)], 4)
    if reader.can_fold and (exposure := report.census.exposure):
        rows = [_trigger(report, package, lost, max(exposure.values())) for package, lost in exposure.items()]
        more = (
            [Fold(Line([plural(len(rows) - _SHOWN, "more package")]), rows[_SHOWN:])] if rows[_SHOWN:] else []
        )
        yield Heading("Who would trigger what")
        yield Paragraph(
            "The method instances that each package would invalidate by itself. Packages overlap.", "faint"
        )
        yield Nested([*rows[:_SHOWN], *more], style="triggers")


SECTION = ReportSection(30, _build, opens_every_view=True)
