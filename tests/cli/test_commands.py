import json
import os
import re
import shlex
import subprocess

import jsonschema
import pytest
import typer
from support import CAPTURES, COMMAND, FIXTURES, PAIR, ROOT, cli

from snoopcollapse.cli import application

CAPTURE = PAIR["1.10"]
WHOLE = CAPTURES / "pair-whole-julia-1.12.capture"
REVERSED = CAPTURES / "reversed-julia-1.10.capture"


def in_a_terminal(*arguments, **env):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "80", **env},
    )
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 4096):
            output += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    os.close(ours)
    return output


def test_colour_only_in_a_terminal_that_wants_it():
    assert b"\x1b[1" in in_a_terminal("report", CAPTURE)
    assert b"\x1b" not in in_a_terminal("report", CAPTURE, NO_COLOR="1")
    assert "\x1b" not in cli("report", CAPTURE).stdout


def test_all_of_a_group_goes_through_the_pager():
    assert in_a_terminal("show", CAPTURE, "1", "--all", PAGER="wc -l", MANPAGER="").strip().isdigit()
    assert b"materialize" in in_a_terminal("show", CAPTURE, "1", PAGER="wc -l", MANPAGER="")


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C"}])
def test_an_ascii_terminal(env):
    text = in_a_terminal("report", CAPTURE, **env).decode("ascii")
    assert "`- " in text
    assert "\\u" not in text


@pytest.mark.slow
def test_every_suggested_command_works(tmp_path):
    awkward = tmp_path / "my $(capture) é"
    awkward.write_bytes(CAPTURE.read_bytes())
    lines = cli("report", awkward, "--min-lost", "2").stdout.splitlines()
    commands = {
        line[line.index("snoopcollapse ") :].removesuffix(")") for line in lines if ": snoopcollapse " in line
    }
    assert len(commands) >= 3
    for command in commands:
        assert cli(*shlex.split(command)[1:]).returncode == 0


def test_trees_from_stdin_can_be_shown_afterwards():
    text = (FIXTURES / "trees/small.txt").read_text("utf-8")
    assert cli("report", "-", input=text).stdout.startswith("At most 14")
    assert "area(::Ellipse)" in cli("show", "last", "1").stdout


