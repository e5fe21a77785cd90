"""A marker in a script's input, arguments, ENV and preferences is in nothing that a command writes."""

import gzip
import json
import random

import pytest
from caches import reads
from support import cli, write_package, write_project

import snoopcollapse

# Each makes something that Julia compiles code for, out of the text `¤` or the number `#`.
TYPES = [
    "Vault.describe(Val(Symbol(¤)))",
    "Vault.describe(NamedTuple{(:day, Symbol(¤))}((1, 2.5)))",
    "Vault.options(; Symbol(¤) => 1); Vault.options(; Symbol(¤, 2) => 1.0); Vault.options(; x = 1); Vault.options(; y = 1)",
    'Vault.describe(Val(Symbol(¤, " of the day")))',
    "Vault.describe(Val((1, (Symbol(¤),))))",
    "Vault.describe(Val(#))",
    "Vault.describe(Val(# + 0.5))",
    "Vault.describe(Val(Tuple(¤)))",
    "Vault.describe(Val(Tuple(codeunits(¤))))",
    "Vault.describe(Val(UInt64(#)))",
    "Vault.describe(Val(Vault.Boxed(#)))",
    "Vault.describe(MIME(¤))",
    "let name = Symbol(:T, ¤); @eval struct $name <: Vault.Item end; @eval Vault.size_of(::$name) = 2; @eval Vault.describe($name()) end",
    "let name = Symbol(:f, ¤); @eval $name(xs) = Vault.size_of(xs[1]); @eval $name(Vault.Item[Vault.Plain()]) end",
    "let name = Symbol(:M, ¤); @eval module $name struct S end end; @eval Vault.describe($name.S()) end",
    "let name = Symbol(:g, ¤); @eval $name = Vault.Plain(); "
    "@eval reads_global() = Vault.size_of($name::Vault.Item); @eval reads_global() end",
    "let name = Symbol(:x, ¤); @eval takes(@nospecialize($name::Vault.Item)) = Vault.size_of($name); @eval takes(Vault.Plain()) end",
    "@eval Vault.size_of(::Vault.Tagged{$(QuoteNode(Symbol(¤)))}) = 3",
    "@eval Vault.label(::Vault.Plain) = $(¤)",
    "Vault.define(Symbol(:D, ¤))",
    'let file = tempname(); write(file, "struct G$(¤) end; made(xs) = Vault.size_of(xs[1]) + length(:$(¤) |> String)"); '
    "include(file); @eval made(Vault.Item[Vault.Plain()]); @eval Vault.describe($(Symbol(:G, ¤))()) end",
]
ERRORS = [
    "error(¤)",
    "run(`false $(¤)`)",
    "Dict()[¤]",
    "sin(Val(Symbol(¤)))",
    "throw(Val(Symbol(¤)))",
    "eval(Symbol(:u, ¤))",
    "let name = Symbol(:E, ¤); @eval struct $name <: Exception end; @eval throw($name()) end",
]
SOURCES = ['readline("input.txt")', "ARGS[1]", 'ENV["TOKEN"]', "Vault.key"]
VAULT = f"""module Vault
{reads("key")}
abstract type Item end
struct Plain <: Item end
struct Tagged{{T}} <: Item end
struct Boxed; number::Int; end
@noinline size_of(::Item) = 1
@noinline label(::Item) = "item"
@noinline total(items) = size_of(items[1]) + length(label(items[1]))
precompile(total, (Vector{{Item}},))
const OWN = Tagged{{Symbol(key)}}()
@noinline own(items, tagged) = size_of(items[1]) + size_of(tagged)
precompile(own, (Vector{{Item}}, typeof(OWN)))
describe(x) = sprint(show, MIME"text/plain"(), [(x, 1f0)])
options(; given...) = describe(values(given))
define(name) = @eval (struct $name end; Base.invokelatest(() -> describe($name())))
end"""


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--scripts")))


