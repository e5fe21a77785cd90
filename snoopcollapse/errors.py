"""The errors that users see. Each names its cause and the next step."""

from typing import Any, ClassVar


class SnoopCollapseError(Exception):
    """An error that the user can fix. Its `hint` says how."""

    kind: ClassVar[str] = "error"
    exit_code: ClassVar[int] = 2
    report: Any = None  # the Report, if the recording had been made when this happened

    def __init__(self, message: str, hint: str, said: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint
        # These are Julia's own words. They can quote the user's data, so they go to the terminal and into no
        # result.
        self.said = said

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.message, self.said, self.hint]))


class InputError(SnoopCollapseError):
    """The command was used wrongly, or a file cannot be read or written."""

    kind = "input"


class JuliaError(SnoopCollapseError):
    """Julia, or the code that it ran, failed."""

    kind = "julia"
    exit_code = 3


class FailedSelfCheck(JuliaError):
    """This Julia gave a wrong answer for the case whose answer is known."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C was pressed after the load had ended.

    `report` has what was recorded, and `load("last")` gives it too.
    """

    report: Any = None

    def __init__(self, content: bytes) -> None:
        super().__init__('The recording so far is kept: snoopcollapse.load("last")')
        self.content = content
