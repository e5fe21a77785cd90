"""Reading the trees that SnoopCompile 2 and 3 print, as people paste them.

The text names an edge's callers only by a count. Each count becomes one stand-in instance that
weighs that many, and since two counts may cover the same callers, totals are upper bounds.
"""

import io
import re
from collections import Counter
from dataclasses import dataclass

from snoopcollapse.capture.schema import (
    FORMAT,
    VERSION,
    BindingRow,
    Capture,
    InstanceRow,
    MethodRow,
    PackageRow,
    Run,
)
from snoopcollapse.capture.trace import NO_EDGE, CauseRef, EdgeRef, Hit, Trace
from snoopcollapse.errors import InputError
from snoopcollapse.text import plural, without_colour

_LONGEST_LINE = 2**26
# `print(trees)` and `@show` put the vector's type before the first tree and a comma before the others.
_HEADER = re.compile(
    r"(?:[\w. =]{0,100}Invalidations\[|;?, )?(inserting|deleting|rebinding|Invalidating methods:) (.*)"
)
_ENTRY = re.compile(r"(?<!\d)\d{1,9}: +(?=superseding |signature )")
_SECTION = re.compile(r"(?:mt_backedges|backedges|mt_disable):|\d{1,9} mt_cache|\+\d{1,9} more")
_LENGTH = re.compile(r"(\d{1,9})-element (?:Vector|Array)\{")
_CHILDREN = re.compile(r" \((\d{1,9}) children\)")
_PLACE = re.compile(r" (?:@ (\S{1,200}) |in (\S{1,200}) at )([^\n]{1,400}?):(\d{1,9})(?![\w./])")
_MODULE = re.compile(r" (?:@|in) ([\w.]+)")
_MARGIN = " \t\r\n>`\ufeff"  # indentation, and Markdown's quotes and code marks


def parse(content: bytes, name: str) -> Trace:
    reader = _Reader()
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors="replace")
    while line := lines.readline(_LONGEST_LINE):
        reader.line(line)
    if not reader.trees and reader.announced != 0:
        raise InputError(
            f"{name} is {'neither a capture nor trees from SnoopCompile' if content.strip() else 'empty'}.",
            "Give a file from `snoopcollapse analyze --save`, or text with lines such as "
            "`inserting f(x) @ Module file.jl:1 invalidated:`.",
        )
    return reader.finish()


@dataclass(frozen=True)
class _Entry:
    """One numbered line of a tree: an edge, perhaps a named dependent, and unnamed callers."""

    call: str
    dependent: str | None
    unnamed: int


