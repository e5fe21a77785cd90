"""What to record, and how it reaches Julia: as files of data, never as code."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.recording.options import DECLARED, Engine, Options

if TYPE_CHECKING:
    from snoopcollapse.recording.julia import Julia


# What Julia loads before it shows a prompt.
REPL = ("InteractiveUtils", "REPL")


@dataclass(frozen=True)
class Request(Options):
    """The options, what they are for, and what follows from them."""

    engine: Engine | Literal["live"] = "process"  # type: ignore[assignment]
    packages: tuple[str, ...] = ()
    code_file: str | None = None
    workload_file: str | None = None
    working_folder: str | None = None
    folders: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    script: str | None = None
    arguments: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # what the user wrote for the packages or the script
    found: "Julia | None" = None  # what `julia` and `julia_flags` came to, for a job of several recordings

    def __post_init__(self) -> None:
        if self.script and (self.code is not None or self.workload is not None or self.engine != "process"):
            raise InputError(
                "A script runs by itself, in a fresh julia process.", "Leave out -e, --workload and --engine."
            )
        if self.is_audit and (self.script or self.engine != "process" or (self.against and self.census)):
            raise InputError(
                "An audit is of a package, in a fresh julia process, against one census.",
                "Name the package, leave out --engine, and give at most one of --against and --census.",
            )
        is_implied = self.is_audit or self.script or self.all_deps or self.workload is not None
        if not (self.packages or is_implied) and self.code is None and self.engine != "live":
            raise InputError(
                "Nothing to record.",
                "Run this in a package's folder, name a script or a package, or give code with -e. To try it: snoopcollapse demo",
            )
        if self.timeout is not None and not self.timeout > 0:
            raise InputError(f"The timeout is {self.timeout:g}.", "Give a number of seconds above 0.")
        if flag := next(
            (
                f
                for f in self.julia_flags
                if not re.match(r"-\S", f) or re.match(r"--$|--project|-[eEi]|--eval|--print", f)
            ),
            None,
        ):
            raise InputError(
                f"{flag} cannot be a flag for Julia here.",
                "Give each as one word, as in --julia-flag=--threads=4.",
            )
        if not self.site_seconds >= 0:
            raise InputError(f"The time for call sites is {self.site_seconds:g}.", "Give seconds, 0 or inf.")

    @property
    def is_audit(self) -> bool:
        return self.audit or self.against is not None or self.census is not None

    def as_workload(self) -> "Request":
        """With a script as the workload, after the packages that it loads."""
        if self.script is None:
            return self
        file = os.path.abspath(self.script)  # noqa: PTH100
        return replace(
            self, script=None, workload=read_text(Path(file), "Give a Julia script."), workload_file=file
        )

    def again(self) -> tuple[str, ...]:
        """The words that name this job to another command."""
        given = [
            *(("--preload", name) for name in self.preload if not (self.repl and name in REPL)),
            ("-e", self.code_file or self.code),
            ("--workload", self.workload_file or self.workload),
            ("--project", self.project),
            ("--julia", self.julia),
        ]
        files = {file: os.path.relpath(file) for file in (self.code_file, self.workload_file) if file}
        switches = {"--repl": self.repl, "--all-deps": self.all_deps, "--test-env": self.test_env}
        return (
            *self.words,
            *(word for flag, value in given if value is not None for word in (flag, files.get(value, value))),
            *(flag for flag, is_on in switches.items() if is_on),
            *(f"--julia-flag={flag}" for flag in self.julia_flags),
        )

    @contextmanager
    def folder(self, **more: str | None) -> Iterator[Path]:
        """A temporary folder with one file per setting, which also receives Julia's answers."""
        settings = {
            keyword: _as_file(getattr(self, option.attribute)) for keyword, option in DECLARED.items()
        }
        settings |= {
            "packages": _as_file(self.packages),
            "bridge": "PythonCall\n" if self.engine == "juliacall" else "",
            "code_file": self.code_file,
            "workload_file": self.workload_file,
            "working_folder": self.working_folder,
            "script": self.script and os.path.abspath(self.script),  # noqa: PTH100
            "arguments": "".join(f"{word}\0" for word in self.arguments)
            if self.arguments and not self.script
            else None,
            "clone": _as_file(bool(self.folders) and self.project is None),
        }
        with scratch_folder(settings | more) as folder:
            yield folder


def _as_file(value: str | float | tuple[str, ...] | None) -> str | None:
    """A list has an item to a line. What is off or not given has no file."""
    if isinstance(value, bool):
        return "" if value else None
    if isinstance(value, tuple):
        return "".join(f"{item}\n" for item in value)
    return None if value is None else str(value)


@contextmanager
def scratch_folder(files: dict[str, str | None]) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            name = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="snoopcollapse-", ignore_cleanup_errors=True)
            )
            for file, text in files.items():
                if text is not None:
                    Path(name, file).write_bytes(text.encode(errors="surrogateescape"))
        except OSError as error:
            raise InputError(
                f"Cannot use {error.filename or 'a temporary folder'}: {error.strerror}.",
                "Free some space there, or set TMPDIR to a folder that you can write to.",
            ) from error
        yield Path(name)


def julia_code(given: str | None) -> tuple[str | None, str | None]:
    """The code, and the file that it is from if `given` names one."""
    if given is None or not given.lower().endswith(".jl"):
        return given, None
    if re.search(r'[\n;="(#]', given) and not os.access(given, os.F_OK):  # code that merely ends so
        return given, None
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111
    return read_text(path, "Give Julia code, or the name of a .jl file."), str(path)


def string_literal(text: str) -> str:
    return '"' + re.sub(r'([\\"$])', r"\\\1", text).replace("\r", "\\r") + '"'


def joined_code(parts: list[str]) -> str:
    """Several pieces of code, or files, as one."""
    if len(parts) == 1:
        return parts[0]
    return "\n".join(
        f"include({string_literal(file)})" if file else code or "" for code, file in map(julia_code, parts)
    )


def package_names(given: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """Names as people type them: `Plots.jl`, or `A, B` after Julia's `using`."""
    names = [part.strip().removesuffix(".jl") for word in given for part in word.split(",") if part.strip()]
    for name in names:
        if not name.replace("!", "_").isidentifier():
            raise InputError(
                f"{name} is not a package name.",
                "For a package in a folder, give a path such as ./Name; for code, use -e.",
            )
    return tuple(dict.fromkeys(names))
