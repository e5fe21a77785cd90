"""The blocks that a section is made of.

A writer knows these, and nothing of Julia. All text is plain, for the writer to escape.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

# A role says what some text is, and each writer shows it in its own way. The last three are verdicts, which a
# page shows as tags.
Role = Literal[
    "",
    "strong",
    "faint",
    "advice",
    "good",
    "bad",
    "title",
    "place",
    "file",
    "code",
    "call",
    "marked",
    "links",
    "same",
    "unknown",
    "differs",
]


class Span(NamedTuple):
    """Some text with a role. `link` leads to an id on the same page."""

    text: str
    role: Role = ""
    link: str = ""


Text = str | Span


class Heading(Struct, frozen=True):
    text: str
    level: Literal[1, 2] = 2
    id: str = ""
    role: Role = "strong"


class Paragraph(Struct, frozen=True):
    """A paragraph. It wraps, and is left out if it is empty. Its `tag` goes before it."""

    text: str
    role: Role = ""
    tag: Span | None = None


class Line(Struct, frozen=True):
    """One line. A terminal cuts it to its width unless it `is_whole`, and puts `right` at the far end."""

    parts: Sequence[Text]
    right: Text = ""
    role: Role = ""
    is_whole: bool = False


class Caution(Struct, frozen=True):
    text: str


class Source(Struct, frozen=True):
    """A line of somebody's code. Its `role` is "bad" if it is to go, and "good" if it is to be added."""

    text: str
    role: Role = "code"


class Command(Struct, frozen=True):
    """A command that the user may copy. It stands on a line of its own, and is never cut."""

    text: str


class Pointer(Struct, frozen=True):
    """A note of what is not shown, followed by the command that shows it, if there is one."""

    text: str
    command: str = ""
    role: Role = "faint"


class EmptyLine(Struct, frozen=True):
    """An empty line in a terminal."""


class Nested(Struct, frozen=True):
    """Blocks that belong to the block before them.

    A terminal indents them by `spaces`, and a page by their `style`.
    """

    blocks: Sequence["Block"]
    spaces: int = 0
    style: str = "nest"


class Item(Struct, frozen=True):
    head: Line
    body: Sequence["Block"]
    id: str = ""


class Items(Struct, frozen=True):
    """A list. Its items are numbered from `first`, unless that is None."""

    items: Sequence[Item]
    first: int | None = None


class Fold(Struct, frozen=True):
    """A head with a body that can be folded away. A terminal shows all of it."""

    head: Line
    body: Sequence["Block"]
    is_open: bool = False
    id: str = ""
    # Whether a page draws a rule above it.
    is_row: bool = False
    # The share of the whole for which a page draws a bar.
    share: float | None = None


class Node(Struct, frozen=True):
    """A row of a tree. Its `notes` stand under its head. Its `details` are folded away where that can be done."""

    head: Line
    notes: Sequence[Line] = ()
    details: Sequence[Line] = ()
    children: Sequence["Node"] = ()


class Tree(Struct, frozen=True):
    """A tree, with the lines of its `lead` above the nodes. Spaces in any of its lines keep their width."""

    lead: Sequence[Line]
    nodes: Sequence[Node]


class AsManyAsFit(Struct, frozen=True):
    """Parts of which a terminal shows the first `least`, and then as many as there is room for."""

    parts: Sequence[Sequence["Block"]]
    least: int
    most: int
    # This gets the number of parts that were shown, and gives the blocks that stand for the others.
    rest: Callable[[int], Sequence["Block"]]


class Table(Struct, frozen=True):
    """A table, whose first row is its header. Only Markdown has tables."""

    rows: Sequence[Sequence[str]]


class UnifiedDiff(Struct, frozen=True):
    """A unified diff. A page offers its exact bytes, as the file `name`."""

    text: str
    name: str = "snoopcollapse.patch"


class Bar(NamedTuple):
    """A share of a whole, with the bars that it opens into. `amount` is its `size` in words."""

    label: str
    size: float
    amount: str
    note: str
    parts: Sequence["Bar"]
    is_code: bool


class Bars(Struct, frozen=True):
    """Some bars that share a whole."""

    bars: Sequence[Bar]
    # The amount of the whole, in words.
    total: str
    # This makes a label fit a width.
    shorten: Callable[[str, int], str]
    # If this is given, the bars have the ids `id`-1, `id`-2 and so on.
    id: str = ""


class Period(NamedTuple):
    label: str
    start: float
    length: float
    amount: str
    is_marked: bool


class Timeline(Struct, frozen=True):
    """Some periods on a line of time, which only HTML draws. The `legend` says what is marked."""

    periods: Sequence[Period]
    legend: str


Block = (
    Heading
    | Paragraph
    | Line
    | Caution
    | Source
    | Command
    | Pointer
    | EmptyLine
    | Nested
    | Items
    | Fold
    | Tree
    | AsManyAsFit
    | Table
    | UnifiedDiff
    | Bars
    | Timeline
)


def as_span(text: Text) -> Span:
    return Span(text) if isinstance(text, str) else text
