"""The blocks for the plan: its steps, and what is left for others to fix."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from urllib.parse import urlencode

from snoopcollapse.analysis.model import Edit, Report, Step
from snoopcollapse.analysis.plan.planner import upstream_plan
from snoopcollapse.analysis.report.families import members
from snoopcollapse.render import audit_words, plan_words, words
from snoopcollapse.render.blocks import (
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
    Source,
    Span,
    Text,
)
from snoopcollapse.render.reader import Reader, ReportSection, anchor
from snoopcollapse.text import listing, plural

_ON_A_SCREEN, _UNFOLDED, _UPSTREAM_SHOWN = 5, 3, 10


def _source(edit: Edit) -> list[Block]:
    """Return an edit's lines as they are and as they should be, or else its line alone."""
    if edit.change is None:
        return [Source(words.source(edit.at))] if edit.at.source else []
    before, after = edit.change.before, edit.change.after
    return [
        *(Source(f"  {line}") if line in after else Source(f"- {line}", "bad") for line in before),
        *(Source(f"+ {line}", "good") for line in after if line not in before),
    ]


def _about(edit: Edit) -> list[Block]:
    return [
        *_source(edit),
        Line([edit.about]),
        Paragraph(plan_words.calls(edit)),
        Paragraph(edit.advice, "advice"),
    ]


def _kept(report: Report, most: int | None = None) -> Iterator[Block]:
    if report.unfiltered or not (kept := report.outlook.kept[:most]):
        return
    items = [
        Item(
            Line(
                [Span(words.place(method.at), "place"), f"  {method.about}"],
                Span(f"up to {method.invalidates:,}", "bad"),
            ),
            [Paragraph(plan_words.why_kept(method), "faint")],
        )
        for method in kept
    ]
    yield from (Paragraph(plan_words.KEPT, "strong"), Items(items))


def _triggers(report: Report, step: Step) -> list[Block]:
    """Return a fold with all the packages that would invalidate a step's code, and the command that confirms the
    worst of them.
    """
    head = Line([audit_words.triggered(step, 3)])
    whole = [
        Fold(head, [Paragraph(listing(step.triggers, len(step.triggers)))]) if step.triggers[3:] else head
    ]
    return [*whole, Pointer("To confirm it", audit_words.confirmation(report, step.triggers[0]), "")]


def step_item(step: Step, triggers: Sequence[Block] = ()) -> Item:
    """Return the item for a step.

    If `triggers` are given, they take the place of the line that names those packages.
    """
    body = _about(step)
    for edit in step.also:
        body += [Line([f"+ {plan_words.together(edit)}"]), Nested(_about(edit))]
    body += [
        *(triggers or [Paragraph(audit_words.triggered(step), "title")]),
        Paragraph(step.evidence, tag=Span(plan_words.verdict_label(step), step.verdict)),
        Paragraph(plan_words.unused(step), "faint"),
    ]
    place = Span(words.place(step.at), "place")
    return Item(Line([place, f" {plan_words.where(step)}"], Span(plan_words.saving(step), "good")), body)


def brief_item(step: Step) -> Item:
    """Return the item for a step, in two lines."""
    more = f", with {plural(len(step.also), 'more edit')}" if step.also else ""
    saving = plan_words.saving(step, is_brief=True)
    head = Line(
        [Span(words.place(step.at), "place"), f" {plan_words.where(step)}{more}"], Span(saving, "good")
    )
    tag = (
        Span(f"{plan_words.verdict_label(step)}: ", step.verdict)
        if step.verdict != "unknown" or step.checked_calls
        else ""
    )
    return Item(head, [Line([tag, Span(step.advice, "advice")])])


def _with_its_groups(report: Report, step: Step, id_: str, reader: Reader) -> Item:
    """Return the item for a step, with the groups that its code is in.

    The page's script puts a button into its last line.
    """
    item = step_item(step, triggers=_triggers(report, step) if step.triggers else ())
    if not reader.medium.has_links:
        return Item(
            item.head, [*item.body, Paragraph(f"In {plan_words.group_numbers(report, step)}", "faint")]
        )
    saved = Span("The code that it saves", link=f"groups?{urlencode({'q': f'saved-by:{id_}'})}")
    numbers: list[Text] = []
    for group in members(report, step):
        numbers += [Span(str(group.rank), link=f"group-{group.id}"), ", "]
    noun = " is in group " if len(step.groups) == 1 else " is in groups "
    return Item(item.head, [*item.body, Line([saved, noun, *numbers[:-1]], role="links")], id_)


def _numbered(steps: Sequence[Step], items: Iterable[Item]) -> Iterator[Block]:
    """Yield the steps as numbered lists. After a filter the numbers can have gaps, and each gap begins a new list."""
    pairs = enumerate(zip(steps, items, strict=True))
    for _, run in groupby(pairs, lambda pair: pair[1][0].number - pair[0]):
        together = [pair for _, pair in run]
        yield Items([item for _, item in together], together[0][0].number)


