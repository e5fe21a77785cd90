"""What a section is made of. A writer knows these, and nothing of Julia. All text is plain, for the writer to escape."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

# What some text is, which each writer shows in its own way. The last three are verdicts, which a page shows as tags.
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
    """`link` leads to an id on the same page."""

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
    """It wraps, and is left out if it is empty. A `tag` goes before it."""

    text: str
    role: Role = ""
    tag: Span | None = None


class Line(Struct, frozen=True):
    """A terminal cuts it to its width unless it `is_whole`, and puts `right` at the far end."""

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
    """To be copied, so on a line of its own and never cut."""

    text: str


class Pointer(Struct, frozen=True):
    """What is not shown, and after it the command that shows it, if there is one."""

    text: str
    command: str = ""
    role: Role = "faint"


class EmptyLine(Struct, frozen=True):
    """An empty line in a terminal."""


class Nested(Struct, frozen=True):
    """Blocks that belong to the one before. A terminal indents them by so many spaces, and a page by its `style`."""

    blocks: Sequence["Block"]
    spaces: int = 0
    style: str = "nest"


class Item(Struct, frozen=True):
    head: Line
    body: Sequence["Block"]
    id: str = ""


class Items(Struct, frozen=True):
    """They are numbered from `first`, unless that is None."""

    items: Sequence[Item]
    first: int | None = None


class Fold(Struct, frozen=True):
    """It opens where it can; a terminal shows all of it. A page draws a bar for its `share`, and a rule above a `is_row`."""

    head: Line
    body: Sequence["Block"]
    is_open: bool = False
    id: str = ""
    is_row: bool = False
    share: float | None = None


class Node(Struct, frozen=True):
    """A row of a tree. Its `notes` stand under its head. Its `details` are folded away where that can be done."""

    head: Line
    notes: Sequence[Line] = ()
    details: Sequence[Line] = ()
    children: Sequence["Node"] = ()


class Tree(Struct, frozen=True):
    """The lines of the `lead`, and then the nodes. Spaces in any of these lines keep their width."""

    lead: Sequence[Line]
    nodes: Sequence[Node]


class AsManyAsFit(Struct, frozen=True):
    """In a terminal, the first `least` of the parts and then those that there is room for. `rest` gets how many those are."""

    parts: Sequence[Sequence["Block"]]
    least: int
    most: int
    rest: Callable[[int], Sequence["Block"]]


class Table(Struct, frozen=True):
    """The first row is its header. Only Markdown has tables."""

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
    """`total` is the amount of all. `shorten` makes a label fit a width. Their ids, if any, are `id`-1 and so on."""

    bars: Sequence[Bar]
    total: str
    shorten: Callable[[str, int], str]
    id: str = ""


class Period(NamedTuple):
    label: str
    start: float
    length: float
    amount: str
    is_marked: bool


class Timeline(Struct, frozen=True):
    """Only HTML draws it. The `legend` says what is marked."""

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
