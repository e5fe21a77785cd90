"""The diff that `fix` prints."""

import subprocess
from types import SimpleNamespace

from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.trials import patch
from snoopcollapse.trials.fix.job import made


def test_patch_and_git_take_the_diff(tmp_path):
    old = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast", "c.jl": "é\u2028\n".encode()}
    new = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast!", "c.jl": "é\u2028\nmore\n".encode()}
    for command in (["patch", "-p1", "--binary"], ["git", "apply"]):
        for name, content in old.items():
            (tmp_path / name).write_bytes(content)
        subprocess.run(command, cwd=tmp_path, input=patch.unified(old, new).encode(), check=True)
        assert {name: (tmp_path / name).read_bytes() for name in old} == new


def test_numbered_edits_can_be_applied_in_turn(tmp_path):
    files = {"a.jl": b"one\ntwo\nthree\n"}
    edits = [
        SimpleNamespace(
            at=None, remedy="", what="", keeps_behaviour=True, why="", building=False, splices=[splice]
        )
        for splice in (Splice("a.jl", 0, 4, ""), Splice("a.jl", 4, 7, "2"), Splice("a.jl", 14, 14, "four\n"))
    ]
    (tmp_path / "a.jl").write_bytes(files["a.jl"])
    for edit in made(edits, None, files):
        subprocess.run(["git", "apply"], cwd=tmp_path, input=edit.diff.encode(), check=True)
    assert (tmp_path / "a.jl").read_text() == "2\nthree\nfour\n"
