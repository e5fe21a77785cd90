"""The docs' commands run, and their links lead somewhere. A block marked `notest` needs more than a checkout."""

import json
import os
import re
import shlex
import subprocess
import sys

import jq
import pytest
from support import CAPTURES, FIXTURES, ROOT, cli, run_julia

from snoopcollapse.analysis.compare.policy import read_policy

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    return [
        block
        for page in pages
        for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
    ]


@pytest.fixture(scope="module")
def folder(lts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    (folder / "fixtures").symlink_to(FIXTURES)
    assert cli("demo", "--julia", lts, "--save", folder / "demo.capture").returncode == 0
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("sh", [page])], ids=lambda page: page.name)
def test_shell_commands(page, folder, lts):
    printed = None
    for line in "".join(blocks("sh", [page])).splitlines():
        if line.startswith("# "):
            assert printed == line[2:]
            continue
        program, *words = shlex.split(line, comments=True)
        if program == "jq":
            results = jq.all(words[-2], json.loads((folder / words[-1]).read_text("utf-8")))
            printed = "\n".join(map(str, results))
            continue
        assert program == "snoopcollapse"
        redirected = "<" in words
        text = (folder / words[-1]).read_text("utf-8") if redirected else None
        done = cli(
            *words[: -2 if redirected else None],
            cwd=folder,
            input=text,
            env={"SNOOPCOLLAPSE_JULIA": str(lts)},
        )
        assert done.returncode == 0, (line, done.stderr)
        assert done.stdout or "-o" in words


def test_python_julia_and_toml(folder, lts):
    (python,), (julia,), (toml,) = blocks("python"), blocks("julia"), blocks("toml")
    subprocess.run(
        [sys.executable, "-c", python],
        cwd=folder,
        env=os.environ | {"SNOOPCOLLAPSE_JULIA": str(lts)},
        check=True,
    )
    run_julia(lts, folder, "-e", f"cd(ARGS[1])\n{julia}", folder)
    assert "recorded in a Julia session" in cli("report", folder / "dates.capture").stdout
    (folder / "policy.toml").write_text(toml)
    assert len(read_policy(folder / "policy.toml").budget) == 2


@pytest.mark.parametrize(("page", "words"), [("README.md", ["report"]), ("docs/reading.md", ["show", 13])])
def test_the_samples_are_real(page, words, tmp_path):
    (tmp_path / "last").write_bytes((CAPTURES / "pair-julia-1.13.capture").read_bytes())
    real = cli(words[0], "last", *words[1:], cwd=tmp_path).stdout.splitlines()
    shown = [line for line in blocks("text", [ROOT / page])[0].splitlines()[1:] if line.strip() != "⋮"]
    assert len(shown) > 12
    assert [line for line in shown if line not in real] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
