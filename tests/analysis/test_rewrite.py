"""The rewriter, on the trees of each Julia's own parser. «…» marks the expression to edit."""

import msgspec
import pytest
from support import ROOT, run_julia

from snoopcollapse.analysis.model import Cause, Place, Site
from snoopcollapse.analysis.plan import remedies
from snoopcollapse.analysis.plan.remedies.invokelatest import _cut_loose
from snoopcollapse.analysis.plan.remedies.let import _rebound
from snoopcollapse.analysis.rewrite.asserting import asserted
from snoopcollapse.analysis.rewrite.deleting import deletion
from snoopcollapse.analysis.rewrite.source import CallTarget, Code, MethodTarget
from snoopcollapse.analysis.rewrite.splices import edited
from snoopcollapse.capture.facts import CallFacts, Facts, Syntax
from snoopcollapse.capture.schema import Range


def delete(code, node):
    cause = Cause("insert", "g", "P", "P", "f", node.line, "g(::A)", False)
    found = deletion(MethodTarget(code, cause, node, 1), "h")
    return found and found[0]


def at_call(name, call, oldest=(1, 10)):
    """The first edit of a remedy, for a call whose result is unknown."""

    def edit(code, node):
        code.oldest_julia = oldest
        code.facts = lambda *_: CallFacts("f", node.line, "", 1, True, 0, "", None)
        site = Site(
            0,
            Place("P", "", "f", node.line, None, Range(node.start, node.end, True)),
            1,
            None,
            None,
            None,
            call,
        )
        found = list(remedies.FOR_CALLS[name].rewrites(CallTarget(code, site, node, None)))
        return found and found[0].splices

    return edit


def two_argument_hash(code, node):
    cause = Cause("insert", "hash", "P", "P", "f", node.line, "hash(::A)", False)
    found = list(remedies.FOR_METHODS["two_argument_hash"].rewrites(MethodTarget(code, cause, node, 1)))
    return found and found[0].splices


