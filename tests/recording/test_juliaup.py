"""The real juliaup, with channels that are linked to the tests' Julias."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support import ONLY, cli

from snoopcollapse import InputError
from snoopcollapse.recording.julia.find import find_julia
from snoopcollapse.recording.processes.runner import Runner

pytestmark = pytest.mark.skipif(ONLY is not None, reason="It needs two releases of Julia to choose between")


def binary(julia):
    """The program itself, which the tests' own Julia starts with a flag."""
    code = "print(Base.julia_cmd()[1])"
    return Path(subprocess.run([julia, "-e", code], check=True, capture_output=True, text=True).stdout)


@pytest.fixture(scope="module")
def lts(lts):
    return binary(lts)


@pytest.fixture(scope="module")
def newest(newest):
    return binary(newest)


@pytest.fixture
def juliaup(program, lts, newest, tmp_path, monkeypatch):
    """`release` is the default. It asks no server for anything."""
    home = tmp_path / "home" / "juliaup"
    home.mkdir(parents=True)
    empty = {"Default": None, "InstalledVersions": {}, "InstalledChannels": {}}
    (home / "juliaup.json").write_text(json.dumps(empty | {"Settings": {"VersionsDbUpdateInterval": 0}}))
    monkeypatch.setenv("JULIAUP_DEPOT_PATH", str(home.parent))
    monkeypatch.setenv("JULIAUP_SERVER", "https://127.0.0.1:9")
    monkeypatch.delenv("JULIAUP_CHANNEL", raising=False)
    monkeypatch.setenv("PATH", os.pathsep.join([str(program("juliaup")), os.environ["PATH"]]))
    monkeypatch.setenv("HOME", str(tmp_path))  # where the search for a script's project ends
    monkeypatch.chdir(tmp_path)

    def run(*words):
        subprocess.run(["juliaup", *map(str, words)], check=True, capture_output=True)

    run("link", "release", newest)
    run("link", "lts", lts)
    run("default", "release")
    return run


def found(wanted=None, **more):
    julia = find_julia(wanted, Runner(timeout=120), **more)
    return julia.executable.resolve(), *julia.flags


def test_a_channel_or_the_version_that_one_has(juliaup, lts, newest):
    juliaup("link", "busy", lts, "--", "--threads=3")
    assert found() == found("release") == found("1") == (newest.resolve(),)
    assert found("lts") == found("+lts") == found("1.10") == (lts.resolve(),)


def test_what_it_would_choose_here(juliaup, lts, newest, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("JULIAUP_CHANNEL", "lts")
        assert found() == (lts.resolve(),)
    juliaup("override", "set", "lts")
    assert (found(), found("release")) == ((lts.resolve(),), (newest.resolve(),))


def test_what_it_would_choose_for_a_project(juliaup, lts, tmp_path):
    juliaup("config", "manifestversiondetect", "true")
    (project := tmp_path / "a project").mkdir()
    (project / "Project.toml").touch()
    (project / "Manifest.toml").write_text('julia_version = "1.10.4"\nmanifest_format = "2.0"\n[deps]\n')
    (project / "s.jl").touch()
    done = cli("analyze", "-e", "1", "--project", project)
    assert done.returncode == 2 and "juliaup add 1.10.4" in " ".join(done.stderr.split())
    juliaup("link", "1.10.4", lts, "--", "-O0")  # for which the recorder is precompiled
    for words in (["-e", "1", "--project", project], [project / "s.jl"]):
        done = cli("analyze", *words, "--sites", "0", "-f", "json")
        assert json.loads(done.stdout)["run"]["julia"].startswith("1.10.")


def test_a_linked_channels_arguments_reach_every_julia(juliaup, lts, tmp_path):
    juliaup("link", "busy", lts, "--", "-t", "3", "--depwarn=error", "-O0")
    assert found("busy", flags=("-O1",)) == (lts.resolve(), "-t", "3", "--depwarn=error", "-O0", "-O1")
    (tmp_path / "s.jl").write_text("exit(Threads.nthreads() == 3 ? 0 : 9)")
    done = cli("heal", "s.jl", "--into", "Quick", "--julia", "busy", "-f", "json")
    result = json.loads(done.stdout)
    assert (result["warnings"], result["command"][:3]) == ([], ["julia", "+busy", "-L"])


def test_its_errors_are_passed_on(juliaup, lts, monkeypatch):
    with pytest.raises(InputError, match="Please run `juliaup add nightly`"):
        found("nightly")
    juliaup("link", "1.10", lts, "--", "--no-such-flag")
    with pytest.raises(InputError, match=r"unknown option .--no-such-flag"):
        found("1.10")
    monkeypatch.setenv("JULIAUP_CHANNEL", "gone")
    with pytest.raises(InputError, match="`gone` from environment variable JULIAUP_CHANNEL"):
        found()
    assert found("lts") == (lts.resolve(),)
