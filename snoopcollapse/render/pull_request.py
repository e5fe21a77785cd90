"""What `fix` found, as the text of a pull request."""

import re

from snoopcollapse.render import trial_words
from snoopcollapse.render.markdown import code, text
from snoopcollapse.text import inert
from snoopcollapse.trials.results import Fixed, PatchEdit


def _table(result: Fixed) -> str:
    rows = [f"| {' | '.join(map(text, row))} |" for row in trial_words.measurements(result)]
    return "\n".join(["| | Before | After | |", "|---|--:|--:|--:|", *rows]) if rows else ""


def _edit(edit: PatchEdit) -> str:
    notes = ", ".join(filter(None, [trial_words.own_gain(edit), trial_words.verdict(edit)]))
    return f"1. {code(f'{edit.at.file}:{edit.at.line}')} {text(edit.what)} ({text(notes)})<br>{text(edit.why, 1000)}"


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _patch(patch: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", patch)), default=0))
    shown = re.sub(r"[^\t\r\n]+", lambda part: inert(part[0]), patch)
    return _folded("The patch", f"{fence}diff\n{shown}{fence}")


def render(result: Fixed) -> str:
    """A patch that was not applied comes along, since it would be lost otherwise."""
    dropped = "\n".join(
        f"- {code(f'{each.at.file}:{each.at.line}')} {text(each.what)}: {text(each.why, 1000)}"
        for each in result.dropped
    )
    blocks = [
        f"### {text(trial_words.fix_headline(result))}",
        _table(result),
        *(text(fact, 1000) for fact in trial_words.for_reviewers(result)),
        *(f"> **Warning:** {text(warning, 1000)}" for warning in result.warnings),
        "\n".join(map(_edit, result.edits)),
        _folded(trial_words.dropped_heading(result), dropped) if dropped and result.edits else dropped,
        _patch(result.patch) if result.patch and not result.applied else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
