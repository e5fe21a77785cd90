"""Keep the recent captures, so that the commands which a report suggests work without --save."""

import contextlib
import hashlib
import os
import re
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder, write_atomically

KEPT = 20


def _newest_first() -> list[Path]:
    ages = {}
    for path in cache_folder("captures").glob("run-*"):
        with contextlib.suppress(OSError):  # another run may be removing it
            ages[path] = path.stat().st_mtime_ns
    return sorted(ages, key=ages.__getitem__, reverse=True)


def keep(content: bytes) -> str:
    """Store a capture and return its name. Each has its own name, so two runs at once do not collide."""
    name = f"run-{hashlib.sha256(content).hexdigest()[:6]}"
    write_atomically(cache_folder("captures") / name, content)
    for old in _newest_first()[KEPT:]:
        with contextlib.suppress(OSError):
            old.unlink()
    return name


def resolve(name: str) -> Path:
    """Return the path for a name: a file if there is one, and otherwise `last` or a name that `keep` gave."""
    path = Path(name)
    if not re.fullmatch(r"last|run-[0-9a-f]{6}", name) or os.access(path, os.F_OK):
        return path
    for kept in _newest_first():
        if name in ("last", kept.name):
            return kept
    raise InputError(
        f"There is no capture {name}: only the last {KEPT} runs are kept.",
        "Run `snoopcollapse analyze`; add `--save FILE` to keep a capture for good.",
    )
