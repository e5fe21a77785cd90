"""`fix --as-package`: a patch that moves a script's definitions into a package, so that its own code is cached too."""

import os
import re
import tomllib
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import asdict

from snoopcollapse import versions
from snoopcollapse.analysis.model import SCHEMA_VERSION, Place
from snoopcollapse.errors import InputError
from snoopcollapse.files import scratch_folder
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.environment import starting_project
from snoopcollapse.recording.projects.names import project_file
from snoopcollapse.recording.protocol.jobs import Closure, LoadPackaged
from snoopcollapse.recording.request import Request, ScriptRequest, string_literal
from snoopcollapse.text import first_line, listing
from snoopcollapse.trials import patch
from snoopcollapse.trials.fix.package_patch import ScriptAsPackage, Split, SplitScript
from snoopcollapse.trials.project import Project
from snoopcollapse.trials.results import Dropped, Fixed, Measured, PatchEdit, Price, least_gain
from snoopcollapse.trials.script_run import ScriptRun
from snoopcollapse.trials.startup import signatures

_BOM = "\ufeff"
# The short script is run under the name of the real one, which stays as it is.
_RUN = """setglobal!(Base, :PROGRAM_FILE, {script})
task_local_storage(:SOURCE_PATH, abspath(PROGRAM_FILE))
include_string(Main, read({short}, String), abspath(PROGRAM_FILE))"""


def fix(
    request: Request, runner: Runner, name: str, rerun: bool, needs_proof: bool
) -> tuple[Fixed, patch.Files]:
    """If it `needs_proof` to be applied, the result says that it has none."""
    if not isinstance(request, ScriptRequest):
        raise InputError(
            "--as-package is for a script.", "Name one, as in `snoopcollapse fix job.jl --as-package Job`."
        )
    script = _checked(request, name)
    original = script.read_bytes().decode()
    user = Project.for_user(request, runner)
    if not versions.has_parser(user.julia.version):
        raise InputError("fix needs the parser of Julia 1.10 or later.", "Use `--julia 1.10`.")
    run = ScriptRun.of(user, rerun)
    if name in {package.name for package in run.report.packages}:
        raise InputError(
            f"The script loads a package that is named {name}.", "Give --as-package another name."
        )
    seconds = signatures.seconds_in(run.compiled.stretches, run.compiled.roots)
    text = _plain(original)
    split = _split(run, name, text, signatures.symbols_in(seconds))
    root, project = _places(run, script, split)
    package = ScriptAsPackage(name, str(uuid.uuid4()), script, text, split, root if project else root / name)
    with scratch_folder() as scratch:
        trial = _Trial(run, replace(package, home=scratch / name), scratch)
        cached, price, loading = trial.precompiled(
            signatures.without_data(seconds, split.known, request.arguments)
        )
        saved, after, warnings = sum(cached.values()) - loading, None, run.warnings
        if run.may_run_again(rerun, "to check the patch and measure its gain"):
            after = trial.second_run(warnings)
    saved = max(min(saved if after is None else run.time.total - after, run.compile_seconds), 0)
    new = package.files(signatures.for_any_output(cached))
    old = {script: original} | ({project: project.read_bytes().decode()} if project else {})
    new[script] = package.short_script(project is not None)
    new[project or package.home / "Project.toml"] = package.project(_plain(old[project]) if project else "")
    files = patch.Files(
        root,
        {path.relative_to(root).as_posix(): content.encode() for path, content in old.items()},
        {
            path.relative_to(root).as_posix(): _like(old.get(path, original.lstrip(_BOM)), content).encode()
            for path, content in new.items()
        },
    )
    file, summary = script.relative_to(root).as_posix(), run.report.summary
    at, what = Place(name, "", file, 1, None), f"Move the script's definitions into the package {name}"
    is_worth_it = saved > least_gain(run.times)
    left = (
        Dropped(
            Place(name, "", file, each.code_line, None),
            "package",
            first_line(each.text.split("\n", each.comments)[-1]),
            each.why,
        )
        for each in split.statements
        if each.why
    )
    times = run.times_at(run.time.total - saved if after is None else after)
    result = Fixed(
        schema_version=SCHEMA_VERSION,
        package=name,
        julia=run.report.run.julia,
        before=Measured(lost=summary.lost, healed=summary.healed, **asdict(run.times)),
        after=Measured(lost=summary.lost, healed=summary.healed, **asdict(times)),
        patch=files.diff,
        edits=(PatchEdit(at, "package", what, False, " ".join(_differences(package))),),
        dropped=tuple(left),
        advice=(),
        tests="not run",
        test_failures=(),
        applied=False,
        stopped=None,
        precompiles=2,
        warnings=(*warnings, *(() if is_worth_it else ("What it saves is too little to tell from noise.",))),
        not_applied="this patch is for review. To write it, give --apply --unsafe" if needs_proof else None,
        precompile_after=price,
        script=request.script,
        folder=os.path.relpath(root),
        measured=after is not None,
        saved_seconds=round(saved, 4),
    )
    return result, files


