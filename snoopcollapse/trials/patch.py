"""Print changed files as a diff, and write them over the user's."""

import codecs
import difflib
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from snoopcollapse.errors import InputError
from snoopcollapse.files import check_writable, write_atomically
from snoopcollapse.recording.processes.runner import undisturbed


@dataclass(frozen=True)
class Files:
    """A patch as whole files, by their paths from `folder`. A file that `old` lacks is new."""

    folder: Path
    old: Mapping[str, bytes]
    new: Mapping[str, bytes]

    @property
    def diff(self) -> str:
        return unified(self.old, self.new)


def unified(files: Mapping[str, bytes], changed: Mapping[str, bytes]) -> str:
    return "".join(line for file in sorted(changed) for line in _hunks(file, files.get(file), changed[file]))


def _hunks(file: str, old: bytes | None, new: bytes) -> Iterator[str]:
    # Only a line feed ends a line for `patch`, and a tab ends a name that has spaces.
    sides = [[line.decode() for line in io.BytesIO(content)] for content in (old or b"", new)]
    name = file + ("\t" if " " in file else "")
    for line in difflib.unified_diff(
        sides[0], sides[1], "/dev/null" if old is None else f"a/{name}", f"b/{name}"
    ):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def edited_toml(content: bytes, name: str, edit: Callable[[tomlkit.TOMLDocument], None]) -> bytes:
    """Return a TOML file's content after `edit`, with its layout, its comments and its line ends as they were."""
    try:
        text = content.decode("utf-8-sig")
        document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n" * bool(text))
    except ValueError as error:
        raise InputError(f"{name} cannot be read: {error}.", "Save it as TOML in UTF-8.") from error
    before = tomlkit.dumps(document)
    edit(document)
    if (after := tomlkit.dumps(document)) == before:
        return content
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    return mark + after.replace("\n", "\r\n" if "\r\n" in text else "\n").encode()


def apply(patch: Files) -> None:
    """Write all of the new files or none, and only over files that are still as they were read."""
    folder, files, changed = patch.folder, patch.old, patch.new
    for file in changed:
        path = folder / file
        if (path.read_bytes() if path.is_file() else None) != files.get(file):
            raise InputError(
                f"{path} has changed since it was read, so nothing was applied.",
                "Apply the patch yourself, or run this again.",
            )
        if path.parent.exists():
            check_writable(path)
    written: list[str] = []
    with undisturbed():
        try:
            for file, content in changed.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / file, content)
                written.append(file)
        except (InputError, OSError):
            for file in written:
                with suppress(InputError, OSError):
                    if file in files:
                        write_atomically(folder / file, files[file])
                    else:
                        (folder / file).unlink()
            raise
