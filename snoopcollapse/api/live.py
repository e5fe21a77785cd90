"""Record a block of Python code in the Julia that juliacall embeds."""

from types import TracebackType
from typing import Any, Self

from snoopcollapse.api.display import Displayed
from snoopcollapse.api.settings import live_request
from snoopcollapse.api.views import Report
from snoopcollapse.errors import InputError, JuliaError
from snoopcollapse.recording.options import DEFAULT_SITE_SECONDS


class Recording(Displayed):
    """A `with` block that records. Afterwards `report` holds the result, even if the block raised."""

    def __init__(
        self, sites: float = DEFAULT_SITE_SECONDS, code: str | None = None, log: bool = False, **settings: Any
    ) -> None:
        self._request = live_request(code, {"sites": sites, "log": log, **settings})
        self._report: Report | None = None
        self._problem = ""

    def __enter__(self) -> Self:
        from snoopcollapse.recording import live

        live.start(self._request.log)
        self._report, self._problem = None, ""
        return self

    def evaluate(self, code: str) -> None:
        """Run Julia code in Main, inside the block."""
        from snoopcollapse.recording import live

        try:
            live.evaluate(code)
        except JuliaError as error:
            self._problem = error.message
            raise

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        from snoopcollapse.recording import live

        # Printing a Julia exception runs Julia code, so it waits until the log is off.
        live.stop()
        content = live.save(self._request, None if error is None else type(error).__name__)
        self._report = Report.read(content, "The new capture")
        self._report.error_message = self._problem if error is None else str(error)

    @property
    def report(self) -> Report:
        if self._report is None:
            raise InputError("This recording has not finished.", "Read `report` after its `with` block.")
        return self._report

    def _summary_text(self) -> str:
        return repr(self._report) if self._report else "<Recording, not finished>"

    def _repr_html_(self) -> str | None:
        return self._report._repr_html_() if self._report else None


def snoop(sites: float = DEFAULT_SITE_SECONDS, log: bool = False, **settings: Any) -> Recording:
    """`with snoop() as recording:` records what the block invalidates in juliacall's Julia.

    It also takes the `workload` and `mine` of `analyze`.
    """
    return Recording(sites, log=log, **settings)
