"""Read the trees that SnoopCompile 2 and 3 print, as people paste them.

The text names an edge's callers only by a count. Each count becomes one stand-in instance that counts as that
many. Two counts may cover the same callers, so the totals are upper bounds.
"""

import re
from collections import Counter
from dataclasses import dataclass

from snoopcollapse.capture import pasted
from snoopcollapse.capture.memory import require_memory
from snoopcollapse.capture.pasted import PastedLine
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
from snoopcollapse.text import listing, plural

_PASTE_TREES = (
    "Paste what `foreach(println, invalidation_trees(invalidations))` prints, or run `snoopcollapse analyze`."
)
_OTHER_FORMS = {
    "table": "the table of `report_invalidations`, which names no calls",
    "root": "the callers under one root, which name no cause",
    "log": "Julia's raw log, whose printed form says too little",
}
_PLACE = re.compile(r" (?:@ (\S{1,200}) |in (\S{1,200}) at )([^\n]{1,400}?):(\d{1,9})(?![\w./])")
_OF_A_TREE = re.compile(r"\d children|invalidated:|^(\w+: +)?\d+: |MethodInstance for|backedges")
_BYTES_A_LINE = 4000  # of memory, for each different line
_MODULE = re.compile(r" (?:@|in) ([\w.]+)")


def parse(text: str, name: str) -> Trace:
    reader, kinds = _TreeReader(), set[str]()
    for item in pasted.items(line[0] for line in re.finditer(r"[^\r\n]+", text)):
        reader.read(item)
        kinds.add(item.kind)
        require_memory(name, _BYTES_A_LINE * (reader.trees + len(reader.causes_of)))
    if not reader.trees and reader.announced != 0:
        if form := next((words for kind, words in _OTHER_FORMS.items() if kind in kinds), None):
            raise InputError(f"{name} holds {form}.", _PASTE_TREES)
        raise InputError(
            f"{name} is {'neither a capture nor trees from SnoopCompile' if text and not text.isspace() else 'empty'}.",
            "Give a file from `snoopcollapse analyze --save`, what `@time_imports` or `--trace-compile` printed, "
            "or text with lines such as `inserting f(x) @ Module file.jl:1 invalidated:`.",
        )
    return reader.finish()


@dataclass(frozen=True)
class _Entry:
    """One numbered line of a tree: an edge, perhaps a named dependent, and unnamed callers."""

    call: str
    dependent: str | None
    unnamed: int