def test_a_reader_that_stops_early_is_no_error():
    run = subprocess.Popen(
        [*COMMAND, "show", CAPTURE, "1", "--all"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("document", "arguments"),
    [
        ("report", ["report", CAPTURE]),
        ("report", ["report", FIXTURES / "trees/small.txt"]),
        ("report", ["show", CAPTURE, "4"]),
        ("report", ["report", WHOLE, "--top", "2"]),
        ("plan", ["report", WHOLE, "--by", "plan", "--top", "2"]),
        ("plan", ["show", WHOLE, "step-4"]),
        ("summary", ["report", CAPTURE, "--summary"]),
        ("diff", ["diff", CAPTURE, PAIR["1.9"], "--package", "UnicodePlots"]),
        ("diff-summary", ["diff", CAPTURE, REVERSED, "--summary"]),
        ("error", ["report", "absent"]),
        ("error", ["report", "--no-such-option"]),
    ],
)
def test_json_fits_the_published_schema(document, arguments):
    schema = json.loads((ROOT / "docs" / "schema" / f"{document}.json").read_text())
    assert schema == json.loads(cli("schema", document).stdout), "write it again with `snoopcollapse schema`"
    output = json.loads(cli(*arguments, "--format=json").stdout)
    jsonschema.validate(output, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(output | {"schema_version": "one"}, schema)


@pytest.mark.parametrize("kind", ["text", "json", "markdown", "html", "dot", "sarif"])
def test_a_diff_in_every_format(kind, tmp_path):
    done = cli(
        "diff",
        CAPTURES / "hostile-names.capture",
        CAPTURE,
        "--package",
        "UnicodePlots",
        "-f",
        kind,
        "-o",
        tmp_path / "out",
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "materialize" in (tmp_path / "out").read_text("utf-8")


def test_only_check_turns_a_failure_into_exit_code_1():
    arguments = ["diff", PAIR["1.9"], CAPTURE, "--package", "UnicodePlots", "--fail-on", "dependency"]
    assert (cli(*arguments).returncode, cli(*arguments, "--check").returncode) == (0, 1)
    assert cli("diff", CAPTURE, CAPTURE, "--package", "UnicodePlots", "--check").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze"], "Nothing to record"),
        (["analyze", 'A"; run(`id`); "'], "is not a package name"),
        (["analyze", "A", "--project", "/nowhere"], "There is no Project.toml"),
        (["analyze", "A", "--timeout", "0"], "above 0"),
        (["analyze", "A", "--sites", "nan"], "Give seconds"),
        (["analyze", "A", "--save", "/nowhere/c"], "there is no folder"),
        (["report", "\x1b[2Jabsent"], "Cannot read \\x1b[2Jabsent"),
        (["report", ROOT], "Is a directory"),
        (["report", "run-000000"], "only the last 20 runs are kept"),
        (["report", CAPTURE, "-o", CAPTURE], "would overwrite the capture"),
        (["report", CAPTURE, "--summary"], "Add `--format json`"),
        (["report", CAPTURE, "-f", "sarif"], "Name it with --package"),
        (["report", CAPTURE, "--format", "pdf"], "See `snoopcollapse report --help`"),
        (["show", CAPTURE, "0"], "There is no group 0"),
        (["show", CAPTURE, "step-99"], "There is no step-99"),
        (["show", CAPTURE, "1", "--package", "ReverseDiff"], "1 has no code of ReverseDiff"),
        (["show", CAPTURE, "1", "--depth", "1", "-f", "html"], "shape the tree in text and Markdown"),
        (["report", CAPTURE, "--top", "1", "--by", "victim"], "--top counts groups"),
        (["why", CAPTURE, "bargraphics.jl:9999"], "The nearest lines"),
        (["explore", CAPTURE], "needs a terminal"),
        (["why", CAPTURE, "barplott"], "Did you mean barplot"),
        (["diff", CAPTURE, CAPTURE, "--check"], "Name the package with --package"),
        (["diff", CAPTURE, FIXTURES / "trees/small.txt", "--check"], "printed text"),
        (["ci", "--path", ROOT], "holds no Julia package"),
    ],
)
def test_bad_input(arguments, message):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 2


def test_version_help_and_completion():
    assert cli("--version").stdout.startswith("snoopcollapse 0.")
    assert "analyze" in cli().stdout
    words = {"_SNOOPCOLLAPSE_COMPLETE": "complete_bash", "COMP_WORDS": "snoopcollapse ana", "COMP_CWORD": "1"}
    assert cli(env=words).stdout.split() == ["analyze"]


def test_each_command_has_an_example_that_parses_and_the_everyday_options_come_first():
    group = typer.main.get_command(application())
    for name, command in group.commands.items():
        program, named, *words = shlex.split(command.epilog.removeprefix("Example: "))
        assert (program, named) == ("snoopcollapse", name)
        command.make_context(name, words)
    text = cli("analyze", "--help", env={"COLUMNS": "100"}).stdout
    places = [text.index(word) for word in ("--workload", "--format", "--preload", "--engine", "Example:")]
    assert places == sorted(places)


def test_stdin_is_not_compared_with_itself(tmp_path):
    env = {"SNOOPCOLLAPSE_CACHE": str(tmp_path)}
    with CAPTURE.open("rb") as first, PAIR["1.9"].open("rb") as second:
        cli("report", "-", stdin=first, env=env)
        assert "400 invalidated, was 878" in cli("diff", "-", "last", stdin=second, env=env).stdout
    assert "Only one" in cli("diff", "-", "-", input="").stderr


@pytest.mark.slow
def test_a_suggested_command_runs_as_printed():
    hint = cli("why", WHOLE, ">=").stderr or cli("why", WHOLE, "materialize").stderr
    shown = cli("report", WHOLE, "--function", ">").stdout + hint.replace("`.", "")
    commands = set(re.findall(r"snoopcollapse ((?:report|show) .*)", shown))
    assert any("--function '>'" in command for command in commands)
    for command in commands:
        done = subprocess.run(f"{shlex.join(COMMAND)} {command}", shell=True, capture_output=True)
        assert (done.returncode, bool(done.stdout)) == (0, True), command


@pytest.mark.parametrize("name", ["loop", "loop/inside", "x" * 5000, "x" * 300, "/proc/nowhere", "/dev/full"])
def test_a_path_that_cannot_be_used_gets_a_message(name, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    uses = [
        ["report", CAPTURE, "-o", name],
        ["report", name],
        ["diff", CAPTURE, CAPTURE, "--config", name],
        ["analyze", "A", "--project", name],
    ]
    for arguments in uses[:1] if name == "/dev/full" else uses:
        done = cli(*arguments, cwd=tmp_path)
        assert (done.returncode, done.stderr.startswith("error: ")) == (2, True), arguments


@pytest.mark.parametrize(
    ("arguments", "closed"),
    [(["report", "-"], 0), (["report", CAPTURE], 1), (["report", "absent", "-f", "json"], 1)],
)
def test_a_closed_stream_gets_a_message(arguments, closed):
    done = cli(*arguments, preexec_fn=lambda: os.close(closed))
    assert (done.returncode, done.stderr.startswith("error: ")) == (2, True)
