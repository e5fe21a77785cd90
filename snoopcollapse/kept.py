"""Name the files in which work is kept from one run to the next. They only save time, so any may be deleted."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder

# Each kind has at most this many files. A large stack's takes tens of megabytes.
_MOST_FILES = 10


def file_for(kind: str, key: bytes) -> Path | None:
    """Return the file of this `kind` for `key`, or None if the cache cannot be written.

    If the file is new, the oldest of its kind make room for it.
    """
    try:
        folder = cache_folder(kind)
    except InputError:
        return None
    file = folder / hashlib.sha256(key).hexdigest()[:32]
    if not os.path.lexists(file):
        remove_oldest(folder.glob("*"), _MOST_FILES - 1)
    return file


def newest_first(files: Iterable[Path]) -> list[Path]:
    ages = {}
    for path in files:
        with contextlib.suppress(OSError):  # another run may be removing it
            ages[path] = path.stat().st_mtime_ns
    return sorted(ages, key=ages.__getitem__, reverse=True)


def remove_oldest(files: Iterable[Path], left: int) -> None:
    """Remove all of `files` but the newest, of which `left` remain."""
    for old in newest_first(files)[left:]:
        with contextlib.suppress(OSError):
            old.unlink()