class _TreeReader:
    def __init__(self) -> None:
        self.capture = Capture(FORMAT, VERSION, Run(julia="", engine="snoopcompile-text"), [], [], [], [])
        self.trace = Trace(self.capture, exact=False)
        self.packages: dict[str, int] = {}
        self.methods: dict[str, int] = {}
        self.types: dict[str, int] = {}
        self.named: dict[str, int] = {}
        self.parsed: dict[tuple[str, str], _Entry | None] = {}
        self.causes_of: dict[tuple[_Entry, int], set[CauseRef]] = {}
        self.causes: list[CauseRef] = []
        self.repeats: Counter[_Entry] = Counter()
        self.trees = self.cut = self.elisions = self.skipped = 0
        self.announced: int | None = None
        # These describe the tree that is being read: its last entry's section and number, and whether anything is
        # under its header.
        self.place, self.is_bare = ("", 0), False
        self.bare: set[CauseRef] = set()
        self.named_causes: set[CauseRef] = set()
        # A line that is not understood is reported if it has a tree's words or stands among trees. Until more of a
        # tree follows it is only `doubtful`, since a paste may begin and end with other text.
        self.strange, self.first_strange = 0, ""
        self.doubtful: list[str] = []
        self.is_among_trees = False

    def read(self, item: PastedLine) -> None:
        if item.kind == "entry":
            self._entry(item)
        elif item.kind == "section":
            self.is_bare &= not item.text or bool(item.word)
            self._enter(item.word)
        else:
            # Whatever follows may belong to a tree whose header is hidden.
            self._end_tree()
            self.elisions += item.kind == "elision"
            if item.kind == "header":
                self._header(item)
            elif item.kind == "length":
                self.announced = (self.announced or 0) + item.number
            elif item.kind == "other" and _OF_A_TREE.search(item.text):
                self._report(item.text[:200])
            elif item.kind in ("other", "root", "log"):
                self.doubtful.append(item.text[:200])
            elif item.kind == "end":  # what follows a prompt is another command's
                self.is_among_trees = False

    def _report_doubtful(self) -> None:
        for line in self.doubtful:
            self._report(line)
        self.doubtful = []

    def _report(self, line: str) -> None:
        self.strange, self.first_strange = self.strange + 1, self.first_strange or line

    def _end_tree(self) -> None:
        self.bare.update(self.causes if self.is_bare else ())
        self.causes, self.place, self.is_bare = [], ("", 0), False
        self.repeats.clear()

    def _header(self, item: PastedLine) -> None:
        subject = item.text.removesuffix("invalidated:").rstrip()
        if item.word == "Invalidating methods:":
            subjects, start = [], 0
            for place in _PLACE.finditer(subject):
                subjects.append(subject[start : place.end()].lstrip(", "))
                start = place.end()
            self.causes = [CauseRef("insert", self._method(text)) for text in subjects] or [
                self._binding(subject)
            ]
        elif item.word == "rebinding":
            self.causes = [self._binding(subject)]
        elif item.word != "unknown" and subject != "nothing":
            self.causes = [CauseRef("delete" if item.word == "deleting" else "insert", self._method(subject))]
        self.cut += not pasted.is_whole(item)
        if self.is_among_trees:
            self._report_doubtful()
        self.trees, self.is_bare, self.doubtful, self.is_among_trees = self.trees + 1, True, [], True
        self.named_causes.update(self.causes)

    def _enter(self, section: str) -> None:
        """Move on to a section of a tree.

        A tree has `mt_backedges` and then `backedges`, so any other order begins another tree.
        """
        if section and self.place[0] and (self.place[0], section) != ("mt_backedges", "backedges"):
            self._lose_header()
        self.place = (section, 0) if section else self.place

    def _lose_header(self) -> None:
        self.skipped += bool(self.causes)
        self._end_tree()

    def _entry(self, item: PastedLine) -> None:
        self._enter(item.word)
        section = self.place[0]
        if item.number <= self.place[1]:
            self._lose_header()
        self.skipped += bool(self.causes) and item.number > self.place[1] + 1
        self._report_doubtful()
        self.place, self.is_bare = (section, item.number), False
        if (key := (item.text, section)) not in self.parsed:
            self.parsed[key] = _parse_entry(*key)
        self.cut += not pasted.COUNT.search(item.text)
        if entry := self.parsed[key]:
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
        # Julia 1.12 prints a binding as its fields, of which the first is its name.
        inner = re.match(r"(?:Core\.)?Binding\(:\((.{1,400}?)\),", text)
        module, _, name = (inner[1] if inner else text.partition(" ")[0]).rpartition(".")
        # The next two are its value and its partitions. With neither, the name was only looked up, and never defined.
        is_undefined = bool(inner and text[inner.end() :].startswith(" #undef, #undef,"))
        row = BindingRow(
            "" if is_undefined else name, module or "?", self._package(module or "?"), not is_undefined
        )
        if is_undefined and row in self.capture.bindings:
            return CauseRef("binding", self.capture.bindings.index(row))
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
        self._end_tree()
        trace = self.trace
        trace.hits = [self._hit(entry, causes) for (entry, _), causes in self.causes_of.items()]
        trace.warnings.append(
            "SnoopCompile's text does not name callers, so every count is an upper bound. "
            "For exact counts and call sites, run `snoopcollapse analyze`."
        )
        costly = set[CauseRef]().union(*self.causes_of.values())
        trace.bare_causes = frozenset(self.bare - costly)
        if free := sorted(self.named_causes - costly - self.bare):
            rows = (
                self.capture.bindings[c.row].name
                if c.kind == "binding"
                else self.capture.methods[c.row].signature
                for c in free
            )
            trace.warnings.append(
                f"Left out, as they invalidated no caller: {listing([text[:60] for text in rows])}."
            )
        if self.strange:
            trace.warnings.append(
                f"{plural(self.strange, 'line')} could not be read, such as: {self.first_strange.strip()} "
                "· Counts after such a line, up to the next tree, have no known cause."
            )
        hidden = (self.announced or 0) - self.trees
        gaps = [
            f"{plural(hidden, 'tree')} not shown" if hidden > 0 else "",
            "lines hidden behind ⋮" if self.elisions and hidden <= 0 else "",
            f"{plural(self.cut, 'line')} cut off" if self.cut else "",
            f"lines missing in {plural(self.skipped, 'place')}" if self.skipped else "",
            f"{plural(len(self.bare), 'tree')} cut off after the first line" if self.bare else "",
        ]
        if any(gaps):
            trace.warnings.append(
                f"The text is incomplete ({', '.join(filter(None, gaps))}): the counts cover only what it "
                "shows. Print all of it with `foreach(println, trees)`."
            )
        return trace


def _parse_entry(text: str, section: str) -> _Entry | None:
    children = pasted.COUNT.search(text)
    count = int(children[1] or children[2]) if children else 0
    text = text[: children.start()] if children else text.rstrip(" ,;…⋯")
    if text.startswith("MethodInstance for "):  # from `precompile_blockers`: a caller, or a superseded callee
        instance = text.removeprefix("MethodInstance for ")
        if section == "mt_backedges":
            return _Entry("", instance, count)
        return _Entry(instance, None, count or 1) if count or not children else None
    if text.startswith("superseding "):
        method, callee = _around(text.removeprefix("superseding "), "with")
        # The superseded callee keeps its code: only its children are invalidated.
        if children and not count:
            return None
        return _Entry(callee or _before_place(method), None, count or 1)
    signature, dependent = _around(text.removeprefix("signature "), "triggered")
    return _Entry(_as_call(_before_place(signature)), dependent or None, count if dependent else 1)


def _around(text: str, word: str) -> tuple[str, str]:
    """Split a line at a word and the "MethodInstance for" after it.

    A line that was wrapped at a space may have lost that space.
    """
    found = re.search(rf" ?{word} ?MethodInstance ?for ?", text)
    return (text[: found.start()], text[found.end() :]) if found else (text, "")


def _before_place(text: str) -> str:
    place = _PLACE.search(text)
    return text[: place.start()] if place else text


def _function(signature: str) -> str:
    name = re.match(r"\(?[^({]*", signature.removeprefix("(::Type{"))
    return (name[0].strip("(:})") if name else "") or signature[:40]


def _as_call(signature: str) -> str:
    """Rewrite `Tuple{typeof(f), Int}` as `f(::Int)`."""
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
