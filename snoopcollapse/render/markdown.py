"""A comment for a pull request: the verdict first, details folded, within GitHub's size limit."""

import re
from collections.abc import Iterable, Iterator

from snoopcollapse.analysis.compare.diff import Change, Diff, Finding
from snoopcollapse.analysis.model import Edit, Family, Group, Report, Site, Step
from snoopcollapse.analysis.report.families import members, rows
from snoopcollapse.analysis.trees.fold import Call, Folder
from snoopcollapse.render import audit_words, diff_words, plan_words, time_words, words
from snoopcollapse.render.outline import Shown, outline
from snoopcollapse.render.screen import Commands
from snoopcollapse.text import inert, plural

LIMIT = 65_536
_LONGEST = 400
_FINDINGS = 10
_STEPS = 3


def _clip(text: str, most: int = _LONGEST) -> str:
    return inert(text if len(text) <= most else text[:most] + "…")


def text(words_: str, most: int = _LONGEST) -> str:
    """Safe in a paragraph, a table or HTML. GitHub links @ and # after decoding, so those are split too."""
    split = re.sub(r"([@#]|:(?=//)|(?<=www)\.|(?<=GH)-)", "\\1\u200b", _clip(words_, most))
    return re.sub(r"[\\`*_\[\]<>|~&!$]|^[-+=#]", lambda mark: f"&#{ord(mark[0])};", split)


def code(source: str) -> str:
    """A code span, in which GitHub links nothing. Not for tables."""
    source = _clip(source)
    fence = "`" * (max(map(len, re.findall("`+", source)), default=0) + 1)
    return f"{fence} {source} {fence}" if "`" in source else f"`{source}`" if source.strip() else ""


def _within(limit: int, start: list[str], blocks: Iterable[str], count: int, noun: str) -> str:
    """`start`, then as many blocks as fit, then a count of the rest. Bytes are never fewer than characters."""
    parts, size = [], 0
    for block in (*start, *blocks):
        size += len(block.encode()) + 2
        if size > limit - 200:
            break
        parts.append(block)
    if left_out := count - max(len(parts) - len(start), 0):
        parts.append(
            f"Left out: {plural(left_out, noun)}. `--format html` and `--format json` hold everything."
        )
    return "\n\n".join(parts) + "\n"


def _warnings(warnings: Iterable[str]) -> list[str]:
    found = [f"> **Warning:** {text(warning, 2000)}" for warning in warnings]
    return (
        found if len(found) <= 8 else [*found[:7], f"> Left out: {plural(len(found) - 7, 'more warning')}."]
    )


def _finding(data: Diff, finding: Finding) -> str:
    at, remedy = finding.at, diff_words.remedy(data, finding)
    lead = f"- {diff_words.label(finding)}: {code(words.place(at))} {text(diff_words.where(finding))} ({finding.lost:,} invalidated)"
    return "<br>".join(
        filter(None, [lead, code(words.source(at)), remedy and text(diff_words.about(finding)), text(remedy)])
    )


def _details(summary: str, body: Iterable[str], is_open: bool = False) -> str:
    return (
        f"<details{' open' if is_open else ''}><summary>{summary}</summary>\n\n"
        + "\n".join(body)
        + "\n\n</details>"
    )


def _time(data: Report) -> list[str]:
    if data.breakdown is None:
        return []

    def lines(row: time_words.Row, depth: int) -> Iterator[str]:
        label = code(row.label) if depth == 2 else text(row.label)
        yield f"{'  ' * depth}- {time_words.amount(row.seconds)}: {label}" + (
            f" ({text(row.note)})" if row.note else ""
        )
        for part in time_words.largest(row, 3):
            yield from lines(part, depth + 1)

    blocks = [
        f"### {text(time_words.headline(data))}",
        "\n".join(line for row in time_words.rows(data)[:30] for line in lines(row, 0)),
        *map(text, time_words.notes(data)),
        *(f"{text(lead)} {code(command)}".strip() for lead, command in time_words.advice(data)),
    ]
    return [*filter(None, blocks)]


