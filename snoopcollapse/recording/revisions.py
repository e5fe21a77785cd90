"""Record two revisions of a package with the same Julia and, where possible, the same dependencies."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import InputError, JuliaError, SnoopCollapseError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.engines import record
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.checkout import Git
from snoopcollapse.recording.projects.names import package_name
from snoopcollapse.recording.projects.scratch import install
from snoopcollapse.recording.protocol.jobs import Install
from snoopcollapse.recording.request import Request


@dataclass(frozen=True)
class Revisions:
    """The recordings of the work tree and of the base revision."""

    head: tuple[bytes, Trace]
    # This is None if no base was asked for, or for the reason in `no_base`.
    base: tuple[bytes, Trace] | None = None
    no_base: str | None = None


def _export(git: Git, revision: str, merge_of: str, tree: Path) -> Path:
    """Write out the revision that the work tree's change was made to, and return the package's folder in it."""
    if (root := git.root()) is None:
        raise InputError(
            f"{git.folder} is not in a git repository.{git.said()}",
            "Run this in a checkout, or leave out --base.",
        )
    parent = merge_of and git.merged_onto(merge_of)
    commit = git.commit(parent or revision)
    if commit and not parent and (left_at := git.merge_base(revision, commit)) != commit:
        git.runner.progress.note(f"Comparing with {left_at[:10]}, where this branch left {revision}.")
        commit = left_at
    if commit is None or not Git(root, git.runner, git.complaints).export(commit, tree):
        raise InputError(
            f"git has no revision {revision}{', or lacks a submodule of it' if commit else ''}, and could not fetch it.{git.said()}",
            "Check --base; in CI, check out with the full history (fetch-depth: 0).",
        )
    # Preferences that git ignores are this machine's, and so the base's too.
    for name in ("LocalPreferences.toml", "JuliaLocalPreferences.toml"):
        for path in git.lines("ls-files", "--others", "--full-name", "--", f":(top,glob)**/{name}") or ():
            if (tree / path).parent.is_dir() and not (tree / path).exists():
                shutil.copyfile(root / path, tree / path)
    return tree / git.prefix()


def record_revisions(
    folder: Path, base: str | None, request: Request, runner: Runner, merge_of: str = ""
) -> Revisions:
    julia, git = find_julia(request.julia, runner, project=str(folder)), Git(folder, runner)
    hint = "Check that the package's dependencies are registered and that their [compat] entries can be met."

    def record_in(environment: Path, job: Install) -> tuple[bytes, Trace]:
        runner.errors.clear()
        job = structs.replace(job, code=request.code or "")
        install(job, environment, julia, runner, hint, precompile=True)
        return record(
            replace(request, project=str(environment), found=julia),
            runner,
        )

    with scratch_folder() as scratch:
        source, root = (
            _export(git, base, merge_of, scratch / "base") if base else None,
            git.root() or folder.resolve(),
        )
        if is_built := (
            folder / "deps" / "build.jl"
        ).is_file():  # which writes into the folder, so takes a copy
            inside = folder.resolve().relative_to(root)
            root = shutil.copytree(
                root,
                scratch / "head",
                symlinks=True,
                ignore=lambda at, names: {".git", scratch.name}.intersection(names),
            )
            folder = root / inside
        head = record_in(scratch / "head-environment", Install(home=folder.resolve(), build=is_built))
        if source is None or head[1].capture.run.why_partial is not None:
            return Revisions(head)
        try:
            package_name(source, "The base")
            # Starting from the head's manifest, Pkg moves only the versions that the base's bounds forbid.
            environment = shutil.copytree(scratch / "head-environment", scratch / "base-environment")
            old = record_in(environment, Install(home=source, build=True, foreign=root))
        except SnoopCollapseError as error:
            if runner.remaining() == 0:
                raise
            return Revisions(head, no_base=runner.for_result(error))
        problem = old[1].capture.run.why_partial
        if problem is None:
            return Revisions(head, old)
        return Revisions(head, no_base=runner.for_result(JuliaError(problem, "", runner.error_message)))
