"""Build what `show` and `why` give, in any format: one group, one step, or the chains that lead to one function."""

from collections.abc import Callable, Collection, Iterator, Sequence

from snoopcollapse.analysis.model import Family, Group, Report, Step
from snoopcollapse.analysis.report import families
from snoopcollapse.analysis.report.chains import Chain
from snoopcollapse.analysis.trees.rows import Row, Trees
from snoopcollapse.render import plan_words, row_lines, words
from snoopcollapse.render.blocks import Block, EmptyLine, Heading, Items, Line, Node, Paragraph, Pointer, Tree
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import groups
from snoopcollapse.render.sections.groups import Extent
from snoopcollapse.render.sections.plan import step_item
from snoopcollapse.render.writers.terminal import write
from snoopcollapse.text import plural

# A short view has as many rows as fit in this many bytes of text. These counts of rows are tried in turn.
_SHORT_BYTES, _ROWS = 9000, (24, 16, 10, 6, 3, 1)
_PATTERNS = 4
_CHAINS = 6


def _sized(build: Callable[[Extent], list[Block]], reader: Reader, depth: int | None) -> list[Block]:
    if reader.everything or depth is not None:
        return build(Extent(None if reader.everything else _PATTERNS, None, depth, reader.everything))
    for rows in _ROWS:
        write(page := Page(min(reader.width, 160)), blocks := build(Extent(_PATTERNS, rows)))
        if len(page.text().encode()) <= _SHORT_BYTES:
            break
    return blocks


def _group(
    report: Report, item: Family | Group, reader: Reader, depth: int | None, only: Collection[int] | None
) -> list[Block]:
    reader.kept["trees"] = Trees(report, only, reader.everything)
    more = "" if reader.everything else reader.commands.show(item, everything=True)
    return _sized(lambda extent: [groups.block(report, item, reader, extent, True, more)], reader, depth)


def _step(
    report: Report, chosen: Step, reader: Reader, depth: int | None, only: Collection[int] | None
) -> list[Block]:
    """Return the blocks for a step: its edit, and the tree of the code that it saves."""
    saved = set(chosen.saved) if only is None else set(chosen.saved).intersection(only)
    calls = Trees(report, saved, reader.everything).of(families.members(report, chosen))
    lead = [Line([f"The code that it saves, in {plan_words.group_numbers(report, chosen)}:"], role="strong")]

    def build(extent: Extent) -> list[Block]:
        tree, left_out = groups.tree(report, lead, calls, extent, reader.width)
        more = [Pointer(f"… {left_out:,} more", reader.commands.step(chosen))] if left_out else []
        saving: list[Block] = [EmptyLine(), tree, *more] if calls else []
        return [Items([step_item(chosen)], chosen.number), *saving]

    return _sized(build, reader, depth)


def one(
    report: Report,
    item: Family | Group | Step,
    reader: Reader,
    depth: int | None = None,
    only: Collection[int] | None = None,
) -> list[Block]:
    """Return the blocks for a group, a family or a step.

    With `only`, the tree has and counts just the paths to those instances.
    """
    if isinstance(item, Step):
        return _step(report, item, reader, depth, only)
    return _group(report, item, reader, depth, only)


def _chain_node(report: Report, row: Row, width: int) -> Node:
    head = row_lines.head(report, row, width)
    is_unknown = row.kind == "method" and report.summary.exact and not any(line.known for line in row.lines)
    return Node(
        Line(head.parts, "the method's line" if is_unknown else ""), [*row_lines.sources(row, 2)], (), []
    )


def _chain(report: Report, chain: Chain, width: int) -> Tree:
    """Return a chain as a tree. Its rows stand one under the other, since none has a sibling."""
    call, *callers = (_chain_node(report, row, width - 3) for row in chain.rows)
    return Tree([], [Node(call.head, children=callers)])


def chains(report: Report, name: str, found: Sequence[Chain], reader: Reader) -> Iterator[Block]:
    count = sum(len(chain.groups) for chain in found)
    yield Heading(f"{name} was invalidated by {plural(count, 'group')}. Each row calls the one above it.")
    shown = found if reader.everything else found[:_CHAINS]
    for chain in shown:
        yield from (EmptyLine(), groups.title(report, chain.groups[0], reader.width))
        if others := [str(group.rank) for group in chain.groups[1:]]:
            yield Paragraph(f"The same callers lead here from {words.numbered('group', others)}.", "faint")
        yield _chain(report, chain, reader.width)
        if chain.specializations > 1:
            yield Paragraph(f"It invalidates {chain.specializations:,} specializations of {name}.", "faint")
    if rest := [str(group.rank) for chain in found[len(shown) :] for group in chain.groups]:
        how = reader.commands.all_chains(name)
        yield from (EmptyLine(), Pointer(f"… the longer ways, from {words.numbered('group', rest)}", how))
