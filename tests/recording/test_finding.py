"""Finding Julia and the packages."""

import json
import os

import pytest
from support import FIXTURES, LTS, cli, write_package, write_project

from snoopcollapse import InputError
from snoopcollapse.recording import bridge
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner

posix = pytest.mark.skipif(os.name != "posix", reason="uses shell scripts")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_a_path_a_folder_and_a_version_on_path(lts, monkeypatch):
    monkeypatch.setenv("PATH", str(lts.parent))
    for wanted in (
        None,
        LTS,
        "1",
        f"v{LTS}",
        f"+{LTS}",
        "julia",
        str(lts),
        str(lts.parent),
        str(lts.parent.parent),
    ):
        assert find_julia(wanted, Runner()).executable == lts


def test_a_project_whose_pythoncall_does_not_match(lts, tmp_path):
    project = write_project(
        tmp_path, [write_package(tmp_path / "P", "PythonCall", "module PythonCall end", version="0.9.1")]
    )
    done = cli("analyze", "-e", "1", "--engine", "juliacall", "--project", project, "--julia", lts)
    assert done.returncode == 2
    for words in (
        "PythonCall 0.9.1",
        f"juliacall {bridge.version()}",
        "pip install juliacall==0.9.1",
        "--engine process",
    ):
        assert words in done.stderr
    with pytest.raises(InputError, match=r"1\.10\.3"):
        bridge.require_julia("1.10.2")


@posix
@pytest.mark.parametrize(
    ("answer", "message"),
    [("echo julia version 1.8.5", "Julia 1.8.5 is too old"), ("echo Python 3", "did not answer")],
)
def test_the_wrong_program_is_refused(tmp_path, answer, message):
    done = cli("analyze", "A", "--julia", script(tmp_path / "julia", answer))
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("1.6", "too old"), ("/nowhere/julia", "There is no Julia at"), ("1.99", "could not be fetched")],
)
@pytest.mark.slow
def test_a_missing_julia(wanted, message):
    done = cli("analyze", "A", "--julia", wanted)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.fixture(scope="session")
def published(registry):
    for name, deps in (("Shapes", []), ("AddsCircle", ["Shapes"]), ("Weak", ["Shapes"])):
        registry.publish(name, (FIXTURES / "packages" / name / "src" / f"{name}.jl").read_text(), deps)
    return registry.variables


def test_absent_packages_go_into_an_environment_of_our_own(julia, published, tmp_path):
    active = write_project(tmp_path, [write_package(tmp_path / "Local", "Local", "module Local end")])
    before = {file: file.read_bytes() for file in active.glob("*.toml")}
    env = published | {"JULIA_PROJECT": str(active)}
    first, second = (
        cli("analyze", "Local", "AddsCircle.jl,", "Weak", "--julia", julia, "-f", "json", env=env)
        for _ in range(2)
    )
    assert f"Added AddsCircle and Weak to {os.environ['SNOOPCOLLAPSE_CACHE']}" in first.stderr
    assert "Installing" in first.stderr
    assert "Installing" not in second.stderr
    for done in (first, second):
        report = json.loads(done.stdout)
        assert (report["run"]["packages"], report["summary"]["causes"]) == (
            ["Local", "AddsCircle", "Weak"],
            3,
        )
    assert {file: file.read_bytes() for file in active.glob("*.toml")} == before


def test_a_package_that_no_registry_has(lts, published):
    done = cli("analyze", "Nonesuch", "--julia", lts, "-q", env=published)
    assert done.returncode == 2
    assert "could not be resolved" in done.stderr
    assert len(done.stderr.splitlines()) < 10
