"""Small packages after real fixes. The plan names the line that the maintainers changed, and making its edit saves what it says."""

import shutil

import pytest
from support import FIXTURES, cli, write_package, write_project

import snoopcollapse

CASES = FIXTURES / "plan"


@pytest.fixture
def record(newest, tmp_path):
    """Record a copy of a case, after the `edits` that are given as a file, a text in it and its replacement."""

    def run(case, *packages, edits=(), inside=".", **options):
        project = shutil.copytree(CASES / case, tmp_path / str(len([*tmp_path.iterdir()])))
        for file, old, new in edits:
            text = (project / file).read_text("utf-8")
            assert text.count(old) == 1
            (project / file).write_text(text.replace(old, new), "utf-8")
        report = snoopcollapse.analyze(
            *packages, project=project / inside, julia=newest, progress=False, **options
        )
        assert report.warnings == ()
        return report

    return run


def shown(step):
    """The edits that a step shows, for `record`."""
    return [
        (f"{edit.at.package}/{edit.at.file}", "\n".join(edit.change.before), "\n".join(edit.change.after))
        for edit in (step, *step.also)
    ]


def lines(step):
    return sorted(edit.at.line for edit in (step, *step.also))


def test_the_calls_that_read_one_field_are_one_step(record):
    before = record("one-field", "Gauges", "Fuzzies", mine="Gauges")
    (step,) = before.plan
    assert (lines(step), step.change.after) == ([4], ("interval::Float64",))
    assert (step.verdict, step.checked_calls, step.saves) == ("same", 4, before.data.outlook.own_lost)
    assert "Checked on 4 calls" in before.to_text(by="plan")
    after = record("one-field", "Gauges", "Fuzzies", mine="Gauges", edits=shown(step))
    assert (after.data.outlook.own_lost, after.summary.lost) == (0, before.summary.lost - step.saves)


def test_a_call_that_is_abstract_only_in_recursion_has_its_line(record):
    before = record("callback-result", "Outlines", "Toggles", mine="Outlines")
    (step,) = before.plan
    assert (step.remedy, step.change.after) == ("recursion", ("push!(r.marks, 0x0200 | shape.bits::UInt16)",))
    assert (lines(step), step.saves) == ([35], before.data.outlook.own_lost)
    after = record("callback-result", "Outlines", "Toggles", mine="Outlines", edits=shown(step))
    assert (after.data.outlook.own_lost, after.summary.lost) == (0, before.summary.lost - step.saves)


def test_a_package_that_implements_its_core_packages_type_is_no_pirate(record):
    before = record("core-package", "Tiles", mine="Tiles")
    (step,) = before.plan
    assert [cause.piracy for cause in before.data.causes] == [False]
    assert (lines(step), step.change.after, step.saves) == ([9], (), before.summary.lost)
    assert record("core-package", "Tiles", edits=shown(step)).summary.lost == 0


@pytest.mark.parametrize(
    "edit",
    [
        ("Tiles/src/Tiles.jl", "export Tile\n", "\n"),
        ("TilesCore/src/TilesCore.jl", "end\nend", "end\nBase.length(::Tile{N}) where {N} = N\nend"),
    ],
    ids=["not exported", "implemented by its owner"],
)
def test_any_other_package_with_such_a_method_is_one(record, edit):
    assert [step.remedy for step in record("core-package", "Tiles", mine="Tiles", edits=[edit]).plan] == [
        "piracy"
    ]


def test_a_method_that_contradicts_its_supertype_is_a_step(record):
    (step,) = record("eltype-disagrees", "Stencils", preload="Frames", mine="Stencils").plan
    assert (lines(step), step.verdict, step.saves) == ([11], "differs", 1)
    assert "AbstractMatrix{Bool}" in step.advice
    assert record("eltype-disagrees", "Stencils", preload="Frames", edits=shown(step)).summary.lost == 0


def test_a_catch_all_is_narrowed_and_its_guard_deleted(record):
    before = record("equals-anything", "Formulas")
    (step,) = before.plan
    assert (lines(step), step.saves, step.also[0].change.after) == ([10, 13], before.summary.lost, ())
    assert "constant::Number" in step.change.after[0]
    assert record("equals-anything", "Formulas", edits=shown(step)).summary.lost == 0


