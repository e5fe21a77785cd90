"""The jobs, each after its reply. `name` and `uuid` are always those of the package that a job is about.

`loads` is the text from which Julia loads a script's packages as the script did: see recording/loads.py.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Raw, Struct

from snoopcollapse.capture.facts import Facts
from snoopcollapse.capture.observation import Observation
from snoopcollapse.capture.schema import LoadedPackage
from snoopcollapse.recording.protocol.asking import Exact, Job
from snoopcollapse.recording.protocol.settings import RecordingSettings, UserCode

# For a job that only handles a few small files: compiling it would take longer than running it.
_INTERPRETED = ("--compile=min",)


# Before and beside a recording


class Survey(Struct, frozen=True):
    """`found` has each package's folder, or null if it is not downloaded. `packages` has those that are only implied too.

    `state` is the project's, `bridge` is the version of PythonCall, and `unknown` has the absent ones that only code names.
    """

    project: Exact | None
    packages: tuple[str, ...]
    found: dict[str, Exact | None]
    absent: list[str]
    known: list[str]
    state: Literal["ready", "no manifest", "stale"]
    bridge: str | None
    unknown: list[str]


class Prepare(Job[Survey], frozen=True):
    """Find the request's packages and, unless it is to `only_look`, precompile them."""

    also_reads = RecordingSettings

    only_look: bool


class Install(Job[None], frozen=True):
    """Have Pkg fill a project of ours: with packages by name and by folder, and with those that `code` loads.

    It starts from the package or project in `home`, with the dependencies of its `tests` if asked. No package may load
    from the `foreign` checkout. Only a copy of ours may be asked to `build`.
    """

    add: Sequence[str] = ()
    develop: Sequence[str] = ()
    code: str = ""
    home: Path | None = None
    tests: bool = False
    build: bool = False
    foreign: Path | None = None


class ImportTimes(Struct, frozen=True):
    """When Julia had `started`, by the clock; how long the load took; and what `@time_imports` printed."""

    started: float
    seconds: float
    printed: str
    packages: tuple[LoadedPackage, ...]
    roots: tuple[str, ...]
    callbacks: dict[str, float]


class TimeImports(Job[ImportTimes], frozen=True):
    named: Sequence[str]
    loads: str


class TakeCensus(Job[Raw], frozen=True):
    """The reply is the file that capture/census.py reads."""

    also_reads = UserCode


# Timing


class Precompiled(Struct, frozen=True):
    seconds: float
    disk_bytes: int


class Precompile(Job[Precompiled], frozen=True):
    name: str
    # Whatever JULIA_CPU_TARGET says.
    for_this_cpu: bool = False


class WorkloadTimes(Struct, frozen=True):
    load: float
    runs: list[float]
    warm: float | None
    signatures: list[str]


class TimeWorkload(Job[WorkloadTimes], frozen=True):
    """Time the load and so many `runs`, with the package of a census, in `others`, loaded in between.

    With `warm`, the quickest of many further runs too. With a file to `trace` to, the reply has what they compiled.
    """

    also_reads = UserCode

    if_silent = "The workload called exit(), so it cannot be timed."

    runs: int = 1
    warm: bool = False
    others: Path | None = None
    trace: Path | None = None

    @property
    def flags(self) -> Sequence[str]:
        return [f"--trace-compile={self.trace}"] if self.trace else []


# Editing a package


class Forked(Struct, frozen=True):
    """The package's folder, the depots, and the oldest minor version of Julia 1 that it supports."""

    source: Exact
    depots: Exact
    oldest: int


class Fork(Job[Forked | None], frozen=True):
    """Write a project into `target` that loads the same as now, but the package from a folder of its name there."""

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
    """The package as loaded, with these `methods` and `calls`, which are signatures."""

    also_reads = UserCode

    name: str
    uuid: str | None
    methods: Sequence[str]
    calls: Sequence[str]
    extensions: bool


class Tally(Struct, frozen=True):
    """On how many calls a method and its fallback were compared, and the first on which they differed."""

    calls: int = 0
    # That call by its types, which may be saved; and with its values, which are only for the terminal.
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
    # An error's own words, which are only for the terminal.
    message: str = ""


class Tested(Struct, frozen=True):
    """There are no `results` if Julia ended first. Then `error` is the first that it printed."""

    results: list[TestResult] | None
    error: str | None
    tallies: list[Tally] | None


class RunTests(Job[Tested], frozen=True):
    """Those of a copy of the package that is in `original`. `compared` is as for `CompareInWorkload`."""

    name: str
    uuid: str | None
    original: Path
    only_set_up: bool = False
    coverage: bool = False
    compared: Sequence[MethodLine] | None = None


# Adding a precompile workload


class ModuleEnd(Job[int | None], frozen=True):
    """How many bytes of `text` come before the `end` of the package's module."""

    name: str
    text: str


class WorkloadBlock(Job[str | None], frozen=True):
    """The statements of `example`, indented, if its names mean the same inside the package."""

    name: str
    example: str
    indent: str


class Watched(Struct, frozen=True):
    """What a workload did until it ended, or until it failed."""

    # The type of its error, which may be saved; and the message, which is only for the terminal.
    error: str | None
    message: str
    started_in: Exact
    # Each is "read", "write", "include" or "run", with its path or its program; or "hook", for a call of `atexit`.
    accesses: list[tuple[str, Exact]]
    # Those that it asked `ENV` for, and that only the author has. It got none of them.
    variables: list[str]
    # Whether it wrote to stdout or stderr, and whether it called `display`.
    prints: bool
    displays: bool
    # The package's globals that it changed, and its own in which it kept data.
    changed: list[str]
    kept: list[str]
    # The methods that it added to or took from others' functions, and its subtypes of others' types.
    methods: list[str]
    types: list[str]
    has_main: bool


class WatchWorkload(Job[Watched], frozen=True):
    """The workload runs in the submodule `own_module`, or in the package itself."""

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
    """What the folder adds to a start, unless there is a `problem`."""

    problem: str | None
    seconds: float = 0
    disk_bytes: int = 0


class LoadHealed(Job[HealedLoad], frozen=True):
    name: str
    uuid: str
    start: Path
    loads: str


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
