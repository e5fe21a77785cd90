"""The HTML page and the notebook fragments, in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import CAPTURES, PAIR

import snoopcollapse

NAMES = [os.environ.get("SNOOPCOLLAPSE_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH or in SNOOPCOLLAPSE_TEST_BROWSER")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def visit(browser, tmp_path):
    """Open some HTML. The test fails on any console error, dialog or request for another file."""
    problems, contexts = [], []

    def open_page(html, fragment="", **options):
        file = tmp_path / "page.html"
        file.write_text(html, "utf-8")
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on(
            "console", lambda message: message.type in ("error", "warning") and problems.append(message.text)
        )
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.startswith(file.as_uri()) or problems.append(request.url)
        )
        page.goto(file.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR["1.10"])


def test_open_a_tree_a_call_site_and_all_the_causes(visit, pair):
    group = visit(pair.to_html()).locator(f"#group-{pair.groups[0].id}")
    expect(group.locator("details")).to_have_count(0)
    group.locator("summary").click()
    group.locator("summary", has_text="BarplotGraphics").first.click()
    expect(group.locator(".site .sc-source").first).to_contain_text("xscale.(bars)")
    group.get_by_text("Causes (2,001)").click()
    group.get_by_text("Show all 2,001").click()
    expect(group.locator(".cause")).to_have_count(2001)


def test_search_from_the_keyboard(visit, pair):
    page = visit(pair.to_html())
    page.keyboard.press("/")
    page.keyboard.type("fixup_KEYMAPS")
    expect(page.locator("#status")).to_have_text("1 of 27 groups match")
    expect(page.locator(".match > summary").first).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".match > summary").first).to_be_hidden()


def test_zoom_and_follow_a_link(visit, pair):
    page = visit(pair.to_html())
    cells = page.locator("#icicle button")
    full = page.locator("#icicle").bounding_box()["width"]
    assert cells.first.bounding_box()["width"] < full / 2
    cells.first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert cells.first.bounding_box()["width"] == pytest.approx(full, abs=1)
    expect(cells.first).to_contain_text(pair.groups[1].title)
    cells.nth(1).click()
    expect(cells.first).to_contain_text("call convert")
    page.keyboard.press("Escape")
    page.get_by_text("open its tree").click()
    expect(page.locator(f"#group-{pair.groups[1].id} .sc-call")).to_be_in_viewport()


def test_a_link_points_at_a_group(visit, pair):
    page = visit(pair.to_html(), f"#group-{pair.groups[20].id}")
    expect(page.locator("#groups > details[open] > summary")).to_contain_text("21. ")
    expect(page.locator("#groups > details[open]")).to_be_in_viewport()


def test_a_phone_needs_no_sideways_scrolling(visit, pair):
    page = visit(pair.to_html(), "#group-1", viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_hostile_names_are_shown_as_text(visit):
    page = visit(snoopcollapse.load(CAPTURES / "hostile-names.capture").to_html(), "#group-1")
    expect(page.locator("#groups")).to_contain_text("</script><img src=x onerror=alert(1)>")
    expect(page.locator("h1")).to_contain_text("6 compiled instances lost")
    expect(page.locator("img")).to_have_count(0)


def test_two_notebook_outputs_fold_apart_with_no_scripts(visit, pair):
    html = pair._repr_html_()
    assert "<script" not in html
    assert " id=" not in html
    page = visit(f"<meta charset=utf-8>{html}{html}", java_script_enabled=False)
    first, second = (page.locator(".sc").nth(n).locator(".sc-group").nth(1) for n in range(2))
    first.locator("summary").first.click()
    expect(first.locator(".sc-call")).to_be_visible()
    expect(second.locator(".sc-call")).to_be_hidden()
