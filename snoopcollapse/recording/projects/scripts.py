"""Tell a script from a package's name, and find the script's project."""

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.recording.projects.names import project_file


def _is_script(word: str) -> bool:
    """Return whether a word names a script.

    `Plots.jl` is a package unless there is such a file, and a file with no extension needs a path.
    """
    path, has_folder = Path(os.path.expanduser(word)), re.search(r"[/\\]", word) is not None  # noqa: PTH111
    if os.path.isdir(path) or path.suffix == ".toml":  # noqa: PTH112
        return False
    if word.lower().endswith(".jl"):
        return has_folder or os.access(path, os.F_OK)
    return has_folder and os.access(path, os.F_OK)


def script_in(words: Sequence[str]) -> str | None:
    """Return the script that the words begin with, or None. The words after it are its own arguments."""
    if not (words and _is_script(words[0])):
        if late := next(filter(_is_script, words), None):
            raise InputError(
                f"The script {late} must come first, and with no package.",
                "It loads its own packages. To run it after others, give it to --workload.",
            )
        return None
    script = os.path.expanduser(words[0])  # noqa: PTH111
    read_text(Path(script), "Give a Julia script, or a package's name or folder.")
    if Path(script).read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{script} is saved as UTF-16, which Julia cannot run.", "Save it as UTF-8.")
    return f".{os.sep}{script}" if script.startswith("-") else script


def project_of(script: str) -> str | None:
    """Return the project that `--project=@script` would find, or else `--project`.

    Like those, this looks no higher than the home folder.
    """
    if os.environ.get("JULIA_PROJECT"):
        return None
    for start in (Path(os.path.abspath(script)).parent, Path.cwd()):  # noqa: PTH100
        for folder in (start, *start.parents):
            if project_file(folder):
                return str(folder)
            if folder == Path.home():
                break
    return None
