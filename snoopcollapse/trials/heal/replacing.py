"""Replace a folder in one step, so that whenever we are killed it is whole: either the old one or the new one."""

import ctypes
import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder, why
from snoopcollapse.recording.julia.find import locked
from snoopcollapse.recording.processes.runner import Runner, undisturbed

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def _exchange(one: Path, other: Path) -> None:
    """Swap two folders. Where the system cannot do that at once, `other` is absent between two renames."""
    if sys.platform == "linux" and (rename := getattr(ctypes.CDLL(None), "renameat2", None)):
        if rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0:
            return
    aside = other.rename(one.with_suffix(".old"))
    one.rename(other)
    aside.rename(one)


@dataclass
class Replacement:
    """A folder, and the draft that is to replace it."""

    folder: Path
    # It starts as a copy of `folder`. It is beside that, so that relative paths mean the same in both.
    draft: Path
    is_in_place: bool = False
    is_final: bool = False

    def put_in_place(self) -> None:
        """Swap the draft in. The old folder, if there is one, waits under the draft's name until the end."""
        with undisturbed():
            self._swap()
            self.is_in_place = True

    def _swap(self) -> None:
        if not self.folder.exists():
            self.draft.rename(self.folder)
        elif not self.draft.exists():
            self.folder.rename(self.draft)
        else:
            _exchange(self.draft, self.folder)


@contextmanager
def replacing(folder: Path, runner: Runner) -> Iterator[Replacement]:
    """Give a draft for a folder. After an error the old folder is back, unless the new one was declared final."""
    folder = folder.resolve()
    new = Replacement(folder, folder.with_name(f".{folder.name}.draft"))
    with locked(cache_folder("locks") / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16], runner):
        try:
            shutil.rmtree(new.draft, ignore_errors=True)  # of a run that was killed
            try:
                if folder.exists():
                    shutil.copytree(folder, new.draft, symlinks=True)
                else:
                    new.draft.mkdir(parents=True)
            except OSError as error:
                raise InputError(
                    f"Cannot write beside {folder}: {why(error)[:300]}.", "Give --into another folder."
                ) from error
            yield new
        except BaseException:
            if new.is_in_place and not new.is_final:
                with undisturbed():
                    new._swap()
            raise
        finally:
            with undisturbed():
                shutil.rmtree(new.draft, ignore_errors=True)
