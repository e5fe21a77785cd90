"""Show progress on stderr: a live line in a terminal, and one line for each phase anywhere else."""

import contextlib
import io
import os
import re
import select
import sys
import time
from types import TracebackType
from typing import TYPE_CHECKING, Self

from snoopcollapse.files import tell
from snoopcollapse.recording.processes.runner import Progress
from snoopcollapse.render.page import Page

if TYPE_CHECKING:
    from rich.live import Live
    from rich.text import Text

# This matches what Pkg says as it goes. Its errors and warnings do not match.
_CHATTER = re.compile(
    r" *(?:[⌃⌅→ ]*\[[0-9a-f]{8}\] |(?:[\d.]+ ms +)?✓ |\d+ dependenc(?:y|ies) successfully"
    r"|Info Packages marked|Precompiling (?:packages|project)|No Changes to|(?:Project|Manifest) No packages"
    r"|(?:Updating|Resolving|Install(?:ed|ing)|Download(?:ed|ing)|Cloning|Activating|Compat|Building) )"
)
# These are the seconds between two lines of detail, where one cannot replace the other.
_DETAIL_EVERY = 5
_ANSWER_SECONDS = 30


class StderrProgress(Progress):
    shows_output = True

    def __init__(self) -> None:
        self._stream = io.StringIO() if sys.stderr is None or sys.stderr.closed else sys.stderr
        encoding = getattr(self._stream, "encoding", None) or "utf-8"
        self._clean = Page(ascii_only=not encoding.lower().startswith("utf")).clean
        self._began = time.monotonic()
        self._phase, self._detail, self._chatter = "Starting", "", ""
        self._printed, self._printed_at = "", self._began
        self._in_trace, self._is_mid_line = False, False
        self._live = self._live_line() if self._stream.isatty() else None

    def _live_line(self) -> "Live | None":
        from rich.console import Console
        from rich.live import Live

        console = Console(file=self._stream, force_jupyter=False, highlight=False)
        if not console.is_interactive:
            return None
        return Live(self, console=console, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._end_line()
        self._pause()

    def pause(self) -> None:
        if self._live and self._live.is_started:
            self._pause()
            tell(self._status())

    def _pause(self) -> None:
        if self._live:
            with contextlib.suppress(OSError):
                self._live.stop()

    def _end_line(self) -> None:
        if self._is_mid_line:
            self._is_mid_line = False
            tell("")

    def _status(self) -> str:
        doing = self._phase
        if self._detail:
            is_same = self._detail.startswith(doing.lower())
            doing = doing + self._detail[len(doing) :] if is_same else f"{doing}: {self._detail}"
        return f"[{time.monotonic() - self._began:5.1f} s] {self._clean(doing)}"

    def __rich__(self) -> "Text":
        from rich.text import Text

        chatter = "" if self._detail else self._clean(self._chatter)
        return Text.assemble((self._status(), "cyan"), (chatter, "dim"), no_wrap=True, overflow="ellipsis")

    def _print(self, text: str, style: str = "") -> None:
        self._end_line()
        if self._live:
            with contextlib.suppress(OSError):  # the terminal has gone
                self._live.console.print(text, style=style, markup=False, emoji=False, soft_wrap=True)
        else:
            tell(text)

    def phase(self, name: str) -> None:
        is_new = name != self._phase
        self._phase, self._detail, self._chatter = name, "", ""
        if is_new:
            self._log()
        if is_new and self._live:
            self._end_line()
            with contextlib.suppress(OSError):
                self._live.start()

    def detail(self, text: str) -> None:
        self._detail = text
        if text and text != self._printed and time.monotonic() > self._printed_at + _DETAIL_EVERY:
            self._log()

    def _log(self) -> None:
        self._printed, self._printed_at = self._detail, time.monotonic()
        if not self._live:
            self._print(self._status())

    def note(self, text: str) -> None:
        self._print(self._clean(text), "yellow")

    def script_output(self, chunk: bytes) -> None:
        """Pass on a script's output. The script has the terminal to itself until the next phase."""
        self._pause()
        self._is_mid_line = not chunk.endswith(b"\n")
        with contextlib.suppress(OSError, ValueError):  # nobody reads it
            if isinstance(self._stream, io.TextIOWrapper):
                self._stream.buffer.write(chunk)
            else:
                self._stream.write(chunk.decode(errors="replace"))
            self._stream.flush()

    def ask(self, question: str) -> bool:
        """Ask at the terminal. No answer counts as a no, so that a job which nobody watches still ends."""
        if not (os.name == "posix" and os.isatty(0) and self._stream.isatty()):
            return False
        self._end_line()
        self.script_output(f"{self._clean(question)} [y/N, no in {_ANSWER_SECONDS} s] ".encode())
        if not select.select([0], [], [], _ANSWER_SECONDS)[0]:
            return False
        self._is_mid_line = False
        return os.read(0, 1024).strip().lower() in (b"y", b"yes")

    def output(self, line: str) -> None:
        """Pass on a line of Julia's, unless it is part of a stack trace. Those are mostly of Julia's loader.

        Pkg's routine messages show only beside the live line, so that they push nothing off the screen.
        """
        if _CHATTER.match(line) and self._phase.startswith(
            ("Installing", "Precompiling", "Checking", "Looking", "Observing")
        ):
            self._chatter = f"  {line.strip()}"
            return
        self._in_trace = line == "Stacktrace:" or (self._in_trace and line.startswith(" "))
        if not self._in_trace:
            self._print(self._clean(line.expandtabs()), "dim")
