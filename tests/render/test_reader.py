"""What a reader comes to the page for, tried in a real browser on recordings of real packages."""

import re

import msgspec
import pytest
from builders import report_of
from playwright.sync_api import expect
from support import CAPTURES

import snoopcollapse
from benchmarks.shapes import shared
from snoopcollapse.render import plan_words, time_words

PAIR = CAPTURES / "pair-verdicts-julia-1.12.capture"
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def pair():
    return snoopcollapse.load(PAIR)


@pytest.fixture(scope="module")
def html(pair):
    return pair.to_html()


@pytest.fixture(scope="module")
def script():
    return snoopcollapse.load(CAPTURES / "script-julia-1.12.capture")


@pytest.fixture(scope="module")
def audit():
    return snoopcollapse.load(CAPTURES / "audit-julia-1.12.capture")


@pytest.fixture(scope="module")
def difference():
    old, new = (report_of(msgspec.json.encode(shared("hub", 4, left_out))) for left_out in (2, 0))
    return snoopcollapse.diff(old, new)


def search(page, words):
    """How many groups match."""
    page.locator("#search").fill(words)
    page.wait_for_function("q => new URLSearchParams(location.hash.split('?')[1]).get('q') === q", arg=words)
    return int(page.locator("#status").inner_text().split()[0])


def test_two_words_find_the_lines_that_have_both(visit, html):
    page = visit(html)
    each = [search(page, word) for word in ("hash", "TrackedReal")]
    assert 0 < search(page, "trackedreal  hash") <= min(each) < max(each)
    for cause in page.locator(".cause:has(mark)").all_inner_texts():
        assert "hash" in cause and "TrackedReal" in cause
    assert search(page, "hash materialize") == 0
    expect(page.locator("#status")).to_contain_text("no line has all of that")


@pytest.mark.parametrize(
    "pasted",
    [
        "hash(::TrackedReal)",
        "hash(t::ReverseDiff.TrackedReal)",
        "MethodInstance for Base.hash(::ReverseDiff.TrackedReal)",
    ],
)
def test_a_pasted_signature_is_found_whole(visit, html, pasted):
    page = visit(html)
    assert search(page, pasted) == 1
    expect(page.locator("#groups > details > summary")).to_contain_text("adds hash(::TrackedReal)")


def test_a_packages_name_gives_a_short_list(visit, html):
    page = visit(html)
    assert search(page, "UnicodePlots") > 20
    expect(page.locator("#groups details[open]")).to_have_count(0)
    assert page.locator("#groups").bounding_box()["height"] < 1000
    page.get_by_text("The plan for UnicodePlots").click()
    expect(page.locator("#step-UnicodePlots-1")).to_be_in_viewport()


def test_an_author_sees_their_own_plan_and_savings(visit, html):
    page, own = visit(html, "#plan-UnicodePlots"), snoopcollapse.load(PAIR, mine="UnicodePlots")
    expect(page.locator("#plan-UnicodePlots > summary")).to_contain_text(plan_words.heading(own.data))
    heads = page.locator("#plan-UnicodePlots li > .sc-head").all_text_contents()
    assert len(heads) == len(own.plan) > 3
    for head, step in zip(heads, own.plan, strict=True):
        assert head.startswith("UnicodePlots/") and head.endswith(plan_words.saving(step))


def test_a_step_and_the_code_that_it_saves_link_to_each_other(visit, html, pair):
    page, step = visit(html), pair.plan[1]
    assert all(len(each.saved) == each.saves for each in pair.plan)
    page.locator("#step-2").get_by_text("The code that it saves").click()
    expect(page.locator("#status")).to_contain_text(f"Step 2 saves {step.saves:,} method instances")
    expect(page.locator("#status")).to_be_in_viewport()
    group = page.locator("#groups > details").first
    if group.get_attribute("open") is None:
        group.locator("> summary").click(position={"x": 5, "y": 5})
    saved = group.locator("details.match").first
    expect(saved.locator("> summary")).to_contain_text("saved")
    saved.locator("> summary").click(position={"x": 5, "y": 5})
    saved.locator("> div > .sc-links a[href^='#step-2']").click()
    expect(page.locator("#step-2")).to_be_focused()


def test_a_steps_words_agree_and_its_code_is_code(visit, html, pair):
    page = visit(html)
    for step in page.locator("li[id^=step-]").all_text_contents():
        assert "`" not in step
    number = next(step.number for step in pair.plan if step.remedy == "max_methods")
    expect(page.locator(f"#step-{number} .sc-advice code").first).to_have_text(
        "Base.Experimental.@max_methods 1"
    )
    assert "end" not in [line.strip() for line in page.locator("li .sc-source").all_text_contents()]
    assert any(step.at.function == "convert" and step.side == "cause" for step in pair.plan)
    expect(page.get_by_text("Needed, since otherwise convert(").first).to_be_visible()


