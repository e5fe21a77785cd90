"""The blocks for what `fix` and `heal` found. In Markdown, those of `fix` are the text of a pull request."""

from collections.abc import Iterator

from snoopcollapse.analysis.model import Step
from snoopcollapse.render import plan_words, trial_words, words
from snoopcollapse.render.audit_words import WORKLOAD_COMMAND
from snoopcollapse.render.blocks import (
    Block,
    Command,
    EmptyLine,
    Fold,
    Heading,
    Item,
    Items,
    Line,
    Nested,
    Paragraph,
    Span,
    Table,
    UnifiedDiff,
)
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections.plan import step_item
from snoopcollapse.render.sections.summary import warnings
from snoopcollapse.trials.results import Dropped, Fixed, Healed, PatchEdit


def _head(edit: PatchEdit | Dropped, verdict: Span | str = "") -> Line:
    return Line([Span(f"{edit.at.file}:{edit.at.line}", "place"), f"  {edit.what}"], verdict)


def _edit(number: int, edit: PatchEdit, reader: Reader) -> Item:
    verdict = Span(trial_words.verdict(edit), "same" if edit.keeps_behaviour else "unknown")
    gain = trial_words.own_gain(edit)
    own_diff = (
        [UnifiedDiff(edit.diff, f"edit-{number}.patch")] if edit.diff and reader.medium.can_fold else []
    )
    return Item(
        _head(edit, verdict), [Paragraph(f"It {gain}. {edit.why}" if gain else edit.why, "faint"), *own_diff]
    )


def _advice(step: Step, reader: Reader) -> Item:
    if not reader.medium.is_compact:
        return step_item(step)
    head = Line([Span(words.place(step.at), "place")], Span(plan_words.saving(step), "good"))
    return Item(head, [Paragraph(f"{step.advice} {plan_words.verdict(step)}", "faint")])


def _folded(heading: str, items: list[Item], is_open: bool = False) -> list[Block]:
    return [EmptyLine(), Fold(Line([Span(heading, "strong")]), [Items(items)], is_open)] if items else []


def fixed(result: Fixed, reader: Reader) -> Iterator[Block]:
    """Yield the blocks for the result of `fix`.

    A terminal gets the patch apart from these. `patch` reads indented diffs too, so no line here may look like
    one.
    """
    is_pull_request = reader.medium.is_posted
    yield Heading(trial_words.fix_headline(result), 1)
    if is_pull_request:
        yield Table([("", "Before", "After", ""), *trial_words.measurements(result)])
    facts = trial_words.for_reviewers(result) if is_pull_request else trial_words.fix_facts(result)
    yield Nested([*map(Paragraph, facts)], style="facts")
    if not is_pull_request and (sentence := trial_words.little_precompiled(result)):
        yield from (Paragraph(sentence), Command(WORKLOAD_COMMAND))
    yield from warnings(result.warnings, reader)
    if result.edits:
        yield from (
            EmptyLine(),
            Items([_edit(number, edit, reader) for number, edit in enumerate(result.edits, 1)], 1),
        )
    dropped = [Item(_head(each), [Paragraph(each.why, "faint")]) for each in result.dropped]
    yield from _folded("Tried and dropped", dropped, is_open=not result.edits)
    if not is_pull_request:
        yield from _folded(
            trial_words.advice_heading(result), [_advice(step, reader) for step in result.advice]
        )
    if result.patch and reader.medium.is_compact:
        yield EmptyLine()
    elif result.patch and not (is_pull_request and result.applied):  # a pull request then has it already
        is_open = reader.medium.can_fold and not any(edit.diff for edit in result.edits)
        yield Fold(Line(["The whole patch"]), [UnifiedDiff(result.patch)], is_open)


def healed(result: Healed, reader: Reader) -> Iterator[Block]:
    yield Heading(trial_words.heal_headline(result), 1)
    yield Nested([*map(Paragraph, trial_words.heal_facts(result))], style="facts")
    yield from warnings(result.warnings, reader)
    yield EmptyLine()
    if result.paid:
        yield Paragraph(trial_words.heal_lead(result))
        yield Command(trial_words.heal_command(result))
    yield Paragraph(trial_words.heal_again(result))
