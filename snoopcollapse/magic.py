"""The `%%snoopcollapse` cell magic: `%load_ext snoopcollapse` registers it."""

import contextlib
from typing import TYPE_CHECKING

from snoopcollapse.api.live import Recording
from snoopcollapse.api.views import Report
from snoopcollapse.errors import InputError, JuliaError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: "InteractiveShell") -> None:
    def snoopcollapse(line: str, cell: str) -> Report:
        """Record a cell of Julia code. `%%snoopcollapse NAME` also stores the report in NAME."""
        name = line.strip()
        if name and not name.isidentifier():
            raise InputError(
                f"{name} is not a variable name.", "Write `%%snoopcollapse` or `%%snoopcollapse NAME`."
            )
        recording = Recording(code=cell)
        # If the cell fails, its report is marked partial and gives Julia's reason.
        with recording, contextlib.suppress(JuliaError):
            recording.evaluate(cell)
        if name:
            shell.user_ns[name] = recording.report
        return recording.report

    shell.register_magic_function(snoopcollapse, magic_kind="cell")
