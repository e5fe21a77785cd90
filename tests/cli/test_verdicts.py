"""The check's verdicts, on real recordings of two revisions of a small package."""

import functools
import json
import random
import re

import pytest
from support import cli, write_package, write_project

import snoopcollapse
from snoopcollapse.analysis.compare.policy import Accept, Budget, Policy

KIT = """module Kit
abstract type Item end
struct Plain <: Item end
for n in 1:9
    @eval @noinline $(Symbol(:f, n))(::Any) = 1
end
@noinline through(items) = f9(items[1])
@noinline colour(::Any) = 1
@noinline paint(items) = colour(items[1])
precompile(paint, (Vector{Any},))
make() = Plain()
end"""
OTHER = """module Other
import Kit
struct Big <: Kit.Item end
for n in 1:9
    @eval Kit.$(Symbol(:f, n))(::Big) = 2
end
struct Loose end
Kit.f1(::Loose) = 3
end"""


def weak(name, n):
    return f"@noinline {name}(items) = Kit.f{n}(items[1]); precompile({name}, (Vector{{Any}},))"


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    """Written once for each text of Kit, and so precompiled once."""

    @functools.cache
    def for_kit(kit):
        folder = tmp_path_factory.mktemp("dependencies")
        return [
            write_package(folder / "Kit", "Kit", kit),
            write_package(folder / "Other", "Other", OTHER, ["Kit"]),
        ]

    return for_kit


@pytest.fixture
def record(newest, dependencies, tmp_path):
    """Each recording is of a package in a folder of its own."""

    def run(lines, kit=KIT, files=(), julia=newest):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        shared = dependencies(kit)
        mine = write_package(
            folder / "Mine", "Mine", "\n".join(["module Mine", "import Kit", *lines, "end"]), ["Kit"]
        )
        for name, text in dict(files).items():
            (mine / name).write_text(text)
        return snoopcollapse.analyze(
            "Other", "Mine", project=write_project(folder, [*shared, mine]), julia=julia, progress=False
        )

    return run


def failing(old, new, **policy):
    result = snoopcollapse.diff(old, new, "Mine", Policy(**policy))
    found = sorted(
        finding.at.line for change in result.changes for finding in change.findings if finding.fails
    )
    assert result.passed == (not found)
    return found


def test_more_specializations_behind_an_old_call_pass(record):
    old = record([weak("a", 1)])
    new = record(
        [
            weak("a", 1),
            "precompile(a, (Vector{Kit.Item},))",
            "b(xs) = a(xs[1]::Vector{Any}); precompile(b, (Vector{Any},))",
        ]
    )
    assert new.summary.lost > old.summary.lost and failing(old, new) == []
    text = snoopcollapse.diff(old, new, "Mine").to_text()
    assert text.startswith("Worse for Mine")
    assert "More callers of a are invalidated, through the call at Mine/src/Mine.jl:3." in text


def test_a_dependencys_new_version_is_not_the_packages_doing(record):
    """It makes one old line weak, and an old pirate line hurt."""
    lines = ["a() = Kit.f1(Kit.make()); precompile(a, ())", "Kit.colour(::Kit.Plain) = 2", weak("b", 1)]
    old = record(lines, KIT.replace("precompile(paint, (Vector{Any},))", ""))
    new = record(
        [*lines, "# A comment."], KIT.replace("make() = Plain()", "make() = Base.inferencebarrier(Plain())")
    )
    assert new.summary.lost == old.summary.lost + 2 and failing(old, new) == []


def test_an_edit_elsewhere_that_makes_an_old_line_weak_fails_at_that_line(record):
    line = "a(box) = Kit.f1(box.item); precompile(a, (Box,))"
    old, new = (record([f"struct Box; item::{kind}; end", line]) for kind in ("Kit.Plain", "Kit.Item"))
    assert failing(old, new) == [4]


def test_handing_an_abstract_value_to_anothers_code_fails_at_the_packages_line(record, lts):
    line = "a(xs) = Kit.through(xs); precompile(a, (Vector{Any},))"
    assert failing(record([]), record([line])) == [3]
    assert failing(record([], julia=lts), record([line], julia=lts)) == [3]


