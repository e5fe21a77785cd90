"""Make the patch to a project that switches some packages' workloads off."""

from collections.abc import Collection
from pathlib import Path

import tomlkit

from snoopcollapse.recording.protocol.caches import PackageKey
from snoopcollapse.trials.patch import edited_toml, unified
from snoopcollapse.trials.precompile.depot import SWITCH


def switching_off(project: Path, keys: Collection[PackageKey]) -> str:
    """Return the patch that switches these packages' workloads off.

    Julia finds a package's preferences only if the project lists it, so the indirect dependencies go into its
    [extras].
    """
    uuids = {key.name: key.uuid for key in sorted(keys, key=str)}

    def set_preferences(document: tomlkit.TOMLDocument) -> None:
        for name in uuids:
            document.setdefault(name, tomlkit.table())[SWITCH] = False

    def list_packages(document: tomlkit.TOMLDocument) -> None:
        listed = {document.get("name"), *document.get("deps", ()), *document.get("extras", ())}
        for name in (name for name in uuids if name not in listed):
            document.setdefault("extras", tomlkit.table())[name] = uuids[name]

    preferences = project.with_name("JuliaLocalPreferences.toml")
    if not preferences.exists():
        preferences = project.with_name("LocalPreferences.toml")
    edits = {project: list_packages, preferences: set_preferences}
    old = {file.name: file.read_bytes() for file in edits if file.exists()}
    return unified(
        old,
        {file.name: edited_toml(old.get(file.name, b""), file.name, edit) for file, edit in edits.items()},
    )
