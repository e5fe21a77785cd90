"""Write the lines of a tree's row. Every view takes its lines from here."""

import re
from collections.abc import Iterator

from snoopcollapse.analysis.model import Report
from snoopcollapse.analysis.names import called_function, function_label, plain, shorten
from snoopcollapse.analysis.patterns.of_report import of_instances
from snoopcollapse.analysis.plan import advice
from snoopcollapse.analysis.trees.call_lines import CallLine
from snoopcollapse.analysis.trees.fold import Branch
from snoopcollapse.analysis.trees.rows import Row
from snoopcollapse.render import pattern_lines, words
from snoopcollapse.render.blocks import Line, Span, Text
from snoopcollapse.text import commonest, listing, plural

# This many of the lines at which a method makes a call stand under its row.
_LINES_NOTED = 2
# A row with at least this many specializations says what they differ in.
_MANY = 4


def _name(report: Report, branch: Branch) -> str:
    if branch.method is None:
        return called_function(report.instances[branch.instances[0]].signature)
    return function_label(report.methods[branch.method].name)


def label(report: Report, row: Row, width: int) -> str:
    """Return the row's name, without its place and its count."""
    if row.kind == "call":
        edge, others = row.edges[0], len({edge.call for edge in row.edges}) - 1
        more = f" and {others:,} like it" if others else ""
        return (
            shorten(edge.call, max(width - len(more), 24)) + more
            if edge.call
            else "no call that Julia logged"
        )
    first, homes = (
        row.branches[0],
        [report.methods[b.method].package for b in row.branches if b.method is not None],
    )
    if row.kind == "inside":
        count = plural(len({branch.method for branch in row.branches}), "method")
        return f"those {count} of {listing(commonest(homes), 2, 'other')}, one by one"
    if row.kind == "run":
        names = [*dict.fromkeys(_name(report, branch) for branch in row.branches)]
        lead = f"through {listing(commonest(homes), 2, 'other')}: "
        shorter = (lead + listing(names, most) for most in range(6, 1, -1))
        return next((text for text in shorter if len(text) <= width), lead + listing(names, 2))
    signature, name = report.instances[first.instances[0]].signature, _name(report, first)
    if first.method is None:
        return shorten(signature, width)
    if len(first.instances) > 1:
        return f"{name} ×{len(first.instances):,}" if report.summary.exact else name
    is_as_written = name == report.methods[first.method].name and not signature.startswith("Core.kwcall(")
    return shorten(signature, width) if is_as_written else name


def head(report: Report, row: Row, width: int) -> Line:
    count = Span(f"{row.lost:,}" if row.lost else "", "faint")
    if row.kind == "call":
        kind = row.edges[0].kind
        before, after = {
            "binding": ("Changes the global ", ", read by"),
            "unknown": ("Invalidated through ", ":"),
        }.get(kind, ("Matches ", ", called by"))
        return Line([before, Span(label(report, row, width - len(before + after) - 8), "call"), after], count)
    at = row.lines[0].at if row.kind == "method" and row.lines else None
    place = f"  {words.place(at)}" if at else ""
    name = label(report, row, max(width - len(place) - 8, 24))
    return Line([Span(name, "code" if row.kind == "method" else "faint"), Span(place, "file")], count)


def _source(line: CallLine, with_place: bool, is_whole: bool = False) -> Line:
    """Return the text of a call's line, with the variable marked that makes the call abstract."""
    text, site = words.source(line.at), line.site
    reason = site.reason if site else None
    is_variable = reason and re.fullmatch(r"[^\W\d][\w!]*", reason.subject)
    texts = re.split(rf"(?<![\w!])({reason.subject})(?![\w!])", text) if reason and is_variable else [text]
    parts: list[Text] = [Span(f"{words.short_place(line.at.file, line.at.line)}  " * with_place, "file")]
    parts += [Span(part, "marked" if at % 2 else "code") for at, part in enumerate(texts)]
    if reason and len(texts) > 1:
        note = f"{reason.subject} is {shorten(plain(reason.type), 24)}"
    elif site and site.inferred is not None:
        note = f"{advice.which_argument(site)} is {shorten(plain(site.inferred), 24)}"
    else:
        note = " ".join(f"or line {other}" for other in line.others[:2])
    return Line(parts, Span(note, "advice" if site else "faint"), is_whole=is_whole)


def sources(row: Row, most: int | None = None, is_whole: bool = False) -> Iterator[Line]:
    for position, line in enumerate(row.lines[:most] if row.kind == "method" else ()):
        if line.known and (line.at.source or position):
            yield _source(line, position > 0, is_whole)


def notes(report: Report, row: Row) -> list[Line]:
    """Return the lines under a row that is one to look at: its source, and what its specializations differ in."""
    if not row.is_first:
        return []
    many = (
        row.branches[0].instances if len(row.branches[0].instances) >= _MANY and report.summary.exact else []
    )
    differences = pattern_lines.differences(of_instances(report, many)) if row.is_editable else ""
    return [*sources(row, _LINES_NOTED), *([Line([differences], role="faint")] if differences else [])]


def _why_abstract(report: Report, row: Row) -> Iterator[Line]:
    for line in row.lines if row.kind == "method" else ():
        if (site := line.site) and site.inferred is not None:
            yield Line([advice.about_call(site.call or "", site, 10_000)], is_whole=True)
            yield Line(
                [words.remedy(site, advice.for_site(site, site.call or ""))], role="advice", is_whole=True
            )
        elif not line.known and row.is_first and report.summary.exact:
            yield Line([advice.without_line(report.run)], role="faint", is_whole=True)


def specializations(report: Report, row: Row, width: int) -> Iterator[Line]:
    """Yield all the signatures of a row, as patterns."""
    if row.kind == "call":
        yield from (
            Line([Span(call, "call")], is_whole=True) for call in dict.fromkeys(e.call for e in row.edges)
        )
    for branch in row.branches if row.kind == "method" else ():
        compiled = [index for index in branch.instances if report.instances[index].lost]
        yield from pattern_lines.whole(of_instances(report, compiled), width)
        if seconds := sum(report.instances[index].recompile_seconds or 0 for index in compiled):
            yield Line([f"Recompiled by the workload in {words.seconds(seconds)}"], role="advice")
        if others := [index for index in branch.instances if not report.instances[index].lost]:
            yield Line(["Inferred on the way, and never compiled:"], role="faint")
            yield from pattern_lines.whole(of_instances(report, others), width)


def details(report: Report, row: Row, width: int) -> list[Line]:
    """Return all that there is to say of a row, beyond its head and its notes."""
    unnoted = [*sources(row, is_whole=True)][len([*sources(row, _LINES_NOTED)]) * row.is_first :]
    is_repeated = (
        row.kind == "method" and not row.lost and any(report.instances[i].lost for i in row.instances)
    )
    repeated = [Line(["This code is counted elsewhere in the tree."], role="faint")] * is_repeated
    return [*unnoted, *_why_abstract(report, row), *repeated, *specializations(report, row, width)]
