"""The one way to run a job."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, get_args

import msgspec

from snoopcollapse.files import bundled, scratch_folder
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes import failure
from snoopcollapse.recording.processes.precompiling import FOLDER_VARIABLE
from snoopcollapse.recording.processes.runner import Runner

Reply = TypeVar("Reply")
Setting = str | float | Path | Sequence[str] | None


class Exact(str):
    """A path or another text that need not be UTF-8. Julia's `exact` writes its bytes in hex."""


@dataclass(frozen=True)
class Environment:
    """The project in which Julia starts, and the variables that it gets beside ours."""

    project: str | None
    variables: dict[str, str] = field(default_factory=dict)

    def variables_for(self, folder: Path) -> dict[str, str]:
        return self.variables | {FOLDER_VARIABLE: str(folder)}


class Job(msgspec.Struct, Generic[Reply], frozen=True):
    """A subclass's fields are its settings. `TimeWorkload` runs julia/jobs/time_workload.jl, and so on."""

    # Why it would end well, and yet with no reply.
    if_silent: ClassVar[str] = "The code called exit()."

    @property
    def flags(self) -> Sequence[str]:
        """For Julia."""
        return ()


def job_file(name: str) -> str:
    return str(bundled("julia") / "jobs" / f"{name}.jl")


def write_settings(folder: Path, settings: Mapping[str, Setting]) -> None:
    """What is off or not given has no file."""
    for name, value in settings.items():
        if value is None or value is False:
            (folder / name).unlink(missing_ok=True)
            continue
        is_list = isinstance(value, Sequence) and not isinstance(value, str)
        text = "".join(f"{item}\n" for item in value) if is_list else "" if value is True else str(value)  # type: ignore[union-attr]
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))


@contextmanager
def job_folder(settings: Mapping[str, Setting]) -> Iterator[Path]:
    with scratch_folder(lambda folder: write_settings(folder, settings)) as folder:
        yield folder


def decode(content: bytes, type_: type[Reply]) -> Reply:
    def exact(_: type, text: str) -> Exact:
        return Exact(os.fsdecode(bytes.fromhex(text)))

    return msgspec.json.decode(content.decode(errors="replace"), type=type_, dec_hook=exact)


def ask_in(
    folder: Path,
    job: Job[Reply],
    julia: Julia,
    runner: Runner,
    environment: Environment,
    is_overdue: Callable[[], bool] = lambda: False,
) -> Reply:
    """Run a job in a folder that has further settings. A reply counts, however Julia ends after it."""
    answer = folder / "reply"
    answer.unlink(missing_ok=True)
    write_settings(folder, msgspec.structs.asdict(job))
    file = job_file(re.sub(r"(?<=.)(?=[A-Z])", "_", type(job).__name__).lower())
    variables = environment.variables_for(folder)
    outcome = julia.run(runner, file, environment.project, variables, is_overdue, job.flags)
    reply_type: Any = get_args(vars(type(job))["__orig_bases__"][0])[0]
    try:
        reply: Reply = decode(answer.read_bytes(), reply_type)
    except (FileNotFoundError, msgspec.DecodeError):  # a full disk leaves a part of it
        if outcome.status:
            raise failure.of(outcome, folder, runner.phase) from None
        raise failure.Failed(job.if_silent, runner.phase) from None
    return reply


def ask(
    job: Job[Reply],
    step: str,
    julia: Julia,
    runner: Runner,
    environment: Environment,
    settings: Mapping[str, Setting] | None = None,
) -> Reply:
    """`step` is shown as progress. `settings` are those of a request, for a job that loads its packages."""
    runner.begin(step)
    with job_folder(settings or {}) as folder:
        return ask_in(folder, job, julia, runner, environment)
