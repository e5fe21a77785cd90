"""Write a result to the terminal or to a file, in the format that was asked for."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from snoopcollapse import capture
from snoopcollapse.analysis.plan.alone import alone
from snoopcollapse.analysis.report import select
from snoopcollapse.analysis.report.own_rows import own_rows
from snoopcollapse.api.entry import load
from snoopcollapse.api.trials import Result
from snoopcollapse.api.views import Diff, Report
from snoopcollapse.cli.options import Format
from snoopcollapse.errors import InputError, SnoopCollapseError
from snoopcollapse.files import calling_package, check_writable, tell, write_atomically
from snoopcollapse.recording import store
from snoopcollapse.recording.request import package_names
from snoopcollapse.render import formats, json, markdown, terminal_views
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.commands import Commands, JuliaCommands, ShellCommands, View
from snoopcollapse.render.medium import MARKDOWN, TERMINAL
from snoopcollapse.render.page import PIPED_HEIGHT, Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.writers.terminal import write
from snoopcollapse.text import inert_lines, shell_words

# A first screen has no more lines than this, however tall the terminal is.
_TALLEST = 60


def fitting_page(width: int, height: int, ascii_only: bool = False) -> Page:
    """Return a page for a screen of this size, within the sizes that a report reads well at."""
    return Page(min(max(width, 40), 160), ascii_only, min(height, _TALLEST))


def quoted(word: str) -> str:
    word = f".{os.sep}{word}" if word.startswith("-") else word
    return shell_words([word])


def warn(text: str) -> None:
    tell(Page().clean(f"warning: {text}"))


def complain(error: SnoopCollapseError) -> None:
    tell(inert_lines(f"error: {error}"))


def kept(report: Report) -> str:
    """Keep a report's capture in the cache, and return a name that later commands can use.

    A full cache only gives a warning, since it must not cost the user the report.
    """
    try:
        return store.keep(report.content)
    except InputError as error:
        warn(f"{error.message} To keep the capture, use --save.")
        return "FILE"


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the capture's real name into the commands that an error suggests, so that they run as they are printed."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message, Filters().commands(source).in_hint(error.hint)) from error


def read(file: str, mine: Sequence[str] = ()) -> tuple[Report, str]:
    """Read a report from a file or from stdin, and return it with a name under which it can be read again."""
    if file != "-":
        return load(file, mine), file
    if sys.stdin is None:
        raise InputError("The input is closed.", "Pipe a capture in, or give the name of a file.")
    content = capture.read_stream(sys.stdin.buffer, "The input")
    report = Report.read(content, "The input", package_names(list(mine)))
    return report, kept(report)


@dataclass(frozen=True)
class Filters:
    package: str | None = None
    module: str | None = None
    function: str | None = None
    min_lost: int = 0
    mine: tuple[str, ...] = ()

    def commands(self, source: str) -> ShellCommands:
        """Return the commands that a report may suggest for the capture of this name, with these filters."""
        given = {
            "--package": self.package,
            "--module": self.module,
            "--function": self.function,
            "--min-lost": self.min_lost,
        }
        filters = tuple(word for flag, value in given.items() if value for word in (flag, str(value)))
        mine = tuple(word for name in self.mine for word in ("--mine", name))
        if calling_package():
            return JuliaCommands(filters=filters, mine=mine)
        return ShellCommands(quoted(source), filters, mine)


@dataclass(frozen=True)
class Destination:
    """Where a command's output goes, and in what form.

    It is checked as soon as it is made, which is before any long work.
    """

    format: Format = "text"
    path: Path | None = None
    by: View = "cause"
    everything: bool = False
    summary: bool = False
    path_prefix: str = ""
    root: Path | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        if self.summary and self.format != "json":
            raise InputError("--summary is a form of the JSON output.", "Add `--format json`.")
        if self.by != "cause" and self.format != "text" and (self.by, self.format) != ("plan", "json"):
            raise InputError(
                "--by arranges the text output, and JSON only as `--by plan`.", "Leave out --by or --format."
            )
        if self.top and self.by not in ("cause", "plan"):
            raise InputError("--top counts groups, or steps with `--by plan`.", "Leave out --top or --by.")
        if self.path is not None:
            check_writable(self.path)
        elif sys.stdout is None:
            raise InputError("The output is closed.", "Leave it open, or give -o a file.")

    def spare(self, *files: str | Path | None) -> None:
        """Refuse to write the output over any of these files, which are the captures that it is made from."""
        if self.path and any(
            file and os.path.realpath(self.path) == os.path.realpath(file) for file in files
        ):
            raise InputError(f"-o would overwrite the capture {self.path}.", "Give the output another name.")

    def report(self, report: Report, source: str, filters: Filters) -> None:
        data = report.filter(filters.package, filters.module, filters.function, filters.min_lost).data
        commands, everything = filters.commands(source), self.everything
        if (self.by, self.format) == ("plan", "json") and not self.summary:
            self.write(json.encode(alone(data, data.plan[: self.top])))
            return
        if self.top and self.by == "plan":
            data = structs.replace(data, plan=data.plan[: self.top])
        elif self.top:
            data, everything = select.subset(data, data.groups[: self.top]), True
            data = own_rows(data) if self.format == "json" else data
        if self.format == "text":
            self.text(lambda page: formats.lay_out(page, data, self.by, commands, everything))
        else:
            package = filters.package.removesuffix(".jl") if filters.package else report.own_package
            package = package or (data.outlook.mine[0] if len(data.outlook.mine) == 1 else None)
            self.write(formats.document(data, self.format, replace(self.options(package), commands=commands)))

    def options(self, package: str | None) -> formats.FormatOptions:
        return formats.FormatOptions(self.summary, package, self.path_prefix, root=self.root or Path.cwd())

    def diff(self, diff: Diff, source: str) -> None:
        if self.format == "text":
            self.text(lambda page: terminal_views.of_diff(page, diff.data, self.everything))
        else:
            self.write(
                formats.document(
                    diff.data,
                    self.format,
                    replace(
                        self.options(diff.data.package), new=diff.new, commands=ShellCommands(quoted(source))
                    ),
                )
            )

    def result(self, result: Result) -> None:
        """Write the result of `fix`, `heal` or `precompile`.

        A patch is coloured only on a screen, since elsewhere its bytes must not change.
        """
        documents = {"json": result.to_json, "html": result.to_html, "markdown": result.to_markdown}
        if self.format in documents:
            self.write(documents[self.format]().encode())
        elif result.patch and not (self.path is None and sys.stdout.isatty()):
            self.write(result.to_text().encode())
        else:
            self.text(result.lay_out)

    def blocks(self, build: Callable[[Reader], Iterable[Block]], commands: Commands) -> None:
        """Write some blocks as text, or as Markdown."""
        if self.format == "markdown":
            self.write(
                markdown.document(build(Reader(MARKDOWN, commands, self.everything, width=100))).encode()
            )
        else:
            self.text(
                lambda page: write(
                    page, [*build(Reader(TERMINAL, commands, self.everything, width=page.width))]
                )
            )

    def text(self, fill: Callable[[Page], None]) -> None:
        on_screen = self.path is None and sys.stdout.isatty()
        columns, rows = shutil.get_terminal_size((100, 24))
        width = columns if on_screen or "COLUMNS" in os.environ else 100
        # The prompt takes a row.
        height = max(rows, 24) - 1 if on_screen else PIPED_HEIGHT
        page = fitting_page(width, height, self.path is None and not _has_unicode())
        fill(page)
        text = page.coloured() if on_screen and not os.environ.get("NO_COLOR") else page.text()
        if on_screen and self.everything and page.rows >= rows and sys.stdin and sys.stdin.isatty():
            import pydoc

            os.environ.setdefault("LESS", "FRX")  # as git does, so that colours are shown
            pydoc.pager(text)
        else:
            self.write(text.encode())

    def write(self, content: bytes) -> None:
        if self.path is not None:
            write_atomically(self.path, content)
            return
        try:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again at exit
            if not isinstance(error, BrokenPipeError):  # a reader such as `head` may stop early
                raise InputError(
                    f"Cannot write the output: {error.strerror}.", "Free some space, or give -o a file."
                ) from error


def _has_unicode() -> bool:
    """Return whether the terminal can show Unicode.

    Python writes UTF-8 in the C locale, but a terminal that is set to it may not read that.
    """
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE")
    return "utf" in sys.stdout.encoding.lower() and locale not in ("C", "POSIX")
