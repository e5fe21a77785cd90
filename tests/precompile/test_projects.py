"""Generated projects with random changes. Julia says what it then precompiles. --projects gives their number."""

import random
import shutil

from caches import Site


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--projects")))


def change(site, chance, needs, levels):
    """Make one, and give its kind and its package."""
    name = chance.choice([name for name in needs if needs[name] is not None])
    kind = chance.choices(["file", "preference", "version", "new", "touched", "flags"], [5, 5, 3, 2, 2, 1])[0]
    if kind == "file":
        site.edit(name, chance.choice(["src/part.jl", f"src/{name}.jl"]))
    elif kind == "preference":
        levels[name] = chance.choice([level for level in range(1, 5) if level != levels.get(name)])
        site.prefer(**levels)
    elif kind == "version":
        site.add(name, needs[name][0], version="0.2.0", extension_for=needs[name][1])
    elif kind == "new":
        shutil.rmtree(site.caches(name)[0].parent)
    elif kind == "touched":
        (site.packages[name] / "src" / "part.jl").touch()
    else:
        site.flags = ["--check-bounds=yes"]
    needs[name] = None
    return kind, name


def test_julia_precompiles_what_we_name(seed, lts, request, tmp_path, monkeypatch):
    chance, site = random.Random(seed), Site(tmp_path, request.getfixturevalue("newest") if seed % 2 else lts)
    needs = {}
    for name in [f"P{number}" for number in range(chance.randint(3, 6))]:
        deps = chance.sample(sorted(needs), chance.randint(0, min(2, len(needs))))
        others = [other for other in needs if other not in deps]
        needs[name] = deps, chance.choice(others) if others and chance.random() < 0.25 else None
        site.add(name, deps, extension_for=needs[name][1])
    levels = {name: 1 for name in needs if chance.random() < 0.3}
    site.prefer(**levels)
    site.load()
    made = {change(site, chance, needs, levels) for _ in range(chance.randint(1, 3))}

    result = site.explain(monkeypatch)
    assert {*result.stale} == site.load()
    assert {*result.stale} == {name for cause in result.causes for name in cause.packages}
    for cause in result.causes:
        # One flag is the cause for every package, and a new version takes its extension along.
        whose = needs if cause.kind == "flags" else [cause.package.removesuffix("Ext")]
        assert any((cause.kind, name) in made for name in whose), (cause, made)
