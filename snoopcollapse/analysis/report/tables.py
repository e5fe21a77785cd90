"""Build the report's tables, sorted so that the order of Julia's log leaves no mark on them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from snoopcollapse.analysis.model import (
    Cause,
    Edge,
    EdgeKind,
    Instance,
    Method,
    Package,
    Place,
    Reason,
    Site,
    Standing,
)
from snoopcollapse.analysis.names import function_label, method_name, shorten_types
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.remedies.kinds import WeakCall
from snoopcollapse.capture import schema
from snoopcollapse.capture.trace import CauseRef, EdgeRef, Trace

_EDGE_KINDS: dict[str, EdgeKind] = {"i": "instance", "t": "signature", "b": "binding", "": "unknown"}


class Tables:
    """Translates the capture's rows to the report's."""

    def __init__(self, trace: Trace, kept: set[int], causes: Iterable[CauseRef]) -> None:
        self.capture = capture = trace.capture
        self.exact = trace.exact
        self.packages = {
            row.name: Package(
                row.name, row.kind, row.version, row.uuid, row.studied, row.developed, row.folder
            )
            for row in capture.packages
        }
        self.bare = {row.name for row in capture.packages if row.bare}
        self._names = [row.name for row in capture.packages]
        self._concrete = {EdgeRef(row.kind, row.value) for row in capture.edges if row.concrete}
        self.sites = {(EdgeRef(row.kind, row.value), row.dependent): row.sites for row in capture.searches}

        self._callers, self._building = trace.callers, set(capture.building)
        self._meets_only = {row.method: row.at for row in capture.overlaps}
        self._verdicts = {method: row for row in capture.verdicts for method in row.methods}
        self._fallbacks = {
            method: fallback_row
            for row in capture.verdicts
            for method, fallback_row in zip(row.methods, row.takers, strict=False)
        }
        self._unjudged = set(capture.unjudged)
        self._definitions = {row.method: row for row in capture.definitions}

        self.causes, self.cause_index = self._sorted_causes(causes)
        listed = kept | {node.instance for node in capture.graph.pieces} if capture.graph else kept
        self._methods = self._methods_of(listed)
        by_source = sorted(self._methods, key=lambda row: (*_source_order(self._methods[row]), row))
        self.methods = tuple(self._methods[row] for row in by_source)
        self._method_index: dict[int | None, int] = {row: index for index, row in enumerate(by_source)}

        rows = capture.instances
        order = sorted(
            listed, key=lambda i: (self._method_index.get(rows[i].method, -1), rows[i].signature, i)
        )
        self.instance_index = {row: position for position, row in enumerate(order)}
        self.instances = tuple(self._instances(trace, order, kept))

    def _sorted_causes(self, causes: Iterable[CauseRef]) -> tuple[tuple[Cause, ...], dict[CauseRef, int]]:
        described = {ref: self._cause(ref) for ref in causes}
        ordered = sorted(described, key=lambda ref: (*_source_order(described[ref]), ref))
        return tuple(described[ref] for ref in ordered), {ref: index for index, ref in enumerate(ordered)}

    def _methods_of(self, instances: set[int]) -> dict[int, Method]:
        """Return the methods of these instances, by their rows.

        A closure with no line gets that of the method around it.
        """
        methods: dict[int, Method] = {}
        for instance in instances:
            if (row := self.capture.instances[instance].method) is None:
                continue
            if row not in methods:
                methods[row] = self._method(row)
            if methods[row].line <= 0 and (outer := self._enclosing(instance, methods[row])):
                methods[row] = replace(methods[row], file=outer.file, line=outer.line)
        return methods

    def _instances(self, trace: Trace, order: list[int], kept: set[int]) -> Iterator[Instance]:
        """Yield the report's instances. Only those in `kept` are in the groups' trees, so only they have callers."""
        capture = self.capture
        seconds, load_seconds = _workload_costs(capture.workload), dict[int, float]()
        for instance, spent in capture.load_costs:
            load_seconds[instance] = load_seconds.get(instance, 0) + spent
        healers = {instance: self._names[package] for instance, package in capture.healed}
        for number in order:
            row, invalidated = capture.instances[number], trace.lost.get(number, 0)
            callers = trace.callers.get(number, ()) if number in kept else ()
            yield Instance(
                self._method_index.get(row.method),
                row.signature,
                invalidated,
                None if row.compiled_by is None else self._names[row.compiled_by],
                tuple(sorted({self.instance_index[c] for c in callers if c in kept and c != number})),
                seconds.get(number) if invalidated else None,
                healers.get(number) if invalidated else None,
                row.abstract,
                load_seconds.get(number, 0) if invalidated else 0,
            )

    def _described(self, index: int) -> tuple[str, str, str, str, int, str]:
        row = self.capture.methods[index]
        return (
            method_name(row.name, row.signature),
            row.module,
            self._names[row.package],
            row.file,
            row.line,
            row.signature,
        )

    def _method(self, index: int) -> Method:
        method = Method(
            *self._described(index), index in self._building, self.capture.methods[index].arguments
        )
        # Julia defines Main's `include` itself, and older captures took its compiler for a part of Main.
        is_julias = method.package == "Main" and (
            method.file == "@Base/sysimg.jl" or method.module.partition(".")[0] in ("Base", "Compiler")
        )
        return replace(method, package="Base") if is_julias and "Base" in self.packages else method

    def call_lines(self) -> tuple[schema.CallLines, ...]:
        """Return the lines of the calls between the report's methods."""
        index = self._method_index
        rows = (row for row in self.capture.call_lines if row.caller in index and row.callee in index)
        renumbered = (replace(row, caller=index[row.caller], callee=index[row.callee]) for row in rows)
        return tuple(sorted(renumbered, key=lambda row: (row.caller, row.callee)))

    def _cause(self, ref: CauseRef) -> Cause:
        if ref.kind == "binding":
            binding = self.capture.bindings[ref.row]
            package, name = self._names[binding.package], f"{binding.module}.{binding.name}".removesuffix(".")
            return Cause(ref.kind, binding.name, binding.module, package, "", 0, name, False)
        row = self.capture.methods[ref.row]
        written = self._definitions.get(ref.row) or schema.Definition(ref.row, None, None)
        return Cause(
            ref.kind,
            *self._described(ref.row),
            row.piracy and ref.kind != "delete",
            written.source,
            written.range,
            self._standing(ref.row, written.standing),
            self._meets_only.get(ref.row),
            (row.removed or 0) if ref.kind == "delete" else row.world,
            row.owners,
            written.name_source,
            row.arguments,
        )

    def _standing(self, method: int, found: schema.StandingRow | None) -> Standing | None:
        judged, is_unjudged = self._verdicts.get(method), method in self._unjudged
        if found is None and judged is None and not is_unjudged:
            return None
        found = found or schema.StandingRow("optional", "", None)
        fallback_row = None if judged is None or judged.proven else self._fallbacks.get(method)
        fallback = found.fallback if fallback_row is None else fallback_row
        findings = Standing(found.use, found.detail, None if fallback is None else self._method(fallback))
        if judged is None:
            return replace(findings, is_unjudged=is_unjudged)
        return replace(
            findings,
            verdict=judged.verdict,
            evidence=shorten_types(judged.evidence, 180),
            proven=judged.proven,
            calls=judged.calls,
            derived_through=judged.derived_through,
            contradicts=judged.contradicts,
            catch_all=None if judged.catch_all is None else self._method(judged.catch_all),
            narrowed=(judged.narrowed.argument, judged.narrowed.type) if judged.narrowed else None,
        )

    def site(self, dependent: int, row: schema.SiteRow) -> Site:
        reasons = self._reason(row.reason), self._reason(row.origin)
        return Site(
            self.instance_index[dependent],
            self._place(row.at),
            row.argument,
            row.inferred,
            *reasons,
            row.call,
            row.methods,
            row.narrowed,
        )

    def edge(self, ref: EdgeRef, rows: list[int]) -> Edge:
        rows = sorted(rows, key=self.instance_index.__getitem__)
        dependents = tuple(self.instance_index[row] for row in rows)
        sites = tuple(self.site(row, site) for row in rows for site in self.sites.get((ref, row), ()))
        concrete = ref in self._concrete or ref.kind == "b"
        return Edge(_EDGE_KINDS[ref.kind], self.call(ref), concrete, dependents, sites)

    def call(self, ref: EdgeRef) -> str:
        if ref.kind == "i":
            return self.capture.instances[ref.row].signature
        if ref.kind == "b":
            return self._cause(CauseRef("binding", ref.row)).signature
        return self.capture.types[ref.row] if ref.kind == "t" else ""

    def _place(self, line: schema.LineRow) -> Place:
        index = self.capture.instances[line.instance].method
        method = None if index is None else self._methods.get(index) or self._method(index)
        package, function = (
            (method.package, function_label(method.name)) if method else ("Main", "top-level scope")
        )
        if line.within is not None:
            # A declaration belongs to the package whose file has it, whichever package's method reads the value.
            owner, _, file = (
                line.file[1:].partition("/") if line.file.startswith("@") else (package, "", line.file)
            )
            return Place(owner, line.within, file, line.line, line.source, line.range)
        if line.line <= 0 and method and method.line > 0:
            return Place(package, function, method.file, method.line, None)
        return Place(package, function, line.file, line.line, line.source, line.range)

    def _enclosing(self, instance: int, closure: Method) -> Method | None:
        """Return the method in which a closure is written, by looking among its callers.

        Julia keeps no line for some closures.
        """
        label, order, seen = function_label(closure.name), [instance], {instance}
        for current in order:
            index = self.capture.instances[current].method
            outer = closure if index is None else self._method(index)
            # Up to Julia 1.11 a closure's name does not say whose it is, and Base's callers are mostly iterators.
            is_named = label == f"closure in {function_label(outer.name)}" or (
                label == "closure" and closure.package != "Base"
            )
            if outer.line > 0 and outer.module == closure.module and is_named:
                return outer
            fresh = [caller for caller in self._callers.get(current, ()) if caller not in seen]
            seen.update(fresh)
            order += fresh if len(order) < 2000 else ()
        return None

    def _reason(self, reason: schema.ReasonRow | None) -> Reason | None:
        if reason is None:
            return None
        at = self._place(reason.at) if reason.at else None
        is_declaration = bool(reason.at and reason.at.within is not None)
        advice = _advice(reason.kind, reason.subject, reason.type, is_declaration)
        return Reason(reason.kind, reason.subject, reason.type, at, advice, is_declaration)


@lru_cache(maxsize=4096)
def _advice(kind: schema.ReasonKind, subject: str, type_: str, is_declaration: bool) -> str:
    return remedies.advice(WeakCall(reason=Reason(kind, subject, type_, None, "", is_declaration)))


def _workload_costs(workload: schema.WorkloadRow | None) -> dict[int, float]:
    """Return the seconds that the workload spent on compiling each instance again.

    Julia's times for single instances overlap, so they are scaled to add up to the workload's total.
    """
    if workload is None:
        return {}
    total = sum(seconds for _, seconds in workload.costs)
    scale = workload.compile_seconds / total if total > workload.compile_seconds > 0 else 1
    return {instance: seconds * scale for instance, seconds in workload.costs}


def _source_order(item: Cause | Method) -> tuple[str, str, int, str]:
    return item.package, item.file, item.line, item.signature
