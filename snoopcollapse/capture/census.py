"""A census: the shapes of the methods that packages add to Julia's own functions.

The file is JSON of at most 16 MiB. It holds no code: its names are only looked up, and only types are built from them.
It has `packages`, `names` as "Module name", and `shapes` as [words, positions of the packages]. The words are in postfix:

    nK, fK, oK       the type with the name K; the type of that function; a package's own subtype of that type
    aN, tN, uN, rN   N parameters and a type, applied; a Tuple, a Union or a Vararg of N
    (, ), vK         a type variable that opens after its two bounds; its `where`; the Kth that is open
    iN, bN, _        an Int; a Bool; any parameter
"""

import functools
import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from snoopcollapse.capture.schema import Index
from snoopcollapse.errors import InputError
from snoopcollapse.files import decoded, why

# This is the name of the package that has a method for each shape.
OTHERS = "OtherPackages"
MAX_BYTES = 2**24
_MOST_PER_FUNCTION, _MOST_WORDS = 40, 80

_WORD = re.compile(r"[nfoaturvib]\d{1,6}|[()_]")


class Member(Struct, frozen=True):
    """A package in a census."""

    name: Annotated[str, Meta(pattern=r"\A[^\W\d][\w!]{0,200}\Z")]
    version: Annotated[str, Meta(max_length=100)]
    # How many method instances of Base and the standard libraries it invalidates when it loads, if that was
    # measured.
    invalidates: Index | None = None


class Shape(Struct, frozen=True, array_like=True):
    words: Annotated[str, Meta(max_length=20_000)]
    packages: Annotated[tuple[Index, ...], Meta(min_length=1)]


class CensusFile(Struct, frozen=True):
    format: Literal["snoopcollapse-census"]
    version: Literal[1]
    julia: Annotated[str, Meta(max_length=100)]
    packages: tuple[Member, ...]
    names: tuple[Annotated[str, Meta(pattern=r"\A\w+(\.\w+){0,9} \S{1,200}\Z")], ...]
    shapes: tuple[Shape, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode((self.names, self.shapes))).hexdigest()[:12]


def damaged(name: str, reason: str) -> InputError:
    return InputError(
        f"{name} is not a census that can be read: {reason[:300]}.",
        "Make one with `snoopcollapse census`, or leave out --census for the one that is built in.",
    )


def _fault(shape: Shape, census: CensusFile) -> str | None:
    """Return what is wrong with a shape, or None.

    A shape is written in postfix: each word takes its parts from the words before it, and leaves one part.
    """
    if max(shape.packages) >= len(census.packages):
        return "names a package that the census does not list"
    depth = variables = 0
    for word in shape.words.split(" "):
        if not _WORD.fullmatch(word) or not word.isascii():
            return f"has the word {word[:20]!r}"
        kind, number = word[0], int(word[1:] or 0)
        if (kind in "nfo" and number >= len(census.names)) or (kind == "v" and number >= variables):
            return "refers to a name that the census does not list"
        depth -= {"a": number + 1, "t": number, "u": number, "r": number, "(": 2, ")": 1}.get(kind, 0)
        variables += (kind == "(") - (kind == ")")
        if depth < 0 or variables < 0:
            break
        depth += kind != "("
    return None if (depth, variables) == (1, 0) else "is not whole"


@functools.lru_cache(2)
def decode(content: bytes, name: str) -> CensusFile:
    try:
        census = msgspec.json.decode(decoded(content), type=CensusFile)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(name, str(error)) from error
    for number, shape in enumerate(census.shapes, 1):
        if fault := _fault(shape, census):
            raise damaged(name, f"shape {number:,} {fault}")
    if not census.shapes:
        raise InputError(
            f"{name} has no method for a function of Julia's.", "Take a census of packages that add some."
        )
    return census


def read(path: Path) -> CensusFile:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise damaged(str(path), why(error)) from error
    if len(content) > MAX_BYTES:
        raise damaged(str(path), f"it is over {MAX_BYTES // 2**20} MiB")
    return decode(content, str(path))


def thinned(census: CensusFile) -> CensusFile:
    """Keep only the shortest few of the shapes that one package has for one function. Those are the most general.

    Julia's time to add a function's methods grows with the square of their number, and more with their length.
    """
    kept, counts = [], Counter[tuple[int, str]]()
    for shape in sorted(census.shapes, key=lambda shape: (shape.words.count(" "), shape.words)):
        called = re.search(r"f\d+", shape.words) or re.search(r"[no]\d+", shape.words)
        keys = [(package, called[0] if called else "") for package in shape.packages]
        if shape.words.count(" ") < _MOST_WORDS and any(counts[key] < _MOST_PER_FUNCTION for key in keys):
            kept.append(shape)
            counts.update(keys)
    return replace(census, shapes=tuple(kept))


def in_order(census: CensusFile) -> CensusFile:
    """Drop the names that are not in use, and sort everything, so that the order in which Julia found the methods
    leaves no mark.
    """
    used = {int(number) for shape in census.shapes for number in re.findall(r"[nfo](\d+)", shape.words)}
    order = sorted(used, key=census.names.__getitem__)
    numbers = {old: new for new, old in enumerate(order)}
    shapes = (
        Shape(re.sub(r"(?<=[nfo])\d+", lambda old: str(numbers[int(old[0])]), shape.words), shape.packages)
        for shape in census.shapes
    )
    return replace(
        census,
        names=tuple(census.names[old] for old in order),
        shapes=tuple(sorted(shapes, key=lambda shape: shape.words)),
    )


def encode(census: CensusFile) -> bytes:
    """Write a census as JSON, with one shape on each line."""
    return msgspec.json.encode(census).replace(b']],["', b']],\n["') + b"\n"
