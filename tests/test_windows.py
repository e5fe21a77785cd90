"""What differs on Windows, as far as it can be tried on any system."""

import subprocess

import pytest
from support import ROOT, run_julia

from snoopcollapse.text import shell_words


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        (["julia", "--project=C:\\work", "job.jl"], "julia --project=C:\\work job.jl"),
        (["-e", "using A, B"], '-e "using A, B"'),
        (["--function", ">", "a&b", ""], '--function ">" "a&b" ""'),
    ],
)
def test_a_printed_command_has_double_quotes(words, typed):
    assert shell_words(words, is_windows=True) == typed


@pytest.mark.parametrize("word", ['say "it"', "C:\\my files\\", 'a \\"b'])
def test_quotes_and_backslashes_follow_the_systems_rules(word):
    assert shell_words([word], is_windows=True) == subprocess.list2cmdline([word])


def test_a_drives_working_folder_is_no_variable_of_the_scripts(lts, tmp_path):
    code = """include(ARGS[1])
    noted = Any[Base.PkgId("A"), ("", String[], Dict("=C:" => "new", "B" => "1"))]
    write(ARGS[2], join(first.(only(package_loads(noted, Dict("=D:" => "old")))[5]), " "))"""
    run_julia(lts, "@.", "-e", code, ROOT / "julia/templates/loads.jl", tmp_path / "loads")
    assert (tmp_path / "loads").read_text() == "B"
