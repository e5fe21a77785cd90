"""The blocks that say why `test_invalidations` failed in Julia, what to change, and how to accept it."""

import json
from collections.abc import Iterator

from snoopcollapse.analysis.compare.alone import Problems
from snoopcollapse.analysis.compare.diff import Finding
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.render import diff_words, words
from snoopcollapse.render.blocks import (
    Block,
    Command,
    EmptyLine,
    Heading,
    Item,
    Items,
    Line,
    Paragraph,
    Pointer,
    Source,
    Span,
)
from snoopcollapse.render.sections.plan import step_item
from snoopcollapse.text import plural

_LINES_SHOWN, _STEPS_SHOWN = 10, 5


def _finding(report: Report, finding: Finding, has_step: bool) -> Item:
    body: list[Block] = [Source(words.source(finding.at))] if finding.at.source else []
    if finding.kind == "method":
        what = "is type piracy or overwrites a method" if finding.owner == "piracy" else "invalidates code"
        body.append(Paragraph(f"The method {diff_words.about(finding)} {what}."))
    else:
        group = next(group for group in report.groups if group.id == finding.groups[0])
        body.append(Paragraph(f"This call is poorly inferred. {diff_words.about(finding)}."))
        body.append(Paragraph(f"It is invalidated when {stand_ins.title(report, group.causes)}."))
    body.append(Paragraph("" if has_step else words.remedy(finding.site, finding.advice), "advice"))
    place = Span(words.place(finding.at), "place")
    return Item(
        Line([place, f" {diff_words.where(finding)}"], Span(f"{finding.lost:,} invalidated", "bad")), body
    )


def blocks(problems: Problems, title: str, policy_file: str, whole_report: str) -> Iterator[Block]:
    """Yield the blocks for one failed recording. `whole_report` is the Julia code that shows all of it."""
    report, steps = problems.report, problems.steps[:_STEPS_SHOWN]
    yield Heading(title, role="bad")
    yield from (Paragraph(sentence, "bad") for sentence in problems.overruns)
    helped = {id_ for step in steps for id_ in step.groups}
    for finding in problems.findings[:_LINES_SHOWN]:
        yield from (EmptyLine(), Items([_finding(report, finding, helped.issuperset(finding.groups))]))
    if rest := problems.findings[_LINES_SHOWN:]:
        yield Pointer(f"… {plural(len(rest), 'more line')}")
    if steps:
        yield from (EmptyLine(), Heading("What to change"), Items([step_item(step) for step in steps], 1))
    yield from (EmptyLine(), Pointer("For the whole report", whole_report))
    if problems.overruns:
        yield Pointer(f"To accept the count, raise max_lost in the test or in {policy_file}")
    if problems.groups:
        yield Pointer(f"To accept these lines, add this to {policy_file} and give your reason:")
    for id_ in problems.groups:
        yield from map(Command, ("[[accept]]", f"group = {json.dumps(id_)}", 'reason = "…"'))
