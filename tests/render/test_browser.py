"""The HTML page and the notebook fragments, in a real browser."""

import msgspec
import pytest
from builders import INSERT, Builder, report_of
from playwright.sync_api import expect
from support import CAPTURES, PAIR, REDEFINE

import snoopcollapse
from benchmarks.shapes import shared
from snoopcollapse.render import words


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR["1.10"])


def test_open_a_tree_a_call_site_and_all_the_causes(visit, pair):
    group = visit(pair.to_html()).locator(f"#group-{pair.groups[0].id}")
    expect(group.locator("details")).to_have_count(0)
    group.locator("summary").click()
    expect(group.locator(".sc-node summary", has_text="BarplotGraphics").first).to_contain_text(
        "xscale.(bars)"
    )
    expect(group.locator(".patterns")).to_contain_text("42 functions")
    group.get_by_text("All the methods in full").click()
    expect(group.locator(".patterns details .sc-text", has_text="materialize(")).to_have_count(10)


def test_search_from_the_keyboard(visit, pair):
    page = visit(pair.to_html())
    page.keyboard.press("/")
    page.keyboard.type("fixup_KEYMAPS")
    expect(page.locator("#status")).to_contain_text("1 of 27 groups match")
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
    expect(cells.first).to_contain_text("convert(")
    page.keyboard.press("Escape")
    page.get_by_text("open its tree").click()
    expect(page.locator(f"#group-{pair.groups[1].id} > summary")).to_be_in_viewport()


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
    expect(page.locator("h1")).to_contain_text("6 method instances invalidated")
    expect(page.locator("img")).to_have_count(0)


def test_two_notebook_outputs_fold_apart_with_no_scripts(visit, pair):
    html = pair._repr_html_()
    assert "<script" not in html
    assert " id=" not in html
    page = visit(f"<meta charset=utf-8>{html}{html}", java_script_enabled=False)
    first, second = (page.locator(".sc").nth(n).locator(".sc-group:has(.sc-call)").nth(1) for n in range(2))
    first.locator("summary").first.click()
    expect(first.locator(".sc-call")).to_be_visible()
    expect(second.locator(".sc-call")).to_be_hidden()


@pytest.fixture(scope="module")
def whole():
    return snoopcollapse.load(CAPTURES / "pair-whole-julia-1.12.capture")


def searched(page, words):
    page.locator("#search").fill(words)
    page.wait_for_function(
        "words => new URLSearchParams(location.hash.split('?')[1]).get('q') === words", arg=words
    )
    page.evaluate("document.getElementById('groups').reveal()")
    return {
        view.get_attribute("id").removeprefix("group-") for view in page.locator("#groups > details").all()
    }


def test_search_finds_all_that_the_page_shows(visit, whole):
    page, flood = visit(whole.to_html()), max(whole.groups, key=lambda group: len(group.causes))
    compiled = {
        group.id
        for group in whole.groups
        if "compiled by UnicodePlots" in words.blame(whole.data, group.data)
    }
    assert compiled and compiled <= searched(page, "UnicodePlots")
    assert searched(page, flood.id) == {flood.id}
    assert searched(page, "ntuple.jl:73")
    expect(page.locator(".sc-node mark", has_text="ntuple.jl:73").first).to_be_visible()
    assert flood.id in searched(page, "BigFloat")
    page.locator(f"#group-{flood.id}").evaluate("group => (group.open = true)")
    causes = page.locator(
        f"#group-{flood.id} details", has=page.locator("> summary", has_text="Causes (2,001)")
    )
    count = sum("BigFloat" in cause.signature for cause in flood.causes)
    expect(causes.locator("> summary")).to_contain_text(f"{count} matches")
    causes.locator("> summary").click()
    expect(causes.locator(".cause:has(mark)")).to_have_count(count)
    expect(causes.locator(".cause").first).to_be_visible()


