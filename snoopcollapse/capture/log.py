"""Read Julia's invalidation logs, in every dialect since 1.9.

Records are told apart by their shape, never by Julia's version. So a new Julia that keeps a record keeps its
meaning, and one that adds a record costs only that record: it is skipped, with one warning.

When a definition invalidates loaded code, the callers come first, each with its depth, then the edge, then the cause:

    b, 1, c, 2, a, "jl_method_table_insert", METHOD, "jl_method_table_insert"   a more specific method
    b, 0, c, 1, SIGNATURE, METHOD, "jl_method_table_insert"                     a method where none matched
    b, 1, c, 2, …, PARTITION, "jl_maybe_log_binding_invalidation"               a redefined constant or type (1.12)
    a, "invalidate_mt_cache"                                                    a dispatch cache entry, with no code

A deletion is like the first, with "jl_method_table_disable". An overwrite is a deletion, and then the insertion of the
same signature.

When a package's precompiled code matches methods that it did not know, Julia up to 1.11 logs these. Each package
numbers its edges anew.

    EDGE, "insert_backedges_callee", INDEX, METHODS         the edge has these new matches
    b, "verify_methods", INDEX  or  c, "verify_methods", b  a direct caller, or a caller

From 1.12 on it logs these instead:

    EDGE, "insert_backedges_callee", CODE, METHODS   the code's edge failed; a binding is logged even if it is sound,
                                                     with a list that means nothing
    CODE, "verify_methods", CALLEE                   the code is rejected; the callee may be in the other log
    METHOD, "method_globalref", CODE, nothing        a global in the method's source was redefined
"""

from collections.abc import Iterable

from snoopcollapse.capture.blamed import Blamed
from snoopcollapse.capture.from_graph import complete
from snoopcollapse.capture.schema import Capture, Log
from snoopcollapse.capture.trace import NO_EDGE, CauseRef, EdgeRef, Hit, Trace
from snoopcollapse.text import listing, plural

INSERT = "jl_method_table_insert"
DISABLE = "jl_method_table_disable"
BINDING = "jl_maybe_log_binding_invalidation"
CACHE = "invalidate_mt_cache"
FAILED_EDGE = "insert_backedges_callee"
REJECTED = "verify_methods"
GLOBAL = "method_globalref"

_NONE: frozenset[CauseRef] = frozenset()


def parse(capture: Capture) -> Trace:
    reader = _LogReader(capture)
    for log in capture.logs:
        reader.read(log)
    complete(reader.trace, reader.blamed)
    return reader.finish()


