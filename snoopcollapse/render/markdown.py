"""Write a comment for a pull request, with the verdict first and the details folded, within GitHub's size limit."""

from collections.abc import Iterable
from itertools import chain

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.report.families import rows
from snoopcollapse.render import plan_words, report_sections
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.commands import Commands
from snoopcollapse.render.medium import MARKDOWN
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import diff as changes
from snoopcollapse.render.sections import groups
from snoopcollapse.render.writers.markdown import parts
from snoopcollapse.text import plural

LIMIT = 65_536
_EXTENT = groups.Extent(patterns=2, rows=6)


def _within(limit: int, start: list[str], blocks: Iterable[str], count: int, noun: str) -> str:
    """Join `start`, as many blocks as fit in `limit` bytes, and a count of the rest.

    GitHub counts characters, which are never more.
    """
    kept, size = [], 0
    for block in chain(start, blocks):
        size += len(block.encode()) + 2
        if size > limit - 200:
            break
        kept.append(block)
    if left_out := count - max(len(kept) - len(start), 0):
        kept.append(
            f"Left out: {plural(left_out, noun)}. `--format html` and `--format json` hold everything."
        )
    return "\n\n".join(kept) + "\n"


def report(
    data: Report, most: int | None = None, limit: int = LIMIT, commands: Commands | None = None
) -> str:
    reader = Reader(MARKDOWN, commands or Commands())
    start = parts(report_sections.of_report(data, reader))
    start += [f"**{plan_words.WHERE}.** {plan_words.OVERLAP}"] if len(data.groups) > 1 else []
    # No block is shorter than 200 bytes, so the rest need not be laid out.
    listed = rows(data)
    shown = listed[: min(most or limit, limit // 200)]
    blocks = (parts([groups.block(data, item, reader, _EXTENT, item is shown[0])])[0] for item in shown)
    return _within(limit, start, blocks, len(listed), "more group")


def document(blocks: Iterable[Block]) -> str:
    return "\n\n".join(parts([*blocks])) + "\n"


def diff(data: Diff, most: int | None = None, limit: int = LIMIT) -> str:
    reader, listed = Reader(MARKDOWN), data.changes[: min(most or limit, limit // 200)]
    start = parts([*changes.opening(data, reader), changes.table(data, listed)])
    folds = (parts([changes.change_fold(data, change, reader)])[0] for change in listed)
    return _within(limit, start, folds, len(data.changes), "more change")