EDITS = {
    "lazy": at_call("lazy_string", "string(::String, ::Any)"),
    "lazy before 1.8": at_call("lazy_string", "string(::String, ::Any)", (1, 6)),
    "get": at_call("invokelatest", "getindex(::Dict, ::Any)"),
    "set": at_call("invokelatest", "setindex!(::Dict, ::Any, ::Any)"),
    "hash": two_argument_hash,
    "assert": lambda _, node: asserted("f", node, "Int"),
    "invokelatest": lambda _, node: _cut_loose("f", node),
    "let": lambda _, node: _rebound("f", node, "x"),
    "delete": delete,
}
# The edit, the source, and the result; or None if the edit is refused.
CASES = [
    ("assert", "y = «f(x)» + 1", "y = f(x)::Int + 1"),
    ("assert", "é = g(«a + b»)", "é = g((a + b)::Int)"),
    ("assert", "«f(x)»[1]", "(f(x)::Int)[1]"),
    ("assert", "«f(x)».name", "(f(x)::Int).name"),
    ("assert", "g(«f(x)»...)", "g(f(x)::Int...)"),
    ("assert", "«-x»", "(-x)::Int"),
    ("invokelatest", "«M.f(x, y)»", "Base.invokelatest(M.f, x, y)"),
    ("invokelatest", "«f()»", "Base.invokelatest(f)"),
    ("invokelatest", "«f(; k = 1)»", "Base.invokelatest(f; k = 1)"),
    ("invokelatest", "«f(\n    x,\n)»", "Base.invokelatest(\n    f,\n    x,\n)"),
    ("invokelatest", "«a + b + c»", None),
    ("invokelatest", "«g(1)(x)»", None),
    ("lazy", 'error(«"a\\n\\$ $x, $(f("b"))"»)', 'error(LazyString("a\\n\\$ ", x, ", ", f("b")))'),
    ("lazy", 'throw(ArgumentError(«string("a", x)»))', 'throw(ArgumentError(LazyString("a", x)))'),
    ("lazy", 'throw(Own(«"a $x"»))', 'throw(Own(Base.invokelatest(string, "a ", x)::String))'),
    ("lazy before 1.8", 'error(«"a $x"»)', 'error(Base.invokelatest(string, "a ", x)::String)'),
    ("lazy", 'y = «"a $x"»', None),
    ("lazy", 'error(«"""\n  a $x"""»)', None),
    ("get", "y = «d[k]»", "y = Base.invokelatest(Base.getindex, d, k)"),
    ("get", "«d[k]» += 1", None),
    ("get", "y = «d[end]»", None),
    ("set", "begin\n«d[i, j]» = v\nd\nend", "begin\nBase.invokelatest(Base.setindex!, d, v, i, j)\nd\nend"),
    ("set", "f() = begin\n«d[k]» = v\nend", None),
    (
        "hash",
        "Base.hash(x::A, h::UInt) = throw(MethodError(hash, (x, h)))\n@inline «Base.hash(x::A) = x.h»\n",
        "@inline Base.hash(x::A, ::UInt) = x.h\n",
    ),
    ("hash", "Base.hash(x::A, h::UInt) = x.h + h\n«Base.hash(x::A) = x.h»\n", None),
    ("let", "map(«y -> x + y», ys)", "map(let x = x; y -> x + y end, ys)"),
    ("let", "«each(ys) do y\n    x\nend»", "let x = x\n    each(ys) do y\n        x\n    end\nend"),
    ("let", '«() -> "a\nb$x"»', 'let x = x; () -> "a\nb$x" end'),
    ("delete", "a = 1\n\n«g(x::A) = 1»  # why\n\nb = 2\n", "a = 1\n\nb = 2\n"),
    ("delete", "a = 1\r\n@inline «function g(x::A)\r\n    1\r\nend»\r\nb = 2", "a = 1\r\nb = 2"),
    ("delete", '"Text"\n«g(x::A) = 1»\n', None),
    ("delete", "«g(x::A, y = 1) = 1»\n", None),
    ("delete", "«g(x::A; k) = 1»\n", None),
    ("delete", "a = 1; «g(x::A) = 1»\n", None),
    ("delete", "for T in (A, B)\n    @eval «g(x::$T) = 1»\nend", None),
    (
        "delete",
        "for f in (:g, :h)\n    @eval «$f(x::A) = 1»\nend",
        "for f in (:h,)\n    @eval $f(x::A) = 1\nend",
    ),
    (
        "delete",
        "for f in [:h, :i, :g]\n    @eval «$f(x::A) = 1»\nend",
        "for f in [:h, :i]\n    @eval $f(x::A) = 1\nend",
    ),
    ("delete", "for f in (:g, # why\n:h)\n    @eval «$f(x::A) = 1»\nend", None),
]
PARSE = """
using SnoopCollapse: parse_text, syntax_json
for (source, result) in Iterators.partition(ARGS, 2)
    println(syntax_json(parse_text(source, Base.get_world_counter())))
    Meta.parse("begin\\n$result\\nend")
end
"""


def unmarked(source):
    return source.replace("«", "").replace("»", "")


@pytest.fixture(scope="module")
def trees(modern):
    """Julia also checks that each expected result parses."""
    texts = [text for _, source, result in CASES for text in (unmarked(source), result or "")]
    lines = run_julia(modern.executable, ROOT / "julia", "-e", PARSE, "--", *texts).stdout.splitlines()
    return {case: msgspec.json.decode(line, type=Syntax) for case, line in zip(CASES, lines, strict=True)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]} {case[1]!r}")
def test_an_edit_changes_just_its_bytes(trees, case):
    edit, source, expected = case
    files = {"f": unmarked(source).encode()}
    code = Code("P", files, Facts({"f": trees[case]}, []), (1, 10))
    start, end = (len(unmarked(source.partition(mark)[0]).encode()) for mark in "«»")
    splices = EDITS[edit](code, code.trees["f"].at(start, end))
    assert (edited(files, splices)["f"].decode() if splices else None) == expected