class _Reader:
    def __init__(self) -> None:
        self.capture = Capture(FORMAT, VERSION, Run(julia="", engine="snoopcompile-text"), [], [], [], [])
        self.trace = Trace(self.capture, exact=False)
        self.packages: dict[str, int] = {}
        self.methods: dict[str, int] = {}
        self.types: dict[str, int] = {}
        self.named: dict[str, int] = {}
        self.parsed: dict[str, _Entry | None] = {}
        self.causes_of: dict[tuple[_Entry, int], set[CauseRef]] = {}
        self.causes: list[CauseRef] = []
        self.repeats: Counter[_Entry] = Counter()
        self.trees = self.cut = self.elisions = 0
        self.announced: int | None = None

    def line(self, line: str) -> None:
        line = (without_colour(line) if "\x1b" in line else line).replace("\xa0", " ").strip(_MARGIN)
        if header := _HEADER.match(line.removeprefix("julia> ")):
            self._header(header[1], header[2])
        elif len(entries := _ENTRY.split(line)) > 1:
            for text in entries[1:]:
                self._entry(text)
        elif line.startswith(("⋮", "…")):
            self.elisions += 1
            self.causes = []  # what follows may belong to a tree whose header is hidden
        elif length := _LENGTH.match(line):
            self.announced = (self.announced or 0) + int(length[1])
        elif line.endswith("MethodInvalidations[]"):
            self.announced = self.announced or 0
        elif line.startswith("julia>"):
            self.causes = []
        elif re.match(r"\d{1,9}: ", _SECTION.sub("", line, 1).lstrip()):
            self.cut += 1

    def _header(self, verb: str, rest: str) -> None:
        subject, complete, tail = rest.partition(" invalidated:")
        if verb == "Invalidating methods:":
            subjects, start = [], 0
            for place in _PLACE.finditer(subject):
                subjects.append(subject[start : place.end()].lstrip(", "))
                start = place.end()
            self.causes = [CauseRef("insert", self._method(text)) for text in subjects] or [
                self._binding(subject)
            ]
        elif verb == "rebinding" and complete:
            self.causes = [self._binding(subject)]
        elif complete or re.match(r"\S*\(", subject):
            self.cut += not complete
            self.causes = [CauseRef("delete" if verb == "deleting" else "insert", self._method(subject))]
        else:
            return  # a sentence that starts with the same word
        self.trees += 1
        self.repeats.clear()
        for text in _ENTRY.split(tail)[1:]:
            self._entry(text)

    def _entry(self, text: str) -> None:
        if text not in self.parsed:
            self.parsed[text] = _parse_entry(text)
        entry = self.parsed[text]
        self.cut += "children)" not in text and " blocked " not in text
        if entry:
            # Lines that read the same within one tree are different callers.
            self.repeats[entry] += 1
            self.causes_of.setdefault((entry, self.repeats[entry]), set()).update(self.causes)

    def _package(self, module: str) -> int:
        name = module.partition(".")[0]
        if name not in self.packages:
            self.packages[name] = len(self.capture.packages)
            self.capture.packages.append(PackageRow(name, "base" if name in ("Base", "Core") else "package"))
        return self.packages[name]

    def _method(self, text: str) -> int:
        if text not in self.methods:
            self.methods[text] = len(self.capture.methods)
            if place := _PLACE.search(text):
                signature, module, file, line = (
                    text[: place.start()],
                    place[1] or place[2],
                    place[3],
                    int(place[4]),
                )
            else:
                cut = _MODULE.search(text)
                signature, module, file, line = (
                    text[: cut.start()] if cut else text,
                    cut[1] if cut else "?",
                    "",
                    0,
                )
            file = file.replace("\\", "/")
            inside = max(file.rfind("/src/"), file.rfind("/ext/"))
            row = MethodRow(
                _function(signature), module, self._package(module), file[inside + 1 :], line, signature
            )
            self.capture.methods.append(row)
        return self.methods[text]

    def _binding(self, text: str) -> CauseRef:
        module, _, name = text.partition(" ")[0].rpartition(".")
        row = BindingRow(name, module or "?", self._package(module or "?"), True)
        self.capture.bindings.append(row)
        return CauseRef("binding", len(self.capture.bindings) - 1)

    def _instance(self, signature: str, weight: int) -> int:
        self.capture.instances.append(InstanceRow(None, signature))
        self.trace.lost[len(self.capture.instances) - 1] = weight
        return len(self.capture.instances) - 1

    def _hit(self, entry: _Entry, causes: set[CauseRef]) -> Hit:
        if entry.call not in self.types:
            self.types[entry.call] = len(self.capture.types)
            self.capture.types.append(entry.call)
        dependents = [self._instance("unnamed callers", entry.unnamed)] if entry.unnamed else []
        if entry.dependent is not None:
            if entry.dependent not in self.named:
                self.named[entry.dependent] = self._instance(entry.dependent, 1)
            self.trace.callers.setdefault(self.named[entry.dependent], []).extend(dependents)
            dependents = [self.named[entry.dependent]]
        edge = EdgeRef("t", self.types[entry.call]) if entry.call else NO_EDGE
        return Hit(edge, frozenset(causes), dependents)

    def finish(self) -> Trace:
        trace = self.trace
        trace.hits = [self._hit(entry, causes) for (entry, _), causes in self.causes_of.items()]
        trace.warnings.append(
            "SnoopCompile's text does not name callers, so every lost count is an upper bound. "
            "For exact counts and call sites, run `snoopcollapse analyze`."
        )
        hidden = (self.announced or 0) - self.trees
        gaps = [
            f"{plural(hidden, 'tree')} not shown" if hidden > 0 else "",
            "lines hidden behind ⋮" if self.elisions and hidden <= 0 else "",
            f"{plural(self.cut, 'line')} cut off" if self.cut else "",
        ]
        if any(gaps):
            trace.warnings.append(
                f"The text is incomplete ({', '.join(filter(None, gaps))}): the counts cover only what it "
                "shows. Print all of it with `foreach(println, trees)`."
            )
        return trace


def _parse_entry(text: str) -> _Entry | None:
    children = _CHILDREN.search(text)
    count = int(children[1]) if children else 0
    text = text[: children.start()] if children else text.rstrip(" ,;…⋯")
    if text.startswith("superseding "):
        method, _, callee = text.removeprefix("superseding ").partition(" with MethodInstance for ")
        # The superseded callee keeps its code: only its children are lost.
        if children and not count:
            return None
        return _Entry(callee or _before_place(method), None, count or 1)
    signature, _, dependent = text.removeprefix("signature ").partition(" triggered MethodInstance for ")
    return _Entry(_as_call(_before_place(signature)), dependent or None, count if dependent else 1)


def _before_place(text: str) -> str:
    place = _PLACE.search(text)
    return text[: place.start()] if place else text


def _function(signature: str) -> str:
    name = re.match(r"\(?[^({]*", signature.removeprefix("(::Type{"))
    return (name[0].strip("(:})") if name else "") or signature[:40]


def _as_call(signature: str) -> str:
    """`Tuple{typeof(f), Int}` as `f(::Int)`."""
    if not (signature.startswith("Tuple{") and signature.endswith("}")):
        return signature
    items, depth, start = [], 0, len("Tuple{")
    for mark in re.finditer(r"[{}(),]", signature):
        depth += (mark[0] in "{(") - (mark[0] in "})")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            items.append(signature[start : mark.start()].strip())
            start = mark.end()
        if depth == 0:
            break
    if not items:
        return signature
    named = re.fullmatch(r"typeof\((.*)\)|Type\{(.*)\}", items[0])
    callee = (named[1] or named[2] or "") if named else f"(::{items[0]})"
    return f"{callee}({', '.join('::' + item for item in items[1:])}){signature[start:]}"
