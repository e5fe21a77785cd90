"""Run a Julia job and read its reply. Every job is run in this way."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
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
from snoopcollapse.recording.protocol.settings import Exact, UserCode

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Environment:
    """The project in which Julia starts, and the variables that it gets beside ours."""

    project: str | None
    variables: dict[str, str] = field(default_factory=dict)

    def variables_for(self, folder: Path) -> dict[str, str]:
        return self.variables | {FOLDER_VARIABLE: str(folder)}


class Job(msgspec.Struct, Generic[Reply], frozen=True):
    """A question for Julia.

    A subclass's fields are its settings, and `TimeWorkload` runs julia/jobs/time_workload.jl, and so on.
    """

    # The settings that it reads beside its own fields, if it loads or runs the user's code.
    also_reads: ClassVar[type[UserCode] | None] = None
    # The message to show if Julia ends well, and yet with no reply.
    if_silent: ClassVar[str] = "The code called exit()."

    @classmethod
    def file(cls) -> str:
        return job_file(re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower())

    @property
    def flags(self) -> Sequence[str]:
        """The flags with which Julia starts."""
        return ()


def job_file(name: str) -> str:
    return str(bundled("julia") / "jobs" / f"{name}.jl")


def write_settings(folder: Path, settings: msgspec.Struct) -> None:
    """Write a file for each field that is neither None nor False.

    A list of texts or numbers has one on each line. A list of structs becomes a numbered folder for each, and its
    own file lists those folders. So Julia reads a struct's fields as it reads any other setting. In a list that is
    declared to hold `Exact` texts, each likewise becomes a numbered file.
    """
    for declared in msgspec.structs.fields(settings):
        name, value = declared.name, getattr(settings, declared.name)
        if value is None or value is False:
            (folder / name).unlink(missing_ok=True)
        elif isinstance(value, Sequence) and not isinstance(value, str):
            is_exact = _holds_exact(declared.type)
            lines = (_line(item, folder / f"{name}-{number}", is_exact) for number, item in enumerate(value))
            _write(folder / name, "".join(f"{line}\n" for line in lines))
        else:
            _write(folder / name, "" if value is True else str(value))


def _holds_exact(annotation: object) -> bool:
    return annotation is Exact or any(map(_holds_exact, get_args(annotation)))


def _line(item: object, own_path: Path, is_exact: bool) -> str:
    """Return the line for an item of a list. An item that fits no line is written to `own_path`, and named there."""
    if is_exact:
        _write(own_path, str(item))
    elif isinstance(item, msgspec.Struct):
        own_path.mkdir(exist_ok=True)
        write_settings(own_path, item)
    else:
        return str(item)
    return own_path.name


def _write(file: Path, text: str) -> None:
    file.write_bytes(text.encode(errors="surrogateescape"))


@contextmanager
def job_folder(settings: UserCode = UserCode()) -> Iterator[Path]:  # noqa: B008
    """Make a scratch folder that holds these settings."""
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
    """Run a job in a folder that already has further settings, and return its reply.

    A reply counts, however Julia ends after it.
    """
    answer = folder / "reply"
    answer.unlink(missing_ok=True)
    write_settings(folder, job)
    variables = environment.variables_for(folder)
    outcome = julia.run(runner, job.file(), environment.project, variables, is_overdue, job.flags)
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
    user_code: UserCode = UserCode(),  # noqa: B008
) -> Reply:
    """Run a job in a new folder and return its reply. `step` is shown as progress."""
    runner.begin(step)
    with job_folder(user_code if job.also_reads else user_code.surroundings()) as folder:
        return ask_in(folder, job, julia, runner, environment)
