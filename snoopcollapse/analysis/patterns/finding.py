"""Find what signatures have in common, and expand such a pattern into signatures again."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from snoopcollapse.analysis.model import Hole, Pattern
from snoopcollapse.analysis.patterns import brackets

# Types that are nested deeper than this are compared whole.
_DEEPEST = 12

# The text that each of the signatures has at one place.
Column = tuple[str, ...]


class Signature(NamedTuple):
    text: str
    # The positions of its abstract arguments, from 1.
    abstract: Collection[int] = ()


class _Place(NamedTuple):
    """A place at which signatures differ. It is in the argument at `position`, or in the function if that is 0."""

    position: int
    column: Column


def patterns(signatures: Sequence[Signature], names: Sequence[str] = ()) -> list[Pattern]:
    """Write signatures as one pattern for each number of arguments. `names` are those of the arguments."""
    if len(signatures) == 1:  # as most are
        return [Pattern((signatures[0].text,), (), None, 1)]
    alike: dict[tuple[str, ...], list[tuple[Signature, tuple[str, ...]]]] = {}
    for signature in signatures:
        split = brackets.of_call(signature.text)
        alike.setdefault(split.around, []).append((signature, split.items))
    found = [
        _pattern(around, [each for each, _ in members], [items for _, items in members], names)
        for around, members in alike.items()
    ]
    return sorted(found, key=lambda pattern: -pattern.count)


def expanded(pattern: Pattern) -> Iterator[str]:
    """Yield the signatures that a pattern stands for."""
    every = itertools.product(*(range(len(hole.values)) for hole in pattern.holes))
    for row in every if pattern.rows is None else pattern.rows:
        texts = {
            name: text
            for hole, choice in zip(pattern.holes, row, strict=True)
            for name, text in zip(hole.names, hole.values[choice], strict=True)
        }
        yield "".join(texts[part] if at % 2 else part for at, part in enumerate(pattern.parts))


def _common(column: Column, depth: int) -> list[str | Column]:
    """Split some types into the text that they share, with a column wherever they differ."""
    if len(different := set(column)) == 1:
        return [column[0]]
    splits = {text: brackets.of_type(text) for text in different}
    first = splits[column[0]]
    if depth == _DEEPEST or any(split.around != first.around for split in splits.values()):
        return [column]
    parts: list[str | Column] = [first.around[0]]
    for at, after in enumerate(first.around[1:]):
        parts += [*_common(tuple(splits[text].items[at] for text in column), depth + 1), after]
    # Parameters that depend on each other are easier to read as whole types.
    combinations = math.prod(len(set(inner)) for inner in {part for part in parts if isinstance(part, tuple)})
    return parts if combinations == len(different) else [column]


def _pattern(
    around: Sequence[str], signatures: list[Signature], items: list[tuple[str, ...]], names: Sequence[str]
) -> Pattern:
    texts, places = [around[0]], list[_Place]()
    for position, (column, after) in enumerate(zip(zip(*items, strict=True), around[1:], strict=True)):
        for part in (*_common(column, 0), after):
            if isinstance(part, str):
                texts[-1] += part
            else:
                places.append(_Place(position, part))
                texts.append("")
    named = _names(places, texts, names, len(items[0]) - 1)
    holes, rows = _holes(named, signatures)
    parts = [texts[0]]
    for place, text in zip(places, texts[1:], strict=True):
        parts += [named[place], text]
    is_every = len(set(rows)) == len(rows) == math.prod(len(hole.values) for hole in holes)
    return Pattern(tuple(parts), holes, None if is_every else tuple(sorted(rows)), len(signatures))


def _names(places: list[_Place], before: list[str], arguments: Sequence[str], last: int) -> dict[_Place, str]:
    """Name each place for its argument, or `f` if it holds a function. Names that would be the same get numbers."""
    wanted: dict[_Place, str] = {}
    for place, text in zip(places, before, strict=False):
        if place.position == 0 or text.endswith("typeof("):
            name = "f"
        elif place.position == last:
            name = "where"
        else:
            own = arguments[min(place.position, len(arguments)) - 1] if arguments else ""
            name = own.removesuffix("...") or f"arg{place.position}"
        wanted.setdefault(place, name)
    counts, found = Counter(wanted.values()), dict[_Place, str]()
    taken = set(counts)
    for place, name in wanted.items():
        numbered = (f"{name}_{number}" for number in itertools.count(1))
        found[place] = name if counts[name] == 1 else next(each for each in numbered if each not in taken)
        taken.add(found[place])
    return found


def _holes(
    named: dict[_Place, str], signatures: list[Signature]
) -> tuple[tuple[Hole, ...], list[tuple[int, ...]]]:
    """Join the places that vary together. Abstract values come first, and so do the holes that have them."""
    together: dict[tuple[int, ...], list[_Place]] = {}
    for place in named:
        numbers: dict[str, int] = {}
        together.setdefault(
            tuple(numbers.setdefault(text, len(numbers)) for text in place.column), []
        ).append(place)
    found = []
    for places in together.values():
        values = list(zip(*(place.column for place in places), strict=True))
        positions = {place.position for place in places}
        abstract = {
            value
            for value, each in zip(values, signatures, strict=True)
            if not positions.isdisjoint(each.abstract)
        }
        counts = Counter(values)
        ordered = sorted(counts, key=lambda value: (value not in abstract, -counts[value]))
        choices = {value: at for at, value in enumerate(ordered)}
        hole = Hole(tuple(named[place] for place in places), tuple(ordered))
        found.append((not abstract, hole, [choices[value] for value in values]))
    found.sort(key=lambda each: each[0])
    rows = [tuple(choices[at] for _, _, choices in found) for at in range(len(signatures))]
    return tuple(hole for _, hole, _ in found), rows
