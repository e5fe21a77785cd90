"""Keep the recent captures, so that the commands which a report suggests work without --save."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder, write_atomically
from snoopcollapse.kept import newest_first, remove_oldest

KEPT = 20


def _stored() -> Iterable[Path]:
    return cache_folder("captures").glob("run-*")


def keep(content: bytes) -> str:
    """Store a capture and return its name. Each has its own name, so two runs at once do not collide."""
    name = f"run-{hashlib.sha256(content).hexdigest()[:6]}"
    write_atomically(cache_folder("captures") / name, content)
    remove_oldest(_stored(), KEPT)
    return name


def resolve(name: str) -> Path:
    """Return the path for a name: a file if there is one, and otherwise `last` or a name that `keep` gave."""
    path = Path(name)
    if not re.fullmatch(r"last|run-[0-9a-f]{6}", name) or os.access(path, os.F_OK):
        return path
    for kept in newest_first(_stored()):
        if name in ("last", kept.name):
            return kept
    raise InputError(
        f"There is no capture {name}: only the last {KEPT} runs are kept.",
        "Run `snoopcollapse analyze`; add `--save FILE` to keep a capture for good.",
    )
