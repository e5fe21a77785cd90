"""The self-check of `fix`: a case with a known edit, for a Julia that the tests do not run on."""

from dataclasses import replace
from pathlib import Path

from snoopcollapse.analysis.plan.candidates import proposals
from snoopcollapse.analysis.plan.planner import with_plan
from snoopcollapse.analysis.rewrite.edit import splices_of
from snoopcollapse.analysis.rewrite.source import Code
from snoopcollapse.analysis.rewrite.splices import edited
from snoopcollapse.recording import selfcheck
from snoopcollapse.recording.processes.runner import Progress
from snoopcollapse.recording.protocol.jobs import Inspect
from snoopcollapse.recording.request import PackageRequest
from snoopcollapse.trials.project import Project

_PACKAGE, _FILE = "CheckAdds", "src/CheckAdds.jl"
_NEEDLESS = b"@noinline CheckEarly.sides(::Square) = 4\n"


def fault_of(user: Project) -> str | None:
    """Run the known case, and return what went wrong, or None.

    Its package repeats a fallback under a macro. `fix` must delete just that line, and so must know what the macro
    is.
    """
    user.runner.begin(f"Checking that Julia {user.julia.version} can edit, once")
    request = PackageRequest(packages=selfcheck.PACKAGES, found=user.julia, site_seconds=600)
    project = Project(
        request, user.julia, replace(user.runner, progress=Progress()), selfcheck.case_environment()
    )
    report = with_plan(project.record([_PACKAGE]), [_PACKAGE])
    uuid = next(package.uuid for package in report.packages if package.name == _PACKAGE)
    facts = project.ask(Inspect(_PACKAGE, uuid, [_FILE], [], ["area", "sides"]), "Looking for edits")
    files = {_FILE: Path(project.folder, _PACKAGE, _FILE).read_bytes()}
    found = proposals(
        report, report, Code(_PACKAGE, files, facts, (1, 10)), lambda edit: edit.keeps_behaviour
    )
    made = edited(files, splices_of(edit for proposal in found for edit in proposal.candidates))
    wanted = files[_FILE].replace(b"\r\n", b"\n").replace(_NEEDLESS, b"")
    is_right = made.get(_FILE, b"").replace(b"\r\n", b"\n") == wanted
    return None if is_right else "It did not make the edit under a macro."
