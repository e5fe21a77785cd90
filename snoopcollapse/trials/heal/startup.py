"""The folder of a startup package: its files, and leaving it as it was if making them fails."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.files import write_atomically
from snoopcollapse.recording.julia import Julia
from snoopcollapse.recording.process import undisturbed
from snoopcollapse.recording.request import Request, string_literal
from snoopcollapse.trials.results import Strategy

_MARK = ".snoopcollapse"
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
# The workload runs whenever this package is precompiled.
module Loaded
using {packages}
end

@compile_workload Base.include(Loaded, joinpath(@__DIR__, "workload.jl"))
"""


def julia_command(julia: Julia, project: Path, words: Sequence[str]) -> tuple[str, ...]:
    """It says plain `julia` only if that is the one for which the package was made."""
    on_path = shutil.which("julia")
    name = "julia" if on_path and julia.executable.samefile(on_path) else str(julia.executable)
    return (name, *julia.flags, f"--project={project}", *words)


@dataclass(frozen=True)
class Startup:
    folder: Path
    request: Request

    @property
    def name(self) -> str:
        return self.folder.name.removesuffix(".jl")

    @property
    def uuid(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.folder.as_uri()))

    @property
    def header(self) -> str:
        return f'name = "{self.name}"\nuuid = "{self.uuid}"\nversion = "0.1.0"\n'

    def _files(self) -> list[Path]:
        names = (
            "Project.toml",
            "Manifest.toml",
            "LocalPreferences.toml",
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
        if is_others:
            raise InputError(
                f"{self.folder} has files that `heal` did not make.", "Give --into a new folder."
            )

    @contextmanager
    def made_anew(self) -> Iterator[None]:
        """Only our own files are replaced, and they come back if this fails."""
        old = {path: path.read_bytes() for path in self._files() if path.is_file()}
        existed = self.folder.exists()
        try:
            try:
                (self.folder / "src").mkdir(parents=True, exist_ok=True)
                for path in old:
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
            parts = [(request.code, request.code_file), (request.workload, request.workload_file)]
            code = "\n".join(
                f"Base.include(@__MODULE__, {string_literal(file)})" if file else text
                for text, file in parts
                if text
            )
            write_atomically(source / "workload.jl", code.encode(errors="surrogateescape"))
            body = _WORKLOAD.format(packages=", ".join([*request.preload, *request.packages]) or "Base")
        else:
            write_atomically(source / "signatures.txt", "".join(f"{line}\n" for line in signatures).encode())
            body = _SIGNATURES
        text = f"# Written by `snoopcollapse heal`.\nmodule {self.name}\n\nusing PrecompileTools\n\n{loading}\n\n{body}\nend\n"
        write_atomically(source / f"{self.name}.jl", text.encode())
