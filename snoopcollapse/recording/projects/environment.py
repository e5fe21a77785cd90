"""Find a request's packages and precompile them. The user's project is read, and never written."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording import bridge
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.processes.phases import Phases
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.changes import install_if_changed
from snoopcollapse.recording.projects.names import name_in, project_file
from snoopcollapse.recording.projects.scratch import install, kept_project
from snoopcollapse.recording.projects.scripts import project_of
from snoopcollapse.recording.protocol.asking import Environment, ask_in
from snoopcollapse.recording.protocol.jobs import Install, Prepare, Survey
from snoopcollapse.recording.protocol.recording import RecordingFolder
from snoopcollapse.recording.request import Request, ScriptRequest
from snoopcollapse.text import listing, near


def checked_project(given: str | None) -> str | None:
    if given is None or given.startswith("@"):
        return given
    path = Path(os.path.expanduser(given)).absolute()  # noqa: PTH111
    if not (project_file(path) or (path.name.endswith("Project.toml") and os.access(path, os.F_OK))):
        raise InputError(
            f"There is no Project.toml in {given}.", "Give --project the folder of a Julia project."
        )
    return str(path)


def prepare(
    request: Request, folder: RecordingFolder, julia: Julia, runner: Runner, start: Environment
) -> tuple[Environment, Survey]:
    """Return an environment in which the request's packages load without precompiling, and what Julia finds in it."""
    environment, home = start, _home(start)
    # If the request needs more than the project has, it is resolved in a scratch environment.
    is_more = bool(
        request.versions or request.test_env or any(Path(path) != home for path in request.folders)
    )
    survey = _survey(folder, julia, runner, environment, only_look=is_more)
    if is_more or (home and _needs_resolving(survey, request)):
        environment = replace(environment, project=str(_resolved(request, home, survey, julia, runner)))
        survey = _survey(folder, julia, runner, environment)
    absent = _absent(survey, request)
    if absent and environment.project is not None:
        raise InputError(
            f"The project {start.project or survey.project} has no package {listing(absent)}.",
            near(absent[0], survey.known)
            + "Add it there, or leave out --project to have it added elsewhere.",
        )
    if absent:
        sources = sorted(path for path in survey.found.values() if path)
        own = _own_environment(
            absent, sources, julia, runner, near(absent[0], survey.known) + _project_hint(absent)
        )
        runner.progress.note(
            f"Added {listing(absent)} to {own}, as the active project lacks it. Delete that to update."
        )
        environment = replace(environment, project=str(own))
    if len(absent) < len(survey.absent):
        own = _own_environment(
            [f"{bridge.PACKAGE}@{bridge.version()}"],
            [],
            julia,
            runner,
            "Add it to the project, or use --engine process.",
        )
        stack = os.pathsep.join([os.environ.get("JULIA_LOAD_PATH", ""), str(own)])
        environment = replace(environment, variables=environment.variables | {"JULIA_LOAD_PATH": stack})
    if survey.absent:
        survey = _survey(folder, julia, runner, environment)
    if missing := survey.absent + [name for name, path in survey.found.items() if path is None]:
        raise InputError(
            f"The project {survey.project} lists {listing(missing)}, but it is not installed.",
            "Run `using Pkg; Pkg.instantiate()` in that project.",
        )
    if request.engine == "juliacall":
        bridge.require_match(survey.bridge, survey.project, "Or use --engine process, which needs neither.")
    return environment, survey


def may_skip_preparing(request: Request) -> bool:
    """Return whether `prepare` would have nothing to do, provided that the named packages are there and
    precompiled.
    """
    # Unless the packages are named, Julia must first read which ones the code or the workload loads.
    is_named = bool(request.packages) if request.code is None else not re.search("using|import", request.code)
    return is_named and not (request.all_deps or request.versions or request.test_env or request.folders)


