"""Make the folder in which a script's packages load again after its one run.

Each `__init__` then runs again. In the script's own folder it could empty a log that the run has just written, so
it gets a copy of that folder. The copy has the small files, since an `__init__` may read its settings from those.
"""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.protocol.asking import Environment
from snoopcollapse.recording.protocol.recording import PackageLoad
from snoopcollapse.recording.protocol.settings import Exact

# julia/shared/request.jl starts a job in the folder that this variable names.
VARIABLE = "SNOOPCOLLAPSE_WORKING_COPY"
_MOST_ENTRIES, _LARGEST_FILE, _MOST_BYTES = 1000, 2**20, 2**24


def _copy(folder: Path, target: Path) -> None:
    """Copy a folder's small files, with the nearest first, until the limits are reached."""
    pending, entries, size = [Path()], 0, 0
    target.mkdir()
    for inside in pending:
        with suppress(OSError), os.scandir(folder / inside) as listed:
            for entry in listed:
                if (entries := entries + 1) > _MOST_ENTRIES:
                    return
                with suppress(OSError):
                    if entry.is_dir() and entry.name != ".git" and not target.is_relative_to(entry.path):
                        (target / inside / entry.name).mkdir()
                        pending.append(inside / entry.name)
                    elif entry.is_file() and entry.stat().st_size <= min(_LARGEST_FILE, _MOST_BYTES - size):
                        size += entry.stat().st_size
                        shutil.copy(entry.path, target / inside)


def apart(
    environment: Environment, loads: Sequence[PackageLoad], runner: Runner
) -> tuple[Environment, list[PackageLoad]]:
    """Return the environment and the `loads`, with a copy in place of each working folder.

    The copies last for the job.
    """
    scratch, copies = runner.cleanup.enter_context(scratch_folder()), dict[str, Path]()

    def copy_of(folder: str) -> str:
        if folder not in copies:
            copies[folder] = scratch / str(len(copies))
            _copy(Path(folder), copies[folder])
        return str(copies[folder])

    moved = [structs.replace(load, folder=Exact(copy_of(load.folder))) for load in loads]
    variables = environment.variables | {VARIABLE: copy_of(str(Path.cwd()))}
    return replace(environment, variables=variables), moved


def left(environment: Environment) -> Environment:
    """Return the environment for a script that may run again.

    That run is in the script's own folder, and not in a copy.
    """
    return replace(
        environment,
        variables={name: value for name, value in environment.variables.items() if name != VARIABLE},
    )
