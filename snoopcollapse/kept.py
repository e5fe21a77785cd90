"""Name the files in which work is kept from one run to the next. They only save time, so any may be deleted."""

import contextlib
import hashlib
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
    with contextlib.suppress(OSError):  # another run may be making room too
        if not file.exists():
            for old in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime_ns)[_MOST_FILES - 1 :]:
                old.unlink()
    return file
