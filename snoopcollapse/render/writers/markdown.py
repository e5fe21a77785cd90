"""Write blocks as GitHub's Markdown, in which no text can become markup or mention anybody."""

import re
from collections.abc import Iterator, Sequence

from snoopcollapse.render import blocks as b
from snoopcollapse.render.page import Page
from snoopcollapse.render.writers import terminal
from snoopcollapse.text import inert

_LONGEST, _LONGEST_PARAGRAPH = 400, 2000


def _clip(text: str, most: int = _LONGEST) -> str:
    return inert(text if len(text) <= most else text[:most] + "…")


# This matches what a sentence has in backticks, and the name of a macro.
_CODE = re.compile(r"(?<![^\s(])`(?!\s)([^`]+)(?<!\s)`(?![^\s.,;:)'])|((?<![\w.])(?:\w+\.)*@\w+)")


def text(words: str, most: int = _LONGEST) -> str:
    """Escape text for a paragraph, a table or HTML.

    Code is marked as code so that it can be copied, since GitHub links nothing there.
    """
    parts = _CODE.split(_clip(words, most))
    return "".join(
        f"<code>{_escaped(part)}</code>" if at % 3 else _escaped(_unlinked(part))
        for at, part in enumerate(parts)
        if part
    )


def _unlinked(words: str) -> str:
    """Keep GitHub from making links. It links @ and # after decoding, so a space of no width goes after each."""
    return re.sub(r"([@#]|:(?=//)|(?<=www)\.|(?<=GH)-)", "\\1\u200b", words)


def _escaped(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&!$]|^[-+=#]", lambda mark: f"&#{ord(mark[0])};", words)


def _fence(source: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", source)), default=0))


def code(source: str) -> str:
    """Write a code span, in which GitHub links nothing. It is not safe in a table."""
    source = _clip(source)
    fence = _fence(source, 1)
    return f"{fence} {source} {fence}" if "`" in source else f"`{source}`" if source.strip() else ""


def details(summary: str, body: str, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{summary}</summary>\n\n{body}\n\n</details>"


def parts(blocks: Sequence[b.Block]) -> list[str]:
    """Write blocks as parts, which the caller sets apart by empty lines."""
    return [part for block in blocks for part in _parts(block) if part]


def _parts(block: b.Block) -> Iterator[str]:
    match block:
        case b.Heading(words, level):
            yield f"### {text(words)}" if level == 1 else f"**{text(words)}**"
        case b.Paragraph(words, role, tag):
            safe = text(f"{tag.text}: {words}" if tag else words, _LONGEST_PARAGRAPH)
            yield f"**{safe}**" if safe and role == "bad" else safe
        case b.Line():
            yield _line(block)
        case b.Caution(words):
            yield f"> **Warning:** {text(words, _LONGEST_PARAGRAPH)}"
        case b.Source(source) | b.Command(source):
            yield code(source)
        case b.Pointer(words, command):
            yield text(words) + (f": {code(command)}" if command else "")
        case b.Nested(inner):
            yield from parts(inner)
        case b.AsManyAsFit(every):
            yield from parts([each for part in every for each in part])
        case b.Items(items, first):
            mark = "-" if first is None else "1."
            yield "\n".join(f"{mark} {'<br>'.join([_line(each.head), *parts(each.body)])}" for each in items)
        case b.Fold(head, body, is_open):
            yield details(_line(head, True), "\n\n".join(parts(body)), is_open)
        case b.Table(rows):
            header, *rest = (f"| {' | '.join(text(cell, 200) for cell in row)} |" for row in rows)
            yield "\n".join([header, "|---" * len(rows[0]) + "|", *rest]) if rest else ""
        case b.UnifiedDiff(patch):
            fence, shown = _fence(patch, 3), re.sub(r"[^\t\r\n]+", lambda part: inert(part[0]), patch)
            yield f"{fence}diff\n{shown}{fence}"
        case b.Tree():
            page = Page()
            terminal.write(page, [block])
            fence = _fence(drawn := page.text(), 3)
            yield f"{fence}text\n{drawn}{fence}" if drawn else ""
        case b.Bars(bars):
            yield "\n".join(line for bar in bars for line in _bar(bar, 0))


def _line(line: b.Line, is_summary: bool = False) -> str:
    """Write a line. In the summary of a fold it has no code spans, since GitHub reads no Markdown there."""
    spans = map(b.as_span, line.parts)
    start = "".join(
        code(span.text) if span.role in ("place", "code") and not is_summary else text(span.text)
        for span in spans
    )
    right = b.as_span(line.right).text
    return start.strip() + (f" ({text(right)})" if right else "")


def _bar(bar: b.Bar, depth: int) -> Iterator[str]:
    label = code(bar.label) if bar.is_code else text(bar.label)
    yield f"{'  ' * depth}- {bar.amount}: {label}" + (f" ({text(bar.note)})" if bar.note else "")
    for part in bar.parts:
        yield from _bar(part, depth + 1)
