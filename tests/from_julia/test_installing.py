"""Adding the Julia package is the whole installation."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from registry import Registry
from support import FIXTURES, ROOT, commit, run_julia

EXAMPLE = """
using SnoopCollapse
r = @snoopr using FloodDiff, TinyPlots
foreach(display, (r, r.groups[1], r.plan[1], SnoopCollapse.why(r, TinyPlots.gallery)))
println("instances: ", length(SnoopCollapse.instances(r.groups[1])) == r.groups[1].lost > 0)
println("same: ", SnoopCollapse.analyze("FloodDiff", "TinyPlots").groups[1].id == r.groups[1].id)
println("loaded: ", any(id -> id.name == "LibGit2" && !Base.in_sysimage(id), keys(Base.loaded_modules)))
using Test
SnoopCollapse.test_invalidations(FloodDiff)
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository with this checkout's source."""
    folder = tmp_path_factory.mktemp("repository") / "snoop é"
    for part in ("snoopcollapse", "julia", "census", "fixtures/demo"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, folder)
    commit(folder)
    return folder


def path_with(folder, **programs):
    """Return a PATH that has only these programs."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, program in programs.items():
        (folder / name).symlink_to(program)
    return str(folder)


@pytest.mark.skipif(os.name == "nt", reason="It makes a PATH of links")
def test_from_an_empty_depot_and_a_git_url(modern, repository, tmp_path):
    origin = shutil.copytree(repository, tmp_path / "origin")
    registry = Registry(tmp_path / "home")  # an empty one, so that Pkg does not look for General
    project, python = tmp_path / "project", Path(sys.base_prefix, "bin", "python3")
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith("SNOOPCOLLAPSE_COMMAND")
    }
    variables |= {"JULIA_DEPOT_PATH": f"{registry.folder / 'depot'}:", "JULIA_PKG_SERVER": ""}
    variables |= {"PIP_TARGET": str(tmp_path / "elsewhere"), "JULIA_PKG_PRECOMPILE_AUTO": "0"}

    def julia(code, *arguments, **programs):
        path = path_with(tmp_path / "bin", uname=shutil.which("uname"), **programs)
        words = [modern.executable, "--startup-file=no", f"--project={project}", "-e", code, *arguments]
        done = subprocess.run(
            words, env=variables | {"PATH": path}, capture_output=True, encoding="utf-8", timeout=1500
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    add = 'import Pkg; Pkg.add(url = ARGS[1], subdir = "julia"); Pkg.develop([(; path) for path in ARGS[2:end]])'
    julia(add, origin.as_uri(), *(FIXTURES / "demo" / name for name in ("LazyOps", "FloodDiff", "TinyPlots")))
    files = {path: path.read_bytes() for path in project.iterdir()}

    # The branch moves on, to a revision whose command is of no use to the package that was added.
    (origin / "snoopcollapse" / "__main__.py").write_text("raise SystemExit(9)")
    (origin / "julia" / "src" / "later.jl").write_text("")
    commit(origin)

    without = julia("using FloodDiff, TinyPlots, SnoopCollapse; display(@snoopr 1)")
    assert "needs uv, or Python 3.11" in without.stdout

    done = julia(EXAMPLE, python3=python)
    assert "Installing the snoopcollapse command" in done.stderr
    for line in (
        "FloodDiff adds",
        "gallery was invalidated",
        "instances: true",
        "same: true",
        "loaded: false",
        "Pass",
    ):
        assert line in done.stdout
    assert {path: path.read_bytes() for path in project.iterdir()} == files
    assert not (tmp_path / "elsewhere").exists()

    again = julia(
        "import Pkg, Dates; Pkg.gc(collect_delay = Dates.Second(0)); using SnoopCollapse; display(@snoopr 1)",
        python3=python,
    )
    assert "invalidated" in again.stdout and "Installing" not in again.stderr


def test_a_command_that_is_named_and_absent_is_an_error(lts, project, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_COMMAND", "no-such-command")
    script = "using SnoopCollapse; try SnoopCollapse.report(@snoopr 1) catch problem showerror(stdout, problem) end"
    assert 'SNOOPCOLLAPSE_COMMAND is "no-such-command"' in run_julia(lts, project, "-e", script).stdout
