"""A Julia, and how it is started."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from snoopcollapse.recording.processes.runner import EndedProcess, Runner
from snoopcollapse.recording.processes.streams import ScriptStreams


@dataclass(frozen=True)
class Julia:
    executable: Path
    version: str
    flags: tuple[str, ...] = ()  # a juliaup channel's, and then the user's
    abilities: tuple[str, ...] | None = None  # those that passed the self-check, if it needed one

    def can(self, ability: str) -> bool:
        return self.abilities is None or ability in self.abilities

    def variables(self) -> dict[str, str]:
        """Return the environment variables that every Julia process of ours gets."""
        # conda-forge's Julia expects its environment's certificates to be named.
        roots = self.executable.parent.parent / "ssl" / "cacert.pem"
        named = {"JULIA_SSL_CA_ROOTS_PATH", "SSL_CERT_FILE"} & os.environ.keys()
        found = {"JULIA_SSL_CA_ROOTS_PATH": str(roots)} if roots.is_file() and not named else {}
        # Julia 1.14 keeps machine code on disk. Whichever side of a comparison ran second would seem the quicker.
        found["JULIA_OBJCACHE"] = "0"
        return found | (
            {} if self.abilities is None else {"SNOOPCOLLAPSE_ABILITIES": ",".join(self.abilities)}
        )

    def run(
        self,
        runner: Runner,
        file: str,
        project: str | None,
        variables: dict[str, str],
        is_overdue: Callable[[], bool] = lambda: False,
        flags: Sequence[str] = (),
    ) -> EndedProcess:
        """Run one of our Julia files. Of the user's set-up it gets only the project."""
        return self.start(runner, ["--color=no", *flags, file], project, variables, is_overdue)

    def start(
        self,
        runner: Runner,
        words: Sequence[str],
        project: str | None,
        variables: dict[str, str],
        is_overdue: Callable[[], bool] = lambda: False,
        streams: ScriptStreams | None = None,
    ) -> EndedProcess:
        """Run Julia with these arguments.

        No --color is given, since that would give `stdout` another type than in a plain run.
        """
        options = [
            "--startup-file=no",
            *self.flags,
            *([f"--project={project}"] if project else []),
        ]
        command = [str(self.executable), *options, *words]
        return runner.run(command, self.variables() | variables, is_overdue=is_overdue, streams=streams)
