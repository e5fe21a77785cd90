"""Write HTML: one self-contained page, or a fragment with no scripts for a notebook."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from snoopcollapse.analysis.compare.diff import Change, Diff
from snoopcollapse.analysis.compare.policy import is_worse
from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.analysis.plan.planner import own_plans
from snoopcollapse.analysis.report.families import rows
from snoopcollapse.analysis.report.flows import flows_by_cause
from snoopcollapse.render import plan_words, report_sections
from snoopcollapse.render.blocks import Block, Fold, Heading, Paragraph, Pointer
from snoopcollapse.render.commands import IN_PYTHON, Commands
from snoopcollapse.render.medium import NOTEBOOK, PAGE
from snoopcollapse.render.page_data import page_data
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import diff, groups, plan
from snoopcollapse.render.writers import html

_COLOURS = 5
_IN_A_LIST = groups.Extent(patterns=2, rows=5)
# A notebook keeps each output in its file, so an output lists as many groups or changes as fit in this.
_NOTEBOOK_BYTES, _GROUPS, _CHANGES = 200_000, (20, 10, 5, 1), (30, 10, 3, 1)
# A notebook has no room for more packages' own plans than this, and each takes time to make.
_OWN_PLANS = 4


def _render(template: str, **values: object) -> str:
    return html.environment().get_template(template).render(values)


def fragment(blocks: Iterable[Block]) -> str:
    """Write blocks as a fragment for a notebook."""
    return _render("notebook.html", blocks=html.write([*blocks], False))


def document(blocks: Iterable[Block], template: str = "document.html", **values: object) -> str:
    """Write blocks as a whole page. Its title is the heading that the blocks begin with."""
    title, *rest = blocks
    assert isinstance(title, Heading)
    return _render(template, title=title.text, blocks=html.write(rest, True), **values)


def _worse_groups(changes: Sequence[Change], new: Report | None, reader: Reader) -> dict[str, Fold]:
    """Return a block for each group that has got worse, by the group's id."""
    ids = {id_ for change in changes if is_worse(change) for id_ in change.new_groups}
    is_page = reader.medium.has_links
    return {
        group.id: replace(groups.block(new, group, reader, _IN_A_LIST, is_page), id=f"group-{group.id}")
        for group in (new.groups if new else ())
        if new and group.id in ids
    }


def _after_a_diff(worse: dict[str, Fold]) -> list[Block]:
    return (
        [Paragraph("The groups that are worse, as they are now", "strong"), *worse.values()] if worse else []
    )


def _within_a_notebook(build: Callable[[int], Iterable[Block]], counts: Iterable[int]) -> str:
    """Build a fragment with each of the `counts` in turn, and return the first that is small enough for a
    notebook.
    """
    for count in counts:
        if len((found := fragment(build(count))).encode()) <= _NOTEBOOK_BYTES:
            break
    return found


def notebook_report(report: Report, commands: Commands = IN_PYTHON) -> str:
    items = report.groups if report.unfiltered else rows(report)
    reader, shorter = (
        Reader(NOTEBOOK, commands, own_plans=own_plans(report, _OWN_PLANS)),
        Reader(NOTEBOOK, commands),
    )

    def build(count: int) -> list[Block]:
        blocks = report_sections.of_report(report, reader if count == _GROUPS[0] else shorter)
        blocks += groups.listed(report, items[:count], reader, _IN_A_LIST)
        if rest := items[count:]:
            following = next((item.rank for item in rest if isinstance(item, Group)), 1)
            blocks.append(Pointer(groups.rest(rest), commands.groups_from(following)))
        return blocks

    return _within_a_notebook(build, _GROUPS)


def notebook_plan(report: Report) -> str:
    readers = Reader(NOTEBOOK, own_plans=own_plans(report, _OWN_PLANS)), Reader(NOTEBOOK)
    return _within_a_notebook(lambda at: plan.whole(report, readers[at]), range(len(readers)))


def notebook_group(report: Report, item: Family | Group, commands: Commands = IN_PYTHON) -> str:
    reader = Reader(NOTEBOOK, commands)
    more = reader.commands.show(item, everything=True)
    return _within_a_notebook(
        lambda count: [
            groups.block(report, item, reader, groups.Extent(10, count, None, count > 8), True, more)
        ],
        (60, 30, 15, 8),
    )


def notebook_diff(data: Diff, new: Report | None) -> str:
    reader, more = Reader(NOTEBOOK), "print(diff.to_text(everything=True))"
    return _within_a_notebook(
        lambda count: [
            *diff.whole(data, reader, more, count),
            *_after_a_diff(dict(islice(_worse_groups(data.changes[:count], new, reader).items(), count))),
        ],
        _CHANGES,
    )


def diff_page(data: Diff, new: Report | None, commands: Commands) -> bytes:
    reader = Reader(PAGE, commands)
    worse = _worse_groups(data.changes, new, reader)
    return document([*diff.whole(data, reader, "", linked=worse), *_after_a_diff(worse)]).encode()


def page(report: Report, commands: Commands) -> bytes:
    totals: Counter[str] = Counter()
    for flow in report.flows:
        totals[flow.victim] += flow.lost
    colours = {name: position for position, (name, _) in enumerate(totals.most_common(_COLOURS))}
    plans = own_plans(report)
    blocks = report_sections.of_report(report, Reader(PAGE, commands, own_plans=plans))
    values = {
        "report": report,
        "flows": flows_by_cause(report),
        "colours": colours,
        "overlap": plan_words.OVERLAP,
    }
    frame = document(blocks, "page.html", **values).encode()
    before, slot, after = frame.partition(b"<!-- data -->")
    # With no "<" in it, no name can end the script element that holds the data.
    data = msgspec.json.encode(page_data(report, plans, commands)).replace(b"<", b"\\u003c") if slot else b""
    return b"".join([before, data, after])
