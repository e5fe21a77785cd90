"""What a section is made of. A writer knows these, and nothing of Julia. All text is plain, for the writer to escape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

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
    "code",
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


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 2
    id: str = ""
    role: Role = "strong"


@dataclass(frozen=True)
class Paragraph:
    """It wraps, and is left out if it is empty. A `tag` goes before it."""

    text: str
    role: Role = ""
    tag: Span | None = None


@dataclass(frozen=True)
class Line:
    """A terminal cuts it to its width, and puts `right` at the far end."""

    parts: Sequence[Text]
    right: Text = ""
    role: Role = ""


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Source:
    """A line of somebody's code."""

    text: str


@dataclass(frozen=True)
class Command:
    """To be copied, so on a line of its own and never cut."""

    text: str


@dataclass(frozen=True)
class Pointer:
    """What is not shown, and after it the command that shows it, if there is one."""

    text: str
    command: str = ""
    role: Role = "faint"


@dataclass(frozen=True)
class Gap:
    """An empty line in a terminal."""


@dataclass(frozen=True)
class Nested:
    """Blocks that belong to the one before. A terminal indents them by so many spaces, and a page by its `style`."""

    blocks: Sequence["Block"]
    spaces: int = 0
    style: str = "nest"


@dataclass(frozen=True)
class Item:
    head: Line
    body: Sequence["Block"]
    id: str = ""


@dataclass(frozen=True)
class Items:
    """They are numbered from `first`, unless that is None."""

    items: Sequence[Item]
    first: int | None = None


@dataclass(frozen=True)
class Fold:
    """It opens where it can; a terminal shows all of it. A page draws a bar for its `share`, and a rule above a `is_row`."""

    head: Line
    body: Sequence["Block"]
    is_open: bool = False
    id: str = ""
    is_row: bool = False
    share: float | None = None


@dataclass(frozen=True)
class AsManyAsFit:
    """In a terminal, the first `least` of the parts and then those that there is room for. `rest` gets how many those are."""

    parts: Sequence[Sequence["Block"]]
    least: int
    most: int
    rest: Callable[[int], Sequence["Block"]]


@dataclass(frozen=True)
class Table:
    """The first row is its header. Only Markdown has tables."""

    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Patch:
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


@dataclass(frozen=True)
class Bars:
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


@dataclass(frozen=True)
class Timeline:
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
    | Gap
    | Nested
    | Items
    | Fold
    | AsManyAsFit
    | Table
    | Patch
    | Bars
    | Timeline
)


def as_span(text: Text) -> Span:
    return Span(text) if isinstance(text, str) else text
