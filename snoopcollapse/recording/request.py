"""The requests, which say what to record: packages, a script, an audit, or what a live Julia does."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec import structs

from snoopcollapse.errors import InputError
from snoopcollapse.files import read_text
from snoopcollapse.recording.options import DECLARED, Options
from snoopcollapse.recording.protocol.settings import Exact, RecordingSettings, UserCode

if TYPE_CHECKING:  # `report` does not need it, and it takes long to import
    from snoopcollapse.recording.julia.executable import Julia

# Julia loads these before it shows a prompt.
REPL = ("InteractiveUtils", "REPL")
AUDIT_OPTIONS = ("audit", "against", "census")

_Kind = TypeVar("_Kind", bound="Request")
_ONLY_A_PACKAGE = (
    "An audit is of a package, in a fresh julia process, against one census.",
    "Name the package, leave out --engine, and give at most one of --against and --census.",
)


@dataclass(frozen=True)
class Request(Options):
    """The options, and what every kind of recording has beside them."""

    # The packages, in the order in which they load. Some come from `folders`, and some have `versions`, as in
    # `Plots@1.2`.
    packages: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    # What the user wrote for the packages or the script.
    words: tuple[str, ...] = ()
    # The files that `code` and `workload` were read from.
    code_file: str | None = None
    workload_file: str | None = None
    # The arguments of a script, also once it has become the workload, and the folder in which it starts if that
    # is not ours.
    arguments: tuple[str, ...] = ()
    working_folder: str | None = None
    # The Julia that `julia` and `julia_flags` were resolved to, so that a job of several recordings looks for it
    # once.
    found: "Julia | None" = None

    def __post_init__(self) -> None:
        if self.timeout is not None and not self.timeout > 0:
            raise InputError(f"The timeout is {self.timeout:g}.", "Give a number of seconds above 0.")
        for flag in self.julia_flags:
            if not re.match(r"-\S", flag) or re.match(r"--$|--project|-[eEi]|--eval|--print", flag):
                raise InputError(
                    f"{flag} cannot be a flag for Julia here.",
                    "Give each as one word, as in --julia-flag=--threads=4.",
                )
        if not self.site_seconds >= 0:
            raise InputError(f"The time for call sites is {self.site_seconds:g}.", "Give seconds, 0 or inf.")

    def as_kind(self, kind: type[_Kind], **changes: Any) -> _Kind:
        return kind(**{field.name: getattr(self, field.name) for field in fields(Request)} | changes)

    def prepared(self, julia: "Julia", packages: tuple[str, ...]) -> Self:
        """Return this request for an environment that has these packages already."""
        return replace(
            self, found=julia, packages=packages, folders=(), versions=(), test_env=False, all_deps=False
        )

    def again(self) -> tuple[str, ...]:
        """Return the command-line words that name this same recording to another command."""
        return (*self.words, *(word for keyword in DECLARED for word in self._words_for(keyword)))

    def _words_for(self, keyword: str) -> Iterator[str]:
        option = DECLARED[keyword]
        value = getattr(self, option.attribute)
        if not option.flag.is_repeated or value is None or value is False:
            return
        if file := getattr(self, f"{option.attribute}_file", None):
            value = os.path.relpath(file)
        if keyword == "preload" and self.repl:
            value = tuple(name for name in value if name not in REPL)
        name = min(option.names, key=len)
        for item in value if option.is_list else [value]:
            yield from (
                [name] if item is True else [f"{name}={item}"] if item.startswith("-") else [name, item]
            )

    def user_code(self) -> UserCode:
        return UserCode(
            preload=self.preload,
            packages=self.packages,
            code=self.code,
            code_file=self.code_file,
            workload=self.workload,
            workload_file=self.workload_file,
            arguments=[*map(Exact, self.arguments)] or None,
            working_folder=self.working_folder,
        )

    def settings(self) -> RecordingSettings:
        return RecordingSettings(
            **structs.asdict(self.user_code()),
            engine=self.engine,
            sites=self.site_seconds,
            log=self.log,
            mine=self.mine,
            bridge=["PythonCall"] if self.engine == "juliacall" else [],
            all_deps=self.all_deps,
            clone=bool(self.folders) and self.project is None,
        )


@dataclass(frozen=True)
class PackageRequest(Request):
    """A request to load packages in a fresh Julia, and then to run code and a workload."""

    def __post_init__(self) -> None:
        if not (self.packages or self.all_deps) and self.code is None and self.workload is None:
            raise InputError(
                "Nothing to record.",
                "Run this in a package's folder, name a script or a package, or give code with -e. To try it: snoopcollapse demo",
            )
        super().__post_init__()


@dataclass(frozen=True)
class AuditRequest(Request):
    """A request to load packages unrecorded, and then to record the methods of a census."""

    def __post_init__(self) -> None:
        if self.engine != "process" or (self.against and self.census):
            raise InputError(*_ONLY_A_PACKAGE)
        super().__post_init__()

    def without_census(self, **changes: Any) -> PackageRequest:
        return self.as_kind(PackageRequest, audit=False, against=None, census=None, **changes)


@dataclass(frozen=True, kw_only=True)
class ScriptRequest(Request):
    """A request to run a script as itself. It loads its own packages."""

    script: str

    def __post_init__(self) -> None:
        if self.code is not None or self.workload is not None or self.engine != "process":
            raise InputError(
                "A script runs by itself, in a fresh julia process.", "Leave out -e, --workload and --engine."
            )
        if _asks_for_audit(vars(self)):
            raise InputError(*_ONLY_A_PACKAGE)
        super().__post_init__()

    def as_workload(self) -> PackageRequest:
        """Return a request that has the script as its workload, after the packages that the script loads."""
        file = os.path.abspath(self.script)  # noqa: PTH100
        return self.as_kind(
            PackageRequest, workload=read_text(Path(file), "Give a Julia script."), workload_file=file
        )

    def user_code(self) -> UserCode:
        # A script gets its arguments from Julia's command line.
        return structs.replace(super().user_code(), arguments=None)

    def settings(self) -> RecordingSettings:
        return structs.replace(super().settings(), script=os.path.abspath(self.script))  # noqa: PTH100


@dataclass(frozen=True)
class LiveRequest(Request):
    """A request to record what this process's own Julia does, through juliacall."""

    def settings(self) -> RecordingSettings:
        return structs.replace(super().settings(), engine="live")


