"""Ask juliaup which Julia it starts.

We need the path, since its launcher chooses anew each time and juliacall cannot use that.
"""

import contextlib
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

from snoopcollapse import versions
from snoopcollapse.errors import InputError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.processes.runner import Runner

# This code waits after it has answered, so that its command line can be read. Only that shows the arguments which
# a linked channel adds.
_INTRODUCE = """
write(ARGS[1] * ".part", string(getpid(), '\\0', VERSION, '\\0', joinpath(Sys.BINDIR, Base.julia_exename())))
mv(ARGS[1] * ".part", ARGS[1])
sleep(60)
"""


class Started(NamedTuple):
    executable: Path
    version: str
    arguments: tuple[str, ...]


class _NotInstalled(InputError):
    """juliaup has no such channel."""


class _Channel(msgspec.Struct, rename="pascal"):
    name: str
    file: str
    version: str
    args: list[str]


class _Channels(msgspec.Struct, rename="pascal"):
    default_channel: _Channel | None
    other_channels: list[_Channel]


def is_launcher(executable: Path) -> bool:
    folders = os.pathsep.join([str(executable.parent), str(executable.resolve().parent)])
    return executable.resolve().stem == "julialauncher" or bool(shutil.which("juliaup", path=folders))


def launcher() -> Path | None:
    """Return juliaup's `julia` launcher.

    That is the one beside juliaup, since another `julia` can come before it on PATH.
    """
    manager = shutil.which("juliaup")
    found = manager and shutil.which("julia", path=Path(manager).parent)
    return Path(found) if found else None


def chosen(program: Path, runner: Runner, channel: str | None = None, project: str | None = None) -> Started:
    """Return the Julia that juliaup's launcher starts.

    With no channel, juliaup goes by JULIAUP_CHANNEL, the folder's override, the project's manifest and its
    default.
    """
    started: list[Started] = []
    with scratch_folder() as folder:
        answer = folder / "answer"
        ours = ["--startup-file=no", *([f"--project={project}"] if project else []), "--compile=min"]
        ours += ["-e", "; ".join(_INTRODUCE.strip().split("\n")), str(answer)]

        def has_answered() -> bool:
            if not answer.exists():
                return False
            if not started:
                pid, version, executable = os.fsdecode(answer.read_bytes()).split("\0")
                with contextlib.suppress(psutil.Error):
                    words = psutil.Process(int(pid)).cmdline()
                    started.append(Started(Path(executable), version, tuple(words[1 : -len(ours)])))
            return True

        command = [str(program), *([f"+{channel}"] if channel else []), *ours]
        outcome = runner.run(command, {}, quiet=True, is_overdue=has_answered)
    if started:
        return started[0]
    said = (
        " ".join(" ".join(outcome.last_lines[-8:]).split())[:600] or f"It exited with code {outcome.status}."
    )
    kind = _NotInstalled if re.search(r"` is not installed|Invalid Juliaup channel", said) else InputError
    raise kind(
        f"juliaup could not start {f'the channel {channel}' if channel else 'Julia'}: {said}",
        "`juliaup status` lists the channels. Or give --julia a path, or a version such as 1.10.",
    )


def of_version(version: str, runner: Runner) -> Started | None:
    """Return the Julia of the channel with this name, or else the newest one of this version in any channel, such
    as `lts`.
    """
    if (program := launcher()) is None:
        return None
    with contextlib.suppress(_NotInstalled):
        return chosen(program, runner, channel=version)
    channels = [channel for channel in _channels(runner) if versions.is_within(channel.version, version)]
    best = min(
        channels, key=lambda c: ([-n for n in versions.numbers(c.version)], len(c.args), c.name), default=None
    )
    return chosen(program, runner, channel=best.name) if best else None


def _channels(runner: Runner) -> list[_Channel]:
    """List juliaup's channels, with the default first."""
    lines = runner.run([shutil.which("juliaup") or "", "api", "getconfig1"], {}, quiet=True).last_lines
    try:
        listed = msgspec.json.decode("".join(lines[-1:]), type=_Channels)
    except msgspec.DecodeError:
        raise InputError(
            f"juliaup could not list its channels: {' '.join(lines)[:600]}",
            "Give --julia a channel or a path.",
        ) from None
    return [channel for channel in (listed.default_channel, *listed.other_channels) if channel]


def command_for(
    executable: Path, flags: tuple[str, ...], wanted: str | None, runner: Runner
) -> tuple[str, ...] | None:
    """Return `julia +channel` and the other flags, if a channel starts this Julia.

    A command that we print should use the channel, since the path lasts only until the next update.
    """
    if (program := launcher()) is None:
        return None
    channels = [
        channel
        for channel in _channels(runner)
        if Path(channel.file).resolve() == executable.resolve()
        and flags[: len(channel.args)] == (*channel.args,)
    ]
    name = (wanted or os.environ.get("JULIAUP_CHANNEL", "")).removeprefix("+")
    best = max(channels, key=lambda channel: (channel.name == name, len(channel.args)), default=None)
    if best is None:
        return None
    is_first = program.samefile(shutil.which("julia") or program)
    return ("julia" if is_first else str(program), f"+{best.name}", *flags[len(best.args) :])
