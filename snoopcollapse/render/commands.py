"""Write the commands that show what a view leaves out, for a user of Python, of a shell or of Julia."""

import re
import shlex
from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis.model import Family, Group, Step
from snoopcollapse.text import shell_words

View = Literal["cause", "victim", "package", "plan", "upstream", "time"]


@dataclass(frozen=True)
class Commands:
    """Writes the commands as Python."""

    def show(self, row: Group | Family, everything: bool = False) -> str:
        found = f"report.group({row.rank})" if isinstance(row, Group) else f'report.family("{row.id}")'
        return f"print({found}.to_text(everything=True))" if everything else found

    def step(self, step: Step) -> str:
        """Return the command that shows the whole of a step."""
        return f"print(report.plan[{step.number - 1}].to_text(everything=True))"

    def groups_from(self, rank: int) -> str:
        return f"report.groups[{rank - 1}:]"

    def printing(self, command: str) -> str:
        return f"print({command})"

    def view(self, view: View) -> str:
        return f'report.to_text(by="{view}")'

    def plan_for(self, package: str) -> str:
        return f'snoopcollapse.load(file, mine="{package}").plan'

    def everything(self, view: View = "cause") -> str:
        return "report.to_text(" + ("" if view == "cause" else f'by="{view}", ') + "everything=True)"

    def all_chains(self, name: str) -> str:
        """Say how to see all that `why` has found for `name`."""
        return "give everything=True"


IN_PYTHON = Commands()


@dataclass(frozen=True)
class ShellCommands(Commands):
    """Writes the commands for a shell."""

    # The capture's name, quoted for a shell.
    source: str
    # The options that filter the report.
    filters: tuple[str, ...] = ()
    # The options that choose the plan.
    mine: tuple[str, ...] = ()

    def command(self, name: str, *words: str) -> str:
        return f"snoopcollapse {name} {self.source} {shell_words(words)}".rstrip()

    def show(self, row: Group | Family, everything: bool = False) -> str:
        return self.command(
            "show", str(row.rank) if isinstance(row, Group) else row.id, *["--all"] * everything
        )

    def step(self, step: Step) -> str:
        return self.command("show", f"step-{step.number}", *self.mine, "--all")

    def groups_from(self, rank: int) -> str:
        return self.everything()

    def printing(self, command: str) -> str:
        return command

    def view(self, view: View) -> str:
        return self.command("report", *self.filters, *self.mine, "--by", view)

    def plan_for(self, package: str) -> str:
        return self.command("report", "--mine", package, "--by", "plan")

    def everything(self, view: View = "cause") -> str:
        return self.command("report", *self.filters, *self.mine, *["--by", view] * (view != "cause"), "--all")

    def all_chains(self, name: str) -> str:
        return "add --all"

    def in_hint(self, hint: str) -> str:
        """Rewrite each `snoopcollapse report FILE …` in an error's hint, so that it runs as it is printed."""
        return re.sub(
            r"`snoopcollapse report FILE ([^`]*)`",
            lambda found: f"`{self.command('report', *shlex.split(found[1]))}`",
            hint,
        )


@dataclass(frozen=True)
class JuliaCommands(ShellCommands):
    """Writes the commands as Julia, for a report that is in the variable `source`."""

    source: str = "r"

    def command(self, name: str, *words: str) -> str:
        subject = self.source
        if name == "show":
            key, words = words[0], words[1:]
            kind = "plan" if key.startswith("step-") else "families" if key.startswith("f") else "groups"
            subject += f".{kind}[{key.removeprefix('step-').removeprefix('f')}]"
        return (
            f"SnoopCollapse.report({', '.join([subject, *map(_julia_string, words)])})" if words else subject
        )

    def groups_from(self, rank: int) -> str:
        return f"{self.source}.groups[{rank}:end]"

    def all_chains(self, name: str) -> str:
        return f'SnoopCollapse.report(SnoopCollapse.why({self.source}, {_julia_string(name)}), "--all")'


def _julia_string(text: str) -> str:
    return '"' + re.sub(r'["$\\]', r"\\\g<0>", text) + '"'
