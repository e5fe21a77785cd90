"""The files that give a package a PrecompileTools workload."""

import codecs
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from snoopcollapse.errors import InputError
from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.startup import templates

MODULE = "PrecompileWorkload"
_TOOLS, _UUID = "PrecompileTools", "aea7be01-6a6a-4083-8856-8a6e6704d82a"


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


def with_include(content: bytes, end: int, file: str) -> bytes:
    """A package's entry file with an `include` before the `end` of its module, where everything is defined."""
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    start = len(before) if (before := content[:end].rstrip(b" \t")).endswith(b"\n") else end
    line = f'include("{file}")'.encode() + newline
    gap = b"" if content[:start].endswith(newline * 2) else newline
    return content[:start] + gap + line + (b"" if gap else newline) + content[start:]


def _free(folder: Path, stem: str) -> str:
    names = (f"{stem}{'' if number == 1 else number}.jl" for number in range(1, 1000))
    return next(name for name in names if not (folder / "src" / name).exists())


def new_files(
    folder: Path, package: str, workload: str, arguments: Sequence[str], has_main: bool, tools: str = _TOOLS
) -> dict[str, bytes]:
    """The file to include, and then the workload as the user wrote it. The macros are those of the module `tools`."""
    own, theirs = _free(folder, "precompile"), _free(folder, "precompile_workload")
    calls = [
        "@compile_workload include(PROGRAM_FILE)",
        *["@compile_workload run_main(@__MODULE__)"] * has_main,
    ]
    if arguments:
        calls = [f"push!(ARGS, {templates.strings(arguments)})", *calls, "empty!(ARGS)"]
    source = templates.filled(
        "workload.jl",
        tools=tools,
        package=package,
        main=f"\n{templates.filled('main.jl')}" if has_main else "",
        example=string_literal(theirs),
        calls=f"\n{' ' * 12}".join(calls),
    )
    text = workload if workload.endswith("\n") else workload + "\n"
    return {f"src/{own}": source.encode(), f"src/{theirs}": text.encode()}
