"""Write the files of a script's folder: `start.jl`, the package that it loads, and the caches that this package
loads.
"""

import tomllib
import uuid
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import google_crc32c
import tomlkit

from snoopcollapse.errors import InputError
from snoopcollapse.files import bundled, read_text, write_atomically
from snoopcollapse.recording.protocol.recording import PackageLoad
from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.heal import written
from snoopcollapse.trials.heal.folder import HealFolder
from snoopcollapse.trials.startup import signatures, templates


@dataclass(frozen=True)
class Cache:
    """The code that the script compiled once it had loaded these packages, with each signature's seconds."""

    packages: Sequence[PackageLoad]
    signatures: dict[str, float]

    @property
    def seconds(self) -> float:
        return sum(self.signatures.values())


def write(folder: HealFolder, target: Path, project: str | None, caches: Sequence[Cache]) -> None:
    files: dict[str, str] = {}
    entries = []
    for number, cache in enumerate(caches, 1):
        name = f"{folder.name}Cache{number}"
        identity = str(uuid.uuid5(uuid.UUID(folder.uuid), name))
        files |= {
            f"caches/{name}/Project.toml": templates.project_header(name, identity),
            f"caches/{name}/src/{name}.jl": templates.filled("script_cache.jl", name=name),
            f"caches/{name}/src/signatures.txt": templates.lines(signatures.for_any_output(cache.signatures)),
        }
        packages = dict.fromkeys(templates.package_id(load.name, load.uuid) for load in cache.packages)
        entries.append(
            f"\n    Cache({templates.package_id(name, identity)}, Base.PkgId[{', '.join(packages)}], {cache.seconds:.3f}, false),"
        )
    files[f"src/{folder.name}.jl"] = templates.filled(
        "script_loader.jl",
        name=folder.name,
        caches="".join(entries) + "\n",
        load_spec=(bundled("julia") / "src/internals/load_spec.jl").read_text("utf-8"),
    )
    files["start.jl"] = templates.filled(
        "script_start.jl",
        name=string_literal(folder.name),
        uuid=string_literal(folder.uuid),
        project=folder.path_code(project) if project else 'get(ENV, "JULIA_PROJECT", nothing)',
    )
    written.write(target, files)


def keep_only_additions(folder: HealFolder, target: Path) -> list[str]:
    """Take what an earlier `heal` wrote out of the TOML files.

    This returns the names of the files in which the user's own packages or preferences remain.
    """
    header = tomllib.loads(templates.project_header(folder.name, folder.uuid))
    made = _table(target / "made.toml", folder)
    project, preferences = (
        _table(target / name, folder) for name in ("Project.toml", "LocalPreferences.toml")
    )
    _remove(project, {key: value for key, value in made.get("project", {}).items() if key not in header})
    _remove(preferences, made.get("preferences", {}))
    for key, value in header.items():
        project.setdefault(key, value)
    for name, table in (
        ("Project.toml", project),
        ("made.toml", {"project": header}),
        ("LocalPreferences.toml", preferences),
    ):
        if table:
            write_atomically(target / name, tomlkit.dumps(table).encode())
        else:
            (target / name).unlink(missing_ok=True)
    # Pkg wrote the manifest for the packages that we had listed, so it goes with them.
    if made.get("project", {}).get("deps") and not project.get("deps"):
        (target / "Manifest.toml").unlink(missing_ok=True)
    return [
        name
        for name, left in (("Project.toml", project.get("deps")), ("LocalPreferences.toml", preferences))
        if left
    ]


def check_tables(folder: HealFolder) -> None:
    """Refuse a TOML file that cannot be read now, and not after the script's one run."""
    for name in ("made.toml", "Project.toml", "LocalPreferences.toml"):
        _table(folder.path / name, folder)


def _as_noted(value: object) -> object:
    """Return a preference's value as julia/jobs/pin_versions.jl notes it in made.toml, where a text has only its
    checksum.
    """
    if isinstance(value, Mapping):
        return {key: _as_noted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_as_noted, value)]
    return f"crc32c:{google_crc32c.value(value.encode()):x}" if isinstance(value, str) else value


def _table(file: Path, folder: HealFolder) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(file, "Fix that file.") if file.exists() else "")
    except ValueError as error:
        raise InputError(f"Cannot read {folder.path / file.name}: {error}.", "Fix that file.") from error


def _remove(table: MutableMapping[str, Any], ours: MutableMapping[str, Any]) -> None:
    for key in ours.keys() & table.keys():
        if isinstance(table[key], MutableMapping) and isinstance(ours[key], MutableMapping):
            _remove(table[key], ours[key])
            if not table[key]:
                del table[key]
        elif ours[key] in (table[key], _as_noted(table[key])):
            del table[key]
