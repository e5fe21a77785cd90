"""What is copied from a page must work."""

import re

import pytest
from playwright.sync_api import expect
from support import CAPTURES, git

import snoopcollapse
from snoopcollapse.analysis.model import Place
from snoopcollapse.api.trials import Patch
from snoopcollapse.trials.patch import unified
from snoopcollapse.trials.results import Fixed, Measured, PatchEdit

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
SOURCES = {
    "LF": "module Mine\nf(x) = x == :a  # é <b>\n\nend\n",
    "tabs": "module Mine\n\tf(x) =\tx == :a\n\t\nend",
    "CRLF": "\ufeffmodule Mine\r\nf(x) = x == :a\r\n\r\nend\r\n",
}


def pasted(page):
    return page.evaluate("navigator.clipboard.readText()")


def patch_page(old, new):
    diff, measured = unified({"my file.jl": old}, {"my file.jl": new}), Measured(1, 1, lost=1, healed=0)
    edit = PatchEdit(
        Place("Mine", "f", "my file.jl", 2, None, None), "egal", "=== for ==", True, "", diff=diff
    )
    fixed = Fixed(
        1, "Mine", "1.12", measured, measured, diff, (edit,), (), (), "not run", (), False, None, 1, ()
    )
    return Patch(fixed).to_html()


@pytest.mark.parametrize("source", SOURCES)
def test_a_patch_applies_however_it_is_taken(visit, source, tmp_path):
    old, file = SOURCES[source].encode(), tmp_path / "my file.jl"
    new = old.replace(b"==", b"===")
    page, taken = visit(patch_page(old, new), **CLIPBOARD), []
    page.get_by_text("The whole patch").click()
    page.locator("details > div .sc-source").click(click_count=3)
    page.keyboard.press("Control+C")
    taken.append(pasted(page).encode())
    for block in ("ol .sc-patch", "details .sc-patch"):
        page.evaluate("navigator.clipboard.writeText('')")
        page.locator(block).get_by_role("button", name="Copy").press("Enter")
        expect(page.locator(block).get_by_role("button")).to_have_text("Copied")
        with page.expect_download() as download:
            page.locator(block).get_by_text("Download").click()
        taken += [pasted(page).encode(), download.value.path().read_bytes()]
    for patch in taken:
        file.write_bytes(old)
        (tmp_path / "patch").write_bytes(patch)
        git(tmp_path, "apply", "patch")
        assert file.read_bytes() == new


@pytest.mark.parametrize("name", ["pair-verdicts", "script", "audit"])
def test_every_command_has_a_button_and_is_selected_alone(visit, name):
    page = visit(
        snoopcollapse.load(CAPTURES / f"{name}-julia-1.12.capture").to_html(), "#?q=ForwardDiff", **CLIPBOARD
    )
    page.evaluate("document.querySelectorAll('details:not(#groups *)').forEach((each) => (each.open = true))")
    commands = page.locator("code").filter(has_text=re.compile(r"^(snoopcollapse|print\(report)"))
    assert commands.count() > 0
    assert commands.evaluate_all(
        "all => all.every((each) => each.nextElementSibling?.textContent === 'Copy')"
    )
    for command in (commands.first, commands.last):
        command.locator("+ button").press("Enter")
        expect(command.locator("+ button")).to_have_text("Copied")
        assert pasted(page) == command.text_content()
        command.click(click_count=3)
        assert page.evaluate("String(getSelection())").strip() == command.text_content()
