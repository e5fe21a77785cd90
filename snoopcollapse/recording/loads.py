"""Check and adjust the list of packages that a script loaded, so that a later job can load them again."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.protocol.recording import PackageLoad
from snoopcollapse.recording.protocol.settings import Exact


def moved(loads: Sequence[PackageLoad], old: Path, new: Path) -> list[PackageLoad]:
    """Return the loads with the folder `new` in the place of `old` on each load path."""

    def place(entry: Exact) -> Exact:
        return Exact(new / Path(entry).relative_to(old)) if Path(entry).is_relative_to(old) else entry

    return [replace(load, load_path=[*map(place, load.load_path)]) for load in loads]


def require_projects(loads: Sequence[PackageLoad]) -> None:
    """Refuse a script that loaded a package from a project which has gone since.

    Julia's shared environments are an exception, as they need never have existed.
    """
    for load in loads:
        project = Path(load.load_path[0]) if load.load_path else Path()
        if project.suffix == ".toml" and not project.parent.exists() and "environments" not in project.parts:
            raise JuliaError(
                f"The script loads {load.name} from a temporary project, which Julia deleted as the script ended.",
                "Give the script a project that stays, as with Pkg.activate(@__DIR__).",
            )
