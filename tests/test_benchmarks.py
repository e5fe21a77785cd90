"""The synthetic captures are what they claim to be. Nothing is timed here."""

import msgspec
import pytest
from builders import report_of
from support import PAIR

from benchmarks.shapes import SHAPES, shared
from benchmarks.synthetic import DIMENSIONS, scaled
from snoopcollapse import capture


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_scaling_multiplies_one_dimension(dimension):
    content = PAIR["1.10"].read_bytes()
    real = report_of(content).summary
    large = report_of(msgspec.json.encode(scaled(capture.read_bytes(content, ""), dimension, 3))).summary
    expected = (real.lost, real.causes * 3) if dimension == "causes" else (real.lost * 3, real.causes)
    assert (large.lost, large.causes, large.groups, large.unattributed) == (*expected, real.groups, 0)


@pytest.mark.parametrize("shape", SHAPES)
def test_callers_that_groups_share_are_in_the_page_once(shape):
    small, large = (report_of(msgspec.json.encode(shared(shape, size))) for size in (30, 300))
    assert (large.summary.groups, {group.lost for group in large.groups}) == (300, {3001 + (shape == "hub")})
    assert len(large.to_html()) < 12 * len(small.to_html())
