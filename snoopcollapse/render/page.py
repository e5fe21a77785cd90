"""Lines of styled text for a terminal.

Whatever is added here has its control characters escaped, and is made to fit.
"""

import re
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
# A first screen that goes to a file or a pipe has this many lines.
PIPED_HEIGHT = 40

_PLACE = re.compile(r"([^\s:]*/)?([^\s/:]+\.\w+:\d+)")
_LEAST_AFTER_A_PLACE = 20
_Styled = list[tuple[str, str]]


def _width(line: _Styled) -> int:
    return sum(cell_len(text) for text, _ in line)


@dataclass
class Page:
    width: int = 100
    ascii_only: bool = False
    height: int = PIPED_HEIGHT
    lines: list[list[tuple[str, str]]] = field(default_factory=list)

    def blank(self) -> "Page":
        return Page(self.width, self.ascii_only, self.height)

    @property
    def rows(self) -> int:
        """How many rows of a terminal the lines fill, with those that wrap."""
        return sum(max(-(-_width(line) // self.width), 1) for line in self.lines)

    def clean(self, text: str) -> str:
        text = inert(text)
        return (
            text.translate(_ASCII).encode("ascii", "backslashreplace").decode() if self.ascii_only else text
        )

    def whole(self, *parts: Part) -> None:
        """Add a line that is never cut, such as a command to copy or a full signature."""
        pairs = [(part, "") if isinstance(part, str) else part for part in parts]
        self.lines.append([(self.clean(text), style) for text, style in pairs if text])

    def line(self, *parts: Part, right: Part = "") -> None:
        """Add a line that is cut to the width, with `right` at its far end."""
        self.whole(right)
        tail = self.lines.pop()
        self.whole(*parts)
        room = max(self.width - sum(cell_len(text) + 2 for text, _ in tail), 8)
        line = self.lines[-1] = self._cut(self.lines[-1], room)
        if tail:
            line += [(" " * max(room + 2 - _width(line), 2), ""), *tail]

    def _cut(self, line: _Styled, room: int) -> _Styled:
        """Cut a line to fit.

        A file with a line number loses at most its folders, and only once the text after it is short.
        """
        places = [at for at, (text, _) in enumerate(line) if _PLACE.fullmatch(text.strip())]
        others = [at for at in range(len(line)) if at not in places]
        if places and room - _width(line[: places[-1] + 1]) >= _LEAST_AFTER_A_PLACE:
            others = [at for at in others if at > places[-1]]
        elif _width(line) > room:
            for at in places:
                line[at] = _PLACE.sub(r"\2", line[at][0]), line[at][1]
        mark = self.clean("…")
        while others and (excess := _width(line) - room) > 0:
            text, style = line[at := others.pop()]
            kept = set_cell_size(text, max(cell_len(text) - excess - len(mark), 0)).rstrip()
            # Half of a line's number would be another line.
            ends = (
                found.start() for found in _PLACE.finditer(text) if found.start(2) < len(kept) < found.end()
            )
            kept = kept[: next(ends, None)]
            line[at] = kept + mark if kept.strip() or cell_len(text) - excess >= len(mark) else "", style
        return line

    def paragraph(self, text: str, style: str = "", indent: str = "") -> None:
        for row in textwrap.wrap(self.clean(text), max(self.width - len(indent), 20), break_on_hyphens=False):
            self.whole(indent, (row, style))

    def text(self) -> str:
        return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in self.lines)

    def coloured(self) -> str:
        from rich.console import Console
        from rich.text import Text

        console = Console(highlight=False, force_terminal=True)
        with console.capture() as captured:
            console.print(Text("\n").join(Text.assemble(*line) for line in self.lines), soft_wrap=True)
        return captured.get()
