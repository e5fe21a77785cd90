"""The blocks that show how two recordings differ."""

from collections.abc import Collection, Iterator, Sequence

from snoopcollapse.analysis.compare.diff import Change, Diff, Finding
from snoopcollapse.analysis.compare.policy import is_worse
from snoopcollapse.analysis.model import Place
from snoopcollapse.render import diff_words, words
from snoopcollapse.render.blocks import (
    AsManyAsFit,
    Block,
    EmptyLine,
    Fold,
    Heading,
    Item,
    Items,
    Line,
    Nested,
    Paragraph,
    Pointer,
    Role,
    Source,
    Span,
    Table,
    Text,
)
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections.summary import warnings
from snoopcollapse.text import commonest, listing, plural

_IN_THE_TABLE, _ADDED, _OPEN = 10, 3, 3


def opening(diff: Diff, reader: Reader) -> Iterator[Block]:
    role: Role = "bad" if not diff.passed else "advice" if diff.trend == "worse" else "good"
    mark = (
        {"bad": "❌", "advice": "⚠️", "good": "✅"}[role] + " Invalidations · "
        if reader.medium.is_posted
        else ""
    )
    yield Heading(mark + diff_words.verdict(diff), 1, role=role)
    if diff.compared and diff.not_compared is None:
        yield Paragraph("From {} to {}".format(*diff.compared), "faint")
    for failure in diff_words.other_failures(diff)[: 10 if mark else None]:
        yield Paragraph(failure, "bad")
    yield from warnings(diff.warnings, reader)
    yield Paragraph(diff_words.overlap(diff), "faint")


def table(diff: Diff, changes: Sequence[Change]) -> Table:
    rows = (
        (
            "❌ " * each.fails + diff_words.STATUSES[each.status],
            diff_words.counts(each),
            each.title,
            diff_words.whose(diff, each),
        )
        for each in changes[:_IN_THE_TABLE]
    )
    return Table([("Change", "Method instances", "Cause", "Whose"), *rows])


def _finding(diff: Diff, finding: Finding, reader: Reader) -> Block:
    place, where = Span(words.place(finding.at), "place"), f" {diff_words.where(finding)}"
    remedy, source = diff_words.remedy(diff, finding), words.source(finding.at)
    advice: list[Block] = (
        [Line([diff_words.about(finding, reader.width - 6)]), Paragraph(remedy, "advice")] if remedy else []
    )
    if reader.medium.is_compact:
        sign = "+ " if finding.status == "new" else "- "
        return Nested([Line([sign, place, f"{where}  ", Span(source, "code")]), Nested(advice, 2)])
    invalidated = f"{finding.lost:,} invalidated" if reader.medium.is_posted else ""
    head = Line([f"{diff_words.label(finding)}: ", place, where], invalidated)
    return Items([Item(head, [*([Source(source)] if source else []), *advice])])


def _findings_shown(change: Change, reader: Reader) -> int | None:
    """Return how many of a change's findings to show, or None for all.

    The package's own lines come first, and those of other packages must not bury the next change.
    """
    if reader.medium.is_compact and reader.everything:
        return None
    return max(reader.medium.fewest_findings, min(sum(finding.own for finding in change.findings), 10))


def _added(change: Change, reader: Reader) -> Iterator[Block]:
    def line(at: Place) -> Block:
        place, source = Span(words.place(at), "place"), words.source(at)
        if reader.medium.is_compact:
            return Line(["+ ", place, f" adds {at.function}  ", Span(source, "code")])
        return Items([Item(Line(["New method: ", place]), [Source(source)] if source else [])])

    yield from map(line, change.added[:_ADDED])
    if rest := change.added[_ADDED:]:
        more = f"{plural(len(rest), 'more line')} with new methods"
        yield Fold(Line([more]), [*map(line, rest)]) if reader.medium.can_fold else Pointer(f"… {more}")


def change_fold(
    diff: Diff, change: Change, reader: Reader, more: str = "", linked: Collection[str] = ()
) -> Fold:
    """Return the block for one change.

    `more` says how to see what is left out, and the groups in `linked` are on the same page.
    """
    growth = change.new_lost - change.old_lost
    status = Span(
        diff_words.STATUSES[change.status], "differs" if growth > 0 else "same" if growth < 0 else "unknown"
    )
    fails: list[Text] = [Span("FAIL", "differs"), "  "] if change.fails else []
    counts = diff_words.counts(change) + (f" ({growth:+,})" if reader.medium.can_fold else "")
    ids, whose = change.new_groups or change.old_groups, diff_words.whose(diff, change)
    lead = f"{whose} · group " if whose else "group "
    links: list[Text] = [
        part for id_ in ids for part in (Span(id_, link=f"group-{id_}" * (id_ in linked)), ", ")
    ]
    listed = change.findings[: _findings_shown(change, reader)]
    body: list[Block] = [
        Line([lead, *links[:-1]], role="advice")
        if reader.medium.can_fold
        else Paragraph(lead + ", ".join(ids), "advice"),
        Paragraph(diff_words.old_line(change)),
        *_added(change, reader),
        *(_finding(diff, finding, reader) for finding in listed),
    ]
    if rest := change.findings[len(listed) :]:
        count = plural(len(rest), "more line")
        if reader.medium.has_links:
            whose = listing(commonest([finding.at.package for finding in rest]))
            body.append(Fold(Line([f"{count}, in {whose}"]), [_finding(diff, each, reader) for each in rest]))
        else:
            body.append(Pointer(f"… {count}", more))
    is_first = any(change is other for other in diff.changes[:_OPEN])
    is_open = change.fails or (reader.medium.can_fold and is_first and is_worse(change))
    return Fold(Line([*fails, status, "  ", Span(change.title, "title")], counts), body, is_open, is_row=True)


def whole(
    diff: Diff, reader: Reader, more: str, most: int | None = None, linked: Collection[str] = ()
) -> list[Block]:
    """Return the blocks of a diff, with at most `most` changes.

    A terminal has all that fail, and then those that fit.
    """

    def rest(shown: int) -> list[Block]:
        return [EmptyLine(), Pointer(f"… {plural(len(diff.changes) - shown, 'more change')}", more)]

    changes = diff.changes[:most]
    parts: list[list[Block]] = [
        [EmptyLine(), change_fold(diff, change, reader, more * reader.medium.is_compact, linked)]
        for change in changes
    ]
    failing = max((number for number, change in enumerate(changes, 1) if change.fails), default=1)
    ending = rest(len(changes)) if len(changes) < len(diff.changes) else []
    return [*opening(diff, reader), AsManyAsFit(parts, failing, len(parts), rest), *ending]
