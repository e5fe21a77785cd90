"""Check what juliacall needs of Julia and of PythonCall.jl, which is its other half."""

import importlib.metadata
import re
from collections.abc import Sequence

from snoopcollapse import versions
from snoopcollapse.errors import InputError

PACKAGE = "PythonCall"


def version() -> str:
    return importlib.metadata.version("juliacall")


def require_julia(julia: str) -> None:
    if not versions.runs_juliacall(julia):
        raise InputError(
            f"juliacall needs Julia 1.10.3 or later, and this is {julia}.",
            "Use --engine process, or `--julia 1.12`.",
        )


def require_match(found: str | None, project: str | None, way_out: str) -> None:
    """Refuse a PythonCall.jl that has another version than juliacall. The two work only with their own version."""
    if found is not None and found != version():
        raise InputError(
            f"The project {project} has {PACKAGE} {found}, but Python has juliacall {version()}. The two must be the same.",
            f'Run `pip install juliacall=={found}`, or `Pkg.add(name="{PACKAGE}", version="{version()}")` in the project. {way_out}',
        )


def variables(flags: Sequence[str]) -> dict[str, str]:
    """Convert Julia's flags into the environment variables through which juliacall takes them."""
    found = {}
    for flag in flags:
        if not (parts := re.fullmatch(r"(--threads=|-t|--sysimage=|-J)(.+)", flag)):
            raise InputError(
                f"juliacall cannot be given {flag}.",
                "It takes --threads=N and --sysimage=FILE. Or use --engine process.",
            )
        found["PYTHON_JULIACALL_" + ("THREADS" if "-t" in parts[1] else "SYSIMAGE")] = parts[2]
    return found