def _plain(text: str) -> str:
    return text.removeprefix(_BOM).replace("\r\n", "\n")


def _like(old: str, new: str) -> str:
    """With the line ends and the byte-order mark of `old`."""
    return _BOM * old.startswith(_BOM) + (new.replace("\n", "\r\n") if "\r\n" in old else new)


def _checked(request: ScriptRequest, name: str) -> Path:
    """The script. What can be refused is refused before it runs."""
    if not re.fullmatch(r"[A-Z]\w*", name) or name in (
        "Base",
        "Core",
        "Main",
        "Loaded",
        "PrecompileSignatures",
    ):
        raise InputError(
            f"A package cannot be named {name}.",
            "Give --as-package a new name that starts with a capital, such as Job.",
        )
    script = Path(os.path.abspath(request.script))  # noqa: PTH100
    if script.is_symlink():
        raise InputError(
            f"{request.script} is a link, which a patch cannot edit.", f"Name {script.resolve()} instead."
        )
    for folder in {script.parent, Path(starting_project(request) or script.parent)}:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is there already.", "Give --as-package another name.")
    return script


def _split(run: ScriptRun, name: str, text: str, symbols: Iterable[str]) -> Split:
    split = run.project().ask(
        SplitScript(name, text, run.replay, list(symbols)), "Finding the definitions that can move"
    )
    if isinstance(split, str):
        raise InputError(
            f"{run.request.script} cannot become a package. {split}.",
            "Change that, or use `heal`, which takes any script.",
        )
    if not split.statements:
        raise InputError(f"{run.request.script} has no code.", "Name another script.")
    return split


def _places(run: ScriptRun, script: Path, split: Split) -> tuple[Path, Path | None]:
    """The folder in which the patch applies; and its project file, if that project can itself become the package."""
    given = Path(os.path.abspath(starting_project(run.user.request) or script.parent))  # noqa: PTH100
    root = given.parent if given.is_file() else given
    if not script.is_relative_to(root):
        return script.parent, None
    project = project_file(root)
    if project is None or project.is_symlink() or (root / "src").exists():
        return root, None
    is_used = not run.loads or Path(run.loads[-1].load_path[0]).resolve() == project.resolve()
    content = tomllib.loads(project.read_text("utf-8-sig"))
    # A new dependency would leave its manifest out of date.
    is_whole = split.packages.keys() <= content.get("deps", {}).keys() or not any(
        root.glob("*Manifest*.toml")
    )
    return root, project if is_used and is_whole and not content.keys() & {"name", "uuid"} else None


def _differences(package: ScriptAsPackage) -> list[str]:
    name, macros = package.name, package.split.macros
    return [
        f"The script's types, functions and variables belong to {name}, and not to Main. So they hash differently, "
        f"are serialized as {name}'s, and have that name wherever Julia prints one in full.",
        "Macros in the moved code expand once, while precompiling, and not at each run"
        + (f": {listing(macros, 12)}." if macros else ". It has none today."),
    ]


