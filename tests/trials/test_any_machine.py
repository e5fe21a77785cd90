"""A plain `fix --apply` makes no edit whose proof holds only on this machine."""

from caches import reads
from support import write_package, write_project

import snoopcollapse

# By function: its fallback, and a method of the package's own that is the same here.
METHODS = {
    "constant": ("constant(::Solver) = LIMIT", "const LIMIT = level + 1\nHost.constant(::Newton) = LIMIT"),
    "branch": ("branch(s::Solver) = s.name", 'Host.branch(s::Newton) = @static Sys.isjsvm() ? "js" : s.name'),
    "fallback": (
        'fallback(s::Solver) = @static Sys.isjsvm() ? "js" : s.name',
        "Host.fallback(s::Newton) = s.name",
    ),
    "interpolated": ("interpolated(::Solver) = 0", "@eval Host.interpolated(::Newton) = $level"),
    "expanded": ("expanded(::Solver) = 0", "macro level() level end\nHost.expanded(::Newton) = @level"),
    "conditional": (
        "if Sys.isjsvm()\nconditional(::Solver) = 2\nelse\nconditional(::Solver) = 1\nend",
        "Host.conditional(::Newton) = 1",
    ),
    "alias": (
        "alias(::Solver) = Float64",
        "const Real_ = level == 0 ? Float64 : Float32\nHost.alias(::Newton) = Real_",
    ),
    "everywhere": (
        "@inline everywhere(s::Solver) = length(s.name)",
        "@inline Host.everywhere(s::Newton) = length(s.name)",
    ),
}
# It is assigned again on another system.
BOXED = """function boxed(x)
    if x < 0
        x = -x
    end
    get = () -> x
    @static Sys.isjsvm() && (x = 0)
    return Host.sized(get())
end
precompile(boxed, (Int,))
"""


def test_only_what_is_the_same_everywhere_is_deleted(modern, tmp_path):
    calls = "".join(
        f"@noinline first_{name}(xs) = {name}(xs[1])\nprecompile(first_{name}, (Vector{{Solver}},))\n"
        for name in METHODS
    )
    fallbacks, methods = ("\n".join(pair[side] for pair in METHODS.values()) for side in (0, 1))
    host = f"module Host\nabstract type Solver end\nconst LIMIT = 1\n@noinline sized(x) = 1\n{fallbacks}\n{calls}end"
    source = f"module Mine\nimport Host\nstruct Newton <: Host.Solver\nname::String\nend\n{reads('level')}{methods}\n{BOXED}end\n"
    mine = write_package(tmp_path / "Mine", "Mine", source, ["Host"])
    project = write_project(tmp_path, [write_package(tmp_path / "Host", "Host", host), mine])
    settings = {"project": project, "julia": modern.executable, "mine": "Mine", "progress": False}
    snoopcollapse.fix("Mine", code="Mine.Host.sized(::Symbol) = 2", apply=True, **settings)
    assert (mine / "src/Mine.jl").read_text() == source.replace(METHODS["everywhere"][1] + "\n", "")
