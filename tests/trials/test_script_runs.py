"""A user's script runs once, as the user would run it, and its arguments stay its own."""

import gzip
import json
import os
import subprocess
import sys

import pytest
from support import COMMAND, cli, write_package, write_project

import snoopcollapse

COUNTS = 'open(io -> print(io, readline(), "."), joinpath(@__DIR__, "runs"), "a")\n'
COMPILES = "sort(Float32[3, 1, 2]; rev = true)\n"


def heal(julia, home, *more, **options):
    done = cli("heal", "s.jl", "--into", "Quick", "--julia", julia, *more, cwd=home, **options)
    assert done.returncode == 0, done.stderr
    return done


def test_a_second_run_gets_the_same_input_and_chance_is_no_gain(lts, tmp_path):
    (tmp_path / "s.jl").write_text('isfile("runs") || Libc.systemsleep(3)\n' + COUNTS + "sum(Int8[1])")
    result = json.loads(heal(lts, tmp_path, "--rerun", "-f", "json", input="typed\n").stdout)
    assert (tmp_path / "runs").read_text() == "typed.typed."
    assert result["measured"] and not result["paid"]
    assert result["before"]["workload_seconds"] > 3 > result["saved_seconds"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("answer", "runs", "headline"), [(b"y\n", 2, "Quick saves"), (b"\n", 1, "Quick is expected to save")]
)
def test_on_a_terminal_it_sees_one_and_runs_again_after_a_yes(lts, tmp_path, answer, runs, headline):
    (tmp_path / "s.jl").write_text(
        'open(io -> println(io, typeof.((stdin, stdout, stderr)), displaysize(stdout)), "runs", "a")\n'
        + COMPILES
    )
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (31, 117))
    command = [*COMMAND, "heal", "s.jl", "--into", "Quick", "--julia", str(lts)]
    env = {key: value for key, value in os.environ.items() if key != "LINES"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as job:
        os.close(theirs)
        shown = b""
        while b"[y/N" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, answer)
        while b"heal` again" not in shown and b"delete" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert job.returncode == 0 and headline.encode() in shown
    assert (tmp_path / "runs").read_text() == "(Base.TTY, Base.TTY, Base.TTY)(31, 117)\n" * runs


def test_all_of_a_long_output_is_passed_on(lts, tmp_path):
    (tmp_path / "s.jl").write_text('foreach(n -> println("line ", n), 1:200_000); print("no line end")')
    done = cli("analyze", "s.jl", "--julia", lts, "--sites", "0", "-f", "json", cwd=tmp_path)
    assert (
        "".join(f"line {n}\n" for n in range(1, 200_001)) in done.stderr and json.loads(done.stdout)["time"]
    )


def test_arguments_reach_nothing_that_is_saved(lts, tmp_path):
    (tmp_path / "s.jl").write_text(
        "show(devnull, (; Symbol(ARGS[1]) => 1.5, other = Val(parse(Int, ARGS[2][7:end]))))\n"
        + COMPILES
        + "open(ARGS[1])"
    )
    words = ["s.jl", "--julia", lts, "--save", "saved", "-f", "json", "--", "opensesame", "--pin=918273"]
    done = cli("analyze", *words, cwd=tmp_path)
    report = snoopcollapse.load(tmp_path / "saved")
    texts = [done.stdout, gzip.decompress((tmp_path / "saved").read_bytes()).decode()]
    texts += [report.to_text(), report.to_html(), report.to_markdown()]
    assert (
        done.returncode == 3
        and "opensesame" in done.stderr
        and "It threw SystemError at s.jl:3" in done.stdout
    )
    assert [at for at, text in enumerate(texts) if "opensesame" in text or "918273" in text] == []
    assert "with -- and the script's arguments" in " ".join(report.to_text().split())


def test_fix_runs_a_script_once_and_its_packages_get_its_env(lts, tmp_path):
    source = """module Mine
    __init__() = open(io -> println(io, get(ENV, "BACKEND", "unset")), raw"LOG", "a")
    end""".replace("LOG", str(tmp_path / "inits"))
    write_project(tmp_path, [write_package(tmp_path / "Mine", "Mine", source)])
    (tmp_path / "s.jl").write_text('ENV["BACKEND"] = "set"\nusing Mine\n' + COUNTS)
    for more, is_once in (([], True), (["--rerun"], False)):
        (tmp_path / "runs").write_text("")
        done = cli("fix", "s.jl", "--julia", lts, *more, cwd=tmp_path, input="")
        assert done.returncode == 0, done.stderr
        assert ((tmp_path / "runs").read_text() == ".") == is_once
    assert set((tmp_path / "inits").read_text().split()) == {"set"}
