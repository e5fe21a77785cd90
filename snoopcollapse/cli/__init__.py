"""The command line. Results go to stdout; progress, Julia's output and errors go to stderr."""

import contextlib
import gc
import io
import re
import signal
import sys
import traceback
from types import FrameType
from typing import Annotated, NoReturn

import typer

from snoopcollapse.cli import analyze, audit, ci, diff, precompile, report, trials
from snoopcollapse.cli.help import CommandWithoutTypes, GroupWithoutTypes
from snoopcollapse.cli.output import Destination, complain
from snoopcollapse.errors import InputError, SnoopCollapseError
from snoopcollapse.files import unusable, version
from snoopcollapse.flags import Command
from snoopcollapse.render import json

# The commands by task, each with the arguments of an example.
_COMMANDS: dict[str, list[tuple[Command, str]]] = {
    "Find invalidations": [
        (analyze.analyze, "ReverseDiff UnicodePlots"),
        (audit.audit, "MyPackage"),
        (analyze.demo, "--save demo.capture"),
    ],
    "Read a recording": [
        (report.report, "last --by plan"),
        (report.show, "last 13"),
        (report.why, "last lineplot"),
        (report.explore, "last"),
    ],
    "Shorten the wait": [
        (trials.fix, "--test"),
        (trials.heal, "job.jl --into Quick"),
        (precompile.precompile, "--project ."),
    ],
    "Check a change": [(diff.diff, "before.capture after.capture"), (ci.ci, "--base origin/main")],
    "Write files for other tools": [
        (audit.census, "CSV StaticArrays -o census.json"),
        (report.schema, "plan"),
    ],
}


class _Interrupted(SnoopCollapseError):
    kind = "interrupted"
    exit_code = 130


def _print_version(asked: bool) -> None:
    if asked:
        print(f"snoopcollapse {version()}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See which compiled code Julia throws away when packages load, why, and what to change."""


def application(named: str = "") -> typer.Typer:
    """Return the command line. If a command is `named`, it has only that one, since typer is slow to set each up."""
    app = typer.Typer(
        cls=GroupWithoutTypes,
        callback=_options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    rows = [(command, example, panel) for panel, each in _COMMANDS.items() for command, example in each]
    for command, example, panel in [row for row in rows if row[0].__name__ == named] or rows:
        epilog = f"Example: snoopcollapse {command.__name__} {example}"
        app.command(cls=CommandWithoutTypes, rich_help_panel=panel, epilog=epilog)(command)
    return app


def _wants_json() -> bool:
    """Return whether the user asked for JSON.

    This reads the raw arguments, so that errors in the other arguments are JSON too.
    """
    return (
        re.search(r"\0(--format[=\0]|-f\0?)json\0", "\0".join([*sys.argv, ""]).partition("\0--\0")[0] + "\0")
        is not None
    )


def _fail(error: SnoopCollapseError) -> NoReturn:
    if _wants_json():
        with contextlib.suppress(InputError):  # the output may be what failed
            Destination().write(json.error(error))
    complain(error)
    sys.exit(error.exit_code)


def _run() -> int:
    if sys.argv[1:2] == ["--from-julia"] and len(sys.argv) == 3:
        from snoopcollapse.cli import from_julia

        return from_julia.answer(sys.argv[2])
    app = application(*sys.argv[1:2])
    status: int | None = app(prog_name="snoopcollapse", standalone_mode=False)
    if status == _Interrupted.exit_code:  # typer's answer to KeyboardInterrupt
        raise KeyboardInterrupt
    return status or 0


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Turn a signal into KeyboardInterrupt, but only inside the command.

    A second Ctrl-C must not break into the message about the first.
    """
    if any(caller.f_code is _run.__code__ for caller, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt() if number == signal.SIGINT else KeyboardInterrupt(number)


def main() -> NoReturn:
    gc.disable()  # a short process that builds many small objects and few cycles; `fix` and `heal` turn it on
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Being told to stop must end Julia too, as Ctrl-C does.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _interrupt)
    try:
        status = _run()
    except (KeyboardInterrupt, typer.Abort):
        _fail(_Interrupted("Interrupted.", "Julia has ended."))
    except SnoopCollapseError as error:
        _fail(error)
    except OSError as error:
        _fail(unusable(error))
    except MemoryError:
        _fail(
            InputError(
                "There is not enough memory for this input.",
                "Use a machine with more, or record fewer packages at a time.",
            )
        )
    except Exception as error:
        # This catches typer's usage errors, whose classes are in click or in typer, depending on its version.
        if not hasattr(error, "format_message"):
            raise
        if len(sys.argv) == 1:
            sys.exit(2)  # the help is printed already
        command = getattr(getattr(error, "ctx", None), "command_path", "snoopcollapse")
        _fail(InputError(error.format_message(), f"See `{command} --help`."))
    gc.freeze()  # or Python would look through a whole report for cycles as it exits
    sys.exit(status)
