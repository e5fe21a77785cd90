"""No wait is silent."""

import re

import pytest
from registry import Registry
from support import cli, write_package, write_project


@pytest.mark.parametrize("has_manifest", [True, False])
def test_precompiling_is_named_and_counted(newest, tmp_path, has_manifest):
    registry, folder = Registry(tmp_path / "registry"), tmp_path / "Slow"
    first = "module First\nsleep(1)\nend"
    write_package(folder, "Slow", "module Slow\nimport First\nsleep(6)\nend", ["First"])
    if has_manifest:
        folder = write_project(tmp_path / "env", [write_package(tmp_path / "First", "First", first), folder])
    else:
        registry.publish("First", first)
        (folder / "LocalPreferences.toml").write_text('[First]\ncolour = "red"\n')
    project = ["--project", folder] if has_manifest else []
    done = cli(
        "analyze", "Slow", "--sites", 0, "--julia", newest, *project, cwd=folder, env=registry.stacked()
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"recompiling Slow \(1 of 2 done\)", done.stderr), done.stderr
    assert "resolve" not in done.stderr and "Warning" not in done.stderr
