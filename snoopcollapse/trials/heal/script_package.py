"""The files of a script's startup package. julia/src/script/cached.jl is its body."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from snoopcollapse.files import bundled, write_atomically
from snoopcollapse.recording.request import string_literal
from snoopcollapse.trials.heal.startup import Startup
from snoopcollapse.trials.results import Uncached

_BODY = ("internals/as_main", "script/statements", "script/closures", "script/cached")
# What a script's output is depends on how it is run: a pipe, a terminal or a file.
_STREAMS = ("Base.PipeEndpoint", "Base.TTY", "Base.IOStream")

# These files run at each start, so they keep to what Julia's own image has compiled: no closure, and few kinds of call.
_START = """\
# Written by `snoopcollapse heal`. Julia is given this file with -L, so it comes before the script.
setfield!(Base.ACTIVE_PROJECT, :x, {project})
if {same_packages}
    pushfirst!(LOAD_PATH, @__DIR__)
    if {same_script}
        Base.task_local_storage()[:SOURCE_PATH] = abspath(PROGRAM_FILE)
        include_string(identity, Main, {preamble}, abspath(PROGRAM_FILE))
        Base.invokelatest(Base.invokelatest(getglobal, Base.require({package}), :run))
    end
    Base.include(Module(), joinpath(@__DIR__, "later.jl"))
else
    println(stderr, {stale})
end
"""
_LATER = """\
# Julia runs the script itself. The cached code of its packages is loaded as soon as the script has loaded them all.
module Later
Base.Experimental.@compiler_options compile = min infer = false optimize = 0

is_waiting = true

function check(@nospecialize(id))
    if is_waiting{loaded}
        global is_waiting = false
        Base.require({package})
    end
end

check(nothing)
push!(Base.package_callbacks, check)

end
"""


def _package_id(name: str, uuid: str) -> str:
    return f"Base.PkgId(Base.UUID({string_literal(uuid)}), {string_literal(name)})"


class Step(Struct, frozen=True):
    action: str
    names: tuple[str, ...]
    type: str | None
    waits: bool


class Plan(Struct, frozen=True):
    """What scripts/plan.jl decided. With no `steps`, the script stays whole in Main.

    It is `movable` if it names the files that it includes by relative paths.
    """

    files: tuple[str, ...]
    left: tuple[Uncached, ...]
    steps: tuple[Step, ...] = ()
    packages: tuple[str, ...] = ()
    globals: tuple[str, ...] = ()
    shadowing: tuple[str, ...] = ()
    preamble: str = ""
    movable: bool = False


def _symbols(names: Iterable[str]) -> str:
    return f"Symbol[{', '.join(f'Symbol({string_literal(name)})' for name in names)}]"


def signatures_in(traced: str, listed: str) -> list[str]:
    """Those of --trace-compile and those that the recorder listed, each for any kind of output."""
    found = [*re.findall(r"(?m)precompile\((.*)\)(?: # \w+)?\r?$", traced), *listed.splitlines()]
    ours = (text for text in found if "SnoopCollapse" not in text)
    return list(dict.fromkeys(text.replace(_STREAMS[0], stream) for text in ours for stream in _STREAMS))


@dataclass(frozen=True)
class ScriptPackage:
    """`watched` has the files that choose the packages' versions, and `waiting` the UUIDs of those that are not Julia's own."""

    startup: Startup
    julia: str
    project: str | None
    watched: Mapping[str, bytes]
    packages: Sequence[str]
    waiting: Mapping[str, str]
    signatures: Sequence[str]
    closures: Mapping[str, str]
    texts: Sequence[bytes]

    def _write(self, name: str, text: str | bytes) -> None:
        path = self.startup.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode(errors="surrogateescape") if isinstance(text, str) else text)

    def _unchanged(self, kind: str, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """Keep a copy of each file, which is given as code, and give the Julia conditions that they still hold that."""
        conditions = []
        for number, (path, content) in enumerate(files, 1):
            self._write(f"copies/{kind}-{number}", content)
            conditions.append(
                f'isfile({path}) && read({path}, String) == read(joinpath(@__DIR__, "copies", "{kind}-{number}"), String)'
            )
        return conditions

    def write(self, plan: Plan) -> None:
        name = self.startup.name
        for file in _BODY:
            self._write(
                f"src/script/{Path(file).name}.jl", (bundled("julia") / "src" / f"{file}.jl").read_bytes()
            )
        includes = "".join(f'include("script/{Path(file).name}.jl")\n' for file in ("plan", *_BODY))
        # In a module of their own, so that no name of theirs meets one of ours.
        loading = "".join(f"import {package}\n" for package in self.packages)
        self._write(
            f"src/{name}.jl",
            f"# Written by `snoopcollapse heal`.\nmodule {name}\n\nmodule Packages\n{loading}end\n\n{includes}\nend\n",
        )
        self._write("src/script/plan.jl", self._plan(plan))
        self._write("src/script/signatures.txt", "".join(f"{line}\n" for line in self.signatures))
        package = _package_id(name, self.startup.uuid)
        loaded = "".join(
            f" &&\n       Base.root_module_exists({_package_id(*pair)})" for pair in self.waiting.items()
        )
        self._write("later.jl", _LATER.format(loaded=loaded, package=package))
        same_script = [
            f"!isinteractive() && abspath(PROGRAM_FILE) == {self._files(plan)[0]}",
            *self._unchanged("script", zip(self._files(plan), self.texts, strict=True)),
        ]
        same_packages = [
            f"string(VERSION) == {string_literal(self.julia)}",
            *self._unchanged(
                "project", ((self.startup.path_code(f), text) for f, text in self.watched.items())
            ),
        ]
        stale = f"{name} is not used, as Julia or the project has changed. Run `snoopcollapse heal` again."
        self._write(
            "start.jl",
            _START.format(
                project=self.startup.path_code(self.project) if self.project else "nothing",
                same_packages=" &&\n     ".join(same_packages),
                stale=string_literal(stale),
                same_script=" &&\n        ".join(same_script) if plan.steps else "false",
                preamble=string_literal(plan.preamble),
                package=package,
            ),
        )

    def _files(self, plan: Plan, inside: str = "") -> list[str]:
        is_relative = plan.movable and self.startup.moves_with(plan.files[0])
        return [self.startup.path_code(file, inside, is_relative) for file in plan.files]

    def _plan(self, plan: Plan) -> str:
        files = self._files(plan, "src/script")

        def place_code(place: str) -> str:
            for file, code in zip(plan.files, files, strict=True):
                if place.startswith(f"{file}:"):
                    return f"{code} * {string_literal(place.removeprefix(file))}"
            return string_literal(place)

        steps = "".join(
            f"        (action = :{step.action}, names = {_symbols(step.names)}, "
            f"type = {string_literal(step.type) if step.type else 'nothing'}, waits = {str(step.waits).lower()}),\n"
            for step in plan.steps
        )
        closures = "".join(
            f"        Symbol({string_literal(name)}) => {place_code(place)},\n"
            for name, place in sorted(self.closures.items())
        )
        return (
            f"const PLAN = (\n    files = String[{', '.join(files)}],\n"
            f"    globals = {_symbols(plan.globals)},\n    shadowing = {_symbols(plan.shadowing)},\n"
            f"    steps = Any[\n{steps}    ],\n    closures = Pair{{Symbol,String}}[\n{closures}    ],\n)\n"
        )
