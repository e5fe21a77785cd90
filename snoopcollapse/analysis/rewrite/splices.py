"""Changes to the bytes of files, and combining them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Splice(NamedTuple):
    """A replacement of a file's bytes by `text`, from `start` to just before `end`."""

    file: str
    start: int
    end: int
    text: str


def edited(files: Mapping[str, bytes], splices: Iterable[Splice]) -> dict[str, bytes]:
    """Return the new content of each file that the splices change. Deletions may overlap."""
    parts: dict[str, list[bytes]] = {}
    done: dict[str, int] = {}
    for file, start, end, text in sorted(splices):
        parts.setdefault(file, []).extend([files[file][done.get(file, 0) : start], text.encode()])
        done[file] = max(done.get(file, 0), end)
    return {file: b"".join(texts) + files[file][done[file] :] for file, texts in parts.items()}


def collide(ones: Iterable[Splice], others: Sequence[Splice]) -> bool:
    """Return whether the result would depend on which splices are made first.

    Whole new lines may come in any order.
    """

    def is_lines(splice: Splice) -> bool:
        return splice.start == splice.end and splice.text.endswith("\n")

    return any(
        a.file == b.file
        and (a.text or b.text)
        and not (is_lines(a) and is_lines(b))
        and (a.start == b.start or (a.start < b.end and b.start < a.end))
        for a in ones
        for b in others
    )


def original_offset(made: Iterable[Splice], file: str, offset: int, latest: bool = False) -> int | None:
    """Return where a byte of the edited file was in the original, or None if a splice wrote it.

    Where bytes were deleted at that place, `latest` asks for the offset after them.
    """
    shift = done = 0
    for _, start, end, text in sorted(splice for splice in made if splice.file == file):
        start = max(start, done)
        if offset < start + shift or (offset == start + shift and (text or not latest)):
            break
        if offset < start + shift + len(text.encode()):
            return None
        shift += len(text.encode()) - max(end - start, 0)
        done = max(done, end)
    return offset - shift


def _overwrites(splice: Splice, made: Iterable[Splice]) -> bool:
    """Return whether a splice on the edited file takes away bytes that one of the splices `made` wrote."""
    shift = done = 0
    for _, start, end, text in sorted(other for other in made if other.file == splice.file):
        start, size = max(start, done), len(text.encode())
        if max(splice.start, start + shift) < min(splice.end, start + shift + size):
            return True
        shift += size - max(end - start, 0)
        done = max(done, end)
    return False


def rebased(splices: Iterable[Splice], made: Sequence[Splice]) -> tuple[Splice, ...] | None:
    """Convert splices on the edited files into splices on the original ones.

    Return None if they touch what was `made`.
    """
    found = []
    for splice in splices:
        start = original_offset(made, splice.file, splice.start, splice.start < splice.end)
        end = original_offset(made, splice.file, splice.end)
        if start is None or end is None or _overwrites(splice, made):
            return None
        found.append(splice._replace(start=start, end=end))
    return None if collide(found, made) else tuple(found)
