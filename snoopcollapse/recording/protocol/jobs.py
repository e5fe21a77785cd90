"""The jobs. Each stands after the type of its reply. `name` and `uuid` are always those of the package that a job
is about.

A job that has `loads` loads a script's packages as the script did.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Raw, Struct

from snoopcollapse.capture.facts import Facts
from snoopcollapse.capture.observation import Observation
from snoopcollapse.capture.schema import LoadedPackage
from snoopcollapse.recording.protocol.asking import Job
from snoopcollapse.recording.protocol.recording import PackageLoad, Stretch
from snoopcollapse.recording.protocol.settings import Exact, RecordingSettings, UserCode

# These flags are for a job that only handles a few small files. Compiling it would take longer than running it.
_INTERPRETED = ("--compile=min",)


# Before and beside a recording


class Survey(Struct, frozen=True):
    """What Julia finds of a request's packages in an environment."""

    project: Exact | None
    # The packages to load, with those that the request only implies.
    packages: tuple[str, ...]
    # Each package's folder, or null if it is not downloaded.
    found: dict[str, Exact | None]
    absent: list[str]
    known: list[str]
    # The state of the project.
    state: Literal["ready", "no manifest", "stale"]
    # The version of PythonCall, if the project has it.
    bridge: str | None
    # The absent packages that only the user's code names.
    unknown: list[str]
    # The project files and folders on the load path, without the standard libraries.
    load_path: list[Exact]


class Prepare(Job[Survey], frozen=True):
    """Find the request's packages and, unless it is to `only_look`, precompile them."""

    also_reads = RecordingSettings

    only_look: bool


class Installed(Struct, frozen=True):
    """What a project that Pkg has filled depends on."""

    # The user's folders and files that were read, or would have been if they existed.
    read: list[Exact]
    # The folders of the packages, and of the artifacts that were there afterwards.
    needed: list[Exact]
    # Whether a package comes from a repository, whose branch may move.
    follows_repository: bool


class Install(Job[Installed], frozen=True):
    """Have Pkg fill a project of ours with packages by name, by folder, and those that `code` loads."""

    add: Sequence[str] = ()
    develop: Sequence[str] = ()
    code: str = ""
    # The package or project to start from.
    home: Path | None = None
    # Whether to add the dependencies of its tests.
    tests: bool = False
    # Whether to run the packages' build scripts. They write into the package's folder, so only a copy of ours may
    # be built.
    build: bool = False
    # A checkout from which no package may load.
    foreign: Path | None = None


class ImportTimes(Struct, frozen=True):
    """The times of a load in a fresh process."""

    # When Julia had started, by the clock.
    started: float
    seconds: float
    # What `@time_imports` printed.
    printed: str
    packages: tuple[LoadedPackage, ...]
    roots: tuple[str, ...]
    callbacks: dict[str, float]


class TimeImports(Job[ImportTimes], frozen=True):
    named: Sequence[str]
    loads: Sequence[PackageLoad]


class TakeCensus(Job[Raw], frozen=True):
    """Take a census of the request's packages. The reply is the file that capture/census.py reads."""

    also_reads = UserCode


# Timing


class Precompiled(Struct, frozen=True):
    seconds: float
    disk_bytes: int


class Precompile(Job[Precompiled], frozen=True):
    name: str
    # Whether to compile for this machine's CPU, whatever JULIA_CPU_TARGET says.
    for_this_cpu: bool = False


class WorkloadTimes(Struct, frozen=True):
    load: float
    runs: list[float]
    warm: float | None
    # What the load and the runs compiled, if that was asked for.
    compiled: list[Stretch]


class TimeWorkload(Job[WorkloadTimes], frozen=True):
    """Time the load, and then some runs of the workload."""

    also_reads = UserCode

    if_silent = "The workload called exit(), so it cannot be timed."

    runs: int = 1
    # Whether to time the quickest of many further runs too.
    warm: bool = False
    # The folder of a census's package, which loads between the packages and the workload.
    others: Path | None = None
    # A file for --trace-compile. If it is given, the reply has the signatures that the runs compiled.
    trace: Path | None = None

    @property
    def flags(self) -> Sequence[str]:
        return [f"--trace-compile={self.trace}"] if self.trace else []


# Editing a package


class Forked(Struct, frozen=True):
    """The package's folder, the depots, and the oldest minor version of Julia 1 that the package supports."""

    source: Exact
    depots: list[Exact]
    oldest: int


class Fork(Job[Forked | None], frozen=True):
    """Write a project into `target` that loads the same packages as now, but takes this one from a folder of its
    name there.
    """

    also_reads = UserCode

    name: str
    target: Path

    @property
    def flags(self) -> Sequence[str]:
        return _INTERPRETED


class CountPrecompiled(Job[int], frozen=True):
    name: str
    uuid: str | None


