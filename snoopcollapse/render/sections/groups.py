"""The blocks for the groups. Each has the patterns of its methods, and the tree of the code that they invalidate."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from snoopcollapse.analysis.model import Cause, Family, Group, Report
from snoopcollapse.analysis.patterns.of_report import of_causes
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.analysis.report.families import groups_of
from snoopcollapse.analysis.trees.rows import Row, Trees
from snoopcollapse.render import outline, pattern_lines, plan_words, words
from snoopcollapse.render.blocks import Block, EmptyLine, Fold, Heading, Line, Paragraph, Pointer, Span, Tree
from snoopcollapse.render.reader import Reader
from snoopcollapse.text import plural

# A terminal indents what belongs to a title.
_INDENT = 4


@dataclass(frozen=True)
class Extent:
    """How much of a group to show. Its tree has this many `rows`, or else all the rows down to a `depth`."""

    patterns: int | None = None
    rows: int | None = None
    depth: int | None = None
    # Whether each row has its signatures and its advice too.
    with_details: bool = False


def title(report: Report, item: Family | Group, width: int) -> Line:
    """Return the title line of a group or a family.

    In a narrow terminal the count stands without the word "invalidated".
    """
    if isinstance(item, Family):
        number, where = item.id, f"{item.at.file}:{item.at.line}"
    else:
        number, where = str(item.rank), words.cause_place(report, item)
    parts = [
        Span(f"{number:>2}  ", "strong"),
        Span(item.title, "title"),
        Span(where and f"  {where}", "file"),
    ]
    return Line(
        parts, Span(words.lost(report, item.lost).removesuffix(" invalidated" * (width < 100)), "bad")
    )


def facts(report: Report, item: Family | Group) -> str:
    if isinstance(item, Group):
        return " · ".join(filter(None, [words.blame(report, item), *words.notes(report, item)]))
    purpose = ", on purpose" if all(group.on_purpose for group in groups_of(report, item)) else ""
    return f"One loop or macro defines the methods behind {plan_words.group_numbers(report, item)}{purpose}"


def _causes(report: Report, indices: Collection[int]) -> list[Cause]:
    return [stand_ins.as_read(report.causes[index]) for index in sorted(indices)]


def method_lines(report: Report, groups: Sequence[Group], most: int | None, width: int) -> Iterator[Line]:
    """Yield the `most` largest patterns of the groups' methods.

    If that is None, yield all, and those of the methods that also match.
    """
    causes = {index for group in groups for index in group.causes}
    if most is not None:
        if most and causes:
            yield from pattern_lines.brief(of_causes(_causes(report, causes)), most, width)
        return
    later = {index for group in groups for index in group.also_matching} - causes
    for indices in (causes, later):
        if indices is later and later:
            yield Line(
                ["Later methods that match these calls too, and would also invalidate them:"], role="strong"
            )
        by_mark: dict[str, list[int]] = {}
        for index in sorted(indices):
            by_mark.setdefault(words.mark(report, index), []).append(index)
        for mark, marked in sorted(by_mark.items()):
            yield from [Line([f"{mark}:"], role="advice", is_whole=True)] * bool(mark)
            yield from pattern_lines.whole(of_causes(_causes(report, marked)), width)


def tree(
    report: Report, lead: Sequence[Line], calls: Sequence[Row], extent: Extent, width: int
) -> tuple[Tree, int]:
    """Return the block for a tree, and how many invalidated instances it leaves out."""
    chosen = (
        outline.down_to(calls, extent.depth) if extent.rows is None else outline.heaviest(calls, extent.rows)
    )
    nodes = outline.nodes(report, chosen, width, extent.with_details)
    return Tree(lead, nodes), outline.left_out(calls, chosen)


def calls_of(report: Report, item: Family | Group, reader: Reader) -> list[Row]:
    """Return the top rows of a group's or a family's tree. They are made once for each reader."""
    if "trees" not in reader.kept:
        reader.kept["trees"] = Trees(report)
    if reader.kept.get("item") is not item:
        reader.kept.update(item=item, calls=reader.kept["trees"].of(groups_of(report, item)))
    return list(reader.kept["calls"])


def block(
    report: Report,
    item: Family | Group,
    reader: Reader,
    extent: Extent,
    is_open: bool = False,
    more: str | None = None,
) -> Fold:
    """Return the block for a group or a family.

    `more` is the command that shows what is left out. By default that is the command for this group alone.
    """
    groups, width = (
        groups_of(report, item),
        min(reader.width, reader.medium.widest_tree) - _INDENT,
    )
    lead = [*method_lines(report, groups, extent.patterns, width)]
    drawn, left_out = tree(report, lead, calls_of(report, item, reader), extent, width)
    about = facts(report, item) + (
        f" · id {item.id}" if isinstance(item, Group) and reader.size is None else ""
    )
    body: list[Block] = [
        Paragraph(about, "advice") if reader.size is None else Line([about], role="advice"),
        drawn,
    ]
    if left_out or extent.patterns is not None:
        rest = f"{left_out:,} more invalidated" if left_out else "every signature"
        command = reader.commands.show(item, everything=not left_out) if more is None else more
        body.append(Pointer(f"… {rest}", command))
    return Fold(title(report, item, reader.width), body, is_open, is_row=True)


def listed(
    report: Report, items: Sequence[Family | Group], reader: Reader, extent: Extent
) -> Iterator[Block]:
    """Yield the blocks of some groups under a heading, with the first one open."""
    if len(report.groups) > 1:
        yield from (EmptyLine(), Heading(plan_words.WHERE), Paragraph(plan_words.OVERLAP, "faint"))
    for item in items:
        yield from (EmptyLine(), block(report, item, reader, extent, item is items[0]))


def rest(items: Sequence[Family | Group]) -> str:
    count = sum(len(item.groups) if isinstance(item, Family) else 1 for item in items)
    return f"… {plural(count, 'more group')} of at most {items[0].lost:,} each"
