"""Write blocks as the lines of a terminal."""

from collections.abc import Sequence

from snoopcollapse.render import blocks as b
from snoopcollapse.render.page import Page

INDENT = "    "
_BAR_WIDTH = 20
# Past this depth a tree stops moving right, and its rows give their depth.
_DEEPEST_INDENT = 16
STYLES: dict[b.Role, str] = {
    "strong": "bold",
    "faint": "dim",
    "advice": "yellow",
    "good": "green",
    "bad": "bold red",
    "title": "magenta",
    "place": "bold cyan",
    "file": "dim",
    "code": "italic",
    "call": "cyan",
    "marked": "bold yellow",
    "same": "green",
    "unknown": "yellow",
    "differs": "red",
}


def _styled(text: b.Text, role: b.Role = "") -> tuple[str, str]:
    span = b.as_span(text)
    return span.text, STYLES.get(span.role or role, "")


def write(page: Page, blocks: Sequence[b.Block], indent: str = "", last_line: int | None = None) -> None:
    """Write blocks to a page. An `AsManyAsFit` block is cut so that all the blocks end by the page's `last_line`."""
    for position, block in enumerate(blocks):
        if isinstance(block, b.AsManyAsFit):
            following = page.blank()
            write(following, blocks[position + 1 :], indent)
            _as_many_as_fit(page, block, indent, last_line and last_line - len(following.lines))
        else:
            _block(page, block, indent)


def _block(page: Page, block: b.Block, indent: str) -> None:
    match block:
        case b.Heading(text, role=role):
            page.paragraph(text, f"bold {STYLES.get(role, '')}", indent)
        case b.Paragraph(text, role, tag):
            page.paragraph(f"{tag.text}: {text}" if tag else text, _styled(tag or text, role)[1], indent)
        case b.Line():
            _line(page, block, indent)
        case b.Caution(text):
            page.paragraph(f"Warning: {text}", "yellow", indent)
        case b.Source(text, role):
            page.line(indent, _styled(text, role))
        case b.Command(text):
            page.whole(indent + INDENT, (text, "cyan"))
        case b.Pointer(text, command, role):
            page.whole(indent, _styled(text, role), (f": {command}" if command else "", "dim"))
        case b.EmptyLine():
            page.whole()
        case b.Nested(inner, spaces):
            write(page, inner, indent + " " * spaces)
        case b.Items(items, first):
            for number, each in enumerate(items, first or 0):
                item(page, each, INDENT if first is None else f"{number:>2}  ")
        case b.Fold(head, body, is_row=is_row):
            _line(page, head, indent)
            write(page, body, indent + INDENT * is_row)
        case b.UnifiedDiff(text):
            # This is only for reading, so the characters that a terminal would act on are spelled out.
            for line in text.split("\n")[:-1]:
                style = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")
                page.whole((line.removesuffix("\r").expandtabs(), style))
        case b.Bars():
            _bars(page, block)
        case b.Tree():
            _tree(page, block, indent)


def _line(page: Page, line: b.Line, lead: str, style: str = "bold") -> None:
    parts, right = [_styled(part, line.role) for part in line.parts], _styled(line.right)
    if line.is_whole:
        page.whole((lead, style), *parts, (right[0] and f"  {right[0]}", right[1]))
    else:
        page.line((lead, style), *parts, right=right)


def _tree(page: Page, tree: b.Tree, indent: str) -> None:
    for line in tree.lead:
        _line(page, line, indent)
    guides: list[str] = []
    pending = [(node, 0, True) for node in reversed(tree.nodes)]
    while pending:  # a chain can be too deep for recursion
        node, depth, is_last = pending.pop()
        del guides[depth:]
        margin = (
            indent + "".join(guides[:_DEEPEST_INDENT]) + (f"[{depth}] " if depth > _DEEPEST_INDENT else "")
        )
        _line(page, node.head, margin + (("└─ " if is_last else "├─ ") if depth else ""), "dim")
        guides.append(("   " if is_last else "│  ") if depth else "")
        for line in (*node.notes, *node.details):
            _line(page, line, margin + guides[-1] + ("│  " if node.children else "   "), "dim")
        pending += [(child, depth + 1, at == 0) for at, child in enumerate(reversed(node.children))]


def item(page: Page, each: b.Item, lead: str) -> None:
    _line(page, each.head, lead)
    write(page, each.body, INDENT)


def _as_many_as_fit(page: Page, block: b.AsManyAsFit, indent: str, last_line: int | None) -> None:
    for shown, part in enumerate(block.parts):
        lines = page.blank()
        write(lines, part, indent)
        fits = last_line is None or (shown < block.most and len(page.lines) + len(lines.lines) < last_line)
        if shown >= block.least and not fits:
            return write(page, block.rest(shown), indent)
        page.lines += lines.lines
    return None


def _bars(page: Page, block: b.Bars) -> None:
    total = sum(bar.size for bar in block.bars)

    def note(bar: b.Bar) -> tuple[str, str]:
        return f"  {bar.note}" if bar.note else "", "yellow"

    def parts(bar: b.Bar, depth: int) -> None:
        for part in bar.parts:
            lead = f"{part.amount:>{10 + 4 * depth}}  "
            label = block.shorten(part.label, max(page.width - len(lead), 24))
            if len(lead) + len(label) + len(part.note) + 2 <= page.width:
                page.line((lead, "dim"), label, note(part))
            else:
                page.line((lead, "dim"), label)
                page.paragraph(part.note, "yellow", " " * len(lead))
            parts(part, depth + 1)

    for bar in block.bars:
        drawn = "█" * round(_BAR_WIDTH * bar.size / total) if total and page.width >= 80 else ""
        page.line((f"{bar.amount:>10}  ", "bold"), bar.label, note(bar), right=(drawn, "red"))
        parts(bar, 1)
