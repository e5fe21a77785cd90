"""SARIF 2.1.0: findings on the lines of one package's own source."""

import json
from collections.abc import Iterator
from urllib.parse import quote

from snoopcollapse.analysis import advice, remedies
from snoopcollapse.analysis.diff import Diff
from snoopcollapse.analysis.edits import blamed_line
from snoopcollapse.analysis.model import Place, Report
from snoopcollapse.analysis.plan import with_plan
from snoopcollapse.analysis.remedies.kinds import WeakCall
from snoopcollapse.files import version
from snoopcollapse.render import plan_words, words
from snoopcollapse.text import inert, listing

_RULES = {
    "weak-inference": "A poorly inferred call lets another package's methods invalidate compiled code",
    "costly-method": "A method that its package may not need invalidates compiled code",
    "piracy": "A pirating or overwriting method invalidates compiled code",
}


def report(data: Report, package: str, prefix: str = "") -> str:
    results: list[dict[str, object]] = []
    if data.outlook.mine != (package,) and any(package == loaded.name for loaded in data.packages):
        data = with_plan(data, [package])
    for step in (step for step in data.plan if step.groups):  # a filter may have left it none
        for edit in (step, *step.also):
            is_foreign = edit.remedy in ("piracy", "overwrite")
            rule = "weak-inference" if edit.side == "victim" else "piracy" if is_foreign else "costly-method"
            others = listing([words.place(other.at) for other in (step, *step.also) if other is not edit], 6)
            saving = f"That{f', together with {others},' if others else ''} {plan_words.saving(step)}."
            results += _result(
                rule, "warning", f"{edit.about}. {edit.advice} {saving}", edit.at, package, prefix
            )
    return _log(results)


def diff(data: Diff, package: str, prefix: str = "") -> str:
    results: list[dict[str, object]] = []
    for change in data.changes:
        for found in (finding for finding in change.findings if finding.status == "new"):
            rule = "piracy" if found.owner == "piracy" and found.site is None else "weak-inference"
            at, reason = (found.site and blamed_line(found.site, [package])) or (found.at, None)
            remedy = remedies.advice(WeakCall(found.call, found.site, reason)) if reason else found.advice
            message = (
                f"{change.title}: {found.lost:,} lost. {advice.about_call(found.call, found.site)}. {remedy}"
            )
            level = "error" if change.fails else "note"
            results += _result(rule, level, message, at, package, prefix)
    return _log(results)


def _result(
    rule: str, level: str, message: str, at: Place, package: str, prefix: str
) -> Iterator[dict[str, object]]:
    if at.package != package or at.line <= 0 or at.file.startswith("@"):
        return
    # In a SARIF message, brackets make links and braces make placeholders.
    for mark, escaped in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        message = message.replace(mark, escaped)
    uri = quote("/".join(filter(None, [prefix.strip("/"), at.file])))
    location = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": at.line},
    }
    yield {
        "ruleId": rule,
        "level": level,
        "message": {"text": inert(message)},
        "locations": [{"physicalLocation": location}],
    }


def _log(results: list[dict[str, object]]) -> str:
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "snoopcollapse", "version": version(), "rules": rules}},
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"
