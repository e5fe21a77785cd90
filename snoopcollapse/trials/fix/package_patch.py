"""The files that make a script's definitions a package: that package, and the short script that is left."""

import os
import posixpath
import re
import textwrap
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tomlkit
from msgspec import Struct

from snoopcollapse.recording.protocol.asking import Job
from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.startup import templates


class Statement(Struct, frozen=True):
    """julia/src/script/splitting.jl says what each `action` means.

    `text` has the comments before it, and starts at `line`. `new_text` is what it becomes.
    """

    action: Literal["preamble", "define", "call", "run"]
    text: str
    new_text: str
    line: int
    code_line: int
    globals: tuple[str, ...]
    why: str | None
    is_using: bool

    @property
    def comments(self) -> int:
        """How many lines come before the code."""
        return self.code_line - self.line


class Split(Struct, frozen=True):
    """What `SplitScript` found. `names` are all that the script has, and `macros` those of the code that moves."""

    statements: tuple[Statement, ...]
    declarations: tuple[str, ...]
    handed_over: tuple[str, ...]
    packages: dict[str, str]
    macros: tuple[str, ...]
    moved_names: tuple[str, ...]
    names: frozenset[str]
    known: frozenset[str]
    has_main: bool
    depots: tuple[str, ...]

    def free(self, stem: str) -> str:
        """A name that the script does not have."""
        return stem if stem not in self.names and f"@{stem}" not in self.names else self.free(f"{stem}_")

    @property
    def functions(self) -> dict[int, str]:
        """The function for each statement that becomes one, by its line."""
        calls = (statement for statement in self.statements if statement.action == "call")
        return {statement.line: self.free(f"step_{number}") for number, statement in enumerate(calls, 1)}


def _cut(text: str, lines: int) -> tuple[str, str]:
    *first, rest = text.split("\n", lines)
    return "".join(f"{line}\n" for line in first), rest


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _heading_lines(first: Statement) -> int:
    """The comments at the top are the script's own, but for those that touch a definition."""
    comments = first.text.split("\n")[: first.comments]
    if first.action != "define" or first.is_using:
        return len(comments)
    return max(
        (at for at, line in enumerate(comments, 1) if not line.strip() or line.startswith("#!")), default=0
    )


class SplitScript(Job[Split | str], frozen=True):
    """Decide which statements of the script's `text` move into the package. The reply is a sentence if none can."""

    name: str
    text: str
    loads: str
    symbols: Sequence[str]


