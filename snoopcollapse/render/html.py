"""HTML: one self-contained page, and script-free fragments for notebooks."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from snoopcollapse.analysis.compare.diff import Change, Diff
from snoopcollapse.analysis.compare.policy import is_worse
from snoopcollapse.analysis.model import Family, Group, Report
from snoopcollapse.analysis.plan.planner import own_plans
from snoopcollapse.analysis.report.families import members, rows
from snoopcollapse.analysis.report.flows import flows_by_cause
from snoopcollapse.analysis.trees.fold import Call, Folder
from snoopcollapse.render import audit_words, diff_words, plan_words, time_words, trial_words, words
from snoopcollapse.render.outline import outline
from snoopcollapse.render.page_data import anchor, page_data
from snoopcollapse.render.screen import Commands
from snoopcollapse.text import inert, plural
from snoopcollapse.trials.results import Fixed, Healed

_TEMPLATES = Path(__file__).with_name("templates")
_IN_BACKTICKS = re.compile(r"(?<![^\s(])`(?!\s)([^`]+)(?<!\s)`(?![^\s.,;:)'])")
_COLOURS = 5


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: inert(value) if type(value) is str else value,
    )
    environment.globals.update(
        words=words,
        plural=plural,
        members=members,
        commands=Commands(),
        linked_groups=_linked_groups,
        audit_words=audit_words,
        plan_words=plan_words,
        diff_words=diff_words,
        time_words=time_words,
        trial_words=trial_words,
        rows=rows,
        anchor=anchor,
        asset=lambda name: Markup((_TEMPLATES / name).read_text("utf-8")),
    )
    environment.filters["prose"] = _prose
    environment.tests["call"] = lambda node: isinstance(node, Call)
    environment.tests["family"] = lambda row: isinstance(row, Family)
    return environment


def _prose(text: str) -> Markup:
    """A sentence, with what it has in backticks as code. If Julia's own text adds backticks, all stay."""
    parts = _IN_BACKTICKS.split(inert(text))
    if "`" in "".join(parts):
        parts = [inert(text)]
    return Markup().join(
        Markup("<code>%s</code>") % part if at % 2 else part for at, part in enumerate(parts)
    )


def _linked_groups(changes: Sequence[Change], new: Report | None) -> dict[str, Group]:
    ids = {id_ for change in changes if is_worse(change) for id_ in change.new_groups}
    return {group.id: group for group in new.groups if group.id in ids} if new else {}


def _render(template: str, **values: object) -> str:
    report = values.get("report") or values.get("new")
    folder = Folder(report) if isinstance(report, Report) else None
    return (
        _environment()
        .get_template(template)
        .render(values, outline=lambda group, most: folder and outline(folder.fold(group), most))
    )


def notebook_report(report: Report) -> str:
    return _render("notebook.html", report=report, plans=own_plans(report))


def notebook_plan(report: Report) -> str:
    return _render("notebook.html", report=report, plans=own_plans(report), only_plan=True)


def notebook_group(report: Report, group: Group) -> str:
    return _render("notebook.html", report=report, group=group)


def notebook_diff(diff: Diff, new: Report | None) -> str:
    return _render("notebook.html", diff=diff, new=new)


def notebook_trial(**result: Fixed | Healed) -> str:
    return _render("trial.html", **result)


def trial_page(**result: Fixed | Healed) -> str:
    return _render("trial_page.html", **result)


def diff_page(diff: Diff, new: Report | None, commands: Commands) -> bytes:
    return _render("diff.html", diff=diff, new=new, commands=commands).encode()


def page(report: Report, commands: Commands) -> bytes:
    totals: Counter[str] = Counter()
    for flow in report.flows:
        totals[flow.victim] += flow.lost
    colours = {name: position for position, (name, _) in enumerate(totals.most_common(_COLOURS))}
    plans, flows = own_plans(report), flows_by_cause(report)
    frame = _render(
        "page.html", report=report, plans=plans, flows=flows, colours=colours, commands=commands
    ).encode()
    before, slot, after = frame.partition(b"<!-- data -->")
    # With no "<" in it, no name can end the script element that holds the data.
    data = msgspec.json.encode(page_data(report, plans, commands)).replace(b"<", b"\\u003c") if slot else b""
    return b"".join([before, data, after])
