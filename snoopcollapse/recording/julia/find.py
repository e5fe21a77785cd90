"""Find a Julia, or fetch one."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from snoopcollapse import versions
from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder
from snoopcollapse.recording.julia import juliaup
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.runner import Runner

_VERSION = re.compile(r"\d+(\.\d+){0,2}")
_EXECUTABLE = "julia.exe" if os.name == "nt" else "julia"
_NAME_ONE = "Give --julia the path of a julia executable, a version such as 1.10, or a juliaup channel."


def find_julia(
    wanted: str | None, runner: Runner, flags: tuple[str, ...] = (), project: str | None = None
) -> Julia:
    """Return the Julia that the user asked for, or the default one. juliaup can choose that by the `project`."""
    julia = _find(wanted or os.environ.get("SNOOPCOLLAPSE_JULIA") or None, runner, project)
    require_supported(julia.version)
    if (
        flags
        and (
            outcome := runner.run(
                [str(julia.executable), "--startup-file=no", *flags, "-e", "0"], {}, quiet=True
            )
        ).status
    ):
        said = next(iter(outcome.last_lines), "")[:300]
        raise InputError(f"Julia does not start with {' '.join(flags)}: {said}", "Check --julia-flag.")
    return replace(julia, flags=(*julia.flags, *flags))


def require_supported(version: str) -> None:
    if not versions.logs_causes(version):
        raise InputError(
            f"Julia {version} is too old: snoopcollapse needs 1.9 or later, whose log names each cause.",
            "Use `--julia 1.10`, which fetches that version if need be.",
        )


def _find(wanted: str | None, runner: Runner, project: str | None) -> Julia:
    on_path = shutil.which("julia")
    if wanted is None:
        if on_path:
            return _identify(Path(on_path), runner, project)
        return _managed(versions.DEFAULT_VERSION, runner)
    version = wanted.removeprefix("+").removeprefix("v")
    if _VERSION.fullmatch(version):
        require_supported(version)
        return of_version(version, runner, project)
    path = Path(wanted).expanduser()
    for candidate in (path, path / _EXECUTABLE, path / "bin" / _EXECUTABLE):
        if candidate.is_file():
            return _identify(candidate, runner, project)
    if named := shutil.which(wanted):
        return _identify(Path(named), runner, project)
    if re.fullmatch(r"\+?[\w.~-]+", wanted) and (launcher := juliaup.launcher()):
        return Julia(*juliaup.chosen(launcher, runner, channel=wanted.removeprefix("+")))
    raise InputError(f"There is no Julia at {wanted}, and no juliaup to have such a channel.", _NAME_ONE)


def of_version(version: str, runner: Runner, project: str | None = None) -> Julia:
    """Return a Julia of this version: the one on PATH if it fits, else juliaup's, and else our own copy."""
    if on_path := shutil.which("julia"):
        with suppress(InputError):  # it is not what was asked for
            if versions.is_within((default := _identify(Path(on_path), runner, project)).version, version):
                return default
    found = juliaup.of_version(version, runner)
    return Julia(*found) if found else _managed(version, runner)


def _identify(executable: Path, runner: Runner, project: str | None = None) -> Julia:
    executable, found = executable.absolute(), None
    if os.access(executable, os.X_OK):
        if juliaup.is_launcher(executable):
            return Julia(*juliaup.chosen(executable, runner, project=project))
        lines = runner.run([str(executable), "--version"], {}, quiet=True).last_lines
        found = re.search(r"^julia version (\d+\.\d+\S*)", "\n".join(lines), re.MULTILINE)
    if found is None:
        raise InputError(f"{executable} did not answer `--version` as Julia does.", _NAME_ONE)
    return Julia(executable, found[1])


@contextmanager
def locked(folder: Path, runner: Runner) -> Iterator[None]:
    """Keep a second run from filling the same folder at the same time."""
    from filelock import FileLock, Timeout

    remaining = runner.remaining()
    try:
        with FileLock(f"{folder}.lock", timeout=-1 if remaining is None else remaining):
            yield
    except Timeout:
        raise runner.timed_out() from None


def _managed(version: str, runner: Runner) -> Julia:
    """Return our own copy of a Julia.

    It is the official download, or conda-forge's build where that is out of reach.
    """
    folder = cache_folder("julia") / version
    if not (folder / "complete").exists():
        with locked(folder, runner):
            _download(version, folder, runner)
    return _identify(folder / "bin" / _EXECUTABLE, runner)


def _download(version: str, folder: Path, runner: Runner) -> None:
    reasons: list[str] = []
    for source, name in (("official", "julialang.org"), ("conda-forge", "conda-forge")):
        if (folder / "complete").exists():
            return
        runner.progress.note(
            f"That failed ({reasons[0]}). Trying {name}."
            if reasons
            else f"Julia {version} is not installed. Getting it from {name}, into {folder}."
        )
        runner.begin(f"Getting Julia {version}")
        shutil.rmtree(folder, ignore_errors=True)
        command = [
            sys.executable,
            "-P",
            "-m",
            "snoopcollapse.recording.julia.download",
            source,
            version,
            str(folder),
        ]
        outcome = runner.run(command, {}, quiet=True)
        reasons.append(f"{name}: {outcome.last_lines[-1] if outcome.last_lines else 'no answer'}")
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(
            f"Julia {version} is not installed and could not be fetched.\n" + "\n".join(reasons),
            "Install it (https://julialang.org/install), then put it on PATH or give its path to --julia.",
        )