@dataclass(frozen=True)
class _Trial:
    """The package in a scratch folder, with a depot of its own."""

    run: ScriptRun
    package: ScriptAsPackage
    scratch: Path

    @property
    def _depots(self) -> str:
        return os.pathsep.join([str(self.scratch / "depot"), *self.package.split.depots])

    def _load(self, wanted: Sequence[str], step: str) -> tuple[set[str], list[Closure], Price, float]:
        """The signatures that exist in it, its closures, its price, and the seconds that it takes to load."""
        package, project = self.package, self.run.project()
        files = package.files(signatures.for_any_output(wanted), is_portable=False)
        for path, text in (files | {package.home / "Project.toml": package.project()}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        project = project.with_variables(
            JULIA_DEPOT_PATH=self._depots, JULIA_LOAD_PATH=self._load_path(project)
        )
        reply = project.ask(LoadPackaged(package.name, self.run.replay, wanted), step)
        price = Price(round(reply.precompiled.seconds, 2), reply.precompiled.disk_bytes)
        return {wanted[position] for position in reply.existing}, reply.closures, price, reply.load_seconds

    def _load_path(self, project: Project) -> str:
        usual = {**os.environ, **project.environment.variables}.get("JULIA_LOAD_PATH", "")
        return os.pathsep.join([usual, str(self.package.home)])

    def precompiled(self, seconds: Mapping[str, float]) -> tuple[dict[str, float], Price, float]:
        """The signatures that the package caches, each with its seconds; its price; and the seconds of its load."""
        package = self.package
        closures = self._load([], f"Loading {package.name}")[1]
        wanted = signatures.moved(seconds, package.name, self._new_names(closures))
        wanted |= {f"Tuple{{typeof({package.name}.{name})}}": 0 for name in package.split.functions.values()}
        existing, _, price, loading = self._load([*wanted], f"Precompiling {package.name}")
        return {text: wanted[text] for text in wanted if text in existing}, price, loading

    def _new_names(self, closures: Sequence[Closure]) -> dict[tuple[str, str], str]:
        """The package's name for each of Main's closures. They are told by where they were written."""
        package = self.package
        source, lines = package.home / "src" / f"{package.name}.jl", package.source(is_portable=False)[1]

        def by_place(found: Iterable[Closure]) -> dict[tuple[object, ...], Closure]:
            counts: Counter[tuple[object, ...]] = Counter()
            places: dict[tuple[object, ...], Closure] = {}
            for closure in found:
                file, line = os.path.realpath(closure.file), closure.line
                if file == os.path.realpath(source):
                    file, line = os.path.realpath(package.script), lines.get(line, 0)
                counts[place := (closure.module, file, line, closure.variables)] += 1
                places[*place, counts[place]] = closure
            return places

        new = by_place(closures)
        old = by_place(self.run.compiled.closures)
        return {
            (closure.module, closure.name): new[place].name for place, closure in old.items() if place in new
        }

    def second_run(self, warnings: list[str]) -> float | None:
        """Its seconds, if it ended as the first did."""
        run, short = self.run, self.scratch / "short.jl"
        short.write_text(self.package.short_script(is_own_project=True), "utf-8")
        code = _RUN.format(script=string_literal(run.request.script), short=string_literal(str(short)))
        second = run.again(
            ["-e", code, "--"],
            "Running the script with the package",
            JULIA_DEPOT_PATH=self._depots,
            JULIA_LOAD_PATH=self._load_path(run.user),
        )
        if second.exit_code != run.exit_code:
            warnings.append(
                f"With the patch the script exited with code {second.exit_code}, and not {run.exit_code}."
            )
            return None
        if second.checksum != run.streams.checksum:
            warnings.append(
                "With the patch the script printed something else. Compare the two runs above: "
                "a clock, a random number or the first run's own effects can be why."
            )
        return second.seconds
