"""The diff that `fix` prints."""

import subprocess

from snoopcollapse.trials import patch


def test_patch_and_git_take_the_diff(tmp_path):
    old = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast", "c.jl": "é\u2028\n".encode()}
    new = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast!", "c.jl": "é\u2028\nmore\n".encode()}
    for command in (["patch", "-p1", "--binary"], ["git", "apply"]):
        for name, content in old.items():
            (tmp_path / name).write_bytes(content)
        subprocess.run(command, cwd=tmp_path, input=patch.unified(old, new).encode(), check=True)
        assert {name: (tmp_path / name).read_bytes() for name in old} == new