def test_forwards_that_base_derives_are_deleted_together(record):
    before = record("forwarded-writes", "Meters")
    (step,) = before.plan
    assert (lines(step), step.saves) == ([13, 14, 15, 16], before.summary.lost)
    check = """
        relay, plain = Meters.Relay(IOBuffer()), IOBuffer()
        for x in ("é", SubString("abc", 2), 'é', 0x01, [1.0, 2.0])
            @assert write(relay, x) == write(plain, x)
        end
        @assert take!(relay.sink) == take!(plain)
    """
    assert record("forwarded-writes", "Meters", workload=check, edits=shown(step)).summary.lost == 0


def test_a_barely_used_dependency_is_a_step(record):
    before = record("one-use-dependency", "Tallies", mine="Tallies")
    (step,) = before.plan
    assert (step.remedy, lines(step), step.saves) == ("drop_dependency", [2], before.summary.lost)
    assert "only Fixed, at Tallies.jl:3 and Tallies.jl:4" in step.advice
    own_tag = (
        "Tallies/src/Tallies.jl",
        "using Fixeds: Fixed",
        "struct Fixed{N} end; Fixed(n::Int) = Fixed{n}()",
    )
    assert record("one-use-dependency", "Tallies", edits=[own_tag]).summary.lost == 0


def test_a_dependency_that_the_user_loads_too_is_no_step(record):
    assert len(record("one-use-dependency", "Tallies", "Fixeds", mine="Tallies").plan) == 0


def test_recompiling_during_the_load_belongs_to_its_cause_and_its_step(record):
    packages = "Rosters", "Badges", "Guests"
    before = record("recompiled-in-init", *packages, mine="Rosters", time=True)
    (step,), (group,), seconds = before.plan, before.data.groups, before.summary.load_seconds
    assert seconds > 0 and step.load_seconds == pytest.approx(seconds, rel=0.1) == group.load_seconds
    assert (lines(step), "of the load" in before.to_text(by="plan")) == ([14], True)
    assert "recompile the calls" not in before.to_text(everything=True)
    edit = ("Rosters/src/Rosters.jl", "RAW = Any[]", "RAW = Symbol[]")
    after = record("recompiled-in-init", *packages, edits=[edit], time=True)
    assert (after.summary.load_seconds, after.summary.lost) == (0, before.summary.lost - step.saves)
    compared = snoopcollapse.diff(before, after, package="Rosters")
    assert (compared.data.old_load_seconds, compared.data.new_load_seconds) == (
        before.data.time.load,
        after.data.time.load,
    )
    assert "loading takes" in " ".join(compared.to_text().split())
    untimed = snoopcollapse.diff(before, record("recompiled-in-init", "Rosters"), package="Rosters")
    assert untimed.data.new_load_seconds is None


def test_a_standard_library_that_undoes_the_cache_is_imported_first(record):
    run = {"code": "using REPL", "workload": "Probes.result_type(sin, (Float64,))"}
    before = record("import-first", "Probes", **run)
    (step,), work = before.plan, before.data.workload
    assert (step.remedy, step.change.after) == ("import_first", ("module Probes", "import REPL"))
    # On 1.13 the workload also recompiles code that the edit leaves invalidated, and then no longer needs.
    assert 0.5 * work.seconds <= step.seconds <= work.seconds + 1e-6 <= work.julia_compile_seconds + 2e-6
    assert "never recompiled" not in before.to_text(by="plan")
    repl = 'REPL = "3fa0cd96-eef1-5676-8a61-b3b8758bbffb"'
    declared = ("Probes/Project.toml", 'version = "0.1.0"', f'version = "0.1.0"\n[deps]\n{repl}')
    after = record("import-first", "Probes", edits=[*shown(step), declared], inside="Probes", **run)
    assert after.data.workload.recompiled == 0
    assert step.saves == pytest.approx(before.summary.left - after.summary.left, rel=0.15)


