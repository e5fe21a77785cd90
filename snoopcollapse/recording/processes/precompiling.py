"""Find out what a Julia is precompiling. It says so itself only to a terminal, or once a package is done."""

import contextlib
import itertools
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from snoopcollapse.text import listing

# This variable names the folder of the job that a Julia runs: see recording/protocol.
FOLDER_VARIABLE = "SNOOPCOLLAPSE_REQUEST"
_OURS = ("SnoopCollapse", "OtherPackages")


def _cache_folder(process: psutil.Process) -> Path | None:
    """Return the folder of the package that a process precompiles, or None if it does not.

    Julia precompiles a package in a process with `--output-ji DEPOT/compiled/VERSION/NAME/FILE`.
    """
    with contextlib.suppress(psutil.Error, OSError):
        for flag, value in itertools.pairwise(process.cmdline()):
            if flag == "--output-ji":
                folder = Path(value).parent
                return None if folder.parent.name == "compiled" else folder  # no UUID, and so no NAME
    return None


class PrecompileProgress:
    """Describes how far precompiling has got.

    A job that knows which packages are stale lists them in its file `stale`.
    """

    def __init__(self, request: str | None) -> None:
        self._stale = None if request is None else Path(request, "stale")
        self._began = time.time()
        # Whether the latest status was of the user's packages, and not of ours.
        self.is_users = False
        if self._stale:
            self._stale.unlink(missing_ok=True)

    def _is_done(self, folder: Path) -> bool:
        with contextlib.suppress(OSError):
            return any(file.stat().st_mtime >= self._began for file in folder.glob("*.ji"))
        return False

    def status(self, processes: Iterable[psutil.Process]) -> str:
        """Describe what these processes are precompiling. The text is empty if none of them is."""
        folders = sorted({folder for process in processes if (folder := _cache_folder(process))})
        self.is_users = any(folder.name not in _OURS for folder in folders)
        if not folders:
            return ""
        text = f"precompiling {listing([folder.name for folder in folders])}"
        if self._stale is None or not self._stale.exists():
            return text
        names = {*self._stale.read_text("utf-8", "replace").split(), *(folder.name for folder in folders)}
        done = sum(self._is_done(folders[0].with_name(name)) for name in names)
        return f"{text} ({done} of {len(names)} done)"
