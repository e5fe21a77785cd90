"""What `fix` and `heal` found, in a terminal."""

from snoopcollapse.render import plan_words, trial_words, words
from snoopcollapse.render.page import Page
from snoopcollapse.render.screen import INDENT
from snoopcollapse.trials.results import Fixed, Healed


def _heading(page: Page, headline: str, facts: list[str], warnings: tuple[str, ...]) -> None:
    page.paragraph(headline, "bold")
    for fact in facts:
        page.paragraph(fact)
    for warning in warnings:
        page.paragraph(f"Warning: {warning}", "yellow")


def fixed(page: Page, result: Fixed) -> None:
    """All but the patch. `patch` reads indented diffs too, so no line here may look like one."""
    _heading(page, trial_words.fix_headline(result), trial_words.fix_facts(result), result.warnings)
    page.lines += [[]] if result.edits else []
    for number, edit in enumerate(result.edits, 1):
        verdict = (trial_words.verdict(edit), "green" if edit.keeps_behaviour else "yellow")
        page.line(
            (f"{number:>2}  ", "bold"),
            (f"{edit.at.file}:{edit.at.line}", "bold cyan"),
            f"  {edit.what}",
            right=verdict,
        )
        gain = trial_words.own_gain(edit)
        page.paragraph(f"It {gain}. {edit.why}" if gain else edit.why, "dim", INDENT)
    if result.dropped:
        page.whole()
        page.whole((trial_words.dropped_heading(result), "bold"))
    for dropped in result.dropped:
        page.line(INDENT, (f"{dropped.at.file}:{dropped.at.line}", "cyan"), f"  {dropped.what}")
        page.paragraph(dropped.why, "dim", INDENT)
    if result.advice:
        page.whole()
        page.whole((trial_words.advice_heading(result), "bold"))
    for step in result.advice:
        page.line(INDENT, (words.place(step.at), "cyan"), right=(plan_words.saving(step), "green"))
        page.paragraph(f"{step.advice} {plan_words.verdict(step)}", "dim", INDENT)
    page.lines += [[]] if result.patch else []


def patch(page: Page, text: str) -> None:
    """For reading only: what a terminal would act on is spelled out."""
    for line in text.split("\n")[:-1]:
        page.whole(
            (line.removesuffix("\r").expandtabs(), {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], ""))
        )


def healed(page: Page, result: Healed) -> None:
    _heading(page, trial_words.heal_headline(result), trial_words.heal_facts(result), result.warnings)
    page.whole()
    if result.paid:
        page.whole(trial_words.heal_lead(result))
        page.whole(INDENT, (trial_words.heal_command(result), "cyan"))
    page.paragraph(trial_words.heal_again(result))
