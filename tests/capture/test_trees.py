import gzip
import re
import textwrap

import pytest
from builders import report_of
from support import FIXTURES

from snoopcollapse import InputError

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
    assert report.to_text().startswith("At most 14 method instances invalidated")
    assert "upper bound" in report.warnings[0]


@pytest.mark.parametrize(
    "variant",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"\ufeff{text}".encode("utf-16-le"),
        lambda text: f"\ufeff{text}".encode("utf-16-be"),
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


WEIGH = "inserting weigh(x::Crate) @ Cargo ~/Cargo/src/crate.jl:12 invalidated:\n"
TOTAL = "   mt_backedges: 1: signature Tuple{typeof(Dock.weigh), Any} triggered MethodInstance for Dock.total(::Vector{Any}) (4 children)\n"
LABEL = "superseding label(x) @ Dock ~/Dock/src/Dock.jl:7 with MethodInstance for Dock.label(::Any) (30 children)\n"


def counts(text):
    report = report_of(text.encode())
    return {g.causes[0].name if g.causes else None: g.lost for g in report.groups}, " ".join(
        report.warnings[1:]
    )


@pytest.mark.parametrize(
    ("between", "warning"),
    [
        ("unknown nothing invalidated:\n   backedges: 1: ", ""),
        ("...\n 9: ", "lines hidden"),
        ("[...]\n 2: ", "lines hidden"),
        ("<snip>\n 2: ", "could not be read, such as: <snip>"),
        ("shadowing label(x) @ Cargo a.jl:1 invalidated:\n   backedges: 1: ", "could not be read"),
        (" 1: ", "lines missing"),
        ("   mt_backedges: 1: ", "lines missing"),
    ],
)
def test_counts_never_move_onto_the_cause_above(between, warning):
    found, said = counts(WEIGH + TOTAL + between + LABEL)
    assert found == {"weigh": 5, None: 30}
    assert warning in said and bool(said) == bool(warning)


@pytest.mark.parametrize(
    "variant",
    [
        lambda text: "trees[end] = " + text,
        lambda text: re.sub(r"(?m)^", "2031-01-02T03:04:05.1234567Z ", text),
        lambda text: re.sub(r"(?m)^", "test\tRun julia\t2031-01-02T03:04:05.1234567Z ", text),
        lambda text: re.sub(r"(?m)^", "# ", text),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: (
            "julia> invs\n140-element Vector{Any}:\n  MethodInstance for f(::Int64)\n 1\n\njulia> trees\n"
            + text
        ),
        lambda text: (
            text
            + "\njulia> show(root)\nMethodInstance for f(::Any) (1 children)\n MethodInstance for g() (0 children)\n"
        ),
        *(
            lambda text, width=width: re.sub(rf"(.{{{width}}})(?=.)", "\\1\n", text)
            for width in (60, 80, 97, 120, 131)
        ),
        lambda text: "\n".join(textwrap.fill(line, 90, subsequent_indent=" ") for line in text.splitlines()),
    ],
)
def test_logs_and_terminals_change_no_count(variant):
    assert counts(variant(TEXT)) == counts(TEXT)


def test_the_other_forms_that_snoopcompile_prints():
    blocked = "   backedges: 1: MethodInstance for f(::Any) at depth 0 with 6 children blocked InferenceTimingNode: 0.1/0.4 on g()\n"
    blocked += " 2: MethodInstance for f(::Real) (3 children)\n blocked 0.0123 inclusive time for 2 nodes\n"
    assert counts("1-element Vector{SnoopCompile.StaleTree}:\n " + WEIGH + blocked) == ({"weigh": 9}, "")
    assert counts("rebinding Core.Binding(:(Dock.LIMIT), #undef, nothing, 0x00) invalidated:\n" + TOTAL) == (
        {"LIMIT": 5},
        "",
    )
    assert counts(WEIGH + TOTAL + "   mt_disable: MethodInstance for f()\n  +2 more\n   3 mt_cache\n") == (
        {"weigh": 5},
        "",
    )
    found, said = counts(WEIGH)
    assert found == {"weigh": 0} and "cut off" in said
    found, said = counts(WEIGH + "   backedges: 1: " + LABEL.replace("30", "0"))
    assert found == {} and "weigh(x::Crate)" in said


@pytest.mark.parametrize(
    ("text", "form"),
    [
        (
            "MethodInstance for f(::Any) (1 children)\n MethodInstance for g() (0 children)",
            "callers under one root",
        ),
        (
            "│ <file name>:<line number> │ Function Name │ Invalidations │ Invalidations % │",
            "report_invalidations",
        ),
        ('2-element Vector{Any}:\n MethodInstance for f(::Any)\n "jl_method_table_insert"', "raw log"),
    ],
)
def test_a_form_without_causes_is_named(text, form):
    with pytest.raises(InputError, match=f"(?s){form}.*invalidation_trees"):
        report_of(text.encode())


def test_every_member_of_a_gzip_is_read():
    first, rest = TEXT.encode().split(b"\n\n", 1)
    joined = gzip.compress(first + b"\n\n") + gzip.compress(rest)
    for content in (joined, joined + b"\r\n"):
        assert essence(report_of(content)) == essence(report_of(TEXT.encode()))
    with pytest.raises(InputError, match="truncated"):
        report_of(joined[:-20])


def test_a_line_between_two_trees_that_cannot_be_read_is_counted():
    first, _, rest = TEXT.partition("\n\n")
    assert "2 lines could not be read, such as: gar" in counts(f"{first}\ngar\nbled\n\n{rest}")[1]
