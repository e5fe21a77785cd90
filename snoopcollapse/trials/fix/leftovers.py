"""Find what a precompile workload needs of the machine, and what it leaves there. It may leave only compiled code."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from snoopcollapse.errors import JuliaError
from snoopcollapse.recording.processes.failure import Failed
from snoopcollapse.recording.protocol.jobs import Watched, WatchWorkload
from snoopcollapse.recording.request import string_literal
from snoopcollapse.text import brief, listing
from snoopcollapse.trials.fix.copies import PackageCopies, load_from_source
from snoopcollapse.trials.fix.example import Example
from snoopcollapse.trials.fix.workload_patch import MODULE

# This module's macros take the place of PrecompileTools' in the files that `find` is given.
TOOLS = "Core.Main.SnoopCollapseLeftovers"

_SENTENCES = {
    "changed": (
        "The workload changes {}, and every user would start from that. "
        "Undo it at the workload's end, or leave out the call that does it."
    ),
    "kept": "The workload keeps {} in a constant or a typed global, which would be saved with the package. Use a plain variable.",
    "methods": "The workload adds or replaces {}, which every user would get. Take out the call or the definition that does it.",
    "types": "The workload defines {}, and `subtypes` would list that for every user. Use the package's own types.",
    "hook": "The workload calls atexit, and that hook would run whenever the package precompiles. Take out the call that does it.",
    "write": "The workload writes {}, and would on each user's machine. Write to the working folder.",
    "read": (
        "The workload reads {}, which the package's users do not have. "
        "Put it in the package, add it to git, and read it by a relative path; or write its contents into the example."
    ),
    "run": "The workload runs {}, which not every machine has. Take that out of it.",
    "include": "The workload includes {}. Put that code into the example itself.",
}


class Leftovers(NamedTuple):
    """What one watched run of a workload showed."""

    # Why the workload may not be in a patch. It is empty if it may.
    why: str
    # This and the fields after it say what the patch must provide for.
    has_main: bool = False
    prints: bool = False
    displays: bool = False
    data: frozenset[str] = frozenset()


def failure(reason: str) -> str:
    return (
        f"With it the package did not precompile or run: {reason} "
        "A workload may load only the package's dependencies, and read only the package's files."
    )


def _sort_accesses(
    watched: Watched, example: Example, package: Path, temporary: Path
) -> dict[str, list[str]]:
    """Return the files and programs that the workload used and should not have, by the kind of use.

    The key "data" has the package's files that it read and may read.
    """
    found = defaultdict[str, list[str]](list)
    start = Path(watched.started_in)
    home = start.joinpath(*[".."] * len(Path(example.working_folder).parts)).resolve()
    for kind, name in watched.accesses:
        path = Path(name).resolve()
        root = next((root for root in (package, home, start) if path.is_relative_to(root)), None)
        shown = path.relative_to(root).as_posix() if root and kind != "run" else name
        if kind == "read" and root and shown in example.data:
            found["data"] += [shown] if root != package else []
        elif kind != "write" or not path.is_relative_to(temporary):
            found[kind].append(shown)
    return found


def find(copies: PackageCopies, example: Example, files: Mapping[str, bytes]) -> Leftovers:
    """Run the workload in a copy that has these files and loads from its source.

    The first of the files is the workload's.
    """
    project, name = copies.copy([]), copies.package.name
    package, temporary = project.folder.resolve() / name, project.folder.resolve() / "temporary"
    temporary.mkdir()
    ending = f"\n{TOOLS}.finish(@__MODULE__)\n".encode()
    for position, (file, content) in enumerate(files.items()):
        (package / file).write_bytes(content + ending * (position == 0))
    load_from_source(package)
    project = project.with_variables(**dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(temporary)))
    try:
        watched = project.ask(WatchWorkload(name, MODULE), "Looking for what the workload leaves")
    except Failed as error:
        return Leftovers(failure(project.runner.for_result(error)))
    found = {
        "changed": watched.changed,
        "kept": watched.kept,
        "methods": watched.methods,
        "types": watched.types,
    }
    found |= _sort_accesses(watched, example, package, temporary)
    reasons = [text.format(listing(found[kind])) for kind, text in _SENTENCES.items() if found.get(kind)]
    if watched.error is not None and not reasons:
        reason = project.runner.for_result(JuliaError(watched.error, "", brief(watched.message)))
        variables = listing([f"ENV[{string_literal(name)}]" for name in watched.variables])
        needs = f"The workload needs {variables}, which the package's users do not have. Write a value into the example."
        reasons = [needs if variables else failure(reason)]
    data = frozenset(found.get("data", ()))
    return Leftovers(" ".join(reasons), watched.has_main, watched.prints, watched.displays, data)