def starting_project(request: Request) -> str | None:
    """Return the project that was given, else a script's own, and else the first folder that was named as a
    package.
    """
    if isinstance(request, ScriptRequest) and request.project is None:
        return project_of(request.script)
    return checked_project(request.project) or next(iter(request.folders), None)


def _home(environment: Environment) -> Path | None:
    if environment.project is None or environment.project.startswith("@"):
        return None
    path = Path(environment.project).resolve()
    return path.parent if path.is_file() else path


def _absent(survey: Survey, request: Request) -> list[str]:
    return [name for name in survey.absent if not (name == bridge.PACKAGE and request.engine == "juliacall")]


def _needs_resolving(survey: Survey, request: Request) -> bool:
    """Return whether the packages need a scratch environment.

    A project that was given is taken as it stands if it has a manifest. A clone is only a package, so it has to be
    ready to load.
    """
    if request.project is not None:
        return survey.state == "no manifest"
    return survey.state != "ready" or bool(_absent(survey, request) or survey.unknown)


def _resolved(request: Request, home: Path | None, survey: Survey, julia: Julia, runner: Runner) -> Path:
    """Resolve the request's packages in a scratch environment, and return its folder."""
    if request.test_env and not (home and name_in(home)):
        raise InputError(
            "--test-env is for a package's own folder.", "Run it there, or name the folder as a package."
        )
    placed = {
        *map(name_in, map(Path, request.folders)),
        *(version.partition("@")[0] for version in request.versions),
    }
    free = (
        []
        if request.project
        else [name for name in (*request.preload, *request.packages) if name not in placed]
    )
    # What the user's other environments have is taken as it is on disk, unless a clone's bounds are to choose.
    had = {
        name: path
        for name in free
        if (path := survey.found.get(name)) and (home is None or "packages" not in Path(path).parts)
    }
    free = [name for name in free if name not in had]
    add, others = (
        [*request.versions, *free],
        [path for path in (*request.folders, *had.values()) if Path(path) != home],
    )
    hint = near(free[0], survey.known) if free else ""
    hint += (
        "Check the names, that the dependencies are registered, and that their [compat] entries can be met."
    )
    with kept_project(julia, runner, [str(home), str(request.test_env), *sorted(add), *others]) as folder:
        if (folder, request.code) in runner.resolved:
            return folder
        code = request.code if request.project is None else None
        job = Install(add, others, code or "", home, request.test_env)
        install_if_changed(job, folder, survey.load_path, julia, runner, hint)
    runner.resolved.add((folder, request.code))
    runner.progress.note(f"Resolved in {folder}. Delete that to update.")
    return folder


def _project_hint(absent: list[str]) -> str:
    folders = (Path(name + ending) for name in absent for ending in ("", ".jl"))
    if folder := next(filter(project_file, folders), None):
        return f"For the package in the folder {folder}, give .{os.sep}{folder} in place of its name."
    here = " To use the project in this folder, give `--project .`" if project_file(Path.cwd()) else ""
    return "Check the name, or give --project a project that has it." + here


def _survey(
    folder: RecordingFolder, julia: Julia, runner: Runner, environment: Environment, only_look: bool = False
) -> Survey:
    """Ask Julia where the packages are, and have it precompile them unless it is to `only_look`.

    If a package ends the process while precompiling, the recording will meet that again and report it.
    """
    runner.begin("Checking the packages")
    phases = Phases(folder.preparing_phases, runner)
    return ask_in(folder.path, Prepare(only_look), julia, runner, environment, phases.is_overdue)


def _own_environment(
    names: list[str], sources: Sequence[str], julia: Julia, runner: Runner, hint: str
) -> Path:
    """Return a cached environment that has `names` from the registry, and `sources` as they are on disk."""
    with kept_project(julia, runner, [*sorted(names), *sources]) as folder:
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(Install(names, sources), folder, julia, runner, hint, precompile=True)
            (folder / "complete").touch()
    return folder
