"""Write SARIF 2.1.0, with findings on the lines of one package's own source."""

import json
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Place, Report
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.planner import with_plan
from snoopcollapse.files import version
from snoopcollapse.render import diff_words, plan_words, words
from snoopcollapse.text import inert, listing

# Each rule has a summary, a description and a text of help.
_RULES = {
    "weak-inference": (
        "A poorly inferred call lets another package's methods invalidate compiled code",
        "Julia compiled this call for an abstract argument. When a package that loads later adds a method which the call "
        "could match, Julia invalidates this code and all its callers, and users wait while it is recompiled.",
        "Give the argument a concrete type, with an assertion or where the value is stored. If it can be of any type, "
        "make the call with Base.invokelatest and assert its result. `snoopcollapse fix` tries such edits and measures them.",
    ),
    "costly-method": (
        "A method that its package may not need invalidates compiled code",
        "This method matches poorly inferred calls in code that is compiled already, so loading the package invalidates that code.",
        "If a more general method gives the same result, delete this one; otherwise narrow its signature. "
        "If it has to stay, the fix belongs in those calls, and `snoopcollapse report last --by upstream` lists them.",
    ),
    "dependency": (
        "A change of dependencies would keep compiled code valid",
        "The package barely uses a dependency that invalidates code, or a standard library invalidates its precompiled code.",
        "Do without the dependency, or import the standard library before your own code is precompiled.",
    ),
    "piracy": (
        "A pirating or overwriting method invalidates compiled code",
        "The package owns neither this function nor any of its argument types, or replaces an existing method. "
        "That changes what other packages' code does, and invalidates it.",
        "Move the method to a package that owns the function or a type, or narrow it to a type of your own. "
        "For a family of packages, list the others under treat_as_own in snoopcollapse.toml.",
    ),
}
_RULE_OF_SIDE = {"victim": "weak-inference", "cause": "costly-method", "dependency": "dependency"}


def report(data: Report, package: str, prefix: str = "", root: Path | None = None) -> str:
    results: list[dict[str, object]] = []
    if data.outlook.mine != (package,) and any(package == loaded.name for loaded in data.packages):
        data = with_plan(data, [package])
    for step in (step for step in data.plan if step.groups):  # a filter may have left it none
        for edit in (step, *step.also):
            is_foreign = edit.side == "cause" and remedies.FOR_METHODS[edit.remedy].is_foreign
            rule = "piracy" if is_foreign else _RULE_OF_SIDE[edit.side]
            others = listing([words.place(other.at) for other in (step, *step.also) if other is not edit], 6)
            saving = f"That{f', together with {others},' if others else ''} {plan_words.saving(step)}."
            results += _result(
                rule,
                "warning",
                f"{edit.about}. {edit.advice} {saving} {plan_words.verdict(step)}",
                edit.at,
                package,
                prefix,
                root,
            )
    return _log(results)


def diff(data: Diff, package: str, prefix: str = "", root: Path | None = None) -> str:
    results: list[dict[str, object]] = []
    for change in data.changes:
        for found in (finding for finding in change.findings if finding.status == "new"):
            rule = (
                "weak-inference"
                if found.kind == "call"
                else "piracy"
                if found.owner == "piracy"
                else "costly-method"
            )
            at, level = found.at, "error" if found.fails else "note"
            message = f"{change.title}: {found.lost:,} invalidated. {diff_words.about(found)}. {words.remedy(found.site, found.advice)}"
            results += _result(rule, level, message, at, package, prefix, root)
    return _log(results)


def _in_repository(path: str, root: Path | None) -> str:
    """Return a file's path in the repository. GitHub knows a file only by its real path, and not through a link."""
    if root is not None and (real := Path(os.path.realpath(root / path))).is_relative_to(root):
        return real.relative_to(root).as_posix()
    return posixpath.normpath(path)


def _result(
    rule: str, level: str, message: str, at: Place, package: str, prefix: str, root: Path | None
) -> Iterator[dict[str, object]]:
    if at.package != package or at.line <= 0 or at.file.startswith("@"):
        return
    # In a SARIF message, brackets make links and braces make placeholders.
    for mark, escaped in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        message = message.replace(mark, escaped)
    uri = quote(_in_repository(posixpath.join(prefix.replace("\\", "/").strip("/"), at.file), root))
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
    rules = [
        {
            "id": rule,
            "shortDescription": {"text": short},
            "fullDescription": {"text": full},
            "help": {"text": help_},
        }
        for rule, (short, full, help_) in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "snoopcollapse", "version": version(), "rules": rules}},
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"