@dataclass(frozen=True)
class ScriptAsPackage:
    """`home` is the package's folder, whose `src` gets the code."""

    name: str
    uuid: str
    script: Path
    text: str
    split: Split
    home: Path

    def source(self, is_portable: bool = True) -> tuple[str, dict[int, int]]:
        """The package's own file, and the script's line for each of its lines. Paths are absolute unless it `is_portable`."""
        split, body, origins = self.split, "", {}
        start = templates.filled("script_package.jl", name="", body="\0", macro="", precompile="").partition(
            "\0"
        )[0]

        def add(text: str, line: int | None = None) -> None:
            nonlocal body
            text = _ended(text)
            if line is not None:
                at = (start + body).count("\n") + 1
                origins.update({at + n: line + n for n in range(text.count("\n"))})
            body += text

        for statement in (each for each in split.statements if each.action == "define"):
            skipped = _heading_lines(statement) if statement is split.statements[0] else 0
            text = _cut(statement.new_text, skipped)[1]
            if not body:
                skipped, text = (
                    skipped + text[: len(text) - len(text.lstrip("\n"))].count("\n"),
                    text.lstrip("\n"),
                )
            add(text, statement.line + skipped)
        if split.declarations:
            add(f"\n# {self.script.name} sets these as it runs.")
            add(templates.lines(f"global {declaration}" for declaration in split.declarations))
        for statement in (each for each in split.statements if each.action == "call"):
            comments = (
                _cut(statement.text, statement.comments)[0].strip("\n")
                if statement is not split.statements[0]
                else ""
            )
            add(f"\n{_ended(comments)}function {split.functions[statement.line]}()")
            add(f"    global {', '.join(statement.globals)}" if statement.globals else "")
            add(_cut(statement.new_text, statement.comments)[1], statement.code_line)
            add("end")
        text = templates.filled(
            "script_package.jl",
            name=self.name,
            body=self._with_paths(body, is_portable).rstrip("\n"),
            macro=split.free("script"),
            precompile='"precompile.jl"',
        )
        return text, origins

    def _with_paths(self, code: str, is_portable: bool) -> str:
        def path_code(path: Path) -> str:
            if not is_portable:
                return string_literal(str(path))
            parts = Path(os.path.relpath(path, self.home / "src")).parts
            ups = parts.count("..")
            folder = "dirname(" * ups + "@__DIR__" + ")" * ups if ups else "@__DIR__()"
            return f"joinpath({folder}, {templates.strings(parts[ups:])})" if parts[ups:] else folder

        folder = self.script.parent
        prefix = Path(os.path.relpath(folder, self.home / "src")) if is_portable else folder
        code = code.replace("__SCRIPT_FOLDER__", path_code(folder)).replace(
            "__SCRIPT_FILE__", path_code(self.script)
        )
        start = string_literal(prefix.as_posix())[1:-1]
        return re.sub(
            r'__SCRIPT_PREFIX__([^"]*)', lambda path: posixpath.normpath(f"{start}/{path[1]}"), code
        )

    def short_script(self, is_own_project: bool) -> str:
        """If the package is not the script's own project, the script puts it on the load path.

        Main goes on seeing the packages and what has moved, since Julia prints a name by whether Main sees it.
        """
        split, statements = self.split, self.split.statements
        heading = _cut(statements[0].text, skipped := _heading_lines(statements[0]))[0]
        preamble, rest = "", templates.lines(split.handed_over)
        for at, statement in enumerate(statements):
            text = _ended(
                _cut(statement.text if statement.is_using else statement.new_text, 0 if at else skipped)[1]
            )
            if statement.action == "preamble" or (statement.is_using and statement.action == "define"):
                preamble += text
            elif statement.action == "run":
                rest += text
            elif statement.action == "call":
                rest += "\n" * statement.text.startswith("\n") + f"{split.functions[statement.line]}()\n"
        place = templates.strings(Path(os.path.relpath(self.home, self.script.parent)).parts)
        loading = "" if is_own_project else f"push!(LOAD_PATH, joinpath(@__DIR__, {place}))\n"
        rest = rest.strip("\n")
        block = f"\n{self.name}.@{split.free('script')} begin\n{rest}\nend\n" if rest else ""
        entry = f"\nusing {self.name}: main\n" if split.has_main and "main" not in split.moved_names else ""
        names = f"using {self.name}: {', '.join([self.name, *split.moved_names])}"
        loading += textwrap.fill(names, 100, subsequent_indent="    ", break_long_words=False)
        ending = self.text[sum(len(statement.text) for statement in statements) :]
        return f"{heading}{preamble}{loading}\n{block}{entry}{ending}"

    def project(self, old: str = "") -> str:
        """With the package's name and dependencies. The rest of `old` keeps its layout."""
        document = tomlkit.parse(old)
        header = tomllib.loads(templates.project_header(self.name, self.uuid))
        for name, identity in sorted(self.split.packages.items()):
            document.setdefault("deps", tomlkit.table()).setdefault(name, identity)
        added = tomlkit.dumps({key: value for key, value in header.items() if key not in document})
        return f"{added}\n{tomlkit.dumps(document).lstrip()}"

    def files(self, signatures: Sequence[str], is_portable: bool = True) -> dict[Path, str]:
        return {
            self.home / "src" / f"{self.name}.jl": self.source(is_portable)[0],
            self.home / "src" / "precompile.jl": templates.filled("precompile.jl"),
            self.home / "src" / "signatures.txt": templates.lines(signatures),
        }
