"""What a precompile workload needs of the machine, and what it leaves there. It may leave only compiled code."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from snoopcollapse.text import listing
from snoopcollapse.trials.bench import Failed
from snoopcollapse.trials.fix.copies import Copies, load_from_source
from snoopcollapse.trials.fix.example import Example
from snoopcollapse.trials.fix.workload_patch import MODULE

# The module whose macros take the place of PrecompileTools' in the files that `find` is given.
TOOLS = "Core.Main.SnoopCollapseLeftovers"

_SENTENCES = {
    "changed": "The workload changes {}, and every user would start from that. Undo it at the workload's end.",
    "kept": "The workload keeps {} in a constant or a typed global, which would be saved with the package. Use a plain variable.",
    "methods": "The workload defines {}, which every user would get. Take that out of it.",
    "write": "The workload writes {}, and would on each user's machine. Write to the working folder.",
    "read": (
        "The workload reads {}, which the package's users do not have. "
        "Put it in the package, add it to git, and read it by a relative path; or write its contents into the example."
    ),
    "run": "The workload runs {}, which not every machine has. Take that out of it.",
    "include": "The workload includes {}. Put that code into the example itself.",
}


class Leftovers(NamedTuple):
    """`why` is empty if the workload may be in a patch. The same run tells what the patch must provide for."""

    why: str
    has_main: bool
    prints: bool
    data: frozenset[str]


def failure(error: Failed) -> str:
    return (
        f"With it the package did not precompile or run: {error.reason} "
        "A workload may load only the package's dependencies, and read only the package's files."
    )


def _items(answers: Path, name: str) -> list[str]:
    file = answers / name
    return os.fsdecode(file.read_bytes()).split("\0")[:-1] if file.exists() else []


def _sort_accesses(answers: Path, example: Example, package: Path, temporary: Path) -> dict[str, list[str]]:
    """Those that speak against the workload, by their kind; and under "data" the package's files that it reads."""
    found = defaultdict[str, list[str]](list)
    start = Path(next(iter(_items(answers, "started_in")), package))
    home = start.joinpath(*[".."] * len(Path(example.working_folder).parts)).resolve()
    for access in _items(answers, "accesses"):
        kind, _, name = access.partition(" ")
        path = Path(name).resolve()
        root = next((root for root in (package, home, start) if path.is_relative_to(root)), None)
        shown = path.relative_to(root).as_posix() if root and kind != "run" else name
        if kind == "read" and root and shown in example.data:
            found["data"] += [shown] if root != package else []
        elif kind != "write" or not path.is_relative_to(temporary):
            found[kind].append(shown)
    return found


def find(copies: Copies, example: Example, files: Mapping[str, bytes]) -> Leftovers:
    """Run the workload in a copy with these files, which loads from its source. The first file is the workload's."""
    bench, name = copies.copy([]), copies.package.name
    project = Path(bench.environment.project or "").resolve()
    package, temporary = project / name, project / "temporary"
    temporary.mkdir()
    ending = f"\n{TOOLS}.finish(@__MODULE__)\n".encode()
    for position, (file, content) in enumerate(files.items()):
        (package / file).write_bytes(content + ending * (position == 0))
    load_from_source(package)
    bench, step = bench.with_variables(TMPDIR=str(temporary)), "Looking for what the workload leaves"
    with bench.attempt("leftovers.jl", step, name=name, module=MODULE) as (answers, error):
        found = {kind: _items(answers, kind) for kind in ("changed", "kept", "methods")}
        found |= _sort_accesses(answers, example, package, temporary)
        reasons = [text.format(listing(found[kind])) for kind, text in _SENTENCES.items() if found.get(kind)]
        if not (reasons or (answers / "finished").exists()):
            reasons = [failure(error or Failed("It called exit().", step))]
        printed = answers / "printed"
        return Leftovers(
            " ".join(reasons),
            (answers / "has_main").exists(),
            printed.exists() and printed.stat().st_size > 0,
            frozenset(found.get("data", ())),
        )
