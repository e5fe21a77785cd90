"""Generated scripts are healed with one set of arguments and ENV, and then run with another."""

import json

import pytest
from scripts import outcome, write_script
from support import MODERN, cli

OTHER = {"WHO": "another"}


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--scripts")))


@pytest.fixture
def each_in_turn(seed, lts, newest):
    return newest if seed % len(MODERN) else lts


def made(command, home, julia):
    done = cli(
        *command, "--julia", julia, "-f", "json", "--", "3", cwd=home, input="first\n", env={"WHO": "one"}
    )
    assert done.returncode == 0, done.stderr
    for path in home.glob("*.txt"):
        path.unlink()
    return json.loads(done.stdout)


def test_heal_changes_nothing(seed, each_in_turn, tmp_path):
    home, plain = write_script(tmp_path, seed), [each_in_turn, "--project", "job.jl"]
    result = made(["heal", "job.jl", "--into", "Quick"], home, each_in_turn)
    assert result["signatures"] > 0 and result["warnings"] == []
    assert outcome(result["command"], home, "7", "x", **OTHER) == outcome(plain, home, "7", "x", **OTHER)
