"""Find a line's file on this machine, and the command that opens an editor there. No Julia is run."""

import os
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from snoopcollapse.analysis.model import Package, Place, Report
from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder
from snoopcollapse.render import words

# These editors do not take `+LINE FILE`, and are told the line in this way.
_ARGUMENTS = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx"), ("{file}:{line}",)),
}


def _depots() -> list[Path]:
    listed = os.environ.get("JULIA_DEPOT_PATH", "").split(os.pathsep)
    return [*(Path(each).expanduser() for each in listed if each), Path.home() / ".julia"]


def _julias(version: str) -> Iterator[Path]:
    """Yield the source folder of each Julia on this machine that may be the one which was recorded."""
    homes = [cache_folder("julia") / version]
    homes += (
        home
        for depot in _depots()
        for home in sorted((depot / "juliaup").glob("julia-*"))
        if f"-{version}+" in home.name
    )
    for name in filter(None, (os.environ.get("SNOOPCOLLAPSE_JULIA"), "julia")):
        homes += [Path(found).resolve().parent.parent] if (found := shutil.which(name)) else []
    return (home / "share" / "julia" for home in homes)


def _version_in(folder: Path) -> object:
    with suppress(OSError, ValueError):
        return tomllib.loads((folder / "Project.toml").read_text("utf-8")).get("version")
    return None


def _folders(package: Package, julia: str) -> Iterator[Path]:
    if package.folder:
        yield Path(package.folder)
    if package.kind == "main":
        yield Path()
    elif package.kind == "package":
        copies = (
            copy for depot in _depots() for copy in sorted((depot / "packages" / package.name).glob("*"))
        )
        yield from (copy for copy in copies if _version_in(copy) == package.version)
    else:
        for home in _julias(julia):
            yield from (
                home / package.name,
                home / "base",
                *(each / package.name for each in home.glob("stdlib/v*")),
            )


def file_of(report: Report, at: Place) -> Path:
    """Return the file that a place is in.

    Of several copies, one that still has the line as it was recorded is taken first.
    """
    name, _, path = at.file[1:].partition("/") if at.file.startswith("@") else (at.package, "", at.file)
    packages = (package for package in report.packages if package.name == name)
    files = [folder / path for package in packages for folder in _folders(package, report.run.julia)]
    first_line = (at.source or "").partition("\n")[0].strip().encode()

    def has_the_line(file: Path) -> bool:
        return [line.strip() for line in file.read_bytes().split(b"\n")[at.line - 1 : at.line]] == [
            first_line
        ]

    if found := [file for file in files if file.is_file()]:
        return next(filter(has_the_line, found), found[0]).resolve()
    raise InputError(
        f"{words.place(at)} was not found on this machine.",
        "Run explore in the folder where the capture was recorded.",
    )


def command(file: Path, line: int) -> list[str]:
    """Return the command that opens a file at a line, in the editor that Julia's `@edit` would choose."""
    chosen = next(filter(None, map(os.environ.get, ("JULIA_EDITOR", "VISUAL", "EDITOR"))), "")
    with suppress(ValueError):
        if editor := shlex.split(chosen, posix=os.name != "nt"):
            arguments = _ARGUMENTS.get(Path(editor[0]).stem, ("+{line}", "{file}"))
            return [*editor, *(argument.format(file=file, line=line) for argument in arguments)]
    raise InputError(f"No editor is set. The line is {file}:{line}.", "Set EDITOR, as in EDITOR=vim.")
