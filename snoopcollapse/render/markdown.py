"""A comment for a pull request: the verdict first, details folded, within GitHub's size limit."""

from collections.abc import Iterable, Iterator

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Family, Group, Report, Site
from snoopcollapse.analysis.report.families import members, rows
from snoopcollapse.analysis.trees.fold import Call, Folder
from snoopcollapse.render import plan_words, sections, words
from snoopcollapse.render.outline import Shown, outline
from snoopcollapse.render.reader import Commands, Reader
from snoopcollapse.render.sections import diff as changes
from snoopcollapse.render.writers.markdown import code, details, parts, text
from snoopcollapse.text import plural

LIMIT = 65_536
_GROUPS_OF_A_FAMILY = 10


def _within(limit: int, start: list[str], blocks: Iterable[str], count: int, noun: str) -> str:
    """`start`, then as many blocks as fit, then a count of the rest. Bytes are never fewer than characters."""
    kept, size = [], 0
    for block in (*start, *blocks):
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
    start = parts(sections.of_report(data, Reader("markdown", commands or Commands())))
    start += [f"**{plan_words.WHERE}.** {plan_words.OVERLAP}"] if len(data.groups) > 1 else []
    # No block is shorter than 200 bytes, so the rest need not be laid out.
    listed, folder = rows(data), Folder(data)
    shown = listed[: min(most or limit, limit // 200)]
    blocks = (_family(data, row) if isinstance(row, Family) else _group(data, row, folder) for row in shown)
    return _within(limit, start, blocks, len(listed), "more group")


def _family(data: Report, family: Family) -> str:
    groups = members(data, family)
    body = [
        f"- {g.rank}. {words.lost(data, g.lost)}: {text(g.title)} (id {g.id})"
        for g in groups[:_GROUPS_OF_A_FAMILY]
    ]
    body += (
        [f"- … {plural(len(groups) - _GROUPS_OF_A_FAMILY, 'more group')}"]
        if len(groups) > _GROUPS_OF_A_FAMILY
        else []
    )
    summary = f"{family.id}. <b>{words.lost(data, family.lost)}</b>: {text(family.title)}"
    lead = f"One loop or macro defines these methods: {code(words.place(family.at))}"
    return details(summary, "\n".join([lead, "", *body]))


def _group(data: Report, group: Group, folder: Folder) -> str:
    top, hidden = outline(folder.fold(group), 10)
    facts = [
        words.blame(data, group),
        *words.notes(data, group),
        words.cause_place(data, group),
        f"id {group.id}",
    ]
    body = [text(" · ".join(filter(None, facts))), "", *_tree(data, top, "", {})]
    summary = f"{group.rank}. <b>{words.lost(data, group.lost)}</b>: {text(group.title)}"
    return details(summary, "\n".join(body + ([f"- … {hidden:,} more invalidated"] if hidden else [])))


def _tree(data: Report, nodes: list[Shown], margin: str, sites: dict[int, list[Site]]) -> Iterator[str]:
    for shown in nodes:
        node = shown.node
        if isinstance(node, Call):
            yield f"{margin}- {code(words.call(node, 100))}"
        else:
            at = words.branch_place(data, node, sites)
            yield f"{margin}- {code(words.branch(data, node, 80))} {text(words.place(at)) if at else ''} ({node.lost:,})"
        yield from _tree(data, shown.children, margin + "  ", node.sites() if isinstance(node, Call) else {})


def diff(data: Diff, most: int | None = None, limit: int = LIMIT) -> str:
    reader, listed = Reader("markdown"), data.changes[: min(most or limit, limit // 200)]
    start = parts([*changes.opening(data, reader), changes.table(data, listed)])
    folds = (parts([changes.change_fold(data, change, reader)])[0] for change in listed)
    return _within(limit, start, folds, len(data.changes), "more change")
