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
    """It runs in a temporary folder that stands for the package's, and that has copies of the package's `data`.

    `place` is its own path there, and `working_folder` where it starts. They are as today, if today they are in the package.
    """

    code: str
    place: str
    working_folder: str
    data: tuple[str, ...]

    @staticmethod
    def of(copies: PackageCopies) -> "Example":
        """With all the files that it may read."""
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
        """The request, with the example in `folder` as it will be while precompiling. It can then run any number of times."""
        for file in self.data:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(package / file, folder / file)
        for needed in (folder / self.working_folder, (folder / self.place).parent):
            needed.mkdir(parents=True, exist_ok=True)
        working_folder = str(folder / self.working_folder)
        return replace(request, workload_file=str(folder / self.place), working_folder=working_folder)


def _published(copies: PackageCopies) -> tuple[str, ...]:
    """The files that the package's users are known to have too: those that git tracks. A link may lead to any other."""
    tracked = shutil.which("git") and Git(copies.folder, copies.user.runner).lines("ls-files")
    home = copies.folder.resolve()
    return tuple(
        sorted(
            file
            for file in copies.copied_files() & set(tracked or ())
            if (home / file).resolve() == home / file
        )
    )
