"""Turn an example into the files of a precompile workload, in the plainest form that will do."""

from dataclasses import dataclass
from pathlib import Path

from snoopcollapse import versions
from snoopcollapse.errors import InputError
from snoopcollapse.recording.julia.find import of_version
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.projects.names import project_file
from snoopcollapse.recording.protocol.asking import Environment, ask
from snoopcollapse.recording.protocol.jobs import ModuleEnd, TryLoading, WorkloadBlock
from snoopcollapse.trials.fix import leftovers, workload_patch
from snoopcollapse.trials.fix.copies import PackageCopies
from snoopcollapse.trials.fix.example import Example
from snoopcollapse.trials.fix.workload_patch import INDENT, MODULE


@dataclass(frozen=True)
class WorkloadPatch:
    example: Example
    # The file that the package includes.
    file: str
    # `old` has the files that exist and change, as they are. `new` has all the files of the patch, as they will
    # be.
    old: dict[str, bytes]
    new: dict[str, bytes]
    # Why the workload cannot be in a patch, if that is so.
    refusal: str
    # A sentence on the oldest Julia that the package supports, if that is not the one which ran.
    on_oldest: str = ""


def workload_for(copies: PackageCopies, tries_oldest: bool) -> WorkloadPatch:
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
    if (block := _as_block(copies, example, INDENT)) is not None:
        trial = workload_patch.as_block(folder, block, False, leftovers.TOOLS)
        found = leftovers.find(copies, example, included(trial))
        block = _as_block(copies, example, 2 * INDENT) if found.prints else block
        if block is not None and not (found.why or found.data or found.displays):
            files = workload_patch.as_block(folder, block, found.prints)
    if not files:
        trial = workload_patch.as_module(folder, name, example, True, leftovers.TOOLS)
        found = leftovers.find(copies, example, included(trial))
        files = workload_patch.as_module(folder, name, example.reading(found.data), found.has_main)
    new, on_oldest = included(files) | {project.name: with_tools}, ""
    tried = 1, versions.numbers(copies.user.julia.version)[1]
    if copies.oldest_julia < tried and not found.why:
        oldest = "{}.{}".format(*copies.oldest_julia)
        works = _loads_on(oldest, copies, new) if tries_oldest else None
        if works is False:
            new |= included(files, tried)
        on_oldest = {
            True: f"It also runs on Julia {oldest}, the oldest that the package supports.",
            False: "It fails on Julia {}, so Julias older than {}.{} skip it.".format(oldest, *tried),
            None: f"It was not tried on Julia {oldest}, which the package supports"
            + ("." if tries_oldest else ": --test does that."),
        }[works]
    changed = {file: content for file, content in new.items() if content != old.get(file)}
    return WorkloadPatch(example.reading(found.data), next(iter(files)), old, changed, found.why, on_oldest)


def _loads_on(version: str, copies: PackageCopies, files: dict[str, bytes]) -> bool | None:
    """Return whether the package loads with these files on that version of Julia.

    The answer is None if that Julia cannot be had, or if the package does not load on it even without them.
    """
    runner, name = copies.user.runner, copies.package.name
    before, after = copies.copy([]), copies.copy([])
    for file, content in files.items():
        (after.folder / name / file).write_bytes(content)
    job = TryLoading(name, before.folder / name, after.folder / name, copies.developed)
    try:
        julia = of_version(version, runner)
        with runner.hiding_output(True):
            tried = ask(
                job,
                f"Trying the workload on Julia {version}",
                julia,
                runner,
                Environment(None, copies.depots),
            )
    except (InputError, Failed) as error:
        runner.progress.note(error.message)
        return None
    return tried.after if tried.before else None


def _module_end(copies: PackageCopies, entry: str) -> int:
    end = copies.user.ask(ModuleEnd(copies.package.name, copies.files[entry].decode()), f"Reading {entry}")
    if end is None:
        raise InputError(f"The `end` of the module in {entry} was not found.", "Add the workload by hand.")
    return end


def _as_block(copies: PackageCopies, example: Example, indent: str) -> str | None:
    """Return the example's statements, indented, or None if a name in them would mean something else in the
    package.
    """
    try:
        return copies.user.ask(
            WorkloadBlock(copies.package.name, example.code, indent), "Reading the example"
        )
    except Failed:  # what is wrong with it shows when it is tried in a module
        return None
