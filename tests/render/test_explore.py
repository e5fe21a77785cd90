"""`explore`, through Textual's pilot."""

import asyncio
import contextlib
import sys
from pathlib import Path

import pytest
from builders import Builder
from support import CAPTURES

import snoopcollapse
from snoopcollapse.analysis.model import Place
from snoopcollapse.explore import editor
from snoopcollapse.explore.app import Explorer


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(CAPTURES / "pair-verdicts-julia-1.12.capture").data


def after(report, *keys):
    """The application, its cursor's label, its details and its messages, once the keys are pressed."""

    async def run():
        app = Explorer(report)
        app.suspend = contextlib.nullcontext  # the pilot has no terminal to give up
        async with app.run_test(size=(80, 24)) as pilot:
            for key in keys:
                await pilot.press(*([key] if key in ("enter", "down", "left", "right", "escape") else key))
                await pilot.pause()
            await pilot.pause()
            node, messages = app.shown.cursor_node, [each.message for each in app._notifications]
            return app, str(node.label) if node else "", str(app.query_one("#details").content), messages

    return asyncio.run(run())


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Two versions of UnicodePlots in a depot, and an editor that notes its arguments."""
    for slug, version in (("aaaaa", "3.0.0"), ("bbbbb", "3.8.4")):
        (folder := tmp_path / "my depot/packages/UnicodePlots" / slug / "src").mkdir(parents=True)
        (folder.parent / "Project.toml").write_text(f'version = "{version}"')
        (folder / "plot.jl").touch()
    (tmp_path / "editor.py").write_text(
        "import sys, pathlib; pathlib.Path(sys.argv[0] + '.got').write_text(repr(sys.argv[1:]))"
    )
    for name in ("JULIA_EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("JULIA_DEPOT_PATH", str(tmp_path / "my depot"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)  # whose .julia may have the real package
    monkeypatch.setenv("EDITOR", f"{sys.executable} {tmp_path / 'editor.py'}")
    return folder / "plot.jl"


def test_the_flood_leads_to_its_line_in_the_editor(pair, installed, tmp_path):
    app, label, details, _ = after(pair, *["down"] * 5, "enter", "e")
    assert (
        label.startswith("Plot ×30")
        and "xlim, ylim = unitless.(xlim)" in details
        and "xlim is Any" in details
    )
    assert (tmp_path / "editor.py.got").read_text() == repr(["+270", str(installed)])
    assert [bool(node.children) for node in app.groups.root.children[:7]] == [False] * 5 + [True, False]


def test_rows_unfold_and_fold(pair):
    assert after(pair, "right", "right")[1].startswith("closure in read")
    app, label, details, _ = after(pair, "right", "left", "left")
    assert label.startswith("f1") and not app.groups.cursor_node.is_expanded and "3 functions" in details


def test_a_search_goes_to_each_group_that_has_the_words(pair):
    _, first, _, _ = after(pair, "/", "label! plot.jl", "enter")
    assert "label!" in first and "label!" in after(pair, "/", "plot.jl label!", "enter", "n")[1]
    assert after(pair, "/", "[b]absent", "enter")[3] == ["Nothing more has [b]absent. n begins again."]


def test_a_step_leads_to_its_tree_and_back(pair):
    to_step = ["p", "down", "down", "down"]
    app, label, _, _ = after(pair, *to_step, "s")
    assert app.shown is app.groups and not set(app.entry.instances).isdisjoint(pair.plan[3].saved)
    app, label, details, _ = after(pair, *to_step, "s", "escape")
    assert app.entry is pair.plan[3] and "lineplot.jl:79" in label and "Container" in details
    assert after(pair, "s")[0].entry is pair.plan[0]


def test_a_subtree_is_copied_as_markdown(pair):
    copied = after(pair, *["down"] * 5, "enter", "right", "left", "c")[0].clipboard
    assert copied.startswith("```text\nPlot ×30  UnicodePlots/src/plot.jl:270") and "─ lineplot" in copied


def test_what_cannot_be_done_is_said(pair, installed, monkeypatch):
    assert "was not found on this machine" in after(pair, "e")[3][0]
    assert after(Builder().log().report().data, "enter", "s", "c", "e", "p")[3] == ["This row has no line."]
    monkeypatch.delenv("EDITOR")
    with pytest.raises(snoopcollapse.InputError, match="No editor is set"):
        editor.command(installed, 3)
    monkeypatch.setenv("VISUAL", "code --wait")
    assert editor.command(installed, 3) == ["code", "--wait", "--goto", f"{installed}:3"]
    assert editor.file_of(pair, Place("Base", "f", "@UnicodePlots/src/plot.jl", 1, None)) == installed


def test_names_stay_text():
    _, label, details, _ = after(snoopcollapse.load(CAPTURES / "hostile-names.capture").data, "enter")
    assert "\x1b" not in label + details and "\n" not in label
