"""Write the text of the files that give a package a PrecompileTools workload."""

from pathlib import Path

import tomlkit

from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.fix.example import Example
from snoopcollapse.trials.patch import edited_toml
from snoopcollapse.trials.startup import templates

MODULE, TOOLS, INDENT = "PrecompileWorkload", "PrecompileTools", "    "
_UUID = "aea7be01-6a6a-4083-8856-8a6e6704d82a"


def with_dependency(content: bytes, name: str) -> bytes:
    """Add PrecompileTools to a project file's [deps] and [compat], in its alphabetical place. Nothing else moves."""
    return edited_toml(content, name, _add_tools)


def _add_tools(project: tomlkit.TOMLDocument) -> None:
    for table, value in (("deps", _UUID), ("compat", "1")):
        entries = project.setdefault(table, tomlkit.table())
        if TOOLS in entries:
            continue
        # An entry can only be added at the end. So the entries that should follow it move there too, unless a
        # comment could be theirs.
        later = [] if "#" in entries.as_string() else [key for key in entries if key > TOOLS]
        entries[TOOLS] = value
        for key in later if list(entries)[:-1] == sorted(list(entries)[:-1]) else ():
            entries[key] = entries.pop(key)


def with_include(content: bytes, end: int, file: str, since: tuple[int, int] | None = None) -> bytes:
    """Add an `include` to a package's entry file, just before the `end` of its module, where everything is
    defined.
    """
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    start = len(before) if (before := content[:end].rstrip(b" \t")).endswith(b"\n") else end
    condition = f'VERSION >= v"{since[0]}.{since[1]}" && ' if since else ""
    line = f'{condition}include("{file}")'.encode() + newline
    gap = b"" if content[:start].endswith(newline * 2) else newline
    return content[:start] + gap + line + (b"" if gap else newline) + content[start:]


def _free(folder: Path, stem: str) -> str:
    names = (f"{stem}{'' if number == 1 else number}.jl" for number in range(1, 1000))
    return next(name for name in names if not (folder / "src" / name).exists())


def as_block(folder: Path, block: str, prints: bool, tools: str = TOOLS) -> dict[str, bytes]:
    """Write the workload as one block in the file to include, with the macro of the module `tools`.

    If the block `prints`, its output is redirected, and it must come indented twice.
    """
    opening = "redirect_stdout(devnull) do" if prints else "let"
    if prints:  # `redirect_stdio` does both, but only from Julia 1.7 on
        block = f"{INDENT}redirect_stderr(devnull) do\n{block}\n{INDENT}end"
    source = templates.filled("workload_block.jl", tools=tools, opening=opening, block=block)
    return {f"src/{_free(folder, 'precompile')}": source.encode()}


def as_module(
    folder: Path, package: str, example: Example, has_main: bool, tools: str = TOOLS
) -> dict[str, bytes]:
    """Write the workload as two files: the one to include, and the example as the user wrote it."""
    own, theirs = _free(folder, "precompile"), _free(folder, "precompile_workload")
    calls = ["include_string(@__MODULE__, code, PROGRAM_FILE)", *["run_main(@__MODULE__)"] * has_main]
    data = templates.filled("workload_data.jl", files=templates.strings(example.data))
    source = templates.filled(
        "workload.jl",
        tools=tools,
        package=package,
        main=f"\n{templates.filled('main.jl')}" if has_main else "",
        example=string_literal(theirs),
        place=string_literal(example.place),
        working_folder=string_literal(example.working_folder),
        data=data.rstrip("\n") if example.data else "",
        calls=f"\n{INDENT * 5}".join(calls),
    )
    text = example.code if example.code.endswith("\n") else example.code + "\n"
    return {f"src/{own}": source.encode(), f"src/{theirs}": text.encode()}