def report(
    data: Report, most: int | None = None, limit: int = LIMIT, commands: Commands | None = None
) -> str:
    start = [
        *_time(data),
        f"### {text(words.headline(data))}",
        text(words.context(data)),
        *_warnings(data.warnings),
    ]
    start += [f"{text(sentence)} {code(command)}".strip() for sentence, command in audit_words.facts(data)]
    start += [f"- {text(line)}" for line in audit_words.harms(data)]
    if sentence := words.workload(data):
        start.append(text(sentence) + ".")
    start += _plan(data, commands or Commands()) if data.summary.lost else []
    start += [f"**{plan_words.WHERE}.** {plan_words.OVERLAP}"] if len(data.groups) > 1 else []
    # No block is shorter than 200 bytes, so the rest need not be laid out.
    listed, folder = rows(data), Folder(data)
    shown = listed[: min(most or limit, limit // 200)]
    blocks = (_family(data, row) if isinstance(row, Family) else _group(data, row, folder) for row in shown)
    return _within(limit, start, blocks, len(listed), "more group")


def _edit(edit: Edit, lead: str) -> str:
    lines = [
        lead,
        code(words.source(edit.at)),
        text(edit.about),
        text(plan_words.calls(edit)),
        text(edit.advice),
    ]
    return "<br>".join(filter(None, lines))


def _step(step: Step) -> str:
    lead = f"1. {code(words.place(step.at))} {text(plan_words.where(step))} ({text(plan_words.saving(step))})"
    others = (_edit(edit, text(plan_words.together(edit))) for edit in step.also)
    return "<br>".join(
        filter(
            None,
            [
                _edit(step, lead),
                *others,
                text(audit_words.triggered(step)),
                text(plan_words.verdict(step)),
                text(plan_words.unused(step)),
            ],
        )
    )


def _plan(data: Report, commands: Commands) -> list[str]:
    parts = [f"**{text(plan_words.heading(data))}**", *map(text, plan_words.caveats(data))]
    parts.append("\n".join(map(_step, data.plan[:_STEPS])))
    parts += [f"{text(plan_words.dependency(step))}\n\n{_step(step)}" for step in data.outlook.dependency]
    parts += (
        [f"… {plan_words.rest(data, _STEPS)}: {code(commands.view('plan'))}"]
        if len(data.plan) > _STEPS
        else []
    )
    parts += [
        f"{sentence}: {code(commands.view('upstream'))}"
        for sentence in [plan_words.upstream(data)]
        if sentence
    ]
    return list(filter(None, [*parts, text(plan_words.needed(data))]))


def _family(data: Report, family: Family) -> str:
    groups = members(data, family)
    body = [
        f"- {g.rank}. {words.lost(data, g.lost)}: {text(g.title)} (id {g.id})" for g in groups[:_FINDINGS]
    ]
    body += [f"- … {plural(len(groups) - _FINDINGS, 'more group')}"] if len(groups) > _FINDINGS else []
    summary = f"{family.id}. <b>{words.lost(data, family.lost)}</b>: {text(family.title)}"
    return _details(
        summary, [f"One loop or macro defines these methods: {code(words.place(family.at))}", "", *body]
    )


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
    return _details(summary, body + ([f"- … {hidden:,} more invalidated"] if hidden else []))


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
    start = [
        f"### {'❌' if not data.passed else '⚠️' if data.trend == 'worse' else '✅'} Invalidations · {text(diff_words.verdict(data))}"
    ]
    start += [f"**{text(failure)}**" for failure in diff_words.other_failures(data)[:10]] + _warnings(
        data.warnings
    )
    start += filter(None, [text(diff_words.overlap(data))])
    listed = data.changes[: min(most or limit, limit // 200)]
    if listed:
        cells = [
            f"| {_status(c)} | {diff_words.counts(c)} | {text(c.title, 150)} | {text(diff_words.whose(data, c), 200)} |"
            for c in listed[:10]
        ]
        start.append(
            "\n".join(["| Change | Method instances | Cause | Whose |", "|---|---|---|---|", *cells])
        )
    return _within(
        limit, start, (_change(data, change) for change in listed), len(data.changes), "more change"
    )


def _status(change: Change) -> str:
    return ("❌ " if change.fails else "") + diff_words.STATUSES[change.status]


def _change(data: Diff, change: Change) -> str:
    groups = ", ".join(change.new_groups or change.old_groups)
    body = [" · ".join(filter(None, [text(diff_words.whose(data, change)), f"group {code(groups)}"])), ""]
    body += [f"- {text(line)}" for line in [diff_words.old_line(change)] if line]
    body += [_finding(data, finding) for finding in change.findings[:_FINDINGS]]
    if len(change.findings) > _FINDINGS:
        body.append(f"- … {plural(len(change.findings) - _FINDINGS, 'more line')}")
    return _details(
        f"{diff_words.STATUSES[change.status]}, {diff_words.counts(change)}: {text(change.title)}",
        body,
        change.fails,
    )
