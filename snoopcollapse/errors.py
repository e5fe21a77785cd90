"""The errors that users see. Each names its cause and the next step."""

from typing import ClassVar


class SnoopCollapseError(Exception):
    """Something that the user can mend; `hint` says how."""

    kind: ClassVar[str] = "error"
    exit_code: ClassVar[int] = 2

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}"


class InputError(SnoopCollapseError):
    """Bad usage, or a file that cannot be read or written."""

    kind = "input"


class JuliaError(SnoopCollapseError):
    """Julia, or the code that it ran, failed."""

    kind = "julia"
    exit_code = 3