def test_each_step_has_its_verdict_and_evidence(visit, html, pair):
    page = visit(html)
    assert {step.verdict for step in pair.plan} == {"same", "unknown"}
    for number, step in enumerate(pair.plan[:6], 1):
        expect(page.locator(f"#step-{number} .sc-tag")).to_have_text(plan_words.verdict_label(step))
        expect(page.locator(f"#step-{number}")).to_contain_text(step.evidence.replace("`", ""))


def test_a_family_is_found_and_linked_to_as_a_group_is(visit, html, pair):
    page = visit(html, permissions=["clipboard-read", "clipboard-write"])
    family, group = pair.data.families[0], pair.groups[0]
    search(page, family.title)
    expect(page.locator("#families > details")).to_have_count(1)
    for row in (f"family-{family.id}", f"group-{group.id}", "step-1"):
        page.goto(page.url.split("#")[0] + "#")
        page.locator(f"#{row} button.copy").first.click()
        expect(page.locator(f"#{row} button.copy").first).to_have_text("copied")
        other = visit(html, "#" + page.evaluate("navigator.clipboard.readText()").split("#")[1])
        expect(other.locator(".target")).to_have_id(row)
        expect(other.locator(".target")).to_be_in_viewport()


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_double_click_is_one_zoom(visit, html, position):
    trails = []
    for clicks in (1, 2):
        page = visit(html)
        page.locator("#icicle button").nth(position).click(click_count=clicks)
        trails.append(page.locator("#trail").inner_text())
        assert page.evaluate("getSelection().toString()") == ""
    assert trails[0] == trails[1] and trails[0].count("›") == position + 1


def test_a_diff_says_why_its_figures_do_not_add_up(visit, difference):
    page, data = visit(difference.to_html()), difference.data
    shown = [int(n) for n in re.findall(r"\(([+-]\d+)\)", page.locator("main").inner_text())]
    summed, total = sum(shown[-len(data.changes) :]), data.new.lost - data.old.lost
    assert summed != total
    expect(page.get_by_text(f"The changes sum to {summed:+}, not {total:+}")).to_be_visible()
    expect(page.locator("summary .sc-tag", has_text="Newly invalidated")).to_have_count(2)
    assert "new:" not in page.locator("main").inner_text()


def test_the_seconds_open_by_package(visit, script):
    page, rows = visit(script.to_html()), time_words.rows(script.data)
    whole = page.locator(".sc-stack").bounding_box()["width"]
    for row, part in zip(rows, page.locator(".sc-stack a").all(), strict=True):
        share = row.seconds / sum(row.seconds for row in rows)
        assert part.bounding_box()["width"] == pytest.approx(whole * share, abs=1)
    package = page.locator("#time-2 .sc-label", has_text="UnicodePlots").first
    expect(package).to_be_hidden()
    page.locator(".sc-stack a").nth(1).click()
    expect(package).to_be_in_viewport()


def test_an_audit_says_who_would_trigger_what(visit, audit):
    page, (name, lost) = visit(audit.to_html()), next(iter(audit.data.census.exposure.items()))
    row = page.locator(".sc-triggers > details").first
    expect(row.locator("> summary")).to_have_text(f"{lost:,} {name}")
    row.locator("> summary").click()
    expect(row).to_contain_text(f"snoopcollapse analyze {audit.data.run.mine[0]} {name}")
    row.locator("a").first.click()
    expect(page.locator("#groups > details[open]")).to_be_in_viewport()


# The least contrast of any text, as WCAG defines it, and that text. A canvas does the blending.
CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (colour, alpha) => {
    Object.assign(canvas, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((n) => n / 255)
      .map((n) => (n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return [...document.querySelectorAll("body :not(style, script, noscript)")].filter(hasText).map((each) => {
    const styles = [];
    for (let outer = each; outer; outer = outer.parentElement) styles.unshift(getComputedStyle(outer));
    const paper = styles.map((style) => paint(style.backgroundColor, 1)).at(-1);
    const ink = paint(styles.at(-1).color, styles.reduce((all, style) => all * style.opacity, 1));
    return [Math.max(paper, ink) / Math.min(paper, ink), each.outerHTML.slice(0, 200)];
  }).sort((a, b) => a[0] - b[0])[0];
}"""


def check_readable(page):
    page.evaluate("document.querySelectorAll('details:not(#groups *)').forEach((each) => (each.open = true))")
    contrast, text = page.evaluate(CONTRAST)
    assert contrast >= 4.5, text
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("view", ["pair", "script", "audit", "difference"])
def test_all_text_can_be_read_on_a_phone(visit, request, view, theme):
    result = request.getfixturevalue(view)
    check_readable(visit(result.to_html(), "#group-1?q=show", viewport=PHONE, color_scheme=theme))
    # JupyterLab's own colours.
    ink, paper = ("#212121", "#fff") if theme == "light" else ("#fff", "#111")
    notebook = f'<meta charset=utf-8><body style="color: {ink}; background: {paper}">{result._repr_html_()}'
    check_readable(visit(notebook, viewport=PHONE))
