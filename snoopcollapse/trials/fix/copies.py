"""Make scratch copies of a package, each in a project of its own, and ask Julia about them."""

import codecs
import copy
import itertools
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from snoopcollapse.analysis.model import Package, Report
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.plan.candidates import weak_methods
from snoopcollapse.analysis.rewrite.source import Code
from snoopcollapse.analysis.rewrite.splices import Splice, edited
from snoopcollapse.capture.facts import Subject
from snoopcollapse.capture.observation import Observation
from snoopcollapse.errors import InputError
from snoopcollapse.recording.projects.scratch import depot_in_front, install
from snoopcollapse.recording.protocol.jobs import (
    CountPrecompiled,
    Fork,
    Inspect,
    Install,
    MethodLine,
    Observe,
)
from snoopcollapse.trials.project import Project

# This code goes around an expression, and notes each new type of its value as its module would write it. Its
# names have a #, which none of the user's has.
_BEFORE = '(let var"#value" = '
_WATCH = (
    '; local var"#seen" = ({number}, Base.typeof(var"#value")); if !Base.haskey(Base.task_local_storage(), var"#seen"); '
    'Base.task_local_storage(var"#seen", true); local var"#io" = Base.open(Base.ENV["SNOOPCOLLAPSE_SEEN"], "a"); '
    'Base.println(var"#io", {number}, " ", Base.invokelatest(Base.sprint, Base.show, var"#seen"[2]; '
    'context = Base.Pair(:module, Base.@__MODULE__))); Base.close(var"#io"); end; var"#value" end)'
)


def load_from_source(package: Path) -> None:
    """Make a copy of a package load without precompiling. Its lines keep their numbers."""
    entry = package / "src" / f"{package.name}.jl"
    entry.write_bytes(b"__precompile__(false); " + entry.read_bytes().removeprefix(codecs.BOM_UTF8))


def _copy_writable(source: str, target: str) -> None:
    shutil.copy(source, target)
    Path(target).chmod(Path(target).stat().st_mode | stat.S_IWUSR)


