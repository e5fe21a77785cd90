"""Seeded programs for `fix --safe`: closures, macros, loops of @eval, unions, ambiguous pairs, several fallbacks and traits.

Each program is a module in each of three packages. Its check prints all that a user could see of it.
"""

import random
from dataclasses import dataclass


@dataclass
class Program:
    host: str
    mine: str
    adder: str
    check: str


MACROS = """macro bump(x); esc(:($x += 1)); end
macro set(assignment); esc(:($(assignment.args[1].args[1]) = $(assignment.args[2]))); end
"""
# What may stand before a variable is captured, or after.
ASSIGNMENTS = [
    "n += 1",
    "flag && (n = n * 2)",
    "push!(log, n += 3)",
    "@bump n",
    "@set n.value = 7",
    "n, other = n + 1, 0",
    "for i in 1:2; n += i; end",
    'try; flag && error("x"); catch; n = 9; end',
    "foreach(i -> (n += i), 1:2)",
]
HARMLESS = ["push!(log, n)", "flag && push!(log, 0)", "let n = 5; push!(log, n); end", "other = (n = 4,)"]
CAPTURES = [
    "push!(readers, () -> H.weak(n))",
    "keep(readers) do\n    H.weak(n)\nend",
    "push!(readers, function ()\n    H.weak(n)\nend)",
    "lazy = (H.weak(n) for _ in 1:1); push!(readers, Base.Fix1(first, lazy) ∘ (() -> 1))",
    "keep(readers, n += 1) do\n    H.weak(n)\nend",
    "keep(readers, (late = 2;)) do\n    H.weak(n)\nend\npush!(log, late)",
]
AROUND = [
    "{}",
    "{}",
    "{}",
    "if flag\n{}\nend",
    "for round in 1:2\n{}\nend",
    "for round in 1:2\npush!(log, n += round)\n{}\nend",
    "@label again\n@bump n\n{}\nlength(readers) < 3 && @goto again",
    'try\n{}\nerror("x")\ncatch\n@bump n\nend',
]


def closure(chance):
    is_plain = chance.random() < 0.5
    start = chance.choice(
        ["n = 1", "n = 1", "n = flag ? 1 : 2", "local n\nflag && (n = 1)\nflag || @goto last"][
            : 3 if is_plain else 4
        ]
    )
    before = chance.sample(ASSIGNMENTS[:-1] if is_plain else ASSIGNMENTS, chance.randint(1, 2))
    capture = chance.choice(AROUND[: 5 if is_plain else None]).format(
        chance.choice(CAPTURES[: 3 if is_plain else None])
    )
    after = chance.choice(HARMLESS if is_plain else HARMLESS + ASSIGNMENTS)
    ending = "@label last\npush!(readers, () -> H.weak(n))" if "@goto last" in start else ""
    body = "\n".join(
        ["log, readers = Any[], Any[]", start, *before, capture, after, ending, "return log, readers"]
    )
    mine = f"""{MACROS}@noinline keep(f, readers, more...) = push!(readers, f)
@noinline function run(flag)
{body}
end
foreach(reader -> reader(), run(true)[2])"""
    check = "for flag in (true, false)\nshow_result(() -> ((log, readers) = M.run(flag); (log, [result(r) for r in readers])))\nend"
    return Program("@noinline weak(x) = x", mine, "struct Circle <: Real end; H.weak(::Circle) = 0", check)


def dispatch(chance):
    host = [
        "abstract type Thing end; abstract type Solid <: Thing end; abstract type Heavy end",
        "function other end",
    ]
    host.append(
        chance.choice(
            ["kind(x::Thing, y) = x.kg"] * 5 + ["@noinline kind(@nospecialize(x::Thing), y) = x.kg"]
        )
    )
    if chance.random() < 0.15:
        host.append("@noinline kind(x::T, y::T) where {T <: Thing} = -3")
    if chance.random() < 0.25:
        host.append("@noinline kind(x::Solid, y) = -1")
    if chance.random() < 0.25:
        host.append("@noinline kind(x, y::Heavy) = -2")
    host.append(
        "@noinline kinds(xs, ys) = kind(xs[1], ys[1]); precompile(kinds, (Vector{Thing}, Vector{Any}))"
    )
    first = chance.choice(["Sack", "Sack", "Ice", "Union{Sack,Ice}", "Goods"])
    second, body = chance.choice(["", "", "::Int", "::Lead"]), chance.choice(["x.kg"] * 5 + ["x.kg + 1"])
    method = f"(x::{first}, y{second}) = {body}"
    beside = chance.choice(["@eval export $f", "push!(NAMES, f)", "remember(f)"])
    definition = chance.choice(
        [
            f"kind{method}",
            f"function kind{method.replace(' = ', chr(10))}\nend",
            f"for f in [:other, :kind]\n    @eval $f{method}\nend",
            f"kind{method}",
            f"kind{method}",
            f"@inline kind{method}",
            f"@register kind{method}",
            f"for f in (:kind, :other)\n    @eval $f{method}\nend",
            f"for f in (:kind, :other)\n    @eval $f{method}\n    {beside}\nend",
        ]
    )
    mine = f"""import .H: kind, other
abstract type Goods <: H.Thing end
struct Sack <: Goods; kg::Int; end
struct Ice <: H.Solid; kg::Int; end
struct Lead <: H.Heavy end
const NAMES = Symbol[]
let hidden = Symbol[]; global remember(names...) = append!(hidden, names); end
macro register(definition); push!(NAMES, :kind); esc(definition); end
{definition}"""
    check = """struct Later <: M.Goods; kg::Int; end
struct Iron <: H.Heavy end
for f in (H.kind, H.other), x in (M.Sack(2), M.Ice(3), Later(4)), y in (1, "a", M.Lead(), Iron(), M.Sack(5))
show_result(() -> f(x, y))
end
show_result(() -> (M.NAMES, M.remember(), names(M)))"""
    return Program("\n".join(host), mine, "", check)


