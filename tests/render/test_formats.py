import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from builders import INSERT, Builder
from markdown_it import MarkdownIt
from support import CAPTURES, PAIR

import snoopcollapse
from snoopcollapse.render import formats, markdown

HOSTILE = [
    "</script><img src=x>",
    "a|b\n|c",
    "@octocat #1 GH-2",
    "[x](http://a.b) ![y](z) www.a.bc",
    "`` ` **",
    '\\"&amp;\x1b[2J\u202e',
]


@pytest.fixture(scope="module")
def hostile():
    return snoopcollapse.load(CAPTURES / "hostile-names.capture")


def hostile_everywhere(name):
    b = Builder(packages=(name,), error=name, project=name)
    return b.log(
        b.instance(name, name), 1, b.instance(name, name), INSERT, b.method(name, name), INSERT
    ).report()


def test_names_stay_text_in_a_terminal(hostile):
    for text in (hostile.to_text(), hostile.groups[0].to_text(), hostile.why("two\nlines")):
        assert "\x1b" not in text
        assert "two\\nlines" in text
    assert "[red]x[/red]" in hostile.to_text()


class Outline(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.prose, self.in_code = [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags += [tag] * (tag != "code")  # which a macro's name gets in Markdown
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        self.prose += "" if self.in_code else data


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_changes_no_markup_and_mentions_nobody(name):
    def documents(name):
        report = hostile_everywhere(name)
        difference = snoopcollapse.diff(Builder().report(), report)
        parse = MarkdownIt("commonmark").enable("table").render
        pages = [report.to_html(), report._repr_html_(), difference.to_html(), difference._repr_html_()]
        return [
            Outline(html) for html in (parse(report.to_markdown()), parse(difference.to_markdown()), *pages)
        ]

    tame, wild = documents("name"), documents(name)
    assert [document.tags for document in wild] == [document.tags for document in tame]
    assert "table" in wild[1].tags
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.\w", wild[0].prose + wild[1].prose)


def test_markdown_stays_within_githubs_limit_and_says_what_it_left_out():
    b = Builder()
    names = [f"{'é' * 300}{n}" for n in range(400)]
    report = b.log(
        *(e for n in names for e in (b.instance(n), 1, b.instance(n), INSERT, b.method(n), INSERT))
    ).report()
    for text in (report.to_markdown(), snoopcollapse.diff(Builder().report(), report).to_markdown()):
        assert markdown.LIMIT * 0.9 < len(text.encode()) < markdown.LIMIT
        assert text.count("<details") + int(re.search(r"Left out: (\d+) more", text)[1]) == 400


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("name", HOSTILE)
def test_graphviz_reads_the_graph(name):
    done = subprocess.run(
        ["dot", "-Tjson0"],
        input=hostile_everywhere(name).to_dot(),
        capture_output=True,
        text=True,
        check=True,
    )
    assert (len(json.loads(done.stdout)["objects"]), len(json.loads(done.stdout)["edges"])) == (3, 2)


def test_sarif_holds_only_the_packages_own_lines():
    log = json.loads(
        formats.document(
            snoopcollapse.load(PAIR["1.10"]).data, "sarif", formats.FormatOptions(package="UnicodePlots")
        )
    )
    (run,) = log["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert log["version"] == "2.1.0"
    assert ("src/graphics/bargraphics.jl", 32) in [
        (p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places
    ]
    assert all(place["artifactLocation"]["uri"].startswith("src/") for place in places)
    assert {result["ruleId"] for result in run["results"]} <= {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
