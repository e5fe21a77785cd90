"""The packages in fixtures/edits, each of which tempts a wrong edit."""

import json
import shutil

import pytest
from support import FIXTURES, cli, run_julia

import snoopcollapse


@pytest.fixture
def case(tmp_path):
    return lambda name: shutil.copytree(FIXTURES / "edits" / name, tmp_path / name)


def fix(folder, *words, **options):
    done = cli("fix", *words, "-f", "json", cwd=folder, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_one_call_that_agrees_does_not_speak_for_a_method(case, newest):
    folder = case("one-sample")
    result = fix(folder, "Mine", "--project", ".", "--mine", "Mine", "--apply", "--unsafe", "--julia", newest)
    assert (result["patch"], result["advice"]) == ("", [])
    assert run_julia(newest, folder, folder / "check.jl").stdout == "Mine.Gold()\n"


def test_a_slower_fallback_is_not_proved(case, newest):
    folder = case("slow-fallback")
    result = fix(folder, "Mine", "--project", ".", "--mine", "Mine", "--apply", "--safe", "--julia", newest)
    assert not result["applied"] and [step["proved"] for step in result["advice"]] == [False]
    assert run_julia(newest, folder, folder / "check.jl").stdout == "allocates: false\n"
    assert result["precompiled"] < 100


def test_a_workload_that_keeps_a_token_is_in_no_patch(case, newest):
    folder = case("Client")
    result = fix(folder, "examples/use.jl", "--precompile", "--apply", "--julia", newest)
    assert result["patch"] == "" and [path.name for path in (folder / "src").iterdir()] == ["Client.jl"]
    assert "changes Client.STATE and a variable that Client.user has captured" in result["dropped"][0]["why"]


def test_generated_methods_are_dropped_at_their_list(case, newest):
    settings = {"julia": newest, "progress": False}
    folder = case("Marks")
    report = snoopcollapse.analyze(folder, **settings)
    steps = [(step.at.line, step.at.function, step.verdict) for step in report.plan]
    assert sorted(steps) == [(8, ">", "same"), (8, ">=", "same")]
    assert sum(step.saves for step in report.plan) == report.summary.lost > 500
    result = snoopcollapse.fix(folder, **settings)
    assert "\n+const COMPARISONS = (:(==), :<, :<=)\n" in result.patch and result.after.lost == 0
    assert "only" in result.to_text() and "--precompile --audit --test" in result.to_text()