class MethodLine(Struct, frozen=True):
    """The line at which the package defines a method. The file's path starts at the package's folder."""

    file: str
    line: int
    # The method's function, where other methods on that line are not meant.
    name: str | None = None


class Inspect(Job[Facts], frozen=True):
    """Parse the package's `files`, infer its `methods` again, and describe its methods of these `functions`."""

    also_reads = UserCode

    name: str
    uuid: str | None
    files: Sequence[str]
    methods: Sequence[MethodLine]
    functions: Sequence[str]


class Observe(Job[Observation], frozen=True):
    """Load the package, describe its names and these `methods`, and infer these `calls`.

    Both lists are of signatures.
    """

    also_reads = UserCode

    name: str
    uuid: str | None
    methods: Sequence[str]
    calls: Sequence[str]
    extensions: bool


class Tally(Struct, frozen=True):
    """The number of calls on which a method and its fallback were compared, and the first call on which they
    differed.
    """

    calls: int = 0
    # `difference` gives that call by its types, and may be saved. `values` has its arguments, and is only for the
    # terminal.
    difference: str = ""
    values: str = ""


class CompareInWorkload(Job[list[Tally]], frozen=True):
    """Run the workload, and compare each call of the `compared` methods with what its fallback gives."""

    also_reads = UserCode

    name: str
    uuid: str | None
    compared: Sequence[MethodLine]


class TestResult(Struct, frozen=True):
    """A test that `failed` at a line, or an error that `stopped` the rest of its test set."""

    kind: Literal["failed", "stopped"]
    test_sets: str
    detail: str
    # The error's own message, which is only for the terminal.
    message: str = ""


class Tested(Struct, frozen=True):
    """The outcome of a package's tests."""

    # This is null if Julia ended before the tests did. `error` is then the first error that it printed.
    results: list[TestResult] | None
    error: str | None
    tallies: list[Tally] | None


class RunTests(Job[Tested], frozen=True):
    """Run the tests of a copy of the package, whose original is in `original`.

    `compared` is as for `CompareInWorkload`.
    """

    name: str
    uuid: str | None
    original: Path
    only_set_up: bool = False
    coverage: bool = False
    compared: Sequence[MethodLine] | None = None


# Adding a precompile workload


class ModuleEnd(Job[int | None], frozen=True):
    """Find how many bytes of `text` come before the `end` of the package's module."""

    name: str
    text: str


class WorkloadBlock(Job[str | None], frozen=True):
    """Return the statements of `example`, indented, provided that its names mean the same inside the package."""

    name: str
    example: str
    indent: str


class Watched(Struct, frozen=True):
    """What a workload did until it ended, or until it failed."""

    # `error` is the type of its error, and may be saved. `message` is only for the terminal.
    error: str | None
    message: str
    started_in: Exact
    # Each is "read", "write", "include" or "run", with its path or its program; or "hook", for a call of `atexit`.
    accesses: list[tuple[str, Exact]]
    # The environment variables that it asked for, and that only the author has. It got none of them.
    variables: list[str]
    # Whether it wrote to stdout or stderr, and whether it called `display`.
    prints: bool
    displays: bool
    # `changed` has the package's globals that it changed, and `kept` its own globals in which it kept data.
    changed: list[str]
    kept: list[str]
    # The methods that it added to or took from others' functions, and its subtypes of others' types.
    methods: list[str]
    types: list[str]
    has_main: bool


class WatchWorkload(Job[Watched], frozen=True):
    """Run the workload and watch what it does. It runs in the submodule `own_module`, or in the package itself."""

    also_reads = UserCode

    name: str
    own_module: str


# Startup packages


class Pinned(Struct, frozen=True):
    """The packages that the user's code loads by itself, and whether workloads had to be switched on."""

    loaded: list[str]
    is_switched: bool


class PinVersions(Job[Pinned], frozen=True):
    """Write the project of a session's startup package into `target`. Paths within `tree` are written as relative."""

    also_reads = UserCode

    target: Path
    names: Sequence[str]
    header: str
    home: Path
    tree: Path | None

    @property
    def flags(self) -> Sequence[str]:
        return _INTERPRETED


class HealedLoad(Struct, frozen=True):
    """The seconds that a healed folder adds to a start, and the size of its caches, unless there is a `problem`."""

    problem: str | None
    seconds: float = 0
    disk_bytes: int = 0


class LoadHealed(Job[HealedLoad], frozen=True):
    name: str
    uuid: str
    start: Path
    loads: Sequence[PackageLoad]


class Tried(Struct, frozen=True):
    """Whether a package loads as it is, and then with a patch."""

    before: bool
    after: bool


class TryLoading(Job[Tried], frozen=True):
    """Load the package in the folder `before`, and then its copy in `after`. This job runs on any Julia from 1.0 on."""

    name: str
    before: Path
    after: Path
    # The folders of its dependencies that are dev'ed.
    developed: Sequence[str]
