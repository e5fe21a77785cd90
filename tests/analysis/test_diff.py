import msgspec
import pytest
from builders import Builder

import snoopcollapse
from snoopcollapse import InputError
from snoopcollapse.analysis.compare.attribution import crc32c
from snoopcollapse.capture.schema import LineRow, SearchRow, SiteRow


def recording(
    calls=("draw",),
    flood=3,
    mine="v1",
    theirs="v1",
    line=1,
    cause="Dep",
    victim="Mine",
    piracy=False,
    lines=(),
    callee="area(::Any)",
    **run,
):
    """`victim`'s functions `calls` each make a weak call that `flood` methods of `cause` hit."""
    b = Builder(**{"project": "Mine", "sites": "complete", **run})
    b.package("Mine", digest=mine, lines=tuple(map(crc32c, lines)))
    b.package("Dep", digest=theirs, version=theirs)
    b.package("SnoopCollapse", digest=mine)
    edge = b.signature(callee)
    methods = b.methods([b.method("area", cause, line, f"T{n}", piracy) for n in range(flood)])
    log = [edge, "insert_backedges_callee", 0, methods] if flood else []
    for name in calls if flood else ():
        instance = b.instance(name, victim, line=line)
        log += [instance, "verify_methods", 0]
        site = SiteRow(
            LineRow(instance.row, "src/a.jl", line + 1, f"{name.strip('#0123456789')}(x) = area(x)")
        )
        b.capture.searches.append(SearchRow("t", edge.row, instance.row, (site,)))
    return b.log(*log).report()


def verdicts(old, new, **options):
    return [(c.status, c.owner, c.fails) for c in snoopcollapse.diff(old, new, **options).changes]


def test_moved_lines_renumbered_closures_and_a_resized_flood_are_no_difference():
    old = recording(["#12", "#draw#3"], flood=2000)
    new = recording(["#15", "#draw#4"], flood=2013, line=40, mine="v2", theirs="v2")
    assert verdicts(old, new) == []
    assert old.groups[0].id == new.groups[0].id


def test_a_renamed_function_makes_the_same_call():
    assert verdicts(recording(), recording(["fill"], mine="v2")) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"calls": ["draw", "fill"], "mine": "v2"}, ("grown", "vulnerable", True)),
        ({"flood": 0}, {"mine": "v2"}, ("new", "vulnerable", True)),
        ({"calls": ["draw", "fill"]}, {"mine": "v2"}, ("shrunk", "vulnerable", False)),
        ({}, {"flood": 0, "mine": "v2"}, ("gone", "vulnerable", False)),
        ({}, {"calls": ["fill"], "mine": "v2", "callee": "area(::Real)"}, ("changed", "vulnerable", True)),
        ({"flood": 0, "lines": ["draw(x) = area(x)"]}, {"mine": "v2"}, ("new", "vulnerable", True)),
        # A dependency's new flood hits a call that was there all along, whether or not the package changed too.
        ({"flood": 0}, {"theirs": "v2"}, ("new", "dependency", False)),
        (
            {"flood": 0, "lines": ["draw(x) = area(x)"]},
            {"theirs": "v2", "mine": "v2"},
            ("new", "dependency", False),
        ),
        ({"flood": 0, "lines": ["draw(x) = 1"]}, {"theirs": "v2", "mine": "v2"}, ("new", "vulnerable", True)),
        ({"flood": 0}, {"cause": "Mine", "victim": "Dep", "mine": "v2"}, ("new", "ordinary", False)),
        (
            {"flood": 0},
            {"cause": "Mine", "victim": "Dep", "mine": "v2", "piracy": True},
            ("new", "piracy", True),
        ),
        (
            {"flood": 0},
            {"cause": "Mine", "victim": "Dep", "theirs": "v2", "piracy": True},
            ("new", "dependency", False),
        ),
    ],
)
def test_whose_change_it_is(old, new, expected):
    assert verdicts(recording(**old), recording(**new)) == [expected]


def test_crc32c_is_julias():
    assert crc32c("123456789") == 0xE3069283


@pytest.mark.parametrize(
    ("new", "named"),
    [
        ({"julia": "1.12.5"}, "Julia version differs: 1.10.4 before, 1.12.5 now"),
        ({"engine": "juliacall"}, "--engine option differs: process before, juliacall now"),
        ({"packages": ("B", "A")}, "load order differs: none before, B, A now"),
        ({"theirs": "v2"}, "Dep v1 → v2"),
    ],
)
def test_other_conditions_are_named(new, named):
    (warning,) = snoopcollapse.diff(recording(), recording(**new)).warnings
    assert named in warning


@pytest.mark.parametrize(
    ("text", "passed", "said"),
    [
        ('[[accept]]\ngroup = "ID"\nreason = "known"', True, "accepted: known"),
        ('[[accept]]\ngroup = "0123"\nreason = "old"', False, "no longer matches"),
        ('[[budget]]\ngroup = "ID"\nmax_lost = 2\nreason = "room"', True, "accepted: room"),
        ('[[budget]]\ngroup = "ID"\nmax_lost = 1\nreason = "tight"', False, "Over budget"),
        (
            'fail_on = []\n[[budget]]\nmax_lost = 1\nreason = "all"',
            False,
            "2 method instances invalidated in all, at most 1",
        ),
        ('fail_on = ["piracy"]', True, "Worse for Mine"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_policy_file(tmp_path, text, passed, said, encoding):
    old, new = recording(), recording(["draw", "fill"], mine="v2")
    (tmp_path / "policy.toml").write_text(text.replace("ID", new.groups[0].id), encoding)
    result = snoopcollapse.diff(old, new, policy=tmp_path / "policy.toml")
    assert result.passed == passed
    assert said in " ".join(result.to_text().split())
    assert msgspec.json.decode(result.to_json(summary=True))["passed"] == passed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[accept]]\ngroup = "a"', "missing required field `reason`"),
        ('[[accept]]\ngroup = "a"\nreason = " "', "reason"),
        ("fail = 1", "unknown field `fail`"),
        ('fail_on = ["all"]', "Invalid enum value"),
        ("= 1", "line 1"),
    ],
)
def test_a_bad_policy_file_is_explained(tmp_path, text, message):
    (tmp_path / "policy.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        snoopcollapse.diff(recording(), recording(), policy=tmp_path / "policy.toml")
