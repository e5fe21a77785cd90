"""Install into a kept project again only if something that Pkg would read has changed.

Otherwise each run in a clone would wait for Pkg, although an edit to the source changes nothing for it.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from snoopcollapse.files import bundled, write_atomically
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.scratch import install
from snoopcollapse.recording.protocol.jobs import Install


class _LastInstall(msgspec.Struct, frozen=True):
    """What a project's last installation depended on. The paths are those of `Installed`."""

    read: list[bytes]
    needed: list[bytes]
    # A hash of the request, and of the state of each file that was read.
    digest: str


class _FileState(NamedTuple):
    """What differs after a file has been written or replaced."""

    path: str
    inode: int
    size: int
    changed_ns: int


def install_if_changed(
    job: Install, project: Path, load_path: Sequence[str], julia: Julia, runner: Runner, hint: str
) -> None:
    """Have Pkg fill the locked `project`, unless it has done this `job` from the same files.

    The projects on the `load_path` count too, since they can have preferences and packages.
    """
    file = project / "last_install.json"
    variables = sorted(item for item in os.environ.items() if item[0].startswith("JULIA_"))
    our_code = _states([*bundled("julia").glob("jobs/*.jl"), *bundled("julia").glob("shared/*.jl")])

    def digest(users_files: list[_FileState]) -> str:
        parts = job, julia, variables, load_path, our_code, users_files, _states(project.glob("*.toml"))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    with contextlib.suppress(OSError, msgspec.DecodeError):
        last = msgspec.json.decode(file.read_bytes(), type=_LastInstall)
        users_files = _project_files([*map(os.fsdecode, last.read), *load_path])
        if last.digest == digest(users_files) and all(map(os.path.exists, last.needed)):
            return

    file.unlink(missing_ok=True)
    began = time.time_ns()
    installed = install(job, project, julia, runner, hint)
    users_files = _project_files([*installed.read, *load_path])
    # Pkg may have missed a file that was saved or deleted while it ran. Deleting a file changes its folder.
    has_changed = any(state.changed_ns >= began for state in users_files + _states(map(Path, installed.read)))
    # A plain folder on the load path can gain or lose a package with no change to a project file.
    if has_changed or installed.follows_repository or any(map(os.path.isdir, load_path)):
        return
    read, needed = [*map(os.fsencode, installed.read)], [*map(os.fsencode, installed.needed)]
    write_atomically(file, msgspec.json.encode(_LastInstall(read, needed, digest(users_files))))


def _project_files(paths: Iterable[str]) -> list[_FileState]:
    """Return the state of each of `paths` that is a file, and of the TOML files in and above them.

    Pkg looks for a workspace in all the folders above a project.
    """
    named = [Path(path) for path in paths]
    folders = {folder for path in named for folder in (path, *path.parents)}
    found = [file for folder in folders for file in folder.glob("*.toml")]
    return _states(filter(os.path.isfile, named + found))


def _states(paths: Iterable[Path]) -> list[_FileState]:
    """Return the state of each of `paths` that exists."""
    states = set()
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.stat()
            changed = max(status.st_mtime_ns, status.st_ctime_ns)
            states.add(_FileState(str(path), status.st_ino, status.st_size, changed))
    return sorted(states)
