"""Account for Julia's own cache of machine code on disk, which 1.14 has. `heal` gains only what that cache does
not.

Our other timings are of a first use, with that cache off. A healed command is run again and again, so here it is
on.
"""

import os
from dataclasses import replace
from pathlib import Path

from snoopcollapse.recording.processes.runner import Progress
from snoopcollapse.recording.protocol.caches import TimeSignatures
from snoopcollapse.recording.protocol.recording import PackageLoad
from snoopcollapse.trials.project import Project

NEEDLESS = "This Julia keeps compiled code on disk by itself, and that gives back about as much. You do not need `heal` here."


def switched_on(user: Project, scratch: Path) -> Project | None:
    """Return the project with an empty cache of its own in `scratch`, or None if the user's Julia keeps no such
    cache.
    """
    variables = {
        "JULIA_OBJCACHE": os.environ.get("JULIA_OBJCACHE", "1"),
        "JULIA_OBJCACHE_PATH": str(scratch / "objcache"),
    }
    log = scratch / "objcache.log"
    quiet = replace(user.runner, progress=Progress())
    user.julia.start(quiet, ["-e", "f(x) = x; f(1)"], None, variables | {"JULIA_OBJCACHE_LOG": str(log)})
    return user.with_variables(**variables) if log.exists() and log.stat().st_size else None


def share_left(project: Project, loads: list[PackageLoad], signatures: list[str]) -> float:
    """Return the share of the time for compiling these signatures that is left once Julia has cached them."""
    job = TimeSignatures(loads, signatures)
    first = sum(project.ask(job, "Filling Julia's own cache of compiled code"))
    second = sum(project.ask(job, "Timing what Julia's own cache leaves to compile"))
    return min(second / first, 1) if first else 1