def _asks_for_audit(values: dict[str, Any]) -> bool:
    return any(values.get(name) not in (None, False) for name in AUDIT_OPTIONS)


def for_packages(**values: Any) -> PackageRequest | AuditRequest:
    """Make a request for packages. It is an audit if any of an audit's options is given."""
    return AuditRequest(**values) if _asks_for_audit(values) else PackageRequest(**values)


def julia_code(given: str | None) -> tuple[str | None, str | None]:
    """Return the code that the user gave, and the file that it is from if `given` names one."""
    if given is None or not given.lower().endswith(".jl"):
        return given, None
    if re.search(r'[\n;="(#]', given) and not os.access(given, os.F_OK):  # code that merely ends so
        return given, None
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111
    return read_text(path, "Give Julia code, or the name of a .jl file."), str(path)


def string_literal(text: str) -> str:
    return '"' + re.sub(r'([\\"$])', r"\\\1", text).replace("\r", "\\r") + '"'


def joined_code(parts: list[str]) -> str:
    """Join several snippets of code, or files, into one."""
    if len(parts) == 1:
        return parts[0]
    return "\n".join(
        f"include({string_literal(file)})" if file else code or "" for code, file in map(julia_code, parts)
    )


def package_names(given: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """Return package names from what people type, such as `Plots.jl`, or `A, B` as after Julia's `using`."""
    names = [part.strip().removesuffix(".jl") for word in given for part in word.split(",") if part.strip()]
    for name in names:
        if not name.replace("!", "_").isidentifier():
            raise InputError(
                f"{name} is not a package name.",
                "For a package in a folder, give a path such as ./Name; for code, use -e.",
            )
    return tuple(dict.fromkeys(names))
