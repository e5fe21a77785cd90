"""Write Julia's names and signatures as a package's author would."""

import re
from functools import lru_cache

from snoopcollapse.analysis.model import Cause, Method, Place
from snoopcollapse.capture.schema import SourceLine

_QUALIFIER = re.compile(r"(?<![\w!.#\"])(?:[^\W\d][\w!]*\.(?!\.))+")
_VAR = re.compile(r'var"([^"]*)"')
_CLOSURE = re.compile(r"#+[\w!]+(?:#+[\w!]+)+")
_BRACE = re.compile(r"([{}])")


@lru_cache(maxsize=4096)
def function_label(name: str) -> str:
    """Return a readable name for a function that Julia named itself.

    `#plot#12` is the body of `plot`, which has keywords. `#12` and `#plot##0` are closures.
    """
    if not name.startswith("#"):
        return name
    if closure := re.fullmatch(r"#+([^#]+)##\d+(?:#.*)?", name):
        return f"closure in {closure[1]}" if not closure[1].isdigit() else "closure"
    if re.fullmatch(r"#+s\d+#\d+", name):
        return "generator"
    body = re.fullmatch(r"#([^#]+)#\d+", name)
    return body[1] if body and not body[1].isdigit() else "closure"


def method_name(name: str, signature: str) -> str:
    """Return a method's name.

    Julia names the body of a constructor with keywords `_`, and this returns `#Type#0` for that.
    """
    built = re.search(r"::Type\{(?:<:)?(?:\w+\.)*(\w+)", signature) if name == "_" else None
    return f"#{built[1]}#0" if built else name


def plain(text: str) -> str:
    """Replace the names that the compiler gives to closures with the word "closure"."""
    return _CLOSURE.sub("closure", text)


def unqualified(signature: str) -> str:
    return _VAR.sub(r"\1", _QUALIFIER.sub("", signature))


@lru_cache(maxsize=4096)
def called_function(call: str) -> str:
    """Return the name of the function in a call's text. For a binding's name, return that name."""
    call = unqualified(call[: 4000 if call.startswith("Core.kwcall(") else 300])
    if keywords := re.match(r"kwcall\(.*?::typeof\(([^()]+)\)", call):
        return keywords[1]
    name = re.match(r"\(::([^{)]+)|\(?([^({ ]+)", call)
    return (name[1] or name[2]) if name else call


def shorten(signature: str, width: int) -> str:
    """Drop module names, then `where` clauses, then the innermost type parameters, until it fits."""
    text = unqualified(signature)
    if len(text) <= width:
        return text
    if len(text) > 8000:  # only pasted text can be so long, and the loop below is quadratic
        return text[: max(width - 1, 0)] + "…"
    parts = _BRACE.split(text)
    for depth in (3, 2, 1, 0):
        text = re.sub(r" where (?:\{…\}|[^,(){}]+(?:\{[^{}]*…\})?)", "", _to_depth(parts, depth))
        if len(text) <= width:
            return text
    text = text.replace("{…}", "")
    while len(text) > width and (last := re.search(r"(?<=[(,]) ?::[^,:]*(?:\)|, …\))$", text)):
        text = text[: last.start()] + (" …)" if text[last.start() - 1] == "," else "…)")
    return text if len(text) <= width else text[: max(width - 1, 0)] + "…"


@lru_cache(maxsize=1024)
def shorten_types(sentence: str, width: int) -> str:
    """Fit a sentence to a width, by dropping the modules and the innermost parameters of the types in it."""
    text = unqualified(sentence.removesuffix(".")) + "."
    parts = _BRACE.split(text[:8000])
    tries = (_told_apart(found) for found in (text, *(_to_depth(parts, depth) for depth in (2, 1, 0))))
    return next((found for found in tries if len(found) <= width), text[: width - 1] + "…")


def _told_apart(sentence: str) -> str:
    """Reword a sentence that ends in "X, and not X.", as one does whose two types differ only in what was dropped."""
    start, _, present = sentence.removesuffix(".").rpartition(", and not ")
    return f"{start}, and not the {present} that it is now." if start.endswith(f" {present}") else sentence


def _to_depth(parts: list[str], deepest: int) -> str:
    """Join text that was split at its braces, with `{…}` for what lies deeper or follows a `where`."""
    kept: list[str] = []
    depth, hidden_from = 0, None
    for at, part in enumerate(parts):
        depth -= part == "}"
        if hidden_from is None:
            hide = part == "{" and (depth >= deepest or kept[-1].endswith(" where "))
            # The word Union alone says nothing, so a union keeps its first member.
            first = parts[at + 1].partition(",")[0] if hide and kept[-1].endswith("Union") else ""
            kept.append(part if not hide else f"{{{first}, …}}" if first else "{…}")
            hidden_from = depth if hide else None
        elif part == "}" and depth == hidden_from:
            hidden_from = None
        depth += part == "{"
    return "".join(kept)


def definition_place(item: Method | Cause) -> Place:
    written = (item.source, item.range) if isinstance(item, Cause) else (None, None)
    return Place(item.package, function_label(item.name), item.file, item.line, *written)


def place_to_edit(cause: Cause) -> Place:
    """Return the line at which to delete a method.

    For a generated method, that is the line which gives it its name.
    """
    if (listed := cause.name_source) is None:
        return definition_place(cause)
    return Place(
        cause.package, function_label(cause.name), cause.file, listed.line, listed.source, listed.range
    )


def place_text(package: str, file: str, line: int) -> str:
    """Write a place as `Package/src/file.jl:12`."""
    if not file:
        return package
    if line <= 0:
        return f"{package} (no source line)"
    path = file[1:] if file.startswith("@") else file if package == "Main" else f"{package}/{file}"
    return f"{path.replace('Base/../', '')}:{line}"


def source_place(line: SourceLine, function: str = "") -> Place:
    return Place(line.package, function, line.file, line.line, line.source, None)
