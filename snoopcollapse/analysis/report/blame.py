"""Describe a group: its causes in one line, the packages that it hits, and whose fix it is."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence

from snoopcollapse.analysis.model import (
    BlameKind,
    Cause,
    Edge,
    GeneratedMethods,
    Instance,
    Method,
    Package,
    Victim,
)
from snoopcollapse.analysis.names import function_label, shorten
from snoopcollapse.text import commonest, listing, unnumbered

# If one source line has this many methods, a loop or a macro wrote them.
_MANY_FROM_A_LINE = 10
_VERBS = {"insert": "add", "overwrite": "overwrite", "delete": "delete", "binding": "redefine"}


def _are_undefined(causes: Sequence[Cause]) -> bool:
    return bool(causes) and all(cause.kind == "binding" and not cause.name for cause in causes)


def title(causes: Sequence[Cause], packages: list[str] | None = None) -> str:
    if not causes:
        return "No known cause: Julia's log names none"
    if _are_undefined(causes):
        return (
            f"Julia looks up undefined names in {listing(commonest([cause.module for cause in causes]), 2)}"
        )
    packages = packages or commonest([cause.package for cause in causes])
    kinds = {cause.kind for cause in causes}
    verb = (_VERBS[causes[0].kind] if len(kinds) == 1 else "change") + ("s" if len(packages) == 1 else "")
    functions = listing([function_label(name) for name in commonest([cause.name for cause in causes])])
    if kinds == {"binding"}:
        what = functions
    elif len(causes) == 1:
        short = shorten(causes[0].signature, 48)
        what = f"a method of {functions}" if short.endswith(("…)", "…")) else short
    else:
        what = f"{len(causes):,} methods of {functions}"
    return f"{listing(packages, 2, 'other')} {verb} {what}"


def whose(causes: Sequence[Cause], edges: Sequence[Edge], is_exact: bool) -> BlameKind:
    """Return what is to blame for a group.

    Piracy is to blame only where no ordinary method would have invalidated the same calls. Printed trees do not
    show that.
    """
    if _are_undefined(causes):
        return "undefined"
    if not (causes and is_exact):
        return "unknown"
    kinds = {cause.kind for cause in causes}
    if "overwrite" in kinds:
        return "overwrite"
    if kinds != {"insert"}:
        return "redefinition"
    concrete = all(edge.concrete for edge in edges)
    if (any if concrete else all)(cause.piracy for cause in causes):
        return "piracy"
    return "late_method" if concrete else "inference"


def generated_methods(causes: Sequence[Cause]) -> GeneratedMethods | None:
    counts = Counter((cause.package, cause.file, cause.line) for cause in causes if cause.file)
    busy = sorted(
        (place for place in counts if counts[place] >= _MANY_FROM_A_LINE),
        key=lambda place: (-counts[place], place),
    )
    if not busy:
        return None
    package, file, line = busy[0]
    same = [place for place in busy if place[0] == package]
    return GeneratedMethods(package, sum(counts[place] for place in same), len(same), file, line)


def victims(
    dependents: Sequence[Instance], methods: Sequence[Method], packages: Mapping[str, Package]
) -> tuple[Victim, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    for instance in dependents:
        if instance.method is not None:
            package = methods[instance.method].package
            counts[package, instance.compiled_by if instance.compiled_by not in (None, package) else ""] += 1
    return tuple(
        Victim(package, packages[package].kind, compiler or None, counts[package, compiler])
        for package, compiler in sorted(counts, key=lambda key: (-counts[key], key))
    )


def identity(causes: Sequence[Cause], edges: Sequence[Edge]) -> str:
    """Return a group's id.

    It stays the same when lines move, closures are renumbered or a loop generates more methods.
    """
    functions = {f"{cause.kind} {cause.package} {cause.name}" for cause in causes}
    parts = {unnumbered(part) for part in functions | {edge.call for edge in edges}}
    return hashlib.sha256("\n".join(sorted(parts)).encode(errors="replace")).hexdigest()[:10]
