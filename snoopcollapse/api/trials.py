"""`fix` and `heal`, and their results as objects that display themselves. The plain data is in `.data`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from snoopcollapse.api.entry import runner
from snoopcollapse.api.settings import PathLike, expect, lists_settings, request_for
from snoopcollapse.api.views import Displayed, page_of
from snoopcollapse.errors import InputError
from snoopcollapse.render import json, terminal_trials
from snoopcollapse.render.page import Page
from snoopcollapse.trials.results import Fixed, Healed


class Patch(Displayed):
    """What `fix` found. `patch` is a unified diff, and empty if no edit helped."""

    def __init__(self, data: Fixed) -> None:
        self.data = data
        self.patch, self.before, self.after, self.edits = data.patch, data.before, data.after, data.edits

    def to_json(self) -> str:
        return json.encode(self.data).decode()

    def to_text(self, width: int = 100) -> str:
        """The summary and then the patch, which `patch -p1` and `git apply` take as it is."""
        page = page_of(width)
        terminal_trials.fixed(page, self.data)
        return page.text() + self.patch

    def _summary_text(self) -> str:
        page = Page()
        terminal_trials.fixed(page, self.data)
        terminal_trials.patch(page, self.patch)
        return page.text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_trial(fixed=self.data)

    def to_html(self) -> str:
        from snoopcollapse.render import html

        return html.trial_page(fixed=self.data)


class Startup(Displayed):
    """The package that `heal` made, and what it gives."""

    def __init__(self, data: Healed) -> None:
        self.data, self.before, self.after, self.paid = data, data.before, data.after, data.paid
        self.command = data.command

    def to_json(self) -> str:
        return json.encode(self.data).decode()

    def to_text(self, width: int = 100) -> str:
        page = page_of(width)
        terminal_trials.healed(page, self.data)
        return page.text()

    def _summary_text(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from snoopcollapse.render import html

        return html.notebook_trial(healed=self.data)

    def to_html(self) -> str:
        from snoopcollapse.render import html

        return html.trial_page(healed=self.data)


@lists_settings
def fix(
    *packages: PathLike | Sequence[str],
    test: bool = False,
    apply: bool = False,
    safe: bool = False,
    precompile: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Patch:
    """Edit a scratch copy of one package, record again, and keep what helped. The settings are those of `analyze`.

    With `safe`, only the edits that are proved to keep behaviour are made. With `precompile`, the patch
    adds a script or `workload` as a PrecompileTools workload, in place of other edits.
    A timeout or Ctrl-C gives the best patch so far: see `.data.stopped`. If it cannot be applied, the
    error has it as `.report`.
    """
    from snoopcollapse.recording.environment import starting_project
    from snoopcollapse.trials.fix import job as editing
    from snoopcollapse.trials.fix import precompile as adding

    request, fixing = request_for(packages, settings), adding if precompile else editing
    if len(request.mine) > 1:
        raise InputError("A patch is for one package.", "Give --mine once.")
    if request.script:
        request = replace(request, project=starting_project(request)).as_workload()
    with runner(request.timeout, progress) as job:
        result, unapplied = fixing.fix(request, job, test, apply, safe)
    if unapplied:
        unapplied.report = Patch(result)
        raise unapplied
    return Patch(result)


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

    The settings are those of `analyze`. With `run_workload`, the package runs the workload whenever it precompiles.
    A script runs once, and its gain is what is expected. With `rerun` it runs a second time, to measure that.
    A `workload` runs several times.
    """
    from snoopcollapse.trials.heal import script, session

    expect(str | os.PathLike, "a path", into=into)
    request = request_for(packages, settings)
    if request.is_audit:
        raise InputError(
            "heal is for code that really runs, not for a forecast.", "Leave out the audit's settings."
        )
    with runner(request.timeout, progress) as job:
        if request.script:
            return Startup(script.heal(request, job, Path(into), run_workload, rerun))
        return Startup(session.heal(request, job, Path(into), run_workload))
