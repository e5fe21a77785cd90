import gzip
import re

import pytest
from builders import report_of
from support import FIXTURES

TEXT = (FIXTURES / "trees" / "small.txt").read_text("utf-8")


def essence(report):
    groups = [
        (g.lost, sorted((c.package, c.name, c.line) for c in g.causes), [e.call for e in g.edges])
        for g in report.groups
    ]
    return report.summary, groups


def test_trees_collapse_into_bounds():
    report = report_of(TEXT.encode())
    assert [(g.lost, [c.signature for c in g.causes]) for g in report.groups] == [
        (9, ["area(::Circle)", "area(::Ellipse)"]),
        (4, ["sides(::Circle)"]),
        (1, ["name(::Shape)"]),
    ]
    assert report.groups[1].edges[0].call == "Shapes.sides(::Any)"
    assert report.groups[2].causes[0].kind == "delete"
    assert report.groups[0].causes[0].file == "src/AddsCircle.jl"
    assert report.to_text().startswith("At most 14 compiled instances lost")
    assert "upper bound" in report.warnings[0]


@pytest.mark.parametrize(
    "variant",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("utf-16-be"),
        lambda text: gzip.compress(text.encode()),
        lambda text: (
            f"I am inserting methods and see:\n```julia\njulia> trees = invalidation_trees(invs)\n{text}\njulia>\n```\nWhy?".encode()
        ),
        lambda text: f"4-element Vector{{SnoopCompile.MethodInvalidations}}:\n{text}".encode(),
        lambda text: re.sub(
            r"(inserting |superseding )(.*?)( invalidated| with)", "\\1\x1b[95m\\2\x1b[39m\\3", text
        ).encode(),
        lambda text: re.sub(r" @ (\S+) ", r" in \1 at ", text).encode(),
        lambda text: re.sub(r"(?m)^", "> ", text).encode(),
        lambda text: re.sub(r"(?m)^ +", "", text).encode(),
        lambda text: (
            "trees = SnoopCompile.MethodInvalidations[" + text.replace("\n\n", "\n, ") + "]"
        ).encode(),
        lambda text: (
            text.replace("~/.julia/", "C:\\Users\\A B\\.julia\\").replace("/src/", "\\src\\").encode()
        ),
        lambda text: re.sub(r"\n +(\d)", r", \1", text).encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_pasted_forms_read_the_same(variant):
    report = report_of(variant(TEXT))
    assert essence(report) == essence(report_of(TEXT.encode()))
    assert len(report.warnings) == 1


def test_hidden_trees_and_cut_lines_are_counted():
    lines = TEXT.splitlines()
    text = "\n".join(
        ["40-element Vector{SnoopCompile.MethodInvalidations}:", lines[0], lines[1][:120], " ⋮", *lines[5:]]
    )
    report = report_of(text.encode())
    assert "36 trees not shown, 1 line cut off" in report.warnings[1]
    assert report.summary.causes == 4


def test_lines_after_an_elision_are_not_given_to_the_tree_before_it():
    lines = TEXT.splitlines()
    report = report_of("\n".join([lines[0], lines[1], "⋮", lines[2]]).encode())
    assert (report.summary.unattributed, report.summary.lost) == (2, 9)


def test_bundled_methods_and_bindings():
    text = (
        "Invalidating methods: f(::Int64) @ A src/a.jl:1, f(::Bool, x) @ B.C src/b.jl:2\n"
        "   backedges: 1: superseding f(x) @ Base a.jl:1 with MethodInstance for f(::Any) (3 children)\n"
        "rebinding A.LIMIT invalidated:\n"
        "   mt_backedges: 1: signature A.LIMIT triggered MethodInstance for g() (0 children)\n"
    )
    groups = report_of(text.encode()).groups
    assert [(c.package, c.signature) for c in groups[0].causes] == [
        ("A", "f(::Int64)"),
        ("B", "f(::Bool, x)"),
    ]
    assert [(c.kind, c.name) for c in groups[1].causes] == [("binding", "LIMIT")]


def test_no_trees_is_a_result():
    assert report_of(b"julia> trees\nSnoopCompile.MethodInvalidations[]\n").summary.lost == 0


def test_snoopcompiles_text_for_the_real_pair():
    report = report_of((FIXTURES / "trees" / "pair-julia-1.10.txt.gz").read_bytes())
    assert max(len(group.causes) for group in report.groups) == 2001
    assert report.summary.causes == 2031
    assert len(report.to_text().splitlines()) <= 60
