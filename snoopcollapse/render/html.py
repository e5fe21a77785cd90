"""HTML: one self-contained page, and script-free fragments for notebooks."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence

import jinja2
import msgspec

from snoopcollapse.analysis.compare.diff import Change, Diff
from snoopcollapse.analysis.compare.policy import is_worse
from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.analysis.plan.planner import own_plans
from snoopcollapse.analysis.report.families import members, rows
from snoopcollapse.analysis.report.flows import flows_by_cause
from snoopcollapse.analysis.trees.fold import Call, Folder
from snoopcollapse.render import plan_words, sections, words
from snoopcollapse.render.blocks import Block, Heading
from snoopcollapse.render.outline import outline
from snoopcollapse.render.page_data import page_data
from snoopcollapse.render.reader import Commands, Reader
from snoopcollapse.render.sections import diff, plan
from snoopcollapse.render.writers import html
from snoopcollapse.text import plural

_COLOURS, _CHANGES_IN_A_NOTEBOOK = 5, 30


@functools.cache
def _environment() -> jinja2.Environment:
    """With what the templates of groups need."""
    environment = html.environment()
    environment.globals.update(
        words=words, plural=plural, members=members, plan_words=plan_words, commands=Commands(), worse={}
    )
    environment.tests["call"] = lambda node: isinstance(node, Call)
    environment.tests["family"] = lambda row: isinstance(row, Family)
    return environment


def _render(template: str, report: Report | None, **values: object) -> str:
    folder = Folder(report) if report else None
    values["outline"] = lambda group, most: folder and outline(folder.fold(group), most)
    return _environment().get_template(template).render(values, report=report)


def fragment(blocks: Iterable[Block], report: Report | None = None, **values: object) -> str:
    """For a notebook."""
    return _render("notebook.html", report, blocks=html.write([*blocks], False), **values)


def document(
    blocks: Iterable[Block], report: Report | None = None, template: str = "document.html", **values: object
) -> str:
    """A page, whose title is the heading that the blocks begin with."""
    title, *rest = blocks
    assert isinstance(title, Heading)
    return _render(template, report, title=title.text, blocks=html.write(rest, True), **values)


def _worse_groups(changes: Sequence[Change], new: Report | None) -> dict[str, Group]:
    ids = {id_ for change in changes if is_worse(change) for id_ in change.new_groups}
    return {group.id: group for group in new.groups if group.id in ids} if new else {}


def notebook_report(report: Report) -> str:
    reader = Reader("notebook", own_plans=own_plans(report))
    return fragment(sections.of_report(report, reader), report, listed=rows(report))


def notebook_plan(report: Report) -> str:
    return fragment(plan.whole(report, Reader("notebook", own_plans=own_plans(report))))


def notebook_group(report: Report, group: Group) -> str:
    return fragment([], report, group=group)


def notebook_diff(data: Diff, new: Report | None) -> str:
    more, worse = (
        "print(diff.to_text(everything=True))",
        _worse_groups(data.changes[:_CHANGES_IN_A_NOTEBOOK], new),
    )
    return fragment(diff.whole(data, Reader("notebook"), more, _CHANGES_IN_A_NOTEBOOK), new, worse=worse)


def diff_page(data: Diff, new: Report | None, commands: Commands) -> bytes:
    worse = _worse_groups(data.changes, new)
    blocks = diff.whole(data, Reader("page", commands), "", linked=worse)
    return document(blocks, new, worse=worse, commands=commands).encode()


def page(report: Report, commands: Commands) -> bytes:
    totals: Counter[str] = Counter()
    for flow in report.flows:
        totals[flow.victim] += flow.lost
    colours = {name: position for position, (name, _) in enumerate(totals.most_common(_COLOURS))}
    plans = own_plans(report)
    blocks = sections.of_report(report, Reader("page", commands, own_plans=plans))
    frame = document(blocks, report, "page.html", flows=flows_by_cause(report), colours=colours).encode()
    before, slot, after = frame.partition(b"<!-- data -->")
    # With no "<" in it, no name can end the script element that holds the data.
    data = msgspec.json.encode(page_data(report, plans, commands)).replace(b"<", b"\\u003c") if slot else b""
    return b"".join([before, data, after])
