"""The folder of a recording. Unlike a job, it answers in stages, so that a crash costs only what came after."""

import os
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from snoopcollapse.recording.protocol.asking import decode


class CensusMethods(Struct, frozen=True):
    """`twins` has pairs: a shape's number, and that of the method which has its signature. Names can be `missing`."""

    twins: list[int]
    missing: list[int]
    methods: int


class Audited(Struct, frozen=True):
    """What became of the census's shapes, the packages loaded `before` it, and the instances that mine have `precompiled`."""

    census: CensusMethods
    before: frozenset[str]
    precompiled: dict[str, int]


class Stretch(Struct, frozen=True):
    """What a script compiled once it had loaded so many packages, and before the next."""

    loads: int
    # By Julia's timer.
    seconds: float
    # Those that a package can precompile, each with its part of `inferred_seconds`.
    signatures: list[tuple[str, float]]
    inferred_seconds: float


@dataclass(frozen=True)
class RecordingFolder:
    path: Path

    @property
    def capture(self) -> Path:
        return self.path / "capture"

    @property
    def phases(self) -> Path:
        """Julia adds a line to it as each phase begins."""
        return self.path / "phases"

    @property
    def preparing_phases(self) -> Path:
        return self.path / "preparing"

    @property
    def gate(self) -> Path:
        """Julia waits for as long as this file is there."""
        return self.path / "wait"

    @property
    def trace(self) -> Path:
        """For --trace-compile."""
        return self.path / "trace"

    def exit_code(self) -> int:
        """A script's."""
        return decode((self.path / "exit_code").read_bytes(), int)

    def load_compile_seconds(self) -> float:
        file = self.path / "compiled"
        return decode(file.read_bytes(), int) / 1e9 if file.exists() else 0

    def precompiled(self) -> tuple[tuple[str, str], ...]:
        """Each package that had to precompile, and why."""
        file = self.path / "precompiled"
        return decode(file.read_bytes(), tuple[tuple[str, str], ...]) if file.exists() else ()

    def loads(self) -> str:
        """See recording/loads.py."""
        file = self.path / "loads"
        return os.fsdecode(file.read_bytes()) if file.exists() else ""

    def compiled_code(self) -> list[Stretch]:
        return decode((self.path / "compiled_code").read_bytes(), list[Stretch])

    def audited(self) -> Audited:
        return decode((self.path / "audited").read_bytes(), Audited)
