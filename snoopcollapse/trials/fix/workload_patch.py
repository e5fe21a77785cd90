"""The files that give a package a PrecompileTools workload."""

import codecs
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording.request import string_literal

MODULE = "PrecompileWorkload"
_TOOLS, _UUID = "PrecompileTools", "aea7be01-6a6a-4083-8856-8a6e6704d82a"

_SOURCE = """\
# Runs {workload} while the package precompiles, so that the code which it needs is cached.
# It has a module of its own, to keep its names apart from the package's, and runs in an empty folder.
module {module}

using PrecompileTools: @compile_workload, @setup_workload
using ..{package}

const WORKLOAD = joinpath(@__DIR__, "{workload}")
{program}
@setup_workload mktempdir() do folder
    cd(folder) do
        redirect_stdout(devnull) do
{calls}
        end
    end
end

end
"""


def _with_entry(text: str, table: str, value: str, newline: str) -> str:
    """The entry goes in its alphabetical place, and nothing else moves."""
    entry = f'{_TOOLS} = "{value}"{newline}'
    text += "" if text.endswith("\n") else newline
    heading = re.search(rf"(?m)^[ \t]*\[[ \t]*{table}[ \t]*\].*\n", text)
    if heading is None:
        return f"{text}{newline}[{table}]{newline}{entry}"
    at = heading.end()
    body = re.split(r"(?m)^[ \t]*\[", text[at:], maxsplit=1)[0]
    earlier = [line.end() for line in re.finditer(r"(?m)^[ \t]*(\w+)[ \t]*=.*\n", body) if line[1] < _TOOLS]
    at += max(earlier, default=0)
    return text[:at] + entry + text[at:]


def with_dependency(content: bytes, name: str) -> bytes:
    """A project file with PrecompileTools in its [deps] and [compat]."""
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    try:
        text = content.decode("utf-8-sig")
        wanted, newline = tomllib.loads(text), "\r\n" if "\r\n" in text else "\n"
        for table, value in (("deps", _UUID), ("compat", "1")):
            if _TOOLS not in wanted.setdefault(table, {}):
                wanted[table][_TOOLS], text = value, _with_entry(text, table, value, newline)
        if tomllib.loads(text) == wanted:
            return mark + text.encode()
    except ValueError:
        pass
    raise InputError(
        f"{name} is not written so that a line can be added to it.",
        'Run `Pkg.add("PrecompileTools")` and `Pkg.compat("PrecompileTools", "1")` in the package, and then this again.',
    )


def with_include(content: bytes, file: str, name: str) -> bytes:
    """A package's entry file with an `include` before the `end` of its module, where everything is defined."""
    ending = re.search(rb"(?:(?<=\n)|(?<=[; ]))end\b(?:\s|;|#(?!=)[^\n]*+|#=.*?=#)*+\Z", content, re.DOTALL)
    if ending is None:
        raise InputError(f"{name} does not end with the `end` of its module.", "Add the workload by hand.")
    newline, before = b"\r\n" if b"\r\n" in content else b"\n", content[: ending.start()]
    line = f'include("{file}")'.encode() + newline
    gap = b"" if before.endswith(newline * 2) else newline
    return before + gap + line + (b"" if gap else newline) + content[ending.start() :]


def _free(folder: Path, stem: str) -> str:
    names = (f"{stem}{'' if number == 1 else number}.jl" for number in range(1, 1000))
    return next(name for name in names if not (folder / "src" / name).exists())


def new_files(folder: Path, package: str, workload: str, arguments: Sequence[str]) -> dict[str, bytes]:
    """The file to include, and then the workload as the user wrote it."""
    own, theirs = _free(folder, "precompile"), _free(folder, "precompile_workload")
    entry = ["Base.invokelatest(() -> main(ARGS))"] if "@main" in workload else []
    calls = [f"@compile_workload {call}" for call in ("include(WORKLOAD)", *entry)]
    if arguments:
        calls = [f"push!(ARGS, {', '.join(map(string_literal, arguments))})", *calls, "empty!(ARGS)"]
    source = _SOURCE.format(
        module=MODULE,
        package=package,
        workload=theirs,
        program="const PROGRAM_FILE = WORKLOAD\n" if "PROGRAM_FILE" in workload else "",
        calls="\n".join(" " * 12 + call for call in calls),
    )
    text = workload if workload.endswith("\n") else workload + "\n"
    return {f"src/{own}": source.encode(), f"src/{theirs}": text.encode()}
