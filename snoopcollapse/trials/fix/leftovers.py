"""What a precompile workload would leave for every user of a package to find. It may leave only compiled code."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from snoopcollapse.text import listing
from snoopcollapse.trials.bench import Failed
from snoopcollapse.trials.fix.copies import Workshop
from snoopcollapse.trials.fix.workload_patch import MODULE

# The module whose macros take the place of PrecompileTools' in the files that `find` is given.
TOOLS = "Core.Main.SnoopCollapseLeftovers"

_SENTENCES = {
    "changed": "The workload changes {}, and every user would start from that. Undo it at the workload's end.",
    "kept": "The workload keeps {} in a constant or a typed global, which would be saved with the package. Use a plain variable.",
    "methods": "The workload defines {}, which every user would get. Take that out of it.",
    "written": "The workload writes {} in the package's folder, and would wherever that is installed. Write to the working folder.",
}


class Leftovers(NamedTuple):
    """`why` is empty if there are none. The same run tells whether the workload has a `@main`."""

    why: str
    has_main: bool


def failure(error: Failed) -> str:
    return (
        f"With it the package did not precompile or run: {error.reason} "
        "A workload may load only the package's dependencies, and must not read or include your files."
    )


def _listing(folder: Path) -> set[tuple[str, int, int]]:
    found = ((path, path.lstat()) for path in folder.rglob("*") if not path.is_dir())
    return {(path.relative_to(folder).as_posix(), about.st_size, about.st_mtime_ns) for path, about in found}


def find(workshop: Workshop, files: Mapping[str, bytes]) -> Leftovers:
    """Run the workload in a copy with these files, which loads from its source."""
    bench, name = workshop.copy([]), workshop.package.name
    copy = Path(bench.environment.project or "") / name
    for file, content in files.items():
        is_entry = file == f"src/{name}.jl"
        (copy / file).write_bytes(
            b"__precompile__(false); " * is_entry + content.removeprefix(codecs.BOM_UTF8)
        )
    before = _listing(copy)
    try:
        with bench.script(
            "leftovers.jl", "Looking for what the workload leaves", name=name, module=MODULE
        ) as answers:
            found = {
                kind: (answers / kind).read_text("utf-8", "replace").splitlines()
                for kind in ("changed", "kept", "methods")
            }
            has_main = (answers / "has_main").exists()
    except Failed as error:
        return Leftovers(failure(error), False)
    found["written"] = sorted({file for file, *_ in before ^ _listing(copy)})
    return Leftovers(
        " ".join(_SENTENCES[kind].format(listing(names)) for kind, names in found.items() if names), has_main
    )
