"""A real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

NAMES = [os.environ.get("SNOOPCOLLAPSE_TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium on PATH or in SNOOPCOLLAPSE_TEST_BROWSER")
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
