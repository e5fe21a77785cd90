"""SARIF 2.1.0: findings on the lines of one package's own source."""

import json
from collections.abc import Iterator
from urllib.parse import quote

from snoopcollapse.analysis.diff import Diff
from snoopcollapse.analysis.model import Place, Report, Site
from snoopcollapse.files import version
from snoopcollapse.render import words
from snoopcollapse.text import inert

_RULES = {
    "weak-inference": "A poorly inferred call lets another package's methods invalidate compiled code",
    "piracy": "A pirating or overwriting method invalidates compiled code",
}


def report(data: Report, package: str, prefix: str = "") -> str:
    results: list[dict[str, object]] = []
    for fix in data.fixes:
        rule = "weak-inference" if fix.kind in ("call", "method") else "piracy"
        message = (
            f"{words.argument(fix.call, fix.site)}. {fix.advice} A fix saves at most {fix.saves_at_most:,}."
        )
        results += _result(rule, "warning", message, _candidates(fix.at, fix.site), package, prefix)
    return _log(results)


def diff(data: Diff, package: str, prefix: str = "") -> str:
    results: list[dict[str, object]] = []
    for change in data.changes:
        for found in (finding for finding in change.findings if finding.status == "new"):
            rule = "piracy" if found.owner == "piracy" and found.site is None else "weak-inference"
            message = f"{change.title}: {found.lost:,} lost. {words.argument(found.call, found.site)}. {found.advice}"
            level = "error" if change.fails else "note"
            results += _result(rule, level, message, _candidates(found.at, found.site), package, prefix)
    return _log(results)


def _candidates(at: Place, site: Site | None) -> list[Place]:
    """A call in Base goes on the package's line that fed it the abstract value."""
    return [at, site.origin.at] if site and site.origin and site.origin.at else [at]


def _result(
    rule: str, level: str, message: str, places: list[Place], package: str, prefix: str
) -> Iterator[dict[str, object]]:
    at = next(
        (at for at in places if at.package == package and at.line > 0 and not at.file.startswith("@")), None
    )
    if at is None:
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
