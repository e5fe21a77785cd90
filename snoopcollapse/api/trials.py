"""`fix` and `heal`, and their results as objects that display themselves. The plain data is in `.data`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from snoopcollapse.api.display import Displayed, page_of
from snoopcollapse.api.entry import runner
from snoopcollapse.api.settings import (
    PathLike,
    example_request,
    expect,
    lists_settings,
    request_for,
)
from snoopcollapse.errors import InputError
from snoopcollapse.recording.request import AuditRequest, ScriptRequest
from snoopcollapse.render import blocks, json
from snoopcollapse.render.blocks import Block
from snoopcollapse.render.medium import MARKDOWN, NOTEBOOK, PAGE, TERMINAL
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import trial
from snoopcollapse.render.writers import markdown, terminal
from snoopcollapse.trials.results import Fixed, Healed


class Result(Displayed):
    """The result of a command that tries something out. A subclass gives the blocks, and this writes each format."""

    data: Struct
    patch = ""

    def _blocks(self, reader: Reader) -> Iterable[Block]:
        raise NotImplementedError

    def lay_out(self, page: Page) -> None:
        """Write the result to a page, with the patch coloured for reading and not for applying."""
        terminal.write(page, [*self._blocks(Reader(TERMINAL)), blocks.UnifiedDiff(self.patch)])

    def to_json(self) -> str:
        return json.encode(self.data).decode()

    def to_text(self, width: int = 100) -> str:
        """Return the summary and then the patch, if there is one.

        `patch -p1` and `git apply` take the text as it is.
        """
        terminal.write(page := page_of(width), [*self._blocks(Reader(TERMINAL))])
        return page.text() + self.patch

    def to_html(self) -> str:
        from snoopcollapse.render import html

        return html.document(self._blocks(Reader(PAGE)))

    def to_markdown(self) -> str:
        """Return the result as Markdown. For `fix`, that is the text of a pull request."""
        return "\n\n".join(markdown.parts([*self._blocks(Reader(MARKDOWN))])) + "\n"

    def _summary_text(self) -> str:
        self.lay_out(page := Page())
        return page.text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.fragment(self._blocks(Reader(NOTEBOOK)))


class Patch(Result):
    """What `fix` found. `patch` is a unified diff, and empty if no edit helped."""

    data: Fixed

    def __init__(self, data: Fixed) -> None:
        self.data = data
        self.patch, self.before, self.after, self.edits = data.patch, data.before, data.after, data.edits

    def _blocks(self, reader: Reader) -> Iterable[Block]:
        return trial.fixed(self.data, reader)


class Startup(Result):
    """The package that `heal` made, and what it gives."""

    data: Healed

    def __init__(self, data: Healed) -> None:
        self.data, self.before, self.after, self.paid = data, data.before, data.after, data.paid
        self.command = data.command

    def _blocks(self, reader: Reader) -> Iterable[Block]:
        return trial.healed(self.data, reader)


@lists_settings
def fix(
    *packages: PathLike | Sequence[str],
    test: bool = False,
    apply: bool = False,
    safe: bool = False,
    unsafe: bool = False,
    precompile: bool = False,
    rerun: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Patch:
    """Edit a scratch copy of one package, record again, and keep what helped. The settings are those of `analyze`.

    If `safe` is true, the patch has only the edits that are proved to keep behaviour. `apply` writes the patch into
    the package, and keeps to those edits too unless `unsafe` is true.

    If `precompile` is true, the patch adds a script or `workload` to the package as a PrecompileTools workload. If
    `audit` is true as well, the patch also has the edits that stop other packages from invalidating that code.

    A script runs only once unless `rerun` is true. A `workload`, and the example for `precompile`, run several times.

    After a timeout or Ctrl-C the result has the best patch so far, and `.data.stopped` says so. If the patch cannot
    be applied, the error has the result as `.report`.
    """
    from snoopcollapse.trials import patch
    from snoopcollapse.trials.fix import job as editing
    from snoopcollapse.trials.fix import precompile as adding
    from snoopcollapse.trials.fix.choices import FixChoices

    request = (example_request if precompile else request_for)(packages, settings)
    if precompile and safe:
        raise InputError("A workload is never proved to keep behaviour.", "Leave out --safe.")
    if len(request.mine) > 1:
        raise InputError("A patch is for one package.", "Give --mine once.")
    if safe and unsafe:
        raise InputError("--safe and --unsafe say the opposite.", "Give one of them.")
    choices = FixChoices(test=test, apply=apply, only_proved=safe or (apply and not unsafe), rerun=rerun)
    with runner(request.timeout, progress) as job:
        result, files = (adding if precompile else editing).fix(request, job, choices)
    if not (apply and result.patch) or result.not_applied:
        return Patch(result)
    try:
        patch.apply(files)
    except InputError as error:
        error.report = Patch(result)
        raise
    return Patch(replace(result, applied=True))


@lists_settings
def heal(
    *packages: PathLike | Sequence[str],
    into: PathLike,
    run_workload: bool = False,
    rerun: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Startup:
    """Make a startup package in the folder `into` that precompiles what a script or `workload` needs, and measure it.

    The settings are those of `analyze`. If `run_workload` is true, the package runs the workload whenever it
    precompiles.

    A script runs only once, so its gain is an estimate. If `rerun` is true, it runs a second time and the gain is
    measured. A `workload` runs several times.
    """
    from snoopcollapse.trials.heal import script, session

    expect(str | os.PathLike, "a path", into=into)
    request = request_for(packages, settings)
    if isinstance(request, AuditRequest):
        raise InputError(
            "heal is for code that really runs, not for a forecast.", "Leave out the audit's settings."
        )
    with runner(request.timeout, progress) as job:
        if isinstance(request, ScriptRequest):
            return Startup(script.heal(request, job, Path(into), run_workload, rerun))
        return Startup(session.heal(request, job, Path(into), run_workload))
