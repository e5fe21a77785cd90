"""The search by halving, which finds the few edits at fault among many in few runs."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def halve(items: Sequence[Item], settle: Callable[[Sequence[Item]], bool]) -> None:
    """Offer `settle` all the items. Of a part that it cannot settle as a whole, offer each half in turn."""
    if not settle(items) and len(items) > 1:
        halve(items[: len(items) // 2], settle)
        halve(items[len(items) // 2 :], settle)
