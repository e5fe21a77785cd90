"""Finding and writing out the base, with this machine's git and with Ubuntu 22.04's."""

import os

import pytest
from support import commit, git

from snoopcollapse import InputError
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.projects.checkout import Git


@pytest.fixture(autouse=True, params=["installed", pytest.param("2.34", marks=pytest.mark.slow)])
def version_of_git(request, monkeypatch):
    if request.param != "installed":
        folder = request.getfixturevalue("program")(f"git={request.param}")
        monkeypatch.setenv("PATH", os.pathsep.join([str(folder), os.environ["PATH"]]))
        assert git(folder, "--version").startswith(f"git version {request.param}")


@pytest.fixture
def origin(tmp_path):
    """`change` is checked out. It left `main` 40 commits ago, and `main` has moved too."""
    folder = tmp_path / "origin"
    for name in ("in", "out"):
        (folder / name).mkdir(parents=True)
        (folder / name / "file").write_text(name)
    commit(folder)
    fork = commit(folder)
    git(folder, "branch", "-M", "main")
    (folder / "in" / "file").write_text("landed since")
    commit(folder)
    git(folder, "checkout", "-b", "change", fork)
    for number in range(40):
        git(folder, "commit", "--allow-empty", "--message", str(number))
    return folder, fork


def base_of(folder, revision):
    here = Git(folder, Runner())
    return here.merge_base(revision, here.commit(revision))


def test_the_base_is_where_the_branch_left(origin, tmp_path):
    folder, fork = origin
    git(tmp_path, "clone", "--depth=1", folder.as_uri(), "clone")
    commit(tmp_path / "clone")  # one that the remote lacks
    assert base_of(folder, "main") == base_of(tmp_path / "clone", "origin/main") == fork
    assert git(folder, "rev-parse", "--is-shallow-repository") == "false"


def test_a_revision_with_no_history_in_common_is_taken_as_it_is(origin, tmp_path):
    folder, _ = origin
    git(folder, "checkout", "--orphan", "other")
    (folder / "more").touch()
    commit(folder)
    git(tmp_path, "clone", "--depth=1", folder.as_uri(), "clone")
    tip = git(folder, "rev-parse", "main")
    assert base_of(folder, "main") == base_of(tmp_path / "clone", "origin/main") == tip


def test_a_shallow_clone_that_cannot_be_deepened(origin, tmp_path):
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin[0].as_uri(), "clone")
    origin[0].rename(tmp_path / "gone")
    with pytest.raises(InputError, match=r"too shallow.* git says: fatal"):
        base_of(tmp_path / "clone", "origin/main")


def test_what_git_says_on_stderr_is_not_its_answer(origin, monkeypatch):
    folder, fork = origin
    git(folder, "config", "core.fsyncObjectFiles", "true")
    monkeypatch.setenv("GIT_TRACE", "1")  # for a git that does not warn of that setting
    here = Git(folder, Runner())
    assert (here.prefix(), here.root(), here.lines("remote")) == ("", folder.resolve(), [])
    assert here.complaints and base_of(folder, "main") == fork


def test_a_sparse_checkout_gives_the_whole_base(origin, tmp_path):
    folder, fork = origin
    git(folder, "sparse-checkout", "init", "--cone", "--sparse-index")
    git(folder, "sparse-checkout", "set", "in")
    assert Git(folder, Runner()).export(fork, tmp_path / "base")
    assert [(tmp_path / "base" / name / "file").read_text() for name in ("in", "out")] == ["in", "out"]
    assert not (folder / "out").exists()
