"""Combining splices, and the diff that they make."""

import subprocess

from hypothesis import given
from hypothesis import strategies as st

from snoopcollapse.analysis.rewrite.splices import Splice, collide, edited, rebased
from snoopcollapse.trials.fix import patch

TEXT = b"abcdefghijklmnopqrstuvwxyz"


def splices(size):
    rows = st.tuples(st.integers(0, size), st.integers(0, 3), st.sampled_from(["", "X", "éY"]))
    return rows.map(lambda row: Splice("f", row[0], min(row[0] + row[1], size), row[2]))


@given(st.lists(splices(len(TEXT)), min_size=1, max_size=4), st.data())
def test_a_later_splice_does_the_same_once_it_is_moved_to_the_original(given, data):
    made = []
    for splice in given:
        made += [splice] * (not collide([splice], made))
    once = edited({"f": TEXT}, made)
    later = data.draw(splices(len(once["f"])))
    if (moved := rebased([later], made)) is not None:
        assert edited({"f": TEXT}, [*made, *moved]) == edited(once, [later])


def test_patch_and_git_take_the_diff(tmp_path):
    old = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast", "c.jl": "é\u2028\n".encode()}
    new = {"a b.jl": b"\xef\xbb\xbfx\r\ny\x0c\rz\r\nlast!", "c.jl": "é\u2028\nmore\n".encode()}
    for command in (["patch", "-p1", "--binary"], ["git", "apply"]):
        for name, content in old.items():
            (tmp_path / name).write_bytes(content)
        subprocess.run(command, cwd=tmp_path, input=patch.unified(old, new).encode(), check=True)
        assert {name: (tmp_path / name).read_bytes() for name in old} == new
