"""The folder of a startup package: its files, and leaving it as it was if making them fails."""

import os
import re
import shlex
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import write_atomically
from snoopcollapse.recording.environment import starting_project
from snoopcollapse.recording.julia import Julia
from snoopcollapse.recording.process import TimedOut, undisturbed
from snoopcollapse.recording.projects import field_in
from snoopcollapse.recording.request import Request, string_literal
from snoopcollapse.trials.bench import QUICK_START, Bench
from snoopcollapse.trials.results import Strategy

_MARK = ".snoopcollapse"
# The user may add to the first three. The last has what we put in them, by which julia/scripts/startup.jl tells.
_SHARED = ("Project.toml", "Manifest.toml", "LocalPreferences.toml", "made.toml")
_RESERVED = {
    "Base",
    "Core",
    "Main",
    "PrecompileTools",
    "Preferences",
    "Loaded",
    "Packages",
    "Script",
    "Step",
    "Statement",
}

_SIGNATURES = """\
# The signatures name packages that are not direct dependencies.
module Loaded end

@setup_workload begin
    for mod in Base.loaded_modules_array()
        isdefined(Loaded, nameof(mod)) || Core.eval(Loaded, :(const $(nameof(mod)) = $mod))
    end
    file = joinpath(@__DIR__, "signatures.txt")
    include_dependency(file)
    @compile_workload for line in eachline(file)
        try
            precompile(Core.eval(Loaded, Meta.parse(line)))
        catch problem
            @debug "This signature no longer exists" line problem
        end
    end
end
"""
_WORKLOAD = """\
# The workload runs whenever this package is precompiled, in the folder and with the arguments that it had.
module Loaded
using {packages}
end

@compile_workload cd({folder}) do
    Base.include(Loaded, joinpath(@__DIR__, "workload.jl"))
end
"""
# As julia/src/record/evaluate.jl runs it.
_CODE = """\
task_local_storage(() -> include_string(@__MODULE__, {code}), :SOURCE_PATH, nothing)
"""
_PROGRAM = """\
setglobal!(Base, :PROGRAM_FILE, {file})
include(PROGRAM_FILE)
isdefined(@__MODULE__, Symbol("#__main_is_entrypoint__#")) && main(ARGS)
"""


def julia_command(julia: Julia, project: Path, words: Sequence[str]) -> tuple[str, ...]:
    """It says plain `julia` only if that is the one for which the package was made."""
    on_path = shutil.which("julia")
    name = "julia" if on_path and julia.executable.samefile(on_path) else str(julia.executable)
    return (name, *julia.flags, f"--project={project}", *words)


class Unmeasured(TimedOut):
    """The time ran out when the package was finished, so it is kept."""

    def __init__(self, cause: TimedOut, command: Sequence[str], caveat: str = "") -> None:
        super().__init__(
            f"{cause.message} The package is finished and kept, but its gain is not measured.{caveat}",
            f"Start it with `{shlex.join(command)}`, or run `heal` again with a longer --timeout.",
        )


