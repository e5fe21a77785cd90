"""The folder that `heal` writes: its name, which of its files are ours, and the command that uses it."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording.julia import juliaup
from snoopcollapse.recording.processes.runner import Runner, TimedOut
from snoopcollapse.recording.projects.environment import starting_project
from snoopcollapse.recording.projects.names import field_in
from snoopcollapse.recording.request import Request, ScriptRequest, string_literal
from snoopcollapse.text import listing, shell_words
from snoopcollapse.trials.heal import written
from snoopcollapse.trials.heal.replacing import Replacement, replacing
from snoopcollapse.trials.project import Project

_RESERVED = {
    "Base",
    "Core",
    "Main",
    "PrecompileTools",
    "PrecompileSignatures",
    "Preferences",
    "Workload",
    "Cache",
    "Run",
    "CACHES",
    "RUN",
}


def julia_command(user: Project) -> tuple[str, ...]:
    """Return the command that starts the user's Julia.

    It is plain `julia` only if that is the one for which the package was made.
    """
    julia, on_path = user.julia, shutil.which("julia")
    if channel := juliaup.command_for(julia.executable, julia.flags, user.request.julia, user.runner):
        return channel
    return (
        "julia" if on_path and julia.executable.samefile(on_path) else str(julia.executable),
        *julia.flags,
    )


class Unmeasured(TimedOut):
    """The time ran out after the package was finished. The package is kept, though its gain is not measured."""

    def __init__(self, cause: TimedOut, command: Sequence[str]) -> None:
        super().__init__(
            f"{cause.message} The package is finished and kept, but its gain is not measured.",
            f"Start it with `{shell_words(command)}`, or run `heal` again with a longer --timeout.",
        )


@dataclass(frozen=True)
class HealFolder:
    """The folder that `heal` writes."""

    path: Path
    request: Request
    # The user's project, or else the folder that their code is in.
    home: Path

    @staticmethod
    def at(into: Path, request: Request) -> "HealFolder":
        project = starting_project(request)
        code = request.script if isinstance(request, ScriptRequest) else "."
        place = project if project and not project.startswith("@") else code
        path, home = (Path(os.path.abspath(each)) for each in (into.expanduser(), place))  # noqa: PTH100
        return HealFolder(path, request, home.parent if home.is_file() else home)

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".jl")

    @property
    def uuid(self) -> str:
        """The package's UUID. Once it has one it keeps it wherever it moves, since other projects may list it."""
        return field_in(self.path, "uuid") or str(uuid.uuid5(uuid.NAMESPACE_URL, self.path.as_uri()))

    @property
    def tree(self) -> Path | None:
        """The folder within which paths are written as relative, since the user is likely to move it as a whole.

        It is the user's project if this folder is in it, and otherwise the project's parent if this folder is in
        that.
        """
        return next((at for at in (self.home, self.home.parent) if self.path.is_relative_to(at)), None)

    def path_code(self, path: str | Path, inside: str = "") -> str:
        """Return Julia code that gives `path`, for a file in this folder's subfolder `inside`."""
        if self.tree is None or not Path(path).is_relative_to(self.tree):
            return string_literal(str(path))
        relative = Path(os.path.relpath(path, self.path / inside)).as_posix()
        return f"abspath(joinpath(@__DIR__, {string_literal(relative)}))"

    def check(self, taken: Sequence[str] = ()) -> None:
        if not re.fullmatch(r"[A-Z]\w*", self.name) or self.name in (
            *_RESERVED,
            *self.request.packages,
            *taken,
        ):
            raise InputError(
                f"The package is named after its folder, and cannot be named {self.name}.",
                "Give --into a folder with a new name that starts with a capital, such as Startup.",
            )
        if self.request.project and os.path.realpath(self.request.project) == os.path.realpath(self.path):
            raise InputError(
                "The startup package is made from your project, so it cannot be that project.",
                "Give --project the one that it was made from.",
            )
        if Path.cwd().is_relative_to(self.path.resolve()):
            raise InputError(
                f"{self.path} is replaced whole, so it cannot be the working folder.",
                "Run this from outside it.",
            )
        try:
            is_others = (
                self.path.exists() and not (self.path / written.MARK).is_file() and any(self.path.iterdir())
            )
        except OSError as error:
            raise InputError(
                f"Cannot use {self.path}: {error.strerror}.", "Give --into a new folder."
            ) from error
        if is_others:
            raise InputError(f"{self.path} has files that `heal` did not make.", "Give --into a new folder.")
        if (made_as := field_in(self.path, "name")) not in (None, self.name):
            raise InputError(
                f"{self.path} holds the package {made_as}, and a package is named after its folder.",
                f"Name the folder {made_as} again, or give --into a new one.",
            )
        parent = next(each for each in self.path.resolve().parents if each.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise InputError(f"Cannot write in {parent}.", "Give --into another folder.")

    @contextmanager
    def made_anew(self, runner: Runner) -> Iterator[Replacement]:
        """Give a draft of the folder that has the user's own files, and none of our code."""
        with replacing(self.path, runner) as new:
            written.remove_ours(new.draft)
            written.write(new.draft, {f"src/{self.name}.jl": f"module {self.name} end\n"})
            try:
                yield new
            except Unmeasured:
                new.is_final = True
                raise

    def warnings(self) -> list[str]:
        kept = written.set_aside(self.path)
        return [
            f"Your own {listing(kept)} in {self.name} had the name of a file of ours. It is kept, but not used."
        ] * bool(kept)
