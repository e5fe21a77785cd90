"""The `%%snoopcollapse` cell magic: `%load_ext snoopcollapse` registers it."""

import contextlib
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from snoopcollapse.api.live import Recording
from snoopcollapse.api.settings import Settings
from snoopcollapse.api.views import Report
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.recording.options import DECLARED
from snoopcollapse.text import listing

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def _parse(line: str) -> tuple[str, Settings]:
    """Parse the magic's first line into the variable's name and the options, which are spelled as on the command
    line.
    """
    import typer

    from snoopcollapse.flags import recording_flags

    live, parsed = [keyword for keyword, option in DECLARED.items() if option.flag.live], []

    @recording_flags(live)
    def receive(settings: Settings, name: Annotated[str, typer.Argument()] = "") -> None:
        parsed.append((name, settings))

    app = typer.Typer(add_completion=False)
    app.command(add_help_option=False)(receive)
    hint = (
        f"Write `%%snoopcollapse [NAME] [OPTIONS]`. The options are {listing([f'--{k}' for k in live], 20)}."
    )
    try:
        typer.main.get_command(app).main(shlex.split(line), "%%snoopcollapse", standalone_mode=False)
    except Exception as error:  # typer's usage errors live in click or in typer, depending on its version
        raise InputError(getattr(error, "format_message", error.__str__)(), hint) from error
    name, settings = parsed[0]
    if name and not name.isidentifier():
        raise InputError(f"{name} is not a variable name.", hint)
    return name, settings


def load_ipython_extension(shell: "InteractiveShell") -> None:
    def snoopcollapse(line: str, cell: str) -> Report:
        """Record a cell of Julia code. `%%snoopcollapse NAME [OPTIONS]` also stores the report in NAME."""
        name, settings = _parse(line)
        recording = Recording(code=cell, **settings)
        # If the cell fails, its report is marked partial, but no view of a report has an error's message.
        with recording, contextlib.suppress(JuliaError):
            recording.evaluate(cell)
        if recording.report.error_message:
            print(recording.report.error_message, file=sys.stderr)
        if name:
            shell.user_ns[name] = recording.report
        return recording.report

    shell.register_magic_function(snoopcollapse, magic_kind="cell")