def test_piracy_follows_aqua(record):
    old, new = (
        record([]),
        record(["struct Tag end", "Kit.colour(::Val{(Tag(),)}) = 2", "Kit.colour(::Kit.Plain) = 3"]),
    )
    assert failing(old, new) == [5]
    assert 'treat_as_own = ["Kit"]' in " ".join(snoopcollapse.diff(old, new, "Mine").to_text().split())
    assert [
        failing(old, new, treat_as_own=(name,)) for name in ("Kit", "Kit.Plain", "Kit.colour", "Kit.Item")
    ] == [[], [], [], [5]]


def test_an_added_method_passes_and_is_listed_with_its_remedy(record):
    result = snoopcollapse.diff(record([]), record(["struct Tag end", "Kit.colour(::Tag) = 1"]), "Mine")
    assert result.passed and result.data.trend == "worse"
    for text in (result.to_text(), result.to_markdown(), re.sub("</?span.*?>", "", result.to_html())):
        assert (
            "Worse for Mine" in text and "Mine/src/Mine.jl:4" in text and "This repeats the fallback" in text
        )


def test_an_entry_excuses_only_its_own_group(record):
    one = "@noinline a(xs::Vector{Kit.Item}) = Kit.f1(xs[1]); precompile(a, (Vector{Kit.Item},))"
    other = "@noinline a(xs::Vector{Any}) = Kit.f1(xs[1]); precompile(a, (Vector{Any},))"
    old, new = record([one]), record([one, other])
    (change,) = snoopcollapse.diff(old, new, "Mine").changes
    kept, added = sorted(change.new_groups, key=lambda group: group != old.groups[0].id)
    assert "in 2 groups" in change.title
    assert (
        failing(old, new, budget=(Budget(1, "known", kept),))
        == failing(old, new, accept=(Accept(kept, "known"),))
        == [4]
    )
    assert failing(old, new, accept=(Accept(added, "known"),)) == []


def test_any_included_file_is_the_packages_own(record, tmp_path):
    old, new = (
        record(['include("../more.inc")'], files={"more.inc": text}) for text in ("", "\n" + weak("a", 1))
    )
    assert failing(old, new) == [2]
    old.save(tmp_path / "old"), new.save(tmp_path / "new")
    (tmp_path / "lib").mkdir()
    (tmp_path / "link").symlink_to("lib")
    done = cli(
        "diff", "old", "new", "--package", "Mine", "-f", "sarif", "--path-prefix", "link", cwd=tmp_path
    )
    (run,) = json.loads(done.stdout)["runs"]
    assert [r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in run["results"]] == [
        "lib/more.inc"
    ]
    assert all(
        rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]
    )


@pytest.mark.parametrize("seed", range(3))
def test_generated_edits(record, seed):
    """Removing weak calls and moving lines passes. Adding one fails at its line, whatever else is done."""
    chance = random.Random(seed)

    def call():
        n, index = chance.randint(1, 4), chance.randint(1, 99)
        return chance.choice([f"Kit.f{n}(items[{index}])", f"sum(x -> Kit.f{n}(x[{index}]), (items,))"])

    def source(functions):
        lines = []
        for name, calls in functions.items():
            lines += [
                *["# A comment."] * chance.randint(0, 2),
                f"@noinline function {name}(items)",
                "total = 0",
            ]
            lines += [*(f"total += {each}" for each in calls), "end", f"precompile({name}, (Vector{{Any}},))"]
        return lines

    def shuffled(functions):
        kept = [each for calls in functions.values() for each in calls if chance.random() < 0.8]
        moved = {name: [] for name in chance.sample([*functions, "helper"], len(functions) + 1)}
        for each in kept:
            home = next(name for name, calls in functions.items() if each in calls)
            moved[home if chance.random() < 0.6 else chance.choice(list(moved))].append(each)
        return moved

    functions = {f"g{n}": [call() for _ in range(chance.randint(1, 3))] for n in range(5)}
    old = record(source(functions))
    assert failing(old, record(source(shuffled(functions)))) == []
    for base, added in ((functions, call()), (shuffled(functions), "Kit.f5(items[100])")):
        name = chance.choice(list(base))
        lines = source(base | {name: [*base[name], added]})
        assert failing(old, record(lines)) == [lines.index(f"total += {added}") + 3]
