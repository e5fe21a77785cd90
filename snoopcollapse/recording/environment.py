"""Finding the packages and precompiling them. The user's project is read, never written."""

import hashlib
import importlib.metadata
import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from snoopcollapse.errors import InputError
from snoopcollapse.files import cache_folder
from snoopcollapse.recording import failure
from snoopcollapse.recording.julia import Julia, locked
from snoopcollapse.recording.phases import Phases
from snoopcollapse.recording.process import Runner
from snoopcollapse.recording.request import Request, scratch_folder
from snoopcollapse.text import listing, near

_BRIDGE = "PythonCall"


@dataclass(frozen=True)
class Environment:
    project: str | None
    variables: dict[str, str] = field(default_factory=dict)


class _Survey(msgspec.Struct):
    """What scripts/prepare.jl found: each package's folder (null if not downloaded), and the absent ones."""

    project: str | None
    found: dict[str, str | None]
    absent: list[str]
    known: list[str]


def project_file(folder: Path) -> Path | None:
    return next((folder / n for n in ("JuliaProject.toml", "Project.toml") if (folder / n).is_file()), None)


def checked_project(given: str | None) -> str | None:
    if given is None or given.startswith("@"):
        return given
    path = Path(given).expanduser().absolute()
    if not (project_file(path) or (path.is_file() and path.name.endswith("Project.toml"))):
        raise InputError(
            f"There is no Project.toml in {given}.", "Give --project the folder of a Julia project."
        )
    return str(path)


def prepare(request: Request, folder: Path, julia: Julia, runner: Runner, start: Environment) -> Environment:
    """An environment in which the request's packages load without precompiling."""
    environment = start
    survey = _survey(folder, julia, runner, environment)
    absent = [name for name in survey.absent if not (name == _BRIDGE and request.engine == "juliacall")]
    if absent and environment.project is not None:
        raise InputError(
            f"The project {survey.project} has no package {listing(absent)}.",
            near(absent[0], survey.known)
            + "Add it there, or leave out --project to have it added elsewhere.",
        )
    if absent:
        sources = sorted(path for path in survey.found.values() if path)
        own = _own_environment(
            absent, sources, julia, runner, near(absent[0], survey.known) + _project_hint()
        )
        runner.progress.note(
            f"Added {listing(absent)} to {own}, as the active project lacks it. Delete that to update."
        )
        environment = replace(environment, project=str(own))
    if len(absent) < len(survey.absent):
        wanted = f"{_BRIDGE}@{importlib.metadata.version('juliacall')}"
        bridge = _own_environment(
            [wanted], [], julia, runner, "Add it to the project, or use --engine process."
        )
        stack = os.pathsep.join([os.environ.get("JULIA_LOAD_PATH", ""), str(bridge)])
        environment = replace(environment, variables=environment.variables | {"JULIA_LOAD_PATH": stack})
    if survey.absent:
        survey = _survey(folder, julia, runner, environment)
    if missing := survey.absent + [name for name, path in survey.found.items() if path is None]:
        raise InputError(
            f"The project {survey.project} lists {listing(missing)}, but it is not installed.",
            "Run `using Pkg; Pkg.instantiate()` in that project.",
        )
    return environment


def _project_hint() -> str:
    here = " To use the project in this folder, give `--project .`" if project_file(Path.cwd()) else ""
    return "Check the name, or give --project a project that has it." + here


def _survey(folder: Path, julia: Julia, runner: Runner, environment: Environment) -> _Survey:
    runner.begin("Checking the packages")
    answer = folder / "survey"
    answer.unlink(missing_ok=True)
    variables = environment.variables | {"SNOOPCOLLAPSE_REQUEST": str(folder)}
    outcome = julia.run(
        runner, "prepare.jl", environment.project, variables, Phases(folder / "preparing", runner).is_overdue
    )
    # If a package ended the process while precompiling, the recording will meet that again.
    try:
        return msgspec.json.decode(answer.read_bytes(), type=_Survey)
    except (FileNotFoundError, msgspec.DecodeError):
        raise failure.failed(outcome, folder, runner) from None


def _own_environment(names: list[str], sources: list[str], julia: Julia, runner: Runner, hint: str) -> Path:
    """A cached environment with `names` from the registry and `sources` as they are on disk."""
    depot = os.environ.get("JULIA_DEPOT_PATH", "")
    key = hashlib.sha256(os.fsencode("\n".join([julia.version, depot, *sorted(names), *sources]))).hexdigest()
    folder = cache_folder("environments") / key[:12]
    with locked(folder, runner):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder, julia, runner, hint, add=names, develop=sources)
            (folder / "complete").touch()
    return folder


def install(
    project: Path,
    julia: Julia,
    runner: Runner,
    hint: str,
    add: list[str],
    develop: list[str],
    code: str | None = None,
    precompile: bool = True,
) -> None:
    """Have Pkg put packages into a project of ours, and those that `code` loads too."""
    wanted = listing([*add, *(Path(source).name for source in develop)])
    runner.begin(f"Installing {wanted}")
    project.mkdir(parents=True, exist_ok=True)
    with scratch_folder({"add": "\n".join(add), "develop": "\n".join(develop), "code": code or ""}) as folder:
        outcome = julia.run(
            runner,
            "install.jl",
            str(project),
            {"SNOOPCOLLAPSE_REQUEST": str(folder)}
            | ({} if precompile else {"JULIA_PKG_PRECOMPILE_AUTO": "0"}),
        )
        if outcome.status:
            raise InputError(f"Julia could not install {wanted}:\n{failure.reason(outcome, folder)}", hint)
