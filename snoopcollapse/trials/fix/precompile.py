"""`fix --precompile`: a patch that adds a PrecompileTools workload, with what it gains and what it costs."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import asdict, replace

from snoopcollapse.analysis.model import SCHEMA_VERSION, Place, Report
from snoopcollapse.errors import InputError
from snoopcollapse.recording.environment import install, starting_project
from snoopcollapse.recording.process import Runner
from snoopcollapse.recording.projects import project_file
from snoopcollapse.recording.request import Request, scratch_folder
from snoopcollapse.text import first_line, listing
from snoopcollapse.trials.bench import Bench, Failed
from snoopcollapse.trials.fix import leftovers, patch, workload_patch
from snoopcollapse.trials.fix.copies import Workshop
from snoopcollapse.trials.fix.job import package_to_edit
from snoopcollapse.trials.fix.suite import Suite
from snoopcollapse.trials.results import Dropped, Fixed, Made, Measured, Price, Tests, Times, is_gain

_WHAT = "Add a PrecompileTools workload"
_REVIEW = (
    "It will run on every machine that installs the package. Check that it needs no file, "
    "network or setting of yours. After applying, run Pkg.resolve() wherever the package is dev'ed."
)
_LOADS = 3


def fix(request: Request, runner: Runner, test: bool, apply: bool, safe: bool) -> tuple[Fixed, patch.Files]:
    """If it is to `apply`, the result says whether anything speaks against that."""
    if request.script:
        request = dataclasses.replace(request, project=starting_project(request)).as_workload()
    if request.workload is None or request.engine != "process":
        raise InputError(
            "--precompile needs a script or a workload, and does not work with --engine juliacall.",
            "Give --workload what your users first run, as code or a .jl file.",
        )
    if safe or request.is_audit:
        raise InputError(
            "--precompile only adds a workload, and that is never proved to keep behaviour.",
            "Leave out --safe and --audit.",
        )
    user = Bench.for_user(dataclasses.replace(request, site_seconds=0), runner)
    report = user.record(request.mine)
    package = package_to_edit(report, runner, apply)
    with scratch_folder({}) as scratch:
        workshop = Workshop(user, package, report, scratch)
        suite = Suite(workshop) if test else None
        if suite:
            suite.check()
        old, new, refusal = _files(workshop)
        result = _measured(workshop, report, suite, new, refusal)
    files = patch.Files(workshop.folder, old, new)
    why = "the tests did not run to their end" if apply and result.tests == "unfinished" else None
    return replace(result, patch=files.diff if result.edits else "", not_applied=why), files


def _files(workshop: Workshop) -> tuple[dict[str, bytes], dict[str, bytes], str]:
    """The files that change as they are; all the patch's files as they will be, the one to include first; and
    why the workload cannot be in a patch, if it cannot."""
    name, request, folder = workshop.package.name, workshop.user.request, workshop.folder
    entry, project = f"src/{name}.jl", project_file(folder)
    if entry not in workshop.files or project is None:
        raise InputError(f"{name} has no project file, or no {entry} in UTF-8.", "Add the workload by hand.")
    old = {entry: workshop.files[entry], project.name: project.read_bytes()}
    if any(f"module {workload_patch.MODULE}".encode() in text for text in workshop.files.values()):
        raise InputError(f"{name} has a {workload_patch.MODULE} already.", "Add to that workload's file.")
    code, end = "\n".join(filter(None, [request.code, request.workload])), _module_end(workshop, entry)
    trial = workload_patch.new_files(folder, name, code, request.arguments, True, leftovers.TOOLS)
    edited = {entry: workload_patch.with_include(old[entry], end, Path(next(iter(trial))).name)}
    found = leftovers.find(workshop, trial | edited)
    new = workload_patch.new_files(folder, name, code, request.arguments, found.has_main) | edited
    new[project.name] = workload_patch.with_dependency(old[project.name], project.name)
    return old, {file: content for file, content in new.items() if content != old.get(file)}, found.why


def _module_end(workshop: Workshop, entry: str) -> int:
    settings = {"name": workshop.package.name, "text": workshop.files[entry].decode()}
    with workshop.user.script("module_end.jl", f"Reading {entry}", **settings) as answers:
        if not (answers / "offset").exists():
            raise InputError(
                f"The `end` of the module in {entry} was not found.", "Add the workload by hand."
            )
        return int((answers / "offset").read_text())


def _patched(workshop: Workshop, files: Mapping[str, bytes]) -> Bench:
    bench = workshop.copy([])
    project = Path(bench.environment.project or "")
    for file, content in files.items():
        (project / workshop.package.name / file).write_bytes(content)
    hint = "The workload is built on it. Check that Pkg can reach a registry."
    install(project, bench.julia, bench.runner, hint, ["PrecompileTools"], [], precompile=False)
    bench.precompile("PrecompileTools", "Precompiling PrecompileTools")
    return bench


def _times(sides: tuple[Bench, Bench]) -> list[Times]:
    """The quickest of a few loads, taken in turns, and one first use. The first load may precompile other packages."""
    loads = [[side.time("Timing the load", 0)[0].load_seconds or 0 for side in sides] for _ in range(_LOADS)]
    return [
        replace(side.time("Timing the first use")[0], load_seconds=min(seconds))
        for side, seconds in zip(sides, zip(*loads, strict=True), strict=True)
    ]


def _measured(
    workshop: Workshop, report: Report, suite: Suite | None, files: Mapping[str, bytes], refusal: str
) -> Fixed:
    """With no patch text. After a `refusal` the workload does not run again."""
    name, why = workshop.package.name, refusal or None
    before = after = workshop.copy([])
    prices = [Price(*before.precompile(name, f"Precompiling {name} as it is"))]
    times, recorded = [Times(), Times()], report
    if why is None:
        after = _patched(workshop, files)
        try:
            prices.append(Price(*after.precompile(name, f"Precompiling {name} with the workload")))
            times, recorded = _times((before, after)), after.record([name])
            why = None if is_gain(*times) else "It saves too little to tell from noise."
        except Failed as error:
            why = leftovers.failure(error)
    tests: Tests = "not run"
    known = frozenset[str]()
    if suite and why is None:
        known = frozenset(line for _, line in suite.original.failed) | suite.original.stopped
        tests = "unfinished" if suite.original.stopped else "already failing" if known else "passed"
        if tests != "unfinished" and (
            broken := suite.run(after, "Running the tests with the workload").beyond(suite.original)
        ):
            why, tests = f"It breaks the tests: {listing(sorted(broken))}", "not run"
    at = Place(name, "", next(iter(files)), 1, None)
    old, new = (
        Measured(lost=side.summary.lost, healed=side.summary.healed, **asdict(seconds))
        for side, seconds in zip((report, recorded), times, strict=True)
    )
    return Fixed(
        schema_version=SCHEMA_VERSION,
        package=name,
        julia=report.run.julia,
        before=old,
        after=old if why else new,
        patch="",
        edits=() if why else (Made(at, "precompile", _WHAT, False, _REVIEW),),
        dropped=(Dropped(at, "precompile", _WHAT, why),) if why else (),
        advice=(),
        tests=tests,
        test_failures=tuple(sorted(known)),
        applied=False,
        stopped=None,
        precompiles=2,
        warnings=tuple(map(first_line, report.warnings)),
        precompile_before=prices[0],
        precompile_after=None if why else prices[1],
    )
