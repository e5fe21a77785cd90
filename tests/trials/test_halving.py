from hypothesis import given
from hypothesis import strategies as st

from snoopcollapse.trials.fix.halving import halve


@given(st.sets(st.integers(0, 31), max_size=3))
def test_only_the_items_at_fault_are_left_and_few_runs_find_them(faulty):
    kept, runs = [], []

    def settle(part):
        runs.append(part)
        if is_sound := faulty.isdisjoint(part):
            kept.extend(part)
        return is_sound

    halve(range(32), settle)
    assert kept == [item for item in range(32) if item not in faulty]
    assert len(runs) <= 1 + 10 * len(faulty)
