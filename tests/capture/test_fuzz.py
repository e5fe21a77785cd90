import fuzz
import pytest


@pytest.mark.parametrize("reader", fuzz.READERS)
@pytest.mark.slow
def test_mutated_input_gives_a_report_or_a_clear_refusal(reader):
    accepted = sum(fuzz.attempt(reader, seed) for seed in range(200))
    assert accepted > 40  # or the mutations stop at the first check
