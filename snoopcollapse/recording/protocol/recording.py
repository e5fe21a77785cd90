"""Read the folder of a recording.

Unlike a job, a recording answers in stages, so that a crash costs only what came after it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from snoopcollapse.recording.protocol.asking import decode
from snoopcollapse.recording.protocol.settings import Exact


class CensusMethods(Struct, frozen=True):
    """What became of a census's shapes when its package loaded."""

    # Pairs of numbers, one after another: a shape, and the method that has its signature already.
    twins: list[int]
    # The positions of the census's names that this Julia does not have.
    missing: list[int]
    # How many methods were defined.
    methods: int


class Audited(Struct, frozen=True):
    """What the recorder says of an audit."""

    census: CensusMethods
    # The packages that were loaded before the census.
    before: frozenset[str]
    # How many method instances each audited package has precompiled.
    precompiled: dict[str, int]


class Variable(Struct, frozen=True):
    """An environment variable that a script had changed. It has no `value` if the script had deleted it."""

    name: Exact
    value: Exact | None


class PackageLoad(Struct, frozen=True):
    """One package that a script loaded, and what Julia had around it then."""

    name: str
    uuid: str | None
    # The working folder.
    folder: Exact
    load_path: list[Exact]
    variables: list[Variable]


class CompiledSignature(NamedTuple):
    """A signature that a package can precompile."""

    code: str
    # Its part of the stretch's `inferred_seconds`.
    seconds: float
    # The packages whose types and functions are in it.
    packages: list[str]


class Stretch(Struct, frozen=True):
    """What a script compiled between loading one package and the next."""

    # How many packages the script had loaded by then.
    loads: int
    # The seconds of compiling, by Julia's timer.
    seconds: float
    signatures: list[CompiledSignature]
    # The sum of the seconds that Julia notes for each method instance.
    inferred_seconds: float


@dataclass(frozen=True)
class RecordingFolder:
    path: Path

    @property
    def capture(self) -> Path:
        return self.path / "capture"

    @property
    def phases(self) -> Path:
        """The file to which Julia adds a line as each phase begins."""
        return self.path / "phases"

    @property
    def preparing_phases(self) -> Path:
        return self.path / "preparing"

    @property
    def trace(self) -> Path:
        """The file to which --trace-compile writes."""
        return self.path / "trace"

    def exit_code(self) -> int:
        """Return the exit code of the script."""
        return decode((self.path / "exit_code").read_bytes(), int)

    def load_compile_seconds(self) -> float:
        file = self.path / "compiled"
        return decode(file.read_bytes(), int) / 1e9 if file.exists() else 0

    def precompiled(self) -> tuple[tuple[str, str], ...]:
        """Return each package that had to precompile, and why."""
        file = self.path / "precompiled"
        return decode(file.read_bytes(), tuple[tuple[str, str], ...]) if file.exists() else ()

    def loads(self) -> list[PackageLoad]:
        """Return the packages that a script or a workload loaded, in their order."""
        file = self.path / "loads"
        return decode(file.read_bytes(), list[PackageLoad]) if file.exists() else []

    def compiled_code(self) -> list[Stretch]:
        return decode((self.path / "compiled_code").read_bytes(), list[Stretch])

    def audited(self) -> Audited:
        return decode((self.path / "audited").read_bytes(), Audited)
