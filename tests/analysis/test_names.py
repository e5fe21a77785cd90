import pytest
from hypothesis import given
from hypothesis import strategies as st

from snoopcollapse.analysis.names import called_function, function_label, method_name, shorten, shorten_types


@pytest.mark.parametrize(
    ("signature", "width", "expected"),
    [
        ("Base.Broadcast.materialize(::Base.Broadcast.Broadcasted)", 80, "materialize(::Broadcasted)"),
        ("f(::Val{1.5}, ::Int64...)", 80, "f(::Val{1.5}, ::Int64...)"),
        ("f(::Dict{String, Vector{Vector{Int64}}})", 32, "f(::Dict{String, Vector{…}})"),
        ("f(::A{T}, ::S) where {T<:Real, S<:Vector{T}}", 20, "f(::A{T}, ::S)"),
        pytest.param("f(" + "::A, " * 200_000 + "::A)", 10, "f(::A, ::…", id="a megabyte"),
        ("==(::Union{Int8, Int16, Vector{Int32}}, ::Safe)", 32, "==(::Union{Int8, …}, ::Safe)"),
        ("draw(::Canvas, ::Vector{Int64}, ::Symbol)", 20, "draw(::Canvas, …)"),
    ],
)
def test_shorten(signature, width, expected):
    assert shorten(signature, width) == expected


@given(st.text("ab.{}(),: …where", max_size=60), st.integers(1, 40))
def test_shortened_text_fits(signature, width):
    assert len(shorten(signature, width)) <= width


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("#plot#12", "plot"),
        ("#12", "closure"),
        ("#12#13", "closure"),
        ("#plot##0", "closure in plot"),
        ("plot", "plot"),
    ],
)
def test_generated_names(name, label):
    assert function_label(name) == label


@pytest.mark.parametrize(
    ("call", "function"),
    [
        ("Base.Broadcast.materialize(::Any)", "materialize"),
        ("Core.kwcall(::NamedTuple, ::typeof(Base.sort!), ::Any)", "sort!"),
        ("UnitRange{Int64}(::Any, ::Any)", "UnitRange"),
        ("(::Type{T})(::Any) where T", "Type"),
    ],
)
def test_called_function(call, function):
    assert called_function(call) == function


def test_a_constructor_with_keywords_has_its_types_name():
    assert function_label(method_name("_", '(::P.var"#_#6#7")(::Any, ::Type{P.Box}, ::Int64)')) == "Box"


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ("Int64", "Bool", "Int64, and not Bool"),
        ("A.Row", "B.Row", "Row, and not the Row that it is now"),
        (
            f"View{{{'Int8, ' * 20}true}}",
            f"View{{{'Int8, ' * 20}false}}",
            "View{…}, and not the View{…} that it is now",
        ),
    ],
)
def test_two_shortened_types_never_read_as_one(new, old, expected):
    sentence = f"f() would return type {new}, and not {old}."
    assert shorten_types(sentence, 80) == f"f() would return type {expected}."