class PackageCopies:
    """Makes edited copies of one package, whose caches go to a depot of their own.

    `files` has the package's Julia files as they were read.
    """

    def __init__(self, user: Project, package: Package, report: Report, scratch: Path) -> None:
        self.user, self.package, self._scratch, self.precompiles = user, package, scratch, 0
        self._template, self._numbers = scratch / "template", itertools.count(1)
        self.warnings: list[str] = []
        self._template.mkdir()
        forked = user.ask(Fork(package.name, self._template), f"Copying {package.name}")
        if forked is None:
            raise InputError(
                f"No project's manifest lists {package.name}.", "Give --project a project that has it."
            )
        self.folder, self.oldest_julia = Path(forked.source), (1, forked.oldest)
        # The folders of the other packages that are dev'ed.
        self.developed = [
            str(Path(p.folder).absolute()) for p in report.packages if p.folder and p.name != package.name
        ]
        self.depots = {
            **depot_in_front(scratch / "depot", forked.depots),
            "JULIA_MAX_NUM_PRECOMPILE_FILES": "1000",
        }
        home = self._template / package.name
        try:
            # Links are followed, so that no edit reaches a file of the user's through one.
            shutil.copytree(
                self.folder,
                home,
                ignore=self._left_out,
                copy_function=_copy_writable,
                ignore_dangling_symlinks=True,
            )
        except OSError as error:
            raise InputError(
                f"Cannot copy {self.folder}: {str(error)[:300]}", "Check its links, and the room in TMPDIR."
            ) from error
        for folder in (home, *(path for path in home.rglob("*") if path.is_dir())):
            folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
        places = [*map(definition_place, report.methods), *map(definition_place, report.causes)]
        named = {at.file for at in places if at.package == package.name}
        paths = (path.relative_to(home).as_posix() for path in sorted(home.rglob("*.jl")) if path.is_file())
        contents = {
            f: (home / f).read_bytes()
            for f in paths
            if f.isprintable() and (f.startswith(("src/", "ext/")) or f in named)
        }
        self.files = {
            f: text for f, text in contents.items() if text.decode(errors="replace").encode() == text
        }

    def _left_out(self, folder: str, names: list[str]) -> Collection[str]:
        here, left_out = Path(folder).resolve(), []
        for name in names:
            path = Path(os.path.realpath(here / name))
            if name == ".git" or path == self._scratch.resolve():
                left_out.append(name)
            elif here.is_relative_to(path) or not path.exists():
                left_out.append(name)
                leads = "to a folder above itself" if path.exists() else "nowhere"
                link = os.path.relpath(Path(folder, name), self.folder)
                self.warnings.append(f"The link {link} leads {leads}, so the copy that was tried lacks it.")
        return left_out

    def copied_files(self) -> set[str]:
        home = self._template / self.package.name
        return {path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()}

    def with_files(self, files: Mapping[str, bytes], dependency: str) -> "PackageCopies":
        """Return a `PackageCopies` whose copies all have these files, and a further dependency.

        `fix` does not edit the files that this adds.
        """
        other, project = copy.copy(self), self.copy([])
        other._template = project.folder
        other.files = {file: files.get(file, content) for file, content in self.files.items()}
        for file, content in files.items():
            (other._template / self.package.name / file).write_bytes(content)
        hint = "The patch is built on it. Check that Pkg can reach a registry."
        install(Install([dependency]), other._template, project.julia, project.runner, hint)
        project.precompile(dependency, f"Precompiling {dependency}")
        return other

    def precompiled_instances(self) -> int:
        return self.user.ask(
            CountPrecompiled(self.package.name, self.package.uuid), "Counting what is precompiled"
        )

    def copy(self, splices: Iterable[Splice], **variables: str) -> Project:
        folder = shutil.copytree(self._template, self._scratch / f"copy-{next(self._numbers)}")
        for file, content in edited(self.files, splices).items():
            (folder / self.package.name / file).write_bytes(content)
        return self.user.moved(folder, **self.depots, **variables)

    def record(self, splices: Iterable[Splice]) -> tuple[Project, Report]:
        project = self.copy(splices)
        self.precompiles += 1
        return project, project.record([self.package.name])

    def inspect(self, project: Project, report: Report, splices: Iterable[Splice]) -> Code:
        name, files = self.package.name, self.files | edited(self.files, splices)
        methods = [MethodLine(file, line) for file, line in sorted(weak_methods(report, name))]
        functions = sorted({cause.name for cause in report.causes if cause.package == name})
        facts = project.ask(
            Inspect(name, self.package.uuid, list(files), methods, functions), "Looking for edits"
        )
        return Code(name, files, facts, self.oldest_julia)

    def load_and_infer(
        self, splices: Iterable[Splice], subjects: Collection[Subject], step: str
    ) -> Observation:
        """Load an edited copy from its source, and ask Julia about some of its methods. Precompiling would take
        far longer.

        Every such copy is put in the same place, since the package's constants may hold paths.
        """
        made, name = self.copy(splices), self.package.name
        shutil.rmtree(folder := self._scratch / "judged", ignore_errors=True)
        made.folder.rename(folder)
        load_from_source(folder / name)
        job = Observe(
            name,
            self.package.uuid,
            methods=[subject.signature for subject in subjects],
            calls=sorted({call for subject in subjects for call in subject.calls if call.isprintable()}),
            extensions=any(subject.file.startswith("ext/") for subject in subjects),
        )
        return made.moved(folder).ask(job, step)

    def observe(self, made: Iterable[Splice], places: Mapping[Splice, Splice]) -> dict[Splice, set[str]]:
        """Return the types that some expressions have while a copy precompiles and runs.

        `places` maps each expression to its place in the original files.
        """
        log, splices = self._scratch / "seen", list(made)
        log.write_bytes(b"")
        for number, (file, start, end, _) in enumerate(places.values()):
            splices += [
                Splice(file, start, start, _BEFORE),
                Splice(file, end, end, _WATCH.format(number=number)),
            ]
        self.precompiles += 1
        self.copy(splices, SNOOPCOLLAPSE_SEEN=str(log)).time("Observing types")
        seen: dict[Splice, set[str]] = {place: set() for place in places}
        for line in log.read_text("utf-8", "replace").splitlines():
            position, _, type_ = line.partition(" ")
            seen[list(places)[int(position)]].add(type_)
        return seen
