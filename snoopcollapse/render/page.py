"""Lines of styled text for a terminal. Whatever is added here is made inert and made to fit."""

import textwrap
from dataclasses import dataclass, field

from rich.cells import cell_len, set_cell_size

from snoopcollapse.text import inert

Part = str | tuple[str, str]

_ASCII = str.maketrans(
    {
        "├": "|",
        "│": "|",
        "└": "`",
        "─": "-",
        "…": "...",
        "×": "x",
        "·": "|",
        "→": "->",
        "≤": "<=",
        "⋮": ":",
        "█": "#",
    }
)


@dataclass
class Page:
    width: int = 100
    ascii_only: bool = False
    lines: list[list[tuple[str, str]]] = field(default_factory=list)

    def blank(self) -> "Page":
        return Page(self.width, self.ascii_only)

    def clean(self, text: str) -> str:
        text = inert(text)
        return (
            text.translate(_ASCII).encode("ascii", "backslashreplace").decode() if self.ascii_only else text
        )

    def whole(self, *parts: Part) -> None:
        """A line that is never cut: a command to copy, or a full signature."""
        pairs = [(part, "") if isinstance(part, str) else part for part in parts]
        self.lines.append([(self.clean(text), style) for text, style in pairs if text])

    def line(self, *parts: Part, right: Part = "") -> None:
        """A line cut to the width, with `right` at its far end."""
        self.whole(right)
        tail = self.lines.pop()
        self.whole(*parts)
        line = self.lines[-1]
        room = max(self.width - sum(cell_len(text) + 2 for text, _ in tail), 8)
        if sum(cell_len(text) for text, _ in line) > room:
            mark = self.clean("…")
            left = room - len(mark)
            for position, (text, style) in enumerate(line):
                if cell_len(text) > left:
                    line[position:] = [(set_cell_size(text, left) + mark, style)]
                    break
                left -= cell_len(text)
        if tail:
            line += [(" " * (room + 2 - sum(cell_len(text) for text, _ in line)), ""), *tail]

    def paragraph(self, text: str, style: str = "", indent: str = "") -> None:
        for row in textwrap.wrap(self.clean(text), max(self.width - len(indent), 20), break_on_hyphens=False):
            self.whole(indent, (row, style))

    def text(self) -> str:
        return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in self.lines)

    def print(self) -> None:
        from rich.console import Console
        from rich.text import Text

        console = Console(highlight=False)
        for line in self.lines:
            console.print(Text.assemble(*line), soft_wrap=True)
