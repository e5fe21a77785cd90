"""Get another revision of a git repository, without touching its work tree or its index."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording.processes.runner import Runner


@dataclass(frozen=True)
class Git:
    """Runs git in one folder."""

    folder: Path
    runner: Runner
    # What git last printed on stderr.
    complaints: list[str] = field(default_factory=list, compare=False)

    def lines(self, *arguments: str, **variables: str) -> list[str] | None:
        """Run git and return what it printed on stdout, or None if it failed."""
        if not shutil.which("git"):
            raise InputError(
                "git is not installed.", "Install it, or record each revision yourself and use `diff`."
            )
        command = ["git", "-c", "core.quotePath=false", "-C", str(self.folder), *arguments]
        with tempfile.TemporaryFile() as printed:
            outcome = self.runner.run(
                command,
                {"GIT_TERMINAL_PROMPT": "0", **variables},
                quiet=True,
                stdout=printed.fileno(),
            )
            printed.seek(0)
            self.complaints[:] = outcome.last_lines
            return None if outcome.status else [os.fsdecode(line) for line in printed.read().splitlines()]

    def said(self) -> str:
        """Return why the last command failed, as a sentence to add to our message."""
        reason = next((line for line in self.complaints if line.startswith(("fatal:", "error:"))), None)
        return f" git says: {reason[:300]}" if reason else ""

    def line(self, *arguments: str) -> str | None:
        return None if (lines := self.lines(*arguments)) is None else "".join(lines[-1:])

    def root(self) -> Path | None:
        return Path(found).resolve() if (found := self.line("rev-parse", "--show-toplevel")) else None

    def prefix(self) -> str:
        """Return the folder's path from the root of its repository."""
        return self.line("rev-parse", "--show-prefix") or ""

    def commit(self, revision: str) -> str | None:
        """Return the commit that `revision` names.

        CI checkouts are shallow as a rule, so it is fetched if need be.
        """
        if found := self.line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"):
            return found
        # A full clone must not be made shallow.
        depth = ["--depth=1"] if self._is_shallow() else []
        if not self._fetch(depth, *self._source(revision)):
            return None
        return self.line("rev-parse", "--verify", "FETCH_HEAD^{commit}")

    def _is_shallow(self) -> bool:
        return self.line("rev-parse", "--is-shallow-repository") == "true"

    def _source(self, revision: str) -> tuple[str, str]:
        remote, _, branch = revision.removeprefix("refs/").removeprefix("remotes/").partition("/")
        return (remote, branch) if branch and remote in (self.lines("remote") or ()) else ("origin", revision)

    def _fetch(self, options: list[str], *source: str) -> bool:
        words = ("fetch", "--no-tags", "--no-recurse-submodules", *options, "--end-of-options", *source)
        return self.lines(*words) is not None

    def merge_base(self, revision: str, commit: str) -> str:
        """Return the commit at which HEAD left the history of `commit`, or `commit` itself if they share none.

        `revision` is the name by which it can be fetched. A shallow clone is deepened until neither side ends
        before they meet.
        """
        remote, ends, more = self._source(revision)[0], None, 32
        while self._is_shallow():
            before, ends = ends, self.lines("rev-list", "--max-parents=0", f"HEAD...{commit}")
            if not ends or ends == before:
                break
            if not any(self._fetch([f"--deepen={more}"], name, *ends) for name in {remote, "origin"}):
                raise InputError(
                    f"This clone is too shallow to show where it left {revision}, and more could not be fetched.{self.said()}",
                    "Check out with the full history (fetch-depth: 0).",
                )
            more *= 4
        return self.line("merge-base", "HEAD", commit) or commit

    def merged_onto(self, head: str) -> str | None:
        """If the checkout is a merge of the commit `head` into another commit, return that other one.

        The commit's own text is read, since a shallow clone hides its parents from `rev-parse`.
        """
        text = self.lines("log", "-1", "--no-show-signature", "--pretty=raw", "--no-notes") or []
        parents = [line.split()[1] for line in text if line.startswith("parent ")]
        return parents[0] if parents[1:] == [head] else None

    def export(self, commit: str, tree: Path) -> bool:
        """Write a commit's files into `tree`, with those submodules that this checkout has.

        Return whether that worked.
        """
        tree.mkdir(parents=True, exist_ok=True)
        index = tree.with_name(f".{tree.name}.index")
        steps = (("read-tree", commit), ("checkout-index", "--all", f"--prefix={tree.as_posix()}/"))
        whole = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
        done = all(self.lines(*whole, *step, GIT_INDEX_FILE=str(index)) is not None for step in steps)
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
