"""The example that is to become a precompile workload, and the package's files that it may read."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from snoopcollapse.recording.projects.checkout import Git
from snoopcollapse.recording.request import Request
from snoopcollapse.trials.fix.copies import PackageCopies


@dataclass(frozen=True)
class Example:
    """The user's example. It runs in a temporary folder that stands for the package's folder."""

    code: str
    # Its own path in that folder. If the example is in the package today, this is the same path.
    place: str
    # The folder in which it starts. If that is in the package today, this is the same path.
    working_folder: str
    # The package's files that are copied there for it.
    data: tuple[str, ...]

    @staticmethod
    def of(copies: PackageCopies) -> "Example":
        """Make the example, with all the package's files that it may read."""
        request, home = copies.user.request, copies.folder.resolve()

        def inside(path: Path) -> Path | None:
            return path.resolve().relative_to(home) if path.resolve().is_relative_to(home) else None

        folder, file = inside(Path.cwd()) or Path(), Path(request.workload_file or "example.jl")
        place = (request.workload_file and inside(file)) or folder / file.name
        code = "\n".join(filter(None, [request.code, request.workload]))
        return Example(code, place.as_posix(), folder.as_posix(), _published(copies))

    def reading(self, files: Iterable[str]) -> "Example":
        return replace(self, data=tuple(sorted(files)))

    def staged(self, request: Request, package: Path, folder: Path) -> Request:
        """Copy the example's data files into `folder`, and return a request that runs the example there.

        The example can then run any number of times without touching the user's own files.
        """
        for file in self.data:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package / file, folder / file)
        for needed in (folder / self.working_folder, (folder / self.place).parent):
            needed.mkdir(parents=True, exist_ok=True)
        working_folder = str(folder / self.working_folder)
        return replace(request, workload_file=str(folder / self.place), working_folder=working_folder)


def _published(copies: PackageCopies) -> tuple[str, ...]:
    """Return the files that the package's users are known to have too, which are those that git tracks.

    Links are left out, since one may lead to any other file.
    """
    tracked = shutil.which("git") and Git(copies.folder, copies.user.runner).lines("ls-files")
    home = copies.folder.resolve()
    return tuple(
        sorted(
            file
            for file in copies.copied_files() & set(tracked or ())
            if (home / file).resolve() == home / file
        )
    )
