"""Read which packages a script loaded, and in what surroundings. julia/templates/loads.jl writes and replays that
file.
"""

from dataclasses import dataclass, field
from pathlib import Path

from snoopcollapse.errors import JuliaError


@dataclass
class PackageLoad:
    """One package that a script loaded."""

    name: str
    uuid: str | None = None
    load_path: list[str] = field(default_factory=list)
    # What the script had set in `ENV` by then.
    variables: dict[str, str] = field(default_factory=dict)


def parse(text: str) -> list[PackageLoad]:
    found: list[PackageLoad] = []
    for word in text.split("\0")[:-1]:
        kind, value = word[0], word[1:]
        if kind == "N":
            found.append(PackageLoad(value))
        elif kind == "I" and value != "nothing":
            found[-1].uuid = value
        elif kind == "P":
            found[-1].load_path.append(value)
        elif kind == "S" and not value.startswith("SNOOPCOLLAPSE_"):
            key, _, setting = value.partition("=")
            found[-1].variables[key] = setting
    return found


def require_projects(text: str) -> None:
    """Refuse a script that loaded a package from a project which has gone since.

    Julia's shared environments are an exception, as they need never have existed.
    """
    for load in parse(text):
        project = Path(load.load_path[0]) if load.load_path else Path()
        if project.suffix == ".toml" and not project.parent.exists() and "environments" not in project.parts:
            raise JuliaError(
                f"The script loads {load.name} from a temporary project, which Julia deleted as the script ended.",
                "Give the script a project that stays, as with Pkg.activate(@__DIR__).",
            )
