"""Work out what a method did to be a cause: it was inserted, it overwrote another, or it was deleted."""

from snoopcollapse.capture.schema import CallRow, Capture
from snoopcollapse.capture.trace import CauseRef


class Blamed:
    """Turns the capture's lists of methods into sets of causes.

    Equal lists give the same set, so that memory stays small.
    """

    def __init__(self, capture: Capture) -> None:
        self._lists = capture.lists
        self.removed = dict(capture.removed)
        self.overwriters = {successor for successor in self.removed.values() if successor is not None}
        self._sets: dict[tuple[int, int | None], frozenset[CauseRef]] = {}

    def added(self, method: int) -> CauseRef:
        return CauseRef("overwrite" if method in self.overwriters else "insert", method)

    def gone(self, method: int) -> CauseRef:
        successor = self.removed.get(method)
        return CauseRef("delete", method) if successor is None else self.added(successor)

    def all_added(self, added: int, deleted: int | None = None) -> frozenset[CauseRef]:
        """Return the causes in a list of added methods and, if it is given, in a list of deleted methods."""
        if (added, deleted) not in self._sets:
            gone = () if deleted is None else map(self.gone, self._lists[deleted])
            self._sets[added, deleted] = frozenset([*map(self.added, self._lists[added]), *gone])
        return self._sets[added, deleted]

    def of_call(self, call: CallRow) -> frozenset[CauseRef]:
        if call.kind == "b":
            return frozenset([CauseRef("binding", call.value)])
        return self.all_added(call.added, call.deleted)