def test_names_that_are_only_looked_up_are_one_row():
    done = cli("report", CASES / "rebinding-paste" / "trees.txt")
    assert "1 cause in 1 group" in done.stdout and "redefines" not in done.stdout
    assert "undefined names in Base.UsesBaseOnly" in done.stdout and "there is nothing to fix" in done.stdout


ORIGINS = """module Origins
import Host; import Host: Shape, Square, area
mutable struct Slot
    shape::Shape
end
fill!(slot::Slot, shape::Shape) = (slot.shape = shape; Slot(Square()))
held(slot::Slot) = slot.shape
@noinline twice(slot) = area(held(slot))
@noinline again(slot) = area(slot.shape) + 1
@noinline logged() = Host.tell(Base.stderr)
struct Typed; type::Type; end
@noinline kind(typed) = Host.kind(typed.type)
abstract type Part end
for T in (:A, :B, :C, :D); @eval (struct $T <: Part end; outline(::$T) = Square()); end
@noinline outlined(parts) = area(outline(parts[1]))
struct Two{T}; left::Tuple{T,Shape}
right::Tuple{T,Shape}; end
@noinline side(two, is_left) = is_left ? two.left : two.right
@noinline either(two, is_left) = area(side(two, is_left)[2])
precompile(either, (Two{Int}, Bool))
foreach(f -> precompile(f, (Slot,)), (twice, again))
precompile(logged, ()), precompile(kind, (Typed,)), precompile(outlined, (Vector{Part},))
end
"""


@pytest.fixture(scope="module")
def origins(modern, tmp_path_factory):
    """By line, the steps for Origins."""
    folder = tmp_path_factory.mktemp("origins")
    host = "abstract type Shape end; struct Square <: Shape end\n"
    host += "@noinline area(::Shape) = rand(Int); @noinline tell(::IO) = rand(Int); @noinline kind(::Type) = rand(Int)"
    adder = "import Host\nstruct Disc <: Host.Shape end; struct Sink <: IO end\n"
    adder += "Host.area(::Disc) = 1; Host.tell(::Sink) = 1; Host.kind(::Type{Disc}) = 1"
    packages = [
        write_package(folder / "Host", "Host", f"module Host\n{host}\nend"),
        write_package(folder / "Origins", "Origins", ORIGINS, ["Host"]),
        write_package(folder / "Adder", "Adder", f"module Adder\n{adder}\nend", ["Host"]),
    ]
    project = write_project(folder, packages)
    report = snoopcollapse.analyze(
        "Origins", "Adder", mine="Origins", project=project, julia=modern.executable, progress=False
    )
    assert report.warnings == ()
    return {min(lines(step)): step for step in report.plan}


def test_a_value_is_followed_through_a_return_and_no_type_is_guessed(origins):
    """The package's own `fill!` stores any Shape, so the Square that it also stores is not the field's type."""
    assert (sorted(origins), origins[4].remedy, origins[4].change) == ([4, 10, 12, 15, 16], "field", None)
    assert sorted(site.at.line for site in origins[4].calls) == [8, 9]


def test_no_step_asks_for_what_cannot_be_done(origins):
    assert "Base.stderr" in origins[10].advice and "const" not in origins[10].advice
    assert (origins[12].remedy, "chosen at run time" in origins[12].advice) == ("invokelatest", True)


def test_a_result_that_all_methods_share_is_asserted(origins):
    assert origins[15].change.after == ("@noinline outlined(parts) = area(outline(parts[1])::Host.Square)",)
    assert (origins[15].verdict, origins[15].checked_calls) == ("same", 1)


def test_each_field_that_a_method_may_return_is_in_the_step(origins):
    assert lines(origins[16]) == [16, 17]


def test_a_scripts_load_has_its_seconds_too_and_none_counts_twice(newest, tmp_path):
    project = shutil.copytree(CASES / "recompiled-in-init", tmp_path / "project")
    (project / "job.jl").write_text("using Rosters, Badges, Guests\nRosters.enrol(:me)\n")
    report = snoopcollapse.analyze(
        project / "job.jl", project=project, julia=newest, mine="Rosters", progress=False
    )
    twice = [each for each in report.data.instances if each.load_seconds and each.recompile_seconds]
    assert (report.plan[0].load_seconds > 0, twice) == (True, [])
