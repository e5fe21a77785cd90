"""Work out what each of the user's words means: a package's name, a version of it, or its folder."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.recording.request import package_names


def project_file(folder: Path) -> Path | None:
    files = (folder / name for name in ("JuliaProject.toml", "Project.toml"))
    return next((file for file in files if os.access(file, os.F_OK)), None)


def name_in(folder: Path) -> str | None:
    """Return the name of the package in `folder`, if it holds one."""
    return field_in(folder, "name")


def field_in(folder: Path, key: str) -> str | None:
    if (file := project_file(folder)) is None:
        return None
    try:
        value = tomllib.loads(read_text(file, "Fix that file.")).get(key)
    except ValueError as error:
        raise InputError(f"Cannot read {file}: {error}.", "Fix that file.") from error
    return value if isinstance(value, str) else None


def package_name(folder: Path, called: str | None = None) -> str:
    if (name := name_in(folder)) is None:
        raise InputError(
            f"{called or folder} holds no Julia package.", "Give the folder with the package's Project.toml."
        )
    return name


@dataclass(frozen=True)
class Wanted:
    """Packages in the order in which they load. Some come from `folders`, and some have `versions`, as in `Plots@1.2`."""

    names: tuple[str, ...]
    folders: tuple[str, ...]
    versions: tuple[str, ...]


def wanted(words: Sequence[str], code: str | None, project: str | None) -> Wanted:
    """Return the packages that the user's words name.

    The package in the working folder is meant where no project is given and its name is used, in code too. It is
    also meant where there are no words and no code.
    """
    here = Path() if project is None else Path(os.path.expanduser(project))  # noqa: PTH111
    own = name_in(here)
    if not words and code is None and own:
        words = [own]
    names, folders, versions = [], [], []
    for word in words:
        is_path = (
            word in (".", "..")
            or re.search(r"[/\\]|^~", word)
            or (word.endswith(".jl") and project_file(Path(word)))
        )
        if is_path:
            folder = Path(os.path.expanduser(word))  # noqa: PTH111
            folder = folder.parent if folder.name.endswith("Project.toml") else folder
            names.append(package_name(folder))
            folders.append(str(folder.resolve()))
            continue
        for part in filter(None, map(str.strip, word.split(","))):
            given, at, version = part.partition("@")
            names += package_names([given or part])
            if at and not re.fullmatch(r"v?\d+(\.\d+){0,2}", version):
                raise InputError(f"{part} names no version.", "Write it as in Plots@1.40 or Plots@1.40.5.")
            if at:
                versions.append(f"{names[-1]}@{version.removeprefix('v')}")
            elif project is None and names[-1] == own:
                folders.append(str(here.resolve()))
    if (
        own
        and project is None
        and own not in names
        and re.search(rf"\b(using|import)\b[^;\n]*\b{re.escape(own)}\b", code or "")
    ):
        folders.append(str(here.resolve()))
    if len({Path(folder) for folder in folders}) + len(set(versions)) > len(
        {*map(name_in, map(Path, folders)), *(v.partition("@")[0] for v in versions)}
    ):
        raise InputError(
            "A package is named twice, from different places.",
            "Record each by itself, and compare them with `diff`.",
        )
    return Wanted(tuple(dict.fromkeys(names)), tuple(dict.fromkeys(folders)), tuple(dict.fromkeys(versions)))
