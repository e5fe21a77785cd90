"""Search by halving, which finds the few edits at fault among many in few runs."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def halve(items: Sequence[Item], settle: Callable[[Sequence[Item]], bool]) -> None:
    """Offer all the items to `settle`. If it returns false for a part, offer it each half of that part in turn."""
    if not settle(items) and len(items) > 1:
        halve(items[: len(items) // 2], settle)
        halve(items[len(items) // 2 :], settle)