class Planted:
    def __init__(self, seed, folder, julia, tools):
        chance = random.Random(seed)
        self.number = str(chance.randrange(10**8, 10**9))
        self.word = "".join(chance.sample("bcdfghjkqvwxz", 9))
        self.home, self.julia, marker = folder / "home", julia, f"{self.word}_{self.number}"
        self.variables = {
            "TOKEN": marker,
            "SNOOPCOLLAPSE_CACHE": str(folder / "cache"),
            **tools(julia).stacked(),
        }
        self.arguments = ["--", marker]
        write_project(self.home, [write_package(self.home / "Vault", "Vault", VAULT)])
        (self.home / "input.txt").write_text(marker)
        (self.home / "LocalPreferences.toml").write_text(f'[Vault]\nkey = "{marker}"\n')

        def filled(lines, sources):
            made = (
                line.replace("#", "parse(Int, last(¤, 9))").replace("¤", chance.choice(sources))
                for line in lines
            )
            return "".join(f"{line}\n" for line in made)

        last = "struct Late <: Vault.Item end; Vault.size_of(::Late) = 4\n"
        for name, sources in (
            ("job.jl", SOURCES),
            ("work.jl", [each for each in SOURCES if "ARGS" not in each]),
        ):
            (self.home / name).write_text(
                "using Vault\n" + filled(chance.sample(TYPES, len(TYPES)), sources) + last
            )
        with (self.home / "job.jl").open("a") as script:
            script.write(filled([chance.choice(ERRORS)], SOURCES))
        (self.home / "fails.jl").write_text("using Vault\n" + filled([chance.choice(ERRORS)], SOURCES[:1]))
        self.before = set(folder.rglob("*"))
        self.folder = folder

    def run(self, *words):
        done = cli(
            words[0], "--julia", self.julia, "-f", "json", *words[1:], cwd=self.home, env=self.variables
        )
        self.check(done.stdout, words[0])
        return done

    def check(self, text, where):
        spelled = [
            ", ".join(map(repr, self.word[:5])),
            ", ".join(f"UInt8(0x{byte:02x})" for byte in self.word[:5].encode()),
        ]
        for marker in (self.word, self.number[:8], f"{int(self.number):x}", *spelled):
            assert marker not in text, (where, text[max(text.find(marker) - 200, 0) :][:400])

    def check_files(self):
        for path in {path for path in self.folder.rglob("*") if path.is_file()} - self.before:
            content = path.read_bytes()
            if (
                path.name != "LocalPreferences.toml"
            ):  # which a session's project needs, and tells git to ignore
                self.check(
                    (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content).decode(
                        errors="replace"
                    ),
                    path,
                )


@pytest.fixture
def planted(seed, tmp_path, newest, lts, tools):
    return Planted(seed, tmp_path, lts if seed % 2 else newest, tools)


def test_a_report_has_none_of_it(planted):
    done = planted.run("analyze", "job.jl", "--save", "saved", *planted.arguments)
    assert done.returncode == 3 and planted.word in done.stderr  # the error's message is on the terminal
    report = snoopcollapse.load(planted.home / "saved")
    assert "It threw" in report.data.workload.error and report.summary.lost > 0 and "…#" in done.stdout
    for text in (report.to_text(), report.to_html(), report.to_markdown()):
        planted.check(text, "a format")
    assert planted.run("analyze", "Vault", "--project", ".", "-e", "fails.jl").returncode == 3
    planted.check_files()


def test_a_healed_folder_has_none_of_it(planted):
    healed = json.loads(planted.run("heal", "job.jl", "--into", "Quick", *planted.arguments).stdout)
    assert healed["signatures"] > 0
    session = ["heal", "Vault", "--project", ".", "--into", "Startup", "--workload"]
    assert json.loads(planted.run(*session, "work.jl").stdout)["signatures"] > 0
    assert (planted.home / "Startup/.gitignore").read_text() == "LocalPreferences.toml\n"
    assert planted.run(*session, "fails.jl").returncode == 3
    planted.check_files()


def test_a_patch_and_a_changed_preference_have_none_of_it(planted):
    assert planted.run("fix", "Vault", "--project", ".", "--workload", "work.jl").returncode == 0
    with (planted.home / "LocalPreferences.toml").open("w") as preferences:
        preferences.write(f'[Vault]\nkey = ["{planted.word}"]\n')
    causes = json.loads(planted.run("precompile", "--project", ".").stdout)["causes"]
    assert "preference key changed" in causes[0]["detail"]
    planted.check_files()
