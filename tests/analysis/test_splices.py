"""Combining changes to the bytes of a file."""

from hypothesis import given, settings
from hypothesis import strategies as st

from snoopcollapse.analysis.rewrite.splices import Splice, collide, edited, rebased

TEXT = b"abcdefghijklmnopqrstuvwxyz"


def splices(size):
    rows = st.tuples(st.integers(0, size), st.integers(0, 3), st.sampled_from(["", "X", "éY"]))
    return rows.map(lambda row: Splice("f", row[0], min(row[0] + row[1], size), row[2]))


@settings(max_examples=1000)
@given(st.lists(splices(len(TEXT)), min_size=1, max_size=4), st.data())
def test_a_later_splice_does_the_same_once_it_is_moved_to_the_original(given, data):
    made = []
    for splice in given:
        if not collide([splice], made):
            made.append(splice)
    once = edited({"f": TEXT}, made)
    later = data.draw(splices(len(once["f"])))
    moved = rebased([later], made)
    # Each letter is there once, so a stretch that is also in the original was not touched.
    around = once["f"][max(later.start - 1, 0) : later.end + 1]
    start, size = TEXT.find(around), later.end - later.start
    if len(around) == size + 2 and start >= 0 and not any(start <= s.start <= start + size + 1 for s in made):
        assert moved == (Splice("f", start + 1, start + 1 + size, later.text),)
    if moved is not None:
        assert edited({"f": TEXT}, [*made, *moved]) == edited(once, [later])


def test_what_an_earlier_splice_wrote_cannot_be_edited():
    made = [Splice("f", 2, 4, "XYZ")]
    assert rebased([Splice("f", 3, 4, "!")], made) is None
    assert rebased([Splice("f", 1, 3, "")], [Splice("f", 2, 2, "X")]) is None
    assert rebased([Splice("f", 6, 7, "!")], made) == (Splice("f", 5, 6, "!"),)
    assert rebased([Splice("g", 3, 4, "!")], made) == (Splice("g", 3, 4, "!"),)