@dataclass(frozen=True)
class Startup:
    folder: Path
    request: Request
    home: Path = field(default_factory=Path.cwd)

    @staticmethod
    def at(into: Path, request: Request) -> "Startup":
        """`home` is the user's project, or else where their code is."""
        project = starting_project(request)
        place = project if project and not project.startswith("@") else request.script or "."
        folder, home = (Path(os.path.abspath(path)) for path in (into.expanduser(), place))  # noqa: PTH100
        return Startup(folder, request, home.parent if home.is_file() else home)

    @property
    def name(self) -> str:
        return self.folder.name.removesuffix(".jl")

    @property
    def uuid(self) -> str:
        """Once it has one it keeps it, wherever it moves: other projects may list it."""
        return field_in(self.folder, "uuid") or str(uuid.uuid5(uuid.NAMESPACE_URL, self.folder.as_uri()))

    @property
    def header(self) -> str:
        return f'name = "{self.name}"\nuuid = "{self.uuid}"\nversion = "0.1.0"\n'

    @property
    def tree(self) -> Path | None:
        """What is taken to move as one: the project with this folder in it, or the two side by side."""
        return next((at for at in (self.home, self.home.parent) if self.folder.is_relative_to(at)), None)

    def moves_with(self, path: str | Path) -> bool:
        return self.tree is not None and Path(path).is_relative_to(self.tree)

    def path_code(self, path: str | Path, inside: str = "", is_relative: bool | None = None) -> str:
        """Julia code for a path, in a file that is in the folder `inside` of this one."""
        if not (self.moves_with(path) if is_relative is None else is_relative):
            return string_literal(str(path))
        return f"abspath(joinpath(@__DIR__, {string_literal(os.path.relpath(path, self.folder / inside))}))"

    def pin(self, user: Bench, names: Sequence[str]) -> tuple[list[str], bool]:
        """Write the project and the manifest.

        Gives the packages that the user's code loads by itself, and whether workloads had to be switched on.
        """
        with user.script(
            "startup.jl",
            "Pinning the versions",
            QUICK_START,
            target=str(self.folder),
            names="\n".join(names),
            header=self.header,
            home=str(self.home),
            tree=str(self.tree) if self.tree else None,
        ) as answers:
            return (answers / "loaded").read_text("utf-8").split(), (answers / "enabled").exists()

    def _files(self) -> list[Path]:
        names = (
            *_SHARED,
            _MARK,
            f"src/{self.name}.jl",
            "src/signatures.txt",
            "src/workload.jl",
            "start.jl",
            "later.jl",
        )
        for_script = (
            path for folder in ("copies", "src/script") for path in (self.folder / folder).glob("*")
        )
        return [*(self.folder / name for name in names), *for_script]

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
        if self.request.project and os.path.realpath(self.request.project) == os.path.realpath(self.folder):
            raise InputError(
                "The startup package is made from your project, so it cannot be that project.",
                "Give --project the one that it was made from.",
            )
        try:
            is_others = (
                self.folder.exists() and not (self.folder / _MARK).is_file() and any(self.folder.iterdir())
            )
        except OSError as error:
            raise InputError(
                f"Cannot use {self.folder}: {error.strerror}.", "Give --into a new folder."
            ) from error
        if not is_others and (made_as := field_in(self.folder, "name")) not in (None, self.name):
            raise InputError(
                f"{self.folder} holds the package {made_as}, and a package is named after its folder.",
                f"Name the folder {made_as} again, or give --into a new one.",
            )
        if is_others:
            raise InputError(
                f"{self.folder} has files that `heal` did not make.", "Give --into a new folder."
            )

    @contextmanager
    def made_anew(self) -> Iterator[None]:
        """Only our own files are replaced, and they come back if this fails before the package is finished."""
        old = {path: path.read_bytes() for path in self._files() if path.is_file()}
        existed = self.folder.exists()
        try:
            try:
                (self.folder / "src").mkdir(parents=True, exist_ok=True)
                for path in old:
                    if path.name not in _SHARED:
                        path.unlink()
            except OSError as error:
                raise InputError(
                    f"Cannot write to {self.folder}: {error.strerror}.", "Give --into another folder."
                ) from error
            write_atomically(
                self.folder / _MARK,
                b"`snoopcollapse heal` made this package, and replaces it when it is run again.\n",
            )
            write_atomically(self.folder / "src" / f"{self.name}.jl", f"module {self.name} end\n".encode())
            yield
        except Unmeasured:
            raise
        except BaseException:
            with undisturbed():
                for path in filter(Path.is_file, self._files()):
                    path.unlink()
                for path, content in old.items():
                    path.write_bytes(content)
                for folder in () if old else ("src", "copies") if existed else ("",):
                    shutil.rmtree(self.folder / folder, ignore_errors=True)
            raise

    def write(self, strategy: Strategy, signatures: Sequence[str], more: Sequence[str] = ()) -> None:
        """`more` are the packages that the workload loads by itself."""
        request = self.request
        packages = list(dict.fromkeys([*request.preload, *request.packages, *more]))
        loading = f"import {', '.join(packages)}"
        if strategy.endswith("invalidations"):
            loading = f"@recompile_invalidations begin\n    {loading}\nend"
        source = self.folder / "src"
        if strategy.startswith("workload"):
            write_atomically(source / "workload.jl", self._workload().encode(errors="surrogateescape"))
            body = _WORKLOAD.format(
                packages=", ".join([*request.preload, *request.packages]) or "Base",
                folder=self.path_code(Path.cwd(), "src"),
            )
        else:
            write_atomically(source / "signatures.txt", "".join(f"{line}\n" for line in signatures).encode())
            body = _SIGNATURES
        text = f"# Written by `snoopcollapse heal`.\nmodule {self.name}\n\nusing PrecompileTools\n\n{loading}\n\n{body}\nend\n"
        write_atomically(source / f"{self.name}.jl", text.encode())

    def _workload(self) -> str:
        request = self.request
        parts = [f"append!(ARGS, String[{', '.join(map(string_literal, request.arguments))}])\n"]
        for text, file, form in (
            (request.code, request.code_file, "include({file})\n"),
            (request.workload, request.workload_file, _PROGRAM),
        ):
            if file:
                parts.append(form.format(file=self.path_code(os.path.normpath(file), "src")))
            elif text:
                parts.append(_CODE.format(code=string_literal(text)))
        return "".join(parts)
