"""Record in this process's own Julia, through juliacall."""

import contextlib
import functools
import os
import tomllib
from pathlib import Path
from typing import Any

from snoopcollapse.capture.file import packed
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.files import read_text
from snoopcollapse.recording import bridge, selfcheck
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.protocol.asking import job_file, job_folder
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.request import Request
from snoopcollapse.text import brief


@functools.cache
def _driver() -> Any:
    try:
        from juliacall import Main
    except Exception as error:  # juliacall raises bare Exceptions
        _check_versions()
        raise JuliaError(
            f"juliacall did not start: {brief(str(error))}",
            "Check that `import juliacall` works, or use snoopcollapse.analyze(), which does not need it.",
        ) from error
    return Main.Base.include(Main, job_file("live"))


def _check_versions() -> None:
    project = Path(os.environ.get("PYTHON_JULIACALL_PROJECT") or os.devnull)
    project = project.parent if project.is_file() else project
    for manifest in sorted(project.glob("*Manifest*.toml")):
        with contextlib.suppress(ValueError, LookupError):
            found = tomllib.loads(read_text(manifest, "Fix that file."))["deps"][bridge.PACKAGE][0]["version"]
            bridge.require_match(found, str(project), "Or use snoopcollapse.analyze(), which needs neither.")


def start(log: bool = False) -> None:
    driver = _driver()
    julia = selfcheck.checked(Julia(Path(driver.EXECUTABLE), driver.RELEASE), Runner())
    if log:
        selfcheck.require(julia, "log=True", "log")
    if not driver.begin_recording(log, julia.variables().get("SNOOPCOLLAPSE_ABILITIES")):
        raise InputError(
            "A recording is already running in this Julia.",
            "Recordings cannot be nested: end that one first.",
        )


def evaluate(code: str) -> None:
    """Run Julia code in Main."""
    if (problem := _driver().evaluate(code)) is not None:
        raise JuliaError(brief(str(problem)), "Fix the Julia code, and run it again.")


def stop() -> None:
    _driver().end_recording()


def save(request: Request, python_error: str | None) -> bytes:
    """Return the capture of the recording that has just stopped.

    `python_error` is the type of the exception that ended it, if any.
    """
    with job_folder(request.settings()) as folder:
        if (failed := _driver().save_recording(str(folder), python_error)) is not None:
            raise JuliaError(
                f"The capture could not be written: {brief(str(failed))}", "Check that the disk has room."
            )
        return packed(RecordingFolder(folder).capture.read_bytes())
