"""Show a step's lines as they are and as they should be. The edit is the remedy's own, which `fix` makes too."""

import textwrap
from collections.abc import Iterable

from snoopcollapse.analysis.model import ChangedLines, Edit, Report
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.options import Case
from snoopcollapse.analysis.plan.remedies.kinds import AddedMethod, WeakCall
from snoopcollapse.analysis.rewrite.deleting import without_name
from snoopcollapse.analysis.rewrite.source import Code, MethodTarget
from snoopcollapse.analysis.rewrite.splices import Splice, edited
from snoopcollapse.capture.facts import Facts, Syntax
from snoopcollapse.capture.schema import Excerpt

# Edits are written for this Julia and later ones, since a capture does not have the package's own bound.
_OLDEST_JULIA = (1, 10)


def _code_of(package: str, excerpts: Iterable[Excerpt]) -> Code:
    """Rebuild a package's code from the capture's excerpts.

    Empty lines fill the gaps, so that every byte keeps its offset.
    """
    contents: dict[str, bytearray] = {}
    nodes: dict[str, list[Syntax]] = {}
    for excerpt in excerpts:
        content, text = contents.setdefault(excerpt.file, bytearray()), excerpt.text.encode(errors="replace")
        content += b"\n" * (excerpt.start - len(content))
        content[excerpt.start : excerpt.start + len(text)] = text
        nodes.setdefault(excerpt.file, []).extend(excerpt.nodes)
    trees = {
        file: Syntax(
            "toplevel", 0, len(contents[file]), 1, 0, sorted(found, key=lambda node: (node.start, -node.end))
        )
        for file, found in nodes.items()
    }
    return Code(
        package, {file: bytes(text) for file, text in contents.items()}, Facts(trees, []), _OLDEST_JULIA
    )


def _lines(text: bytes) -> tuple[str, ...]:
    return tuple(textwrap.dedent(text.decode(errors="replace")).strip().splitlines())


def _changed_lines(code: Code, splices: tuple[Splice, ...]) -> ChangedLines | None:
    """Return the lines before and after the splices, or None unless the splices are close together in one file."""
    if len({splice.file for splice in splices}) != 1:
        return None
    file, content = splices[0].file, code.trees[splices[0].file].content
    start = content.rfind(b"\n", 0, min(splice.start for splice in splices)) + 1
    end = content.find(b"\n", max(max(s.end - 1, s.start) for s in splices)) + 1 or len(content)
    after = edited({file: content}, splices)[file]
    before = content[start:end]
    return (
        None
        if b"\n\n" in before
        else ChangedLines(_lines(before), _lines(after[start : end + len(after) - len(content)]))
    )


class Changes:
    def __init__(self, report: Report) -> None:
        self._report, self._codes = report, dict[str, Code]()

    def of(self, edit: Edit, case: Case) -> ChangedLines | None:
        if case is None or edit.remedy == remedies.INSPECT:
            return edit.change
        package = edit.at.package
        if package not in self._codes:
            self._codes[package] = _code_of(
                package, (each for each in self._report.excerpts if each.package == package)
            )
        code = self._codes[package]
        if isinstance(case, AddedMethod) and remedies.FOR_METHODS[edit.remedy].deletes:
            return _deletion(code, case)
        splices = _of_call(code, edit, case) if isinstance(case, WeakCall) else _of_method(code, edit, case)
        return _changed_lines(code, splices) if splices else None


def _deletion(code: Code, case: AddedMethod) -> ChangedLines | None:
    cause = case.cause
    if cause.name_source:
        splices = without_name(code, cause)
        return _changed_lines(code, splices) if splices else None
    if not cause.source or case.count > 1 or case.is_generated:
        return None
    definition = code.exactly(cause)
    return ChangedLines(
        _lines((definition.indent + definition.text).encode()) if definition else (f"{cause.source} …",), ()
    )


def _of_call(code: Code, edit: Edit, case: WeakCall) -> tuple[Splice, ...]:
    target = case.site and code.call_target(case.site)
    rewrites = remedies.FOR_CALLS[edit.remedy].rewrites(target) if target else ()
    return next((rewrite.splices for rewrite in rewrites), ())


def _of_method(code: Code, edit: Edit, case: AddedMethod) -> tuple[Splice, ...]:
    if (definition := code.exactly(case.cause)) is None:
        return ()
    rewrites = remedies.FOR_METHODS[edit.remedy].rewrites(
        MethodTarget(code, case.cause, definition, case.count)
    )
    return next((rewrite.splices for rewrite in rewrites), ())