class _LogReader:
    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.trace = Trace(capture)
        self.blamed = Blamed(capture)
        self.deleted_matches = {
            EdgeRef(row.kind, row.value): capture.lists[row.deleted] for row in capture.edges
        }
        self.globals = dict(capture.globals)
        # These are for code that is invalidated while it is loaded. The log has its dependents first, then their
        # edge, and then the cause.
        self.path: list[tuple[int, int]] = []
        self.direct: list[int] = []
        self.uncaused: list[tuple[EdgeRef, list[int]]] = []
        self.deletion: tuple[int, list[tuple[EdgeRef, list[int]]]] | None = None
        # These are for code that is rejected at load. The log gives its failed edges by index up to 1.11, and by
        # the code that owns them from 1.12 on.
        self.indexed: dict[int, tuple[EdgeRef, frozenset[CauseRef]]] = {}
        self.owned: dict[int, list[tuple[EdgeRef, frozenset[CauseRef]]]] = {}
        self.skipped = 0
        self.unknown_tags: dict[str, None] = {}

    def read(self, log: Log) -> None:
        kinds, values = log.kinds + "    ", log.values
        position = 0
        while position < len(values):
            if kinds.startswith("in", position):
                self._dependent(values[position], values[position + 1])
                position += 2
            elif width := self._record(kinds[position : position + 4], values[position : position + 4]):
                position += width
            else:
                self._skip(kinds[position], values[position])
                position += 1
        self._abandon()

    def _record(self, shape: str, values: list[int]) -> int:
        """Read the record that starts here and return its length, or 0 if no record starts here."""
        kind, row = shape[0], values[0]
        tag = self.capture.texts[values[1]] if shape[1] == "s" else None
        if kind == "i" and tag in (CACHE, BINDING):
            return 2
        if kind == "i" and tag in (INSERT, DISABLE):
            self._close_edge(EdgeRef(kind, row))
            return 2
        if kind == "m" and tag in (INSERT, DISABLE):
            self._method(row, deleted=tag == DISABLE)
            return 2
        if kind == "b" and tag == BINDING:
            self._close_edge(EdgeRef(kind, row))
            self._blame(self._take_edges(), CauseRef("binding", row))
            return 2
        if kind in "itb" and tag == FAILED_EDGE and shape[2] in "nc" and shape[3] in "lm0":
            self._failed_edge(EdgeRef(kind, row), shape[2], values[2], shape[3], values[3])
            return 4
        if kind in "ic" and tag == REJECTED and shape[2] in "nic0":
            self._rejected(kind, row, shape[2], values[2])
            return 3
        if shape == "msc0" and tag == GLOBAL:
            for binding in self.globals.get(row, ()):
                self._failed_edge(EdgeRef("b", binding), "c", values[2], "0", 0)
            return 4
        if kind == "t" and tag is None and self.direct:
            self._close_edge(EdgeRef(kind, row))
            return 1
        return int(kind == "s" and self.capture.texts[row] == BINDING)

    def _dependent(self, instance: int, depth: int) -> None:
        path = self.path
        while path and path[-1][0] >= depth:
            path.pop()
        if path:
            self.trace.callers.setdefault(path[-1][1], []).append(instance)
        else:
            self.direct.append(instance)
        path.append((depth, instance))
        self._lose(instance)

    def _lose(self, instance: int) -> None:
        self.trace.lost[instance] = int(self.capture.instances[instance].had_code)

    def _close_edge(self, edge: EdgeRef) -> None:
        if self.direct:
            self.uncaused.append((edge, self.direct))
        self.direct, self.path = [], []

    def _take_edges(self) -> list[tuple[EdgeRef, list[int]]]:
        self._close_edge(NO_EDGE)
        edges, self.uncaused = self.uncaused, []
        return edges

    def _blame(self, edges: Iterable[tuple[EdgeRef, list[int]]], cause: CauseRef | None) -> None:
        causes = frozenset([cause] if cause else [])
        self.trace.hits.extend(Hit(edge, causes, dependents) for edge, dependents in edges)

    def _method(self, method: int, deleted: bool) -> None:
        """Read the record of a method that was inserted or deleted.

        An overwrite is logged as a deletion and an insertion, so a deletion waits for the record after it.
        """
        edges = self._take_edges()
        if self.deletion and not deleted and self._replaces(method, self.deletion[0]):
            self.blamed.overwriters.add(method)
            edges, self.deletion = self.deletion[1] + edges, None
        self._settle_deletion()
        if deleted:
            self.deletion = (method, edges)
        elif edges:
            self._blame(edges, self.blamed.added(method))

    def _replaces(self, new: int, old: int) -> bool:
        methods = self.capture.methods
        removed = self.blamed.removed
        successor = removed.get(old)
        return methods[new].signature == methods[old].signature or (
            successor is not None and successor == removed.get(new, new)
        )

    def _settle_deletion(self) -> None:
        if self.deletion:
            self._blame(self.deletion[1], CauseRef("delete", self.deletion[0]))
        self.deletion = None

    def _abandon(self) -> None:
        """Give up on the edges that still wait for a cause. They get none, rather than the next record's."""
        self._settle_deletion()
        self._blame(self._take_edges(), None)

    def _failed_edge(self, edge: EdgeRef, key_kind: str, key: int, match_kind: str, match: int) -> None:
        if edge.kind == "b":
            # Julia logs sound bindings too, each with the methods of some earlier edge.
            if not self.capture.bindings[edge.row].redefined:
                return
            causes = frozenset([CauseRef("binding", edge.row)])
        else:
            causes = self._matches(match_kind, match) or self._deleted_callee(edge)
        if key_kind == "n":
            self.indexed[key] = (edge, causes)  # a later package's edge takes over the index
        else:
            self.owned.setdefault(key, []).append((edge, causes))

    def _matches(self, kind: str, row: int) -> frozenset[CauseRef]:
        return (
            self.blamed.all_added(row)
            if kind == "l"
            else frozenset([self.blamed.added(row)] if kind == "m" else [])
        )

    def _deleted_callee(self, edge: EdgeRef) -> frozenset[CauseRef]:
        """Return the deleted methods behind an edge.

        An edge that fails with no new match has lost one of its old ones.
        """
        method = self.capture.instances[edge.row].method if edge.kind == "i" else None
        if method is None or method not in self.blamed.removed:
            return frozenset(CauseRef("delete", deleted) for deleted in self.deleted_matches.get(edge, ()))
        return frozenset([self.blamed.gone(method)])

    def _rejected(self, kind: str, row: int, cause_kind: str, cause: int) -> None:
        codes = self.capture.codes
        instance = codes[row] if kind == "c" else row
        self._lose(instance)
        failed = self.owned.pop(row, []) if kind == "c" else []
        if cause_kind == "n" and cause in self.indexed:
            failed = [self.indexed[cause]]
        self.trace.hits.extend(Hit(edge, causes, [instance]) for edge, causes in failed)
        if cause_kind in "ic":
            callee = codes[cause] if cause_kind == "c" else cause
            if callee != instance:
                self.trace.callers.setdefault(callee, []).append(instance)

    def _skip(self, kind: str, row: int) -> None:
        self._abandon()
        self.skipped += 1
        if kind in "s?":
            self.unknown_tags[self.capture.texts[row][:60]] = None
        elif kind == "i" and self.capture.instances[row].had_code:
            self._lose(row)

    def finish(self) -> Trace:
        trace = self.trace
        # A callee that was dead before the recording is an edge whose cause the log cannot name.
        for callee in [callee for callee in trace.callers if callee not in trace.lost]:
            trace.hits.append(Hit(EdgeRef("i", callee), _NONE, trace.callers.pop(callee)))
        if self.skipped:
            tags = f" ({listing(list(self.unknown_tags))})" if self.unknown_tags else ""
            trace.warnings.append(
                f"Skipped {plural(self.skipped, 'log item')} that Julia {self.capture.run.julia} wrote in "
                f"an unknown form{tags}. Code that was invalidated there is listed with no known cause. Please report this."
            )
        return trace
