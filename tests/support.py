"""What several test files need: running the command line and Julia, and making Julia projects."""

import functools
import json
import os
import subprocess
import sys
import tomllib
import uuid
from collections import Counter
from pathlib import Path

import forked

from snoopcollapse import versions
from snoopcollapse.recording import selfcheck
from snoopcollapse.recording.julia.executable import Julia
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
CAPTURES = FIXTURES / "captures"
# With this variable the tests run on that Julia alone.
ONLY = find_julia(named, Runner()) if (named := os.environ.get("SNOOPCOLLAPSE_TEST_JULIA")) else None
# By minor version, the release that the tests run on.
RELEASES = {
    "{}.{}".format(*versions.numbers(each)): each for each in ([ONLY.version] if ONLY else versions.TESTED)
}
VERSIONS = list(RELEASES)
# Those that `fix` and juliacall work on.
MODERN = [version for version in VERSIONS if versions.has_parser(version)]
LTS, NEWEST = MODERN[0], MODERN[-1]
# By the Julia that recorded it.
PAIR = {path.stem.rpartition("-")[2]: path for path in sorted(CAPTURES.glob("pair-julia-*.capture"))}
REDEFINE = "@noinline a(x) = 1; b(xs) = a(xs[1]); precompile(b, (Vector{Any},)); @eval a(::Int) = 2"
# Only the second `iterate` of the loop is invalidated.
LOOP = """abstract type Bag end
Base.iterate(::Bag) = (1, 1); @noinline Base.iterate(::Bag, state) = rand(Bool) ? nothing : (1, 1)
function total(bags, sum = 0)
    for item in bags[1]
        sum += item
    end
    return sum
end
precompile(total, (Vector{Bag}, Int))
struct Sack <: Bag end; Base.iterate(::Sack, state) = nothing
"""
COMMAND = [sys.executable, "-P", "-m", "snoopcollapse"]


def cli(*arguments, env=None, **options):
    words, variables = [*map(str, arguments)], {**os.environ, **(env or {})}
    if forked.can_run(env or {}, options):
        done = forked.run(words, variables, timeout=600, **options)
    else:
        done = subprocess.run(
            [*COMMAND, *words], env=variables, capture_output=True, encoding="utf-8", timeout=600, **options
        )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@functools.cache
def _abilities(julia):
    """What passes the self-check, for a Julia that needs one."""
    if ONLY is None or versions.is_tested(ONLY.version):
        return {}
    found = selfcheck.checked(Julia(julia, ONLY.version), Runner()).abilities
    return {"SNOOPCOLLAPSE_ABILITIES": ",".join(found)}


def run_julia(julia, project, *arguments, checked=False):
    """Plain Julia, with SnoopCollapse.jl loadable. If it is `checked`, that may do what it does for the command."""
    import snoopcollapse.files

    stack = os.pathsep.join(["@", str(snoopcollapse.files.bundled("julia")), "@stdlib"])
    done = subprocess.run(
        [str(julia), "--startup-file=no", f"--project={project}", *map(str, arguments)],
        env={**os.environ, "JULIA_LOAD_PATH": stack} | (_abilities(julia) if checked else {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=1500,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def uuid_of(name):
    if name == "PrecompileTools":  # so that a stand-in does not clash with a registry that has the real one
        return "aea7be01-6a6a-4083-8856-8a6e6704d82a"
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, f"snoopcollapse.{name}"))


def write_package(folder, name, source, deps=(), version="0.1.0", compat=""):
    (folder / "src").mkdir(parents=True, exist_ok=True)
    listed = "".join(f'{dep} = "{uuid_of(dep)}"\n' for dep in deps)
    project = f'name = "{name}"\nuuid = "{uuid_of(name)}"\nversion = "{version}"\n[deps]\n{listed}[compat]\n{compat}\n'
    (folder / "Project.toml").write_text(project, "utf-8")
    (folder / "src" / f"{name}.jl").write_text(source, "utf-8")
    return folder


def write_project(folder, packages):
    """A project and manifest for the packages in the given folders, made without Pkg."""
    project, manifest = ["[deps]"], ['manifest_format = "2.0"']
    for package in packages:
        about = tomllib.loads((package / "Project.toml").read_text("utf-8"))
        name = about["name"]
        project.append(f'{name} = "{about["uuid"]}"')
        manifest += [f"[[deps.{name}]]", f'uuid = "{about["uuid"]}"', f'version = "{about["version"]}"']
        manifest.append(f"path = {json.dumps(str(package), ensure_ascii=False)}")
        manifest += [f"deps = {json.dumps(list(about['deps']))}"] if about.get("deps") else []
        for table in ("weakdeps", "extensions"):
            if table in about:
                manifest += [
                    f"[deps.{name}.{table}]",
                    *(f'{key} = "{value}"' for key, value in about[table].items()),
                ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Project.toml").write_text("\n".join(project) + "\n", "utf-8")
    (folder / "Manifest.toml").write_text("\n".join(manifest) + "\n", "utf-8")
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "A change")
    return git(folder, "rev-parse", "HEAD")


def lost_signatures(report):
    return Counter(instance.signature for instance in report.data.instances if instance.lost)


def oracle_signatures(path):
    return Counter(json.loads(line) for line in path.read_text("utf-8").split("\n") if line)


def lost_functions(group):
    methods = group.report.data.methods
    return sorted(methods[instance.method].name for instance in group.instances)
