"""The settings that several Julia jobs read. Each field reaches Julia as a file of its name."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct


class Exact(str):
    """A path or another text that has to arrive unchanged. It need not be UTF-8, and it can hold a line break.

    Julia's `exact` writes its bytes in hex.
    """


class UserCode(Struct, frozen=True, kw_only=True):
    """The packages that a job loads for the user, and the code that it runs after them."""

    # These packages load first, and a recording does not count what they invalidate.
    preload: Sequence[str] = ()
    packages: Sequence[str] = ()
    # The code that was given to -e, and the file that it was read from.
    code: str | None = None
    code_file: str | None = None
    workload: str | None = None
    workload_file: str | None = None
    # The workload's `ARGS`.
    arguments: Sequence[Exact] | None = None
    # The folder in which the job runs, if that is not our own working folder.
    working_folder: str | None = None

    def surroundings(self) -> "UserCode":
        """Return only the settings that every job reads, since a package's `__init__` can depend on them."""
        return UserCode(arguments=self.arguments, working_folder=self.working_folder)


class RecordingSettings(UserCode, frozen=True, kw_only=True):
    """The settings of record.jl, script.jl and live.jl, and of the check that comes before them."""

    # This is "process", "juliacall" or "live". The capture says which.
    engine: str
    # The seconds that the search for call sites may take.
    sites: float
    # Whether to use Julia's log of invalidations at load time, in place of the package images.
    log: bool
    # The packages that the user can edit.
    mine: Sequence[str]
    # The absolute path of the script that is recorded.
    script: str | None = None
    # Whether a script's signatures are collected, for `heal` and `precompile`.
    traced: bool = False
    # For an audit, the folder of the package that has a method for each shape of the census.
    others: Path | None = None
    # The packages that the engine itself needs in the project.
    bridge: Sequence[str] = ()
    # Whether all of the project's dependencies are to be loaded.
    all_deps: bool = False
    # Whether the project is our own copy of a folder that the user named.
    clone: bool = False


class DriverSettings(Struct, frozen=True):
    """The settings of record.jl that depend on the Julia which runs it."""

    # Whether Julia has to see for itself that every package is precompiled.
    is_unchecked: bool
    # Whether to allocate the array that makes full garbage collections rare: see julia/src/internals/heap.jl.
    ballast: bool
    # The file that keeps the call sites from one run to the next: see julia/src/capture/kept_sites.jl.
    kept_sites: Path | None


class LogFallback(Struct, frozen=True):
    """The setting that makes a second recording use Julia's log."""

    # Why the package images could not be used.
    log: str