# Beside the general `combine`, each takes some calls of a method that a package adds.
FURTHER_FALLBACKS = [
    "combine(a::S, ::S) where {S <: Style} = a",
    "combine(::Dense, ::Style) = :dense",
    "combine(::Style, ::Plain) = :plain",
    "combine(::Dense, ::Dense) = :both",
    "style(::Type{<:Solid}) = Plain()",
    "@noinline pick(::Plain, x::Solid) = -x.kg",
]
# Each has the code of a general method.
REPEATS = [
    "combine(::Own, ::H.Style) = :unknown",
    "combine(::Own, ::Own) = :unknown",
    "combine(::Packed, ::H.Style) = :unknown",
    "combine(::Union{Own,Packed}, ::Own) = :unknown",
    "style(::Type{Sack}) = H.Unknown()",
    "style(::Type{<:Union{Sack,Ice}}) = H.Unknown()",
    "weigh(x::Ice) = pick(style(typeof(x)), x)",
    "pick(::H.Style, x::Ice) = x.kg",
    "pick(::Own, x::H.Thing) = x.kg",
]


def traits(chance):
    """A method that repeats one fallback, where others may take some of its calls."""
    host = [
        "abstract type Style end; abstract type Dense <: Style end; struct Plain <: Style end; struct Unknown <: Style end",
        "abstract type Thing end; abstract type Solid <: Thing end",
        "combine(::Style, ::Style) = :unknown",
        "style(::Type{<:Thing}) = Unknown()",
        "pick(::Style, x::Thing) = x.kg",
        "weigh(x::Thing) = pick(style(typeof(x)), x)",
        *chance.sample(FURTHER_FALLBACKS, chance.randint(0, 2)),
        "@noinline first_of(f, xs) = f(xs[1]); @noinline both(f, xs, ys) = f(xs[1], ys[1])",
        "precompile(first_of, (typeof(weigh), Vector{Thing})); precompile(first_of, (typeof(style), Vector{Type{<:Thing}}))",
        "precompile(both, (typeof(combine), Vector{Style}, Vector{Style})); precompile(both, (typeof(pick), Vector{Style}, Vector{Thing}))",
    ]
    mine = f"""import .H: combine, style, pick, weigh
struct Own <: H.Style end; struct Packed <: H.Dense end
struct Sack <: H.Thing; kg::Int; end; struct Ice <: H.Solid; kg::Int; end
{chance.choice(REPEATS)}"""
    check = """struct Later <: H.Dense end; struct Rock <: H.Solid; kg::Int; end
styles, things = (M.Own(), M.Packed(), H.Plain(), H.Unknown(), Later()), (M.Sack(2), M.Ice(3), Rock(4))
show_result(() -> [result(() -> H.combine(a, b)) for a in styles, b in styles])
show_result(() -> [result(() -> (H.pick(a, x), H.weigh(x), H.style(typeof(x)))) for a in styles, x in things])"""
    return Program("\n".join(host), mine, "", check)


def extensible(chance):
    """Tempts an assertion or invokelatest, neither of which holds for what a user adds."""
    results = [chance.choice(["1", "1", "1", '"a"']) for _ in range(5)]
    types = ["Int8", "Int16", "Int32", "Int64", "Float64"]
    methods = "\n".join(
        f"@noinline code(::{type_}) = {result}" for type_, result in zip(types, results, strict=True)
    )
    mine = f"{methods}\n@noinline function run(xs)\n    c = code(xs[1])\n    return H.weak(c)\nend\nprecompile(run, (Vector{{Any}},))"
    check = "struct Own end\nM.code(::Own) = :own\nfor x in (1, 1.0, Own())\nshow_result(() -> (M.run(Any[x]), M.run([x])))\nend"
    return Program("@noinline weak(x) = 1", mine, "struct Circle <: Real end; H.weak(::Circle) = 0", check)


def program(seed):
    chance = random.Random(seed)
    return chance.choices([closure, dispatch, traits, extensible], [7, 7, 5, 1])[0](chance)


CHECK = """using Host, Mine
result(f) = try repr(f()) catch problem; string("throws ", typeof(problem)) end
"""


def batch(seeds):
    """The three packages' sources, and a script that prints one line, led by its seed, for each result."""
    sources, check = {"Host": "", "Mine": "import Host\n", "Adder": "import Host, Mine\n"}, CHECK
    for seed in seeds:
        made, alias = program(seed), f"import Host\nconst H = Host.P{seed}\n"
        sources["Host"] += f"module P{seed}\n{made.host}\nend\n"
        sources["Mine"] += f"module P{seed}\n{alias}{made.mine}\nend\n"
        sources["Adder"] += f"module P{seed}\n{alias}{made.adder}\nend\n"
        check += f"module C{seed}\nimport Mine, ..result\n{alias}const M = Mine.P{seed}\n"
        check += f'show_result(f) = println("{seed} ", result(f))\n{made.check}\nend\n'
    return {name: f"module {name}\n{source}end\n" for name, source in sources.items()}, check
