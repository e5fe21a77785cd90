"""Make the projects and the depots that are ours, so that the user's own are only read."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.julia.find import locked
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.names import name_in
from snoopcollapse.recording.protocol.asking import Environment, ask
from snoopcollapse.recording.protocol.jobs import Install, Installed
from snoopcollapse.text import listing


def depot_in_front(depot: Path, behind: Iterable[str]) -> dict[str, str]:
    """Return the variable that makes Julia write into `depot`, and only read the depots `behind` it."""
    return {"JULIA_DEPOT_PATH": os.pathsep.join([str(depot), *behind])}


@contextmanager
def kept_project(julia: Julia, runner: Runner, contents: Iterable[str]) -> Iterator[Path]:
    """Lock and yield the folder in our cache for a project that `contents` describes.

    The folder is kept, so the versions stay the same from run to run, and so does what was precompiled.
    """
    text = "\n".join([julia.version, os.environ.get("JULIA_DEPOT_PATH", ""), *contents])
    folder = cache_folder("environments") / hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
    with locked(folder, runner):
        yield folder


def install(
    job: Install, project: Path, julia: Julia, runner: Runner, hint: str, precompile: bool = False
) -> Installed:
    """Have Pkg fill a project of ours. `hint` is the next step to show the user if that fails."""
    sources = [*filter(None, [job.home]), *map(Path, job.develop)]
    wanted = listing([*(name_in(source) or "the project's packages" for source in sources), *job.add])
    project.mkdir(parents=True, exist_ok=True)
    environment = Environment(str(project), {} if precompile else {"JULIA_PKG_PRECOMPILE_AUTO": "0"})
    try:
        return ask(job, f"Installing {wanted}", julia, runner, environment)
    except Failed as error:
        raise InputError(f"Julia could not install {wanted}:\n{error.said or error.reason}", hint) from None
