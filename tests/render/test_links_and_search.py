"""Links that lead where they say, and searches that find what the page has."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect
from support import CAPTURES

import snoopcollapse
from snoopcollapse.analysis.names import function_label
from snoopcollapse.analysis.report import stand_ins
from snoopcollapse.analysis.trees import callers

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(CAPTURES / "pair-verdicts-julia-1.12.capture")


@pytest.fixture(scope="module")
def html(pair):
    return pair.to_html()


@pytest.fixture(scope="module")
def audit():
    return snoopcollapse.load(CAPTURES / "audit-julia-1.12.capture")


@pytest.fixture(scope="module")
def difference(pair):
    return snoopcollapse.diff(CAPTURES / "script-julia-1.12.capture", pair)


def search(page, words):
    """How many groups match."""
    page.locator("#search").fill(words)
    page.wait_for_function("q => new URLSearchParams(location.hash.split('?')[1]).get('q') === q", arg=words)
    return int(page.locator("#status").inner_text().split()[0])


def row(page, report, rank):
    return page.locator(f"#group-{report.group(rank).id}")


def open_all(page):
    page.evaluate("document.querySelectorAll('details:not(#groups *)').forEach((each) => (each.open = true))")


def test_a_reload_shows_the_group_whose_link_was_copied(visit, html, pair):
    page = visit(html, **CLIPBOARD)
    row(page, pair, 13).locator("> summary").click(position={"x": 5, "y": 5})
    row(page, pair, 14).locator("button.copy").click()
    page.reload()
    page.wait_for_timeout(300)  # the browser restores an offset only after the load
    expect(row(page, pair, 14).locator("> summary")).to_be_in_viewport()


def test_back_from_a_step_returns_to_the_group(visit, html, pair):
    page, last = visit(html), len(pair.plan)
    group = page.locator(f"#group-{pair.plan[-1].groups[0]}")
    group.locator("> summary").click(position={"x": 5, "y": 5})
    link = group.locator(f"> div > .sc-links a[href='#step-{last}']")
    link.scroll_into_view_if_needed()
    before = group.bounding_box()["y"]
    link.click()
    expect(page.locator(f"#step-{last}")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()
    assert group.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_a_search_stays_only_on_links_to_what_it_found(visit, html, pair):
    page = visit(html, "#groups?q=saved-by:step-2", **CLIPBOARD)
    other = next(group for group in pair.plan[0].groups if group not in pair.plan[1].groups)
    page.locator(f'#step-1 a[href="#group-{other}"]').click()
    expect(page.locator("#search")).to_have_value("")
    assert search(page, "nowhere at all") == 0
    page.locator("#step-1 button.copy").click()
    expect(page.locator("#step-1 button.copy")).to_have_text("copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("#step-1")
    search(page, "BigFloat")
    page.locator("#groups button.copy").first.click()
    expect(page.locator("#groups button.copy").first).to_have_text("copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("?q=BigFloat")


def test_a_tap_on_the_end_of_a_row_opens_it(visit, html):
    page = visit(html, "#group-1", **PHONE)
    node = page.locator(".target .sc-node .sc-node:not([open])").first.element_handle()
    summary = node.query_selector("summary")
    summary.tap(position={"x": summary.bounding_box()["width"] - 15, "y": 10})
    assert node.get_attribute("open") == "" and page.url.endswith("#group-1")
    assert summary.query_selector("button.copy").is_visible()


def test_a_type_is_found_with_or_without_its_modules(visit, html):
    page = visit(html)
    for words in (
        "Tuple{TrackedArray, Real}",
        "typeof(logbeta)",
        "Tuple{typeof(Base.hash), ReverseDiff.TrackedReal}",
    ):
        assert search(page, words) > 0, words
    assert search(page, "Tuple{typeof(hash), TrackedRea}") == 0
    assert search(page, "ForwardDiff.jl") == search(page, "ForwardDiff") > 0
    assert search(page, "::Dual") == search(page, "::ForwardDiff.Dual") >= 18


def test_a_line_in_one_packages_plan_is_found(visit, html):
    page = visit(html)
    search(page, "volume.jl:339")
    expect(page.locator("#status")).to_contain_text("in UnicodePlots's own plan: step")
    page.locator("#search").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("li.target")).to_contain_text("volume.jl:339")
    expect(page.locator("li.target")).to_be_in_viewport()


def test_the_search_finds_what_the_filters_do(visit, html, pair):
    data, page = pair.data, visit(html)
    functions = Counter(function_label(data.methods[each.method].name) for each in data.instances)
    names = [name for name, _ in functions.most_common(50)] + ["Base.convert", "UnicodePlots.lineplot"]
    wanted = {name: pair.filter(function=name) for name in names}
    wanted |= {package.name: pair.filter(package=package.name) for package in data.packages}
    for name, filtered in wanted.items():
        page.evaluate("name => (location.hash = `#?${new URLSearchParams({ q: name })}`)", name)
        page.wait_for_function("name => document.getElementById('search').value === name", arg=name)
        found = page.evaluate("() => (groups.reveal(), [...groups.children].map((each) => each.id))")
        assert found == [f"group-{group.id}" for group in filtered.groups], name


def test_words_match_whole_and_in_any_order(visit, html):
    page = visit(html)
    assert search(page, "alidates") == 0 < search(page, "invalidates")
    assert (
        search(page, "hash(::TrackedReal) ReverseDiff")
        == search(page, "ReverseDiff hash(::TrackedReal)")
        == 1
    )


def test_the_rows_of_a_scripts_times_are_searched(visit):
    page = visit(snoopcollapse.load(CAPTURES / "script-julia-1.12.capture").to_html())
    search(page, "StaticArrays")
    page.locator("#status").get_by_text("of the times").click()
    expect(page.locator(".found").first).to_be_in_viewport()
    expect(page.locator(".found").first).to_contain_text("StaticArrays")


def test_a_phone_keeps_a_lines_number_with_its_file(visit, html):
    page = visit(html, "#group-13", **PHONE)
    lines = page.locator(".sc-file:visible").evaluate_all("all => all.map((each) => each.offsetHeight)")
    assert len(lines) > 20 and max(lines) < 30


def test_an_audits_rows_are_its_groups(visit, audit):
    page, data = visit(audit.to_html()), audit.data
    rows = page.locator(".sc-triggers details:has(> .sc-row)").evaluate_all(
        """all => all.map((fold) => [fold.firstElementChild.textContent.trim().split(/\\s+/)[1],
          [...fold.querySelectorAll(".sc-head")].map((row) => [row.querySelector("a")?.hash, row.lastChild.textContent])])"""
    )
    assert [name for name, _ in rows] == [*data.census.exposure]
    for name, own in rows:
        groups = [group for group in data.groups if name in stand_ins.packages_of(data, group.causes)]
        assert [row for row in own if row[0]] == [
            [f"#group-{g.id}", f"{g.lost:,} invalidated"] for g in groups
        ]
        more = sum(int(count.split()[0].replace(",", "")) for link, count in own if not link)
        assert callers.invalidated_in(data, groups) + more == data.census.exposure[name], name
    assert search(page, "CategoricalArrays") >= 9


def test_an_audit_names_real_packages_and_each_step_can_be_confirmed(visit, audit):
    page, step = visit(audit.to_html(), "#group-3"), audit.plan[1]
    page.locator(".target").get_by_text("All the methods in full").click()
    texts = [
        page.locator("main").inner_text(),
        audit.to_text(everything=True),
        audit.to_markdown(),
        audit._repr_html_(),
    ]
    texts += [audit.group(3).to_text(everything=True), audit.to_text(by="package")]
    assert [re.findall(r"OtherPackages|Their[A-Z]|census:\d", text) for text in texts] == [[]] * len(texts)
    page.locator("#step-2 summary", has_text="Triggered by").click()
    expect(page.locator("#step-2").get_by_text(step.triggers[-1])).to_be_visible()
    expect(page.locator("#step-2 .sc-command")).to_have_text(
        f"snoopcollapse analyze CommonMark {step.triggers[0]}"
    )


def test_a_diff_says_what_it_compares_and_shows_the_new_methods_first(visit, difference):
    page = visit(difference.to_html(), viewport={"width": 1280, "height": 900})
    expect(
        page.get_by_text("From script-julia-1.12.capture (UnicodePlots 3.8.4 on Julia 1.12.5) to pair")
    ).to_be_visible()
    first, second = page.locator("main > details").nth(0), page.locator("main > details").nth(1)
    for line in (39, 42, 43):
        item = first.locator("li", has_text=f"scalars.jl:{line}")
        expect(item.locator(".sc-source")).to_contain_text("TrackedReal")
    expect(second.locator("> summary")).to_be_in_viewport()
    link = first.locator("a").first
    link.click()
    expect(page.locator(":target")).to_contain_text(f"id {link.inner_text()}")


@pytest.mark.parametrize("view", ["pair", "audit"])
def test_a_phone_opens_with_the_search_and_the_first_step(visit, request, view):
    page = visit(request.getfixturevalue(view).to_html(), **PHONE)
    expect(page.locator("#search")).to_be_in_viewport()
    expect(page.locator("#step-1 .sc-source").first).to_be_in_viewport(ratio=1)
    search(page, "convert")
    expect(page.locator("#status")).to_be_in_viewport()


def test_the_chart_has_counts_and_its_trail_marks_what_it_drops(visit, html, pair):
    page = visit(html, **PHONE)
    cells = page.locator("#icicle button")
    expect(cells.first.locator("b")).to_have_text(f"{pair.groups[0].lost / 1000:.1f}K")
    for position in (0, *[1] * 7):
        cells.nth(position).click()
    expect(page.locator("#trail")).to_contain_text("› … 2 levels ›")


def test_an_older_browser_opens_a_group_or_says_why_not(browser, html):
    page = browser.new_page()
    page.set_content(f"<script>delete Map.groupBy; delete Object.groupBy</script>{html}")
    page.locator("#groups summary").first.click(position={"x": 5, "y": 5})
    expect(page.locator("#groups .sc-call").first).to_be_visible()
    expect(page.get_by_text("Use a newer browser")).to_be_hidden()
    page.evaluate("delete Array.prototype.flatMap")
    page.locator("#groups > details > summary").nth(1).click(position={"x": 5, "y": 5})
    expect(page.get_by_text("Use a newer browser")).to_be_in_viewport()
    page.close()