def test_a_deep_chain_stays_readable_on_a_phone(visit, whole):
    b = Builder()
    log = [
        entry for depth in range(60) for entry in (b.instance(f"link_with_a_long_name_{depth}"), depth + 1)
    ]
    chain = b.log(*log, b.instance("callee"), INSERT, b.method("callee"), INSERT).report()
    for report, fragment in ((chain, "#group-1" + "/0" * 60), (whole, "#group-2/0/0/0")):
        page = visit(report.to_html(), fragment, viewport={"width": 390, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        widths = page.evaluate(
            "[...document.querySelectorAll('#groups summary')].map(each => each.clientWidth).filter(Boolean)"
        )
        assert len(widths) > 60 and min(widths) > 300


def test_every_step_is_reached_and_links_to_each_of_its_groups(visit, whole):
    last = len(whole.plan)
    page = visit(whole.to_html(), f"#step-{last}")
    expect(page.locator(f"#step-{last}")).to_be_in_viewport()
    for number, step in enumerate(whole.plan, 1):
        links = page.locator(f"#step-{number} a[href^='#group-']").evaluate_all(
            "links => links.map(link => link.hash)"
        )
        assert links == [f"#group-{group}" for group in step.groups]
    page.locator(f"#step-{last} a").last.click()
    expect(page.locator(f"#group-{whole.plan[-1].groups[-1]} > summary")).to_be_focused()


def test_the_chart_says_what_it_leaves_out_and_opens_the_node(visit, whole):
    page = visit(whole.to_html())
    drawn = page.locator("#icicle button").evaluate_all(
        "cells => cells.filter(cell => cell.place.row === 0).length"
    )
    expect(page.locator("#left-out")).to_contain_text(f"{len(whole.groups) - drawn} groups too narrow")
    for position in (0, 1, 1, 1):
        page.locator("#icicle button").nth(position).click()
    label = page.locator("#icicle button").first.get_attribute("title").split(" · ")
    page.get_by_text("open its tree").focus()
    page.keyboard.press("Enter")
    for part in (label[0][:20], label[1].removesuffix(" invalidated")):
        expect(page.locator(".target > summary")).to_contain_text(part)
    expect(page.locator(".target > summary")).to_be_in_viewport()
    page.get_by_text("open its tree").focus()
    page.keyboard.press("Escape")
    expect(page.locator("#icicle button:focus")).to_have_attribute("title", " · ".join(label))


def test_back_returns_to_each_search(visit, whole):
    page = visit(whole.to_html())
    found = searched(page, "BigFloat")
    other = next(group for group in whole.plan[0].groups if group not in found)
    page.locator(f'#step-1 a[href="#group-{other}"]').click()
    expect(page.locator(f"#group-{other} > summary")).to_be_focused()
    page.go_back()
    page.reload()
    expect(page.locator("#search")).to_have_value("BigFloat")
    expect(page.locator("#status")).to_contain_text(f"{len(found)} of")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#groups > details")).to_have_count(len(whole.groups))


@pytest.mark.parametrize("fragment", ["#group-0123456789", "#group-1/999", "#step-999", "#<b>"])
def test_an_unknown_link_says_so(visit, pair, fragment):
    page = visit(pair.to_html(), fragment)
    expect(page.locator("#lost-link")).to_contain_text("This report has no")
    expect(page.locator("#lost-link")).to_be_in_viewport()


def test_the_focus_survives_show_more(visit, pair):
    page = visit(pair.to_html(), "#group-1?q=TrackedArray")
    page.get_by_text("Causes (2,001)").click()
    page.get_by_text("Show more").focus()
    page.keyboard.press("Enter")
    expect(page.locator(".cause").nth(100)).to_be_focused()


def test_a_failing_diff_links_to_its_groups(visit):
    old, new = (report_of(msgspec.json.encode(shared("hub", 4, left_out))) for left_out in (1, 0))
    new.recorded.sources.pop("Adds0")
    page = visit(snoopcollapse.diff(old, new).to_html(), viewport={"width": 390, "height": 300})
    expect(page.locator("h1")).to_contain_text("Failed: 1 problem, and Mine is worse")
    expect(page.get_by_text("area0(items[1])").first).to_be_visible()
    page.locator("details[open] a").first.click()
    expect(page.locator(":target")).to_contain_text("Adds0 adds area0")
    expect(page.locator(":target")).to_be_in_viewport()


def test_an_empty_report_and_a_workload(visit, newest):
    empty = snoopcollapse.analyze(code="1", julia=newest, progress=False)
    page = visit(empty.to_html())
    expect(page.locator("h1")).to_contain_text("0 method instances invalidated")
    expect(page.locator("h2, #search")).to_have_count(0)
    page = visit(
        snoopcollapse.analyze(code=REDEFINE, workload="b(Any[1])", julia=newest, progress=False).to_html()
    )
    expect(page.get_by_text("The workload recompiled 1 invalidated method instance")).to_be_visible()
    expect(page.locator("#step-1")).to_contain_text(" of the workload · saves 1")
