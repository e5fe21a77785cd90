"""From an example to the files of a precompile workload, in the plainest form that will do."""

from dataclasses import dataclass
from pathlib import Path

from snoopcollapse import versions
from snoopcollapse.errors import InputError
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.projects.names import project_file
from snoopcollapse.recording.protocol.jobs import ModuleEnd, WorkloadBlock
from snoopcollapse.trials.fix import leftovers, workload_patch
from snoopcollapse.trials.fix.copies import Copies
from snoopcollapse.trials.fix.example import Example
from snoopcollapse.trials.fix.workload_patch import INDENT, MODULE


@dataclass(frozen=True)
class Workload:
    """`new` has the files as they will be, and `old` those of them that exist, as they are. `file` is the one to include.

    There is a `refusal` if it cannot be in a patch. If the package supports a Julia that is older than the one
    which tried the workload, that runs only `since` this one.
    """

    example: Example
    file: str
    old: dict[str, bytes]
    new: dict[str, bytes]
    since: tuple[int, int] | None
    refusal: str


def workload_for(copies: Copies) -> Workload:
    name = copies.package.name
    entry, project = f"src/{name}.jl", project_file(copies.folder)
    if entry not in copies.files or project is None:
        raise InputError(f"{name} has no project file, or no {entry} in UTF-8.", "Add the workload by hand.")
    if any(f"module {MODULE}".encode() in text for text in copies.files.values()):
        raise InputError(f"{name} has a {MODULE} already.", "Add to that workload's file.")
    old = {entry: copies.files[entry], project.name: project.read_bytes()}
    with_tools = workload_patch.with_dependency(old[project.name], project.name)
    end, example = _module_end(copies, entry), Example.of(copies)

    def included(files: dict[str, bytes], since: tuple[int, int] | None = None) -> dict[str, bytes]:
        first = Path(next(iter(files))).name
        return files | {entry: workload_patch.with_include(old[entry], end, first, since)}

    files, folder = {}, copies.folder
    if (block := _as_block(copies, example)) is not None:
        trial = workload_patch.as_block(folder, block, False, leftovers.TOOLS)
        found = leftovers.find(copies, example, included(trial))
        files = {} if found.why or found.data else workload_patch.as_block(folder, block, found.prints)
    if not files:
        trial = workload_patch.as_module(folder, name, example, True, leftovers.TOOLS)
        found = leftovers.find(copies, example, included(trial))
        files = workload_patch.as_module(folder, name, example.reading(found.data), found.has_main)
    tried = 1, versions.numbers(copies.user.julia.version)[1]
    since = tried if copies.oldest_julia < tried else None
    new = included(files, since) | {project.name: with_tools}
    changed = {file: content for file, content in new.items() if content != old.get(file)}
    return Workload(example.reading(found.data), next(iter(files)), old, changed, since, found.why)


def _module_end(copies: Copies, entry: str) -> int:
    end = copies.user.ask(ModuleEnd(copies.package.name, copies.files[entry].decode()), f"Reading {entry}")
    if end is None:
        raise InputError(f"The `end` of the module in {entry} was not found.", "Add the workload by hand.")
    return end


def _as_block(copies: Copies, example: Example) -> str | None:
    """The example's statements, indented, if its names mean the same inside the package."""
    if example.arguments:
        return None
    try:
        return copies.user.ask(
            WorkloadBlock(copies.package.name, example.code, INDENT), "Reading the example"
        )
    except Failed:  # what is wrong with it shows when it is tried in a module
        return None
