"""Healing again: the folder is replaced whole and at once, and keeps what the user added."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from scripts import outcome
from support import ROOT, cli

from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.trials.heal import written
from snoopcollapse.trials.heal.replacing import replacing


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_folder_with_copies_of_the_script_is_replaced(lts, tmp_path):
    home = shutil.copytree(ROOT / "tests/frozen/heal-script", tmp_path / "home")
    quick, command = home / "Quick", [lts, "--project=Quick", "-L", "Quick/start.jl", "job.jl"]
    assert outcome(command, home) == ("20\n", 0, {})
    old = tomllib.loads((quick / "Project.toml").read_text())
    (quick / "Project.toml").write_text('authors = ["me"]  # mine\n' + (quick / "Project.toml").read_text())
    (quick / "LocalPreferences.toml").write_text("[Tiny]\nlevel = 1\nmine = 2\n")
    (quick / "src" / "notes.md").write_text("mine")

    done = cli("heal", "job.jl", "--into", "Quick", "--julia", lts, "-f", "json", cwd=home)
    files = files_in(quick)
    assert [name for name, content in files.items() if b"not-a-real-password" in content] == []
    assert [name for name in files if name.startswith(("copies", "later", "src/script", "Manifest"))] == []
    assert files["src/notes.md"] == b"mine" and b'authors = ["me"]  # mine' in files["Project.toml"]
    project = tomllib.loads(files["Project.toml"].decode())
    assert project["uuid"] == old["uuid"] and "deps" not in project
    assert tomllib.loads(files["LocalPreferences.toml"].decode()) == {"Tiny": {"mine": 2}}
    assert "LocalPreferences.toml in Quick is kept" in json.loads(done.stdout)["warnings"][0]
    assert outcome(command, home) == ("20\n", 0, {}) and not [*home.glob(".Quick*")]


def test_only_files_that_are_as_we_wrote_them_are_replaced(tmp_path):
    written.write(
        tmp_path, {"start.jl": "old", "caches/One/a.jl": "old", "caches/Two/a.jl": "old", "src/A.jl": "old"}
    )
    mine = {
        "later.jl": "mine",
        "copies/script-1": "mine",
        "src/workload.jl": "mine",
        "caches/One/notes": "mine",
    }
    for name, text in (mine | {"start.jl": "edited", "src/signatures.txt": "mine"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    written.remove_ours(tmp_path)
    written.write(tmp_path, {"start.jl": "new", "src/A.jl": "new", "src/signatures.txt": "new"})
    found = {name: content.decode() for name, content in files_in(tmp_path).items() if name != written.MARK}
    aside = {"src/signatures.txt.yours-1": "mine", "start.jl.yours-1": "edited"}
    assert found == mine | aside | dict.fromkeys(["start.jl", "src/A.jl", "src/signatures.txt"], "new")
    assert written.set_aside(tmp_path) == list(aside) and not (tmp_path / "caches/Two").exists()


def test_in_a_folder_with_no_checksums_a_file_is_ours_only_if_ours_name_it(tmp_path):
    quick = shutil.copytree(ROOT / "tests/frozen/heal-script/Quick", tmp_path / "Quick")
    mine = ["copies/script-9", "src/script/mine.jl", "src/workload.jl"]
    for name in mine:
        (quick / name).write_text("mine")
    written.remove_ours(quick)
    assert sorted(name for name in files_in(quick) if "/" in name or name.endswith(".jl")) == mine


# It is killed before its so manyth line in the code that replaces the folder.
KILLED = """
import os, sys
from pathlib import Path
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.trials.heal import replacing

left = int(sys.argv[2])
def trace(frame, event, _):
    global left
    if frame.f_code.co_filename != replacing.__file__:
        return None
    left -= event == "line"
    return os._exit(9) if left < 0 else trace

sys.settrace(trace)
with replacing.replacing(Path(sys.argv[1]), Runner()) as new:
    for name in "ab":
        (new.draft / name).write_text("new")
    new.put_in_place()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux exchanges two folders in one step")
def test_wherever_it_is_killed_the_folder_is_the_old_or_the_new(tmp_path):
    folder, seen = tmp_path / "Quick", []
    folder.mkdir()
    for line in range(100):
        for name in "ab":
            (folder / name).write_text("old")
        status = subprocess.run([sys.executable, "-c", KILLED, folder, str(line)]).returncode
        seen.append(b"".join(files_in(folder).values()))
        if status == 0:
            break
    assert set(seen) == {b"oldold", b"newnew"} and [path.name for path in tmp_path.iterdir()] == ["Quick"]


@pytest.mark.parametrize("existed", [True, False])
def test_after_an_error_it_is_as_it_was(tmp_path, existed):
    if existed:
        (tmp_path / "Quick").mkdir()
        (tmp_path / "Quick" / "a").write_text("old")
    before = files_in(tmp_path)
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "Quick", Runner()) as new:
        (new.draft / "a").write_text("new")
        new.put_in_place()
        raise KeyboardInterrupt
    assert files_in(tmp_path) == before and (tmp_path / "Quick").exists() == existed
