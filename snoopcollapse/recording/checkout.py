"""Getting another revision of a git repository, without touching its work tree or its index."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording.process import Runner


@dataclass(frozen=True)
class Git:
    folder: Path
    runner: Runner

    def lines(self, *arguments: str, **variables: str) -> list[str] | None:
        """What git printed, or None if it failed."""
        if not shutil.which("git"):
            raise InputError(
                "git is not installed.", "Install it, or record each revision yourself and use `diff`."
            )
        command = ["git", "-c", "core.quotePath=false", "-C", str(self.folder), *arguments]
        outcome = self.runner.run(command, {"GIT_TERMINAL_PROMPT": "0", **variables}, quiet=True)
        return None if outcome.status else outcome.last_lines

    def line(self, *arguments: str) -> str | None:
        return None if (lines := self.lines(*arguments)) is None else "".join(lines[-1:])

    def root(self) -> Path | None:
        return Path(found).resolve() if (found := self.line("rev-parse", "--show-toplevel")) else None

    def prefix(self) -> str:
        """The folder as seen from the root of its repository."""
        return self.line("rev-parse", "--show-prefix") or ""

    def commit(self, revision: str) -> str | None:
        """The commit that `revision` names. CI checkouts are shallow as a rule, so it is fetched if need be."""
        if found := self.line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"):
            return found
        # A full clone must not be made shallow.
        depth = ["--depth=1"] if self.line("rev-parse", "--is-shallow-repository") == "true" else []
        remote, _, branch = revision.removeprefix("refs/").removeprefix("remotes/").partition("/")
        source = (
            [remote, branch] if branch and remote in (self.lines("remote") or ()) else ["origin", revision]
        )
        fetched = self.lines(
            "fetch", "--no-tags", "--no-recurse-submodules", *depth, "--end-of-options", *source
        )
        return None if fetched is None else self.line("rev-parse", "--verify", "FETCH_HEAD^{commit}")

    def merged_onto(self, head: str) -> str | None:
        """If the checkout is a merge of the commit `head` into another, that other.

        The commit's own text is read, since a shallow clone hides its parents from `rev-parse`.
        """
        text = self.lines("log", "-1", "--no-show-signature", "--pretty=raw", "--no-notes") or []
        parents = [line.split()[1] for line in text if line.startswith("parent ")]
        return parents[0] if parents[1:] == [head] else None

    def export(self, commit: str, tree: Path) -> bool:
        """Write out a commit of the repository at `folder`, with those submodules that this checkout has."""
        tree.mkdir(parents=True, exist_ok=True)
        index = tree.with_name(f".{tree.name}.index")
        steps = (
            ("read-tree", commit),
            ("checkout-index", "--all", "--ignore-skip-worktree-bits", f"--prefix={tree.as_posix()}/"),
        )
        done = all(self.lines(*step, GIT_INDEX_FILE=str(index)) is not None for step in steps)
        index.unlink(missing_ok=True)
        listed = (
            self.lines(
                "config", "--file", str(tree / ".gitmodules"), "--get-regexp", r"^submodule\..*\.path$"
            )
            if done
            else None
        )
        for path in (line.partition(".path ")[2] for line in listed or ()):
            inner, wanted = (
                Git(self.folder / path, self.runner),
                self.line("rev-parse", "--verify", f"{commit}:{path}"),
            )
            if (
                wanted
                and (tree / path).resolve().is_relative_to(tree.resolve())
                and (inner.folder / ".git").exists()
            ):
                done &= inner.commit(wanted) is not None and inner.export(wanted, tree / path)
        return done
