"""A clone is installed again when something that Pkg reads has changed, and only then."""

import base64
import json
import os
import shutil
from pathlib import Path

import pytest
from registry import Registry
from support import cli, commit, uuid_of, write_package

MINE = """module Mine
import Kit
colour() = get(Base.get_preferences(Base.PkgId(@__MODULE__).uuid), "colour", "none")
end"""


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    registry = Registry(tmp_path_factory.mktemp("registry"))
    for version in ("0.1.0", "0.2.0"):
        registry.publish("Kit", "module Kit # for installing again\nend", version=version)
    return registry.stacked()


@pytest.fixture
def analyze(newest, env):
    def run(folder, *arguments, **variables):
        """Whether Pkg ran, and the version of Kit that loaded."""
        done = cli(
            "analyze", ".", *arguments, "--julia", newest, "-f", "json", cwd=folder, env=env | variables
        )
        assert done.returncode == 0, done.stderr
        report = json.loads(done.stdout)
        assert report["run"]["error"] is None, done.stderr
        run.project = Path(done.stderr.partition("Resolved in ")[2].partition(". Delete")[0])
        return "Installing" in done.stderr, next(
            p["version"] for p in report["packages"] if p["name"] == "Kit"
        )

    return run


def add_to(file, text):
    with file.open("a") as stream:
        stream.write(text)


def test_an_edit_to_the_source_needs_no_pkg_but_a_new_bound_does(analyze, tmp_path):
    folder = write_package(tmp_path / "Mine", "Mine", MINE, ["Kit"], compat='Kit = "0.1"')
    assert analyze(folder) == (True, "0.1.0")
    add_to(folder / "src/Mine.jl", "\n# edited\n")
    (folder / "before.capture").touch()
    assert analyze(folder) == (False, "0.1.0")

    # The edit keeps the file's size and its time of modification.
    project = folder / "Project.toml"
    before = project.stat()
    project.write_text(project.read_text().replace('Kit = "0.1"', 'Kit = "0.2"'))
    os.utime(project, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert analyze(folder) == (True, "0.2.0")


def test_damage_to_what_was_installed_is_mended(analyze, env, tmp_path):
    folder = write_package(tmp_path / "Mine", "Mine", MINE, ["Kit"])
    analyze(folder)
    (analyze.project / "last_install.json").write_text("{")
    assert analyze(folder) == (True, "0.2.0")
    (analyze.project / "Manifest.toml").unlink()
    assert analyze(folder) == (True, "0.2.0")
    needed = json.loads((analyze.project / "last_install.json").read_text())["needed"]
    (kit,) = (path for text in needed if "Kit" in (path := Path(base64.b64decode(text).decode())).parts)
    shutil.rmtree(kit)
    assert analyze(folder) == (True, "0.2.0")


def test_a_preference_from_another_project_on_the_load_path(analyze, tmp_path):
    folder = write_package(tmp_path / "Mine", "Mine", MINE, ["Kit"])
    (other := tmp_path / "other").mkdir()
    (other / "Project.toml").write_text(f'[extras]\nMine = "{uuid_of("Mine")}"\n')
    load_path = os.pathsep.join(["@", str(other), "@stdlib"])
    check = ["-e", '@assert Mine.colour() == ENV["COLOUR"]']
    analyze(folder, *check, JULIA_LOAD_PATH=load_path, COLOUR="none")
    (other / "LocalPreferences.toml").write_text('[Mine]\ncolour = "red"\n')
    analyze(folder, *check, JULIA_LOAD_PATH=load_path, COLOUR="red")
    (other / "LocalPreferences.toml").unlink()
    analyze(folder, *check, JULIA_LOAD_PATH=load_path, COLOUR="none")


def test_a_member_of_the_workspace_that_appears_later(analyze, tmp_path):
    folder = write_package(tmp_path / "Mine", "Mine", MINE, ["Kit"])
    add_to(folder / "Project.toml", '[workspace]\nprojects = ["lib/Kit"]\n')
    (folder / "lib/Kit").mkdir(parents=True)
    assert analyze(folder) == (True, "0.2.0")
    write_package(folder / "lib/Kit", "Kit", "module Kit end", version="3.0.0")
    assert analyze(folder) == (True, "3.0.0")


def test_a_new_bound_of_a_source(analyze, tmp_path):
    folder = write_package(tmp_path / "Mine", "Mine", "module Mine\nimport Sub\nend", ["Sub"])
    add_to(folder / "Project.toml", '[sources]\nSub = {path = "../Sub"}\n')
    for bound in ("0.1", "0.2"):
        write_package(
            tmp_path / "Sub", "Sub", "module Sub\nimport Kit\nend", ["Kit"], compat=f'Kit = "{bound}"'
        )
        assert analyze(folder) == (True, f"{bound}.0")


def test_a_source_in_a_repository_is_always_asked_for(analyze, tmp_path):
    commit(write_package(tmp_path / "Kit", "Kit", "module Kit end", version="3.0.0"))
    folder = write_package(tmp_path / "Mine", "Mine", MINE, ["Kit"])
    add_to(folder / "Project.toml", f'[sources]\nKit = {{url = "{(tmp_path / "Kit").as_uri()}"}}\n')
    assert [analyze(folder) for _ in range(2)] == [(True, "3.0.0")] * 2
