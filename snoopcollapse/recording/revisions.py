"""Recording two revisions of a package with the same Julia and, where possible, the same dependencies."""

import shutil
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError, SnoopCollapseError
from snoopcollapse.recording.engines import record
from snoopcollapse.recording.environment import install, project_file
from snoopcollapse.recording.julia import find_julia
from snoopcollapse.recording.process import Runner
from snoopcollapse.recording.request import Request, scratch_folder


@dataclass(frozen=True)
class Revisions:
    """`base` is missing if none was asked for, or for the reason in `no_base`."""

    head: tuple[bytes, Trace]
    base: tuple[bytes, Trace] | None = None
    no_base: str | None = None


def package_name(folder: Path) -> str:
    file = project_file(folder)
    try:
        name = tomllib.loads(file.read_text("utf-8-sig")).get("name") if file else None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {file}: {error}.", "Mend that file.") from error
    if not isinstance(name, str):
        raise InputError(
            f"{folder} holds no Julia package.", "Give --path the folder with the package's Project.toml."
        )
    return name


def _git(runner: Runner, folder: Path, *arguments: str, index: Path | None = None) -> str | None:
    """Git's last line, or None if it failed."""
    if not shutil.which("git"):
        raise InputError(
            "git is not installed.", "Install it, or record each revision yourself and use `diff`."
        )
    variables = {"GIT_TERMINAL_PROMPT": "0"} | ({"GIT_INDEX_FILE": str(index)} if index else {})
    outcome = runner.run(
        ["git", "-c", "core.quotePath=false", "-C", str(folder), *arguments], variables, quiet=True
    )
    return None if outcome.status else "".join(outcome.last_lines[-1:])


def repository_prefix(folder: Path, runner: Runner) -> str:
    """The package's folder as seen from the root of its repository."""
    return _git(runner, folder, "rev-parse", "--show-prefix") or ""


def _export(folder: Path, revision: str, scratch: Path, runner: Runner) -> Path:
    """Write out a revision without touching the work tree or the index."""
    root = _git(runner, folder, "rev-parse", "--show-toplevel")
    if root is None:
        raise InputError(
            f"{folder} is not in a git repository.", "Run this in a checkout, or leave out --base."
        )
    commit = _git(runner, folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        # CI checkouts are shallow as a rule. A full clone must not be made so.
        shallow = _git(runner, folder, "rev-parse", "--is-shallow-repository") == "true"
        fetch = [
            "fetch",
            "--no-tags",
            *(["--depth=1"] if shallow else []),
            "--end-of-options",
            "origin",
            revision,
        ]
        if _git(runner, folder, *fetch) is not None:
            commit = _git(runner, folder, "rev-parse", "--verify", "FETCH_HEAD")
    index, tree = scratch / "index", scratch / "base"
    if (
        commit is None
        or _git(runner, Path(root), "read-tree", commit, index=index) is None
        or _git(runner, Path(root), "checkout-index", "--all", f"--prefix={tree.as_posix()}/", index=index)
        is None
    ):
        raise InputError(
            f"git has no revision {revision}, and could not fetch it.",
            "Check --base; in CI, check out with the full history (fetch-depth: 0).",
        )
    return tree / repository_prefix(folder, runner)


def record_revisions(folder: Path, base: str | None, request: Request, runner: Runner) -> Revisions:
    julia = find_julia(request.julia, runner)
    hint = "Check that the package's dependencies are registered and that their bounds can be met."

    def record_in(environment: Path, source: Path) -> tuple[bytes, Trace]:
        install(environment, julia, runner, hint, add=[], develop=[str(source.absolute())], code=request.code)
        return record(replace(request, project=str(environment), julia=str(julia.executable)), runner)

    with scratch_folder({}) as scratch:
        source = _export(folder, base, scratch, runner) if base else None
        head = record_in(scratch / "head-environment", folder)
        if source is None or head[1].capture.run.why_partial is not None:
            return Revisions(head)
        try:
            package_name(source)
            # Starting from the head's manifest, Pkg moves only the versions that the base's bounds forbid.
            old = record_in(
                shutil.copytree(scratch / "head-environment", scratch / "base-environment"), source
            )
        except SnoopCollapseError as error:
            if runner.remaining() == 0:
                raise
            return Revisions(head, no_base=error.message)
        problem = old[1].capture.run.why_partial
        return Revisions(head, old) if problem is None else Revisions(head, no_base=problem)
