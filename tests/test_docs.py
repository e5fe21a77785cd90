"""The docs' commands run, and their links lead somewhere. A block marked `notest` needs more than a checkout."""

import json
import os
import re
import shlex
import subprocess
import sys

import jq
import pytest
import samples
from samples import PAGES
from support import FIXTURES, NEWEST, RELEASES, ROOT, cli, run_julia

import snoopcollapse
from snoopcollapse import versions
from snoopcollapse.analysis.compare.policy import read_policy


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
    (python,), (julia,), (toml,) = blocks("python"), blocks("julia", [ROOT / "docs/julia.md"]), blocks("toml")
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


def test_the_example_of_the_concepts_invalidates_what_is_drawn(lts, tmp_path):
    (program,) = blocks("julia", [ROOT / "docs/concepts.md"])
    (group,) = snoopcollapse.analyze(code=program, julia=lts, project=FIXTURES / "demo").groups
    (drawing,) = blocks("text", [ROOT / "docs/concepts.md"])
    named = [group.causes[0].signature, group.edges[0].call, *(each.signature for each in group.instances)]
    assert sorted(named) == sorted(re.findall(r"\w+\(::\S+\)", drawing))


SAMPLED = [page for page in PAGES if samples.SAMPLE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", SAMPLED, ids=lambda page: page.name)
@pytest.mark.slow
def test_the_samples_and_the_pictures_are_real(page, tmp_path, request):
    """A line with a time in it differs from run to run, and is not compared."""
    text, folder = page.read_text("utf-8"), samples.copy_of_the_tutorial(tmp_path)
    if "sample: live" in text and RELEASES[NEWEST] != versions.DEFAULT_VERSION:
        pytest.skip(f"The samples are from Julia {versions.DEFAULT_VERSION}")
    julia = request.getfixturevalue("newest") if "sample: live" in text else None
    for source, _, command, shown in samples.SAMPLE.findall(text):
        real = samples.output(source, command, folder, julia)
        lines = [line for line in shown.splitlines() if line.strip() != "⋮"]
        assert lines
        is_timed = source.startswith("live")
        assert [
            line for line in lines if line not in real and not (is_timed and samples.TIME.search(line))
        ] == []
    for name, keys, file in samples.PICTURE.findall(text):
        shown = (page.parent / file).read_text("utf-8")
        assert samples.words_in(shown) == samples.words_in(samples.picture(name, keys, folder))


def test_every_sample_of_output_is_checked():
    for page in PAGES:
        text = page.read_text("utf-8")
        assert text.count("```text\n$ ") == len(samples.SAMPLE.findall(text)), page.name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
