"""Write the files of the startup package for a Julia session."""

import os
import tomllib
from collections.abc import Sequence
from pathlib import Path

from snoopcollapse.recording.projects.scratch import install
from snoopcollapse.recording.protocol.jobs import Install, PinVersions
from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.heal import written
from snoopcollapse.trials.heal.folder import HealFolder
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Strategy
from snoopcollapse.trials.startup import templates


def pin(user: Project, folder: HealFolder, target: Path) -> tuple[list[str], bool]:
    """Write the project and the manifest.

    This returns the packages that the user's code loads by itself, and whether workloads had to be switched on.
    """
    header = templates.project_header(folder.name, folder.uuid)
    job = PinVersions(target, ["PrecompileTools"], header, folder.home, folder.tree)
    pinned = user.ask(job, "Pinning the versions")
    if "PrecompileTools" not in tomllib.loads((target / "Project.toml").read_text("utf-8"))["deps"]:
        hint = "The startup package is built on it. Check that Pkg can reach a registry."
        install(Install(["PrecompileTools"]), target, user.julia, user.runner, hint)
    if (target / "LocalPreferences.toml").exists() and not (target / ".gitignore").exists():
        # The preferences of the user's project are copied there, and can be keys or passwords.
        written.write(target, {".gitignore": "LocalPreferences.toml\n"})
    return pinned.loaded, pinned.is_switched


def write_source(
    folder: HealFolder, target: Path, strategy: Strategy, signatures: Sequence[str], more: Sequence[str]
) -> None:
    """Write the package's Julia files. `more` are the packages that the workload loads by itself."""
    request = folder.request
    loading = f"import {', '.join(dict.fromkeys([*request.preload, *request.packages, *more]))}"
    if strategy.endswith("invalidations"):
        loading = f"@recompile_invalidations begin\n    {loading}\nend"
    if strategy.startswith("workload"):
        files, body = {}, _workload(folder)
    else:
        files, body = {"src/signatures.txt": templates.lines(signatures)}, templates.filled("precompile.jl")
    source = templates.filled("session.jl", name=folder.name, loading=loading)
    written.write(target, files | {f"src/{folder.name}.jl": source, "src/cached.jl": body})


def _workload(folder: HealFolder) -> str:
    request, parts = folder.request, []
    for text, file, function in (
        (request.code, request.code_file, "run_file"),
        (request.workload, request.workload_file, "run_program"),
    ):
        if file:
            parts.append(f"{function}({folder.path_code(os.path.normpath(file), 'src')})")
        elif text:
            parts.append(f"run_code({string_literal(text)})")
    return templates.filled(
        "session_workload.jl",
        packages=", ".join([*request.preload, *request.packages]) or "Base",
        folder=folder.path_code(Path.cwd(), "src"),
        parts="\n    ".join(parts),
    )
