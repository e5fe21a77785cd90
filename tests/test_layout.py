"""The layout's promises: one folder for Julia's versions, and one declaration of an option."""

import inspect
import re
from pathlib import Path

import pytest
from support import ROOT, cli

import snoopcollapse
from snoopcollapse import magic
from snoopcollapse.api.settings import request_for
from snoopcollapse.recording.options import DECLARED
from snoopcollapse.recording.protocol import caches, jobs
from snoopcollapse.recording.protocol.asking import Job, job_file, job_folder, write_settings
from snoopcollapse.recording.protocol.jobs import CompareInWorkload, MethodLine
from snoopcollapse.recording.protocol.settings import DriverSettings, RecordingSettings


def test_only_internals_asks_which_julia_it_is():
    asks = re.compile(
        r"\bVERSION *[<>=]|@static (if|isdefined|hasfield|VERSION)|hasfield\(|isdefined\((Base|Core)\b|HAS_EDGES|IS_TESTED"
    )
    folders = {
        path.parent.name for path in (ROOT / "julia").rglob("*.jl") if asks.search(path.read_text("utf-8"))
    }
    assert folders - {"test"} == {"internals"}


def test_only_one_file_names_pkgs_internals():
    private = re.compile(r"\bPkg\.(Types|API|Operations|Resolve)\b")
    files = {path.name for path in (ROOT / "julia").rglob("*.jl") if private.search(path.read_text("utf-8"))}
    assert files == {"manifests.jl"}


def test_the_architecture_page_has_every_folder():
    sources = [*(ROOT / "snoopcollapse").rglob("*.py"), *(ROOT / "julia/src").rglob("*.jl")]
    listed = set(
        re.findall(
            r"(?m)^\| `((?:snoopcollapse|julia/src)[\w/]*)` ",
            (ROOT / "docs/architecture.md").read_text("utf-8"),
        )
    )
    assert listed == {path.parent.relative_to(ROOT).as_posix() for path in sources}


@pytest.mark.parametrize(
    "command",
    ["--help", "analyze", "report", "show", "why", "explore", "fix", "heal", "diff", "ci", "precompile"],
)
def test_help_shows_no_python_types(command):
    text = cli(command, "--help", env={"COLUMNS": "200"}).stdout
    assert "--help" in text
    assert not re.search(r"<(bool|str|int|float|path|list\[)", text)
    if command in ("analyze", "fix"):
        assert [
            k for k, o in DECLARED.items() if (o.flag.names or [f"--{k.replace('_', '-')}"])[0] not in text
        ] == []


@pytest.mark.parametrize("function", [snoopcollapse.analyze, snoopcollapse.fix, snoopcollapse.heal])
def test_python_lists_every_option(function):
    assert inspect.signature(function).parameters.keys() > DECLARED.keys()


def julia_text(file, seen):
    """A job's text, with that of the files in julia/shared which it includes."""
    text = file.read_text()
    names = re.findall(
        r'"(?:\.\./)?(?:shared/)?(\w+)(?:\.jl)?"', " ".join(re.findall(r"(?:include\(|for file in ).*", text))
    )
    shared = [
        path
        for name in names
        if (path := file.parents[1] / "shared" / f"{name}.jl").exists() and path not in seen
    ]
    seen.update(shared)
    return text + "".join(julia_text(path, seen) for path in shared)


def undeclared(file, *declared):
    text = julia_text(Path(file), set())
    read = set(re.findall(r'\b(?:setting|listed)\("(\w+)"\)', text))
    own = set(re.findall(r'(?:open|write)\(joinpath\(folder, "(\w+)"', text)) | {"unloadable", "stop"}
    # request.jl reads these two for every job.
    known = {
        "arguments",
        "working_folder",
        *(name for kind in declared if kind for name in kind.__struct_fields__),
    }
    return read - known - own


def test_every_job_declares_the_settings_that_it_reads():
    found = {job.__name__: undeclared(job.file(), job, job.also_reads) for job in Job.__subclasses__()}
    found |= {
        name: undeclared(job_file(name), RecordingSettings, DriverSettings)
        for name in ("record", "script", "live")
    }
    assert {name: left for name, left in found.items() if left} == {}
    assert "workload" in undeclared(job_file("time_workload"))


def test_a_struct_in_a_list_reaches_julia_as_a_folder(tmp_path):
    write_settings(tmp_path, CompareInWorkload("A", None, [MethodLine("src/a b\tc.jl", 3, "==")]))
    (entry,) = (tmp_path / "compared").read_text().splitlines()
    files = {path.name: path.read_text() for path in (tmp_path / entry).iterdir()}
    assert files == {"file": "src/a b\tc.jl", "line": "3", "name": "=="}


def test_options_reach_julia_as_files(tmp_path):
    request = request_for(["A"], {"preload": "B.jl, C", "sites": 2, "log": True, "project": tmp_path})
    with job_folder(request.settings()) as folder:
        files = {path.name: path.read_text() for path in folder.iterdir()}
    assert (files["preload"], files["sites"], files["log"], files["packages"]) == ("B\nC\n", "2.0", "", "A\n")
    assert "workload" not in files and "test_env" not in files
    with pytest.raises(snoopcollapse.InputError, match="Did you mean sites"):
        request_for(["A"], {"site": 2})


@pytest.mark.parametrize("value", ["false", 0, None])
def test_a_switch_takes_only_true_or_false(value):
    with pytest.raises(snoopcollapse.InputError, match="`repl` has the wrong type"):
        request_for(["A"], {"repl": value})


def test_a_suggested_command_follows_from_the_options():
    settings = {"repl": True, "preload": "B", "code": "f()", "julia_flags": "-t2", "timeout": 5}
    assert request_for(["A"], settings).again() == (
        "A",
        "-e",
        "f()",
        "--preload",
        "B",
        "--repl",
        "--julia-flag=-t2",
    )


def test_every_job_has_its_file_and_every_file_its_job():
    names = [*vars(jobs).values(), *vars(caches).values()]
    declared = [each for each in names if each in Job.__subclasses__()]
    names = {re.sub(r"(?<=.)(?=[A-Z])", "_", job.__name__).lower() for job in declared}
    assert {path.stem for path in (ROOT / "julia/jobs").iterdir()} == names | {"record", "script", "live"}


def test_the_magic_takes_the_command_lines_flags():
    assert magic._parse("r --sites 0 --mine A --mine B --workload 'f(1, 2)'") == (
        "r",
        {"sites": 0, "log": False, "mine": ["A", "B"], "workload": "f(1, 2)"},
    )
    for line, message in (
        ("--project x", "--project"),
        ("1x", "not a variable name"),
        ("r 'open", "quotation"),
    ):
        with pytest.raises(snoopcollapse.InputError, match=message):
            magic._parse(line)
