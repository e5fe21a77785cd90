"""The base of the objects that display themselves, as HTML in a notebook and as text anywhere else."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Self, TypeVar

from snoopcollapse.api.settings import expect
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.medium import NOTEBOOK, TERMINAL
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.writers.terminal import write

Build = Callable[[Reader], Iterable[Block]]

_Item = TypeVar("_Item")
_ITEMS_SHOWN, _LONGEST_ITEM = 10, 600


def page_of(width: int) -> Page:
    expect(Integral, "a whole number", width=width)
    return Page(width)


class Displayed:
    """An object that shows as HTML in a notebook, and as text anywhere else."""

    def _summary_text(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str | None:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._summary_text().rstrip("\n")


def as_text(build: Build, width: int = 100, everything: bool = False) -> str:
    page = page_of(width)
    write(page, [*build(Reader(TERMINAL, everything=everything, width=page.width))])
    return page.text()


def as_html(build: Build) -> str:
    from snoopcollapse.render import html

    return html.fragment(build(Reader(NOTEBOOK)))


class Text(Displayed, str):
    """A string that displays as it would be printed, and as HTML in a notebook."""

    _build: Build

    @classmethod
    def of(cls, build: Build, width: int, everything: bool) -> Self:
        text = cls(as_text(build, width, everything))
        text._build = build
        return text

    def _summary_text(self) -> str:
        return str.__str__(self)

    def _repr_html_(self) -> str:
        return as_html(self._build)

    def __str__(self) -> str:
        return str.__str__(self)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def _first_items(items: list[_Item] | tuple[_Item, ...]) -> str:
    texts = [repr(item) for item in items[:_ITEMS_SHOWN]]
    lines = [text if len(text) <= _LONGEST_ITEM else text[:_LONGEST_ITEM] + "…" for text in texts]
    return ",\n ".join([*lines, *[f"… {len(items) - _ITEMS_SHOWN:,} more"] * (len(items) > _ITEMS_SHOWN)])


class LongList(list[_Item]):
    """A list that displays only its first items."""

    def __repr__(self) -> str:
        return f"[{_first_items(self)}]"


class LongTuple(tuple[_Item, ...]):
    """A tuple that displays only its first items."""

    def __repr__(self) -> str:
        return f"({_first_items(self)})"