def _folded_steps(report: Report, owner: str, reader: Reader) -> Iterator[Block]:
    """Yield the first steps, and a fold with the rest.

    In the plan of a single package, `owner` is that package's name.
    """
    items = [
        _with_its_groups(report, step, anchor("step", owner, step.number), reader) for step in report.plan
    ]
    yield from _numbered(report.plan[:_UNFOLDED], items[:_UNFOLDED])
    if items[_UNFOLDED:]:
        yield Fold(
            Line([plan_words.rest(report, _UNFOLDED)]),
            [*_numbered(report.plan[_UNFOLDED:], items[_UNFOLDED:])],
        )
    yield Paragraph(plan_words.how_savings_add(report), "faint")


def _steps(report: Report, reader: Reader) -> Iterator[Block]:
    if reader.medium.can_fold:
        yield from _folded_steps(report, "", reader)
        for name, own in reader.own_plans.items():
            head = Line(["If only one package changes · ", Span(plan_words.heading(own), "strong")])
            yield Fold(head, [*_folded_steps(own, name, reader)], id=anchor("plan", name), is_row=True)
        return
    shown = report.plan if reader.medium.is_compact else report.plan[:_UNFOLDED]
    yield from _numbered(shown, map(step_item, shown))
    if report.plan[len(shown) :]:
        yield Nested([Pointer(f"… {plan_words.rest(report, len(shown))}", reader.commands.view("plan"))], 4)


def _on_a_screen(report: Report, reader: Reader, size: int) -> Iterator[Block]:
    """Yield the best steps in brief, for a first screen. At the last size a short plan is shown whole."""
    if size == _ON_A_SCREEN and len(report.plan) <= _UNFOLDED:
        yield from whole(report, reader)
        return
    yield from (EmptyLine(), Heading(plan_words.heading(report)))
    yield from (Paragraph(caveat, "faint") for caveat in plan_words.caveats(report))
    for step in () if report.unfiltered else report.outlook.dependency:
        yield from (Paragraph(plan_words.dependency(step), "strong"), Items([brief_item(step)]))
    shown = report.plan[: min(size + 1, _ON_A_SCREEN)]
    yield from _numbered(shown, map(brief_item, shown))
    if shown:
        more = plan_words.rest(report, len(shown)) if report.plan[len(shown) :] else "each step in full"
        yield Nested([Pointer(f"… {more}", reader.commands.view("plan"))], 4)
        return
    yield from _kept(report, size)
    if sentence := plan_words.upstream(report):
        yield Pointer(sentence, reader.commands.view("upstream"), "strong")


def whole(report: Report, reader: Reader) -> Iterator[Block]:
    yield EmptyLine()
    yield Heading(plan_words.heading(report), id="plan")
    remarks = plan_words.remarks(report) if reader.size is None else []
    notes: list[Block] = [Paragraph(note, "faint") for note in (*remarks, *plan_words.caveats(report))]
    for step in () if report.unfiltered else report.outlook.dependency:
        notes += [Paragraph(plan_words.dependency(step), "strong"), Items([step_item(step)])]
    # On a phone, the notes would push the first step off the screen.
    steps = [*_steps(report, reader)]
    yield from [*steps, *notes] if reader.medium.can_fold else [*notes, *steps]
    yield from _kept(report)
    if sentence := plan_words.upstream(report):
        command = reader.commands.view("upstream")
        yield Pointer(
            sentence, reader.commands.printing(command) if reader.medium.can_fold else command, "strong"
        )


def upstream(report: Report, reader: Reader) -> Iterator[Block]:
    """Yield the steps that Julia and the dependencies could take.

    The text names versions and needs no capture to be understood, so it can be pasted into a bug report.
    """
    julia = f" on Julia {report.run.julia}" if report.run.julia else ""
    count = plural(report.summary.left, "method instance")
    yield Heading(f"What Julia and the dependencies could change. Invalidated{julia}: {count}.", 1)
    yield Paragraph(f"Recorded with snoopcollapse: {words.context(report).partition(' · ')[0]}", "faint")
    steps = upstream_plan(report)
    shown = steps if reader.everything else steps[:_UPSTREAM_SHOWN]
    involved = {*report.run.packages, *(edit.at.package for step in shown for edit in (step, *step.also))}
    versions = [f"{p.name} {p.version}" for p in report.packages if p.version and p.name in involved]
    yield Paragraph(f"Versions: {', '.join(versions)}" if versions else "", "faint")
    how = (
        "Each saving adds to those above it."
        if steps
        else "No single edit elsewhere would prevent any of it."
    )
    yield Paragraph(how, "faint")
    for number, step in enumerate(shown, 1):
        yield from (EmptyLine(), Items([step_item(step)], number))
    if len(shown) < len(steps):
        yield from (
            EmptyLine(),
            Pointer(f"… {len(steps) - len(shown):,} more", reader.commands.everything("upstream")),
        )


def _build(report: Report, reader: Reader) -> Iterator[Block]:
    if report.summary.lost:
        yield from whole(report, reader) if reader.size is None else _on_a_screen(report, reader, reader.size)


SECTION = ReportSection(_build, is_about_invalidations=True, sizes=_ON_A_SCREEN + 1)
