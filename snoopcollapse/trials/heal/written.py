"""Keep track of the files in a folder that `heal` can show that it wrote. Only those are ever deleted or replaced."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from snoopcollapse.files import write_atomically

# After a first line for people, this file has a line for each of ours: its checksum, two spaces and its path.
MARK = ".snoopcollapse"
_FIRST_LINE = "`snoopcollapse heal` made this package. When it is run again, it replaces the files that still have these checksums.\n"
_HEADER = b"# Written by `snoopcollapse heal`"
# Beside files with that header, a folder with no checksums can have these. One is ours if another of ours names it.
_UNLISTED = re.compile(
    r"later\.jl|copies/(project|script)-\d+|src/script/[\w.]+|src/workload\.jl|(caches/\w+/)?src/signatures\.txt"
)


def _checksum(content: bytes) -> str:
    """Return a file's checksum. Line ends do not count, since git may change them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _listed(folder: Path) -> dict[str, str]:
    text = (folder / MARK).read_text("utf-8", "replace") if (folder / MARK).is_file() else ""
    return {name: checksum for checksum, name in re.findall(r"(?m)^([0-9a-f]{16})  (.+)$", text)}


def _contents(folder: Path) -> dict[str, bytes]:
    """Read the files in a folder that could be ours. Ours are all small, and none is behind a link."""
    paths = (
        path
        for path in folder.rglob("*")
        if path.is_file() and path.resolve().is_relative_to(folder.resolve())
    )
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if not path.is_symlink() and path.stat().st_size < 2**26
    }


def _without_list(contents: dict[str, bytes]) -> set[str]:
    """Return our files in a folder that was written by a release which kept no checksums."""
    found = [
        name for name, content in contents.items() if name.endswith(".jl") and content.startswith(_HEADER)
    ]
    for ours in found:
        for name in contents.keys() - found:
            is_named = re.search(rf'["/]{re.escape(Path(name).name)}"'.encode(), contents[ours])
            is_data = ours.startswith("copies/")  # a copy of the user's script, which names their files
            if _UNLISTED.fullmatch(name) and is_named and not is_data:
                found.append(name)
    caches = {Path(name).parts[1] for name in found if name.startswith("caches/")}
    return {*found, *(f"caches/{cache}/Project.toml" for cache in caches)}


def remove_ours(folder: Path) -> None:
    """Delete the files that are as we wrote them, and the folders that this leaves empty."""
    listed, contents = _listed(folder), _contents(folder)
    unchanged = {name for name, content in contents.items() if listed.get(name) == _checksum(content)}
    for name in unchanged if listed else _without_list(contents):
        (folder / name).unlink(missing_ok=True)
        for parent in (folder / inside for inside in Path(name).parents[:-1]):
            if parent.is_dir() and not any(parent.iterdir()):
                parent.rmdir()
    write_atomically(folder / MARK, _FIRST_LINE.encode())


def write(folder: Path, files: Mapping[str, str]) -> None:
    """Write files of ours, and note their checksums. A file of the user's that is in the way gets a new name beside it."""
    listed = _listed(folder)
    for name, text in files.items():
        path, content = folder / name, text.encode(errors="surrogateescape")
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (
            path.exists() and _checksum(path.read_bytes()) not in (listed.get(name), _checksum(content))
        ):
            path.rename(
                next(kept for number in range(1, 10**6) if not (kept := _aside(path, number)).exists())
            )
        write_atomically(path, content)
        listed[name] = _checksum(content)
    lines = "".join(f"{checksum}  {name}\n" for name, checksum in sorted(listed.items()))
    write_atomically(folder / MARK, (_FIRST_LINE + lines).encode())


def _aside(path: Path, number: int) -> Path:
    return path.with_name(f"{path.name}.yours-{number}")


def set_aside(folder: Path) -> list[str]:
    """Return the user's files that `write` has given another name, now or before."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.yours-[0-9]*"))
