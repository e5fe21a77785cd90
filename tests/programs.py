"""Seeded Julia programs: random call graphs with cycles, and random changes to their methods.

Precompiling a package costs a second or two, so many programs share three packages, a module each.
"""

import random
import re

ARGUMENTS = [
    "xs[1]",
    "xs[1]",
    "xs[1]",
    "xs[1]::Kind",
    "xs[1]::Real",
    "xs[1]::Union{Int,Plain}",
    "n",
    "Plain()",
    "1",
]
OWN_SIGNATURES = ["x", "x::Kind", "x::Real", "x::Int", "x::Symbol"]
NEW_SIGNATURES = ["::Mine", "::Mine", "::MyNumber", "::Plain", "::Signed", "::String"]


def body(rng, leaves, wrappers, functions):
    calls = []
    for _ in range(rng.randint(2, 4)):
        roll = rng.random()
        if roll < 0.35:
            calls.append(f"{rng.choice(leaves)}({rng.choice(ARGUMENTS)})")
        elif roll < 0.42:
            calls.append(f"invoke({rng.choice(leaves)}, Tuple{{Int8}}, n % Int8)")
        elif roll < 0.57 and wrappers:
            calls.append(f"{rng.choice(wrappers)}(xs, {rng.choice(['n', '2', 'n % Int32'])})")
        elif functions:
            calls.append(f"{rng.choice(functions)}(xs, {rng.choice(['n - 1', 'n - 1', '3'])})")
    return "(" + "".join(f"xs[2] === {i} && push!(xs, {call}); " for i, call in enumerate(calls)) + "n)"


def cause_key(cause):
    """A report's cause as `program` names it: the seed, the function, its argument's type and the kind of change."""
    seed, leaf, argument = re.fullmatch(
        r"GenShared\.P(\d+)\.(\w+)\(::(?:.*\.)?(\w+)\)", cause.signature
    ).groups()
    return int(seed), leaf, argument.replace("Int64", "Int"), cause.kind


def program(seed, is_kept):
    """The program's module in each of the three packages, and its changes before and after the second load."""
    rng = random.Random(seed)
    name = f"P{seed}"
    leaves = [f"leaf{i}" for i in range(rng.randint(2, 3))]
    wrappers = [f"wrap{i}" for i in range(rng.randint(1, 3))]
    functions = [f"f{i}" for i in range(rng.randint(3, 10))]

    def define(function, callable_wrappers, callable_functions):
        inlining = rng.choice(["@noinline ", "@noinline ", "@inline ", ""])
        return f"{inlining}{function}(xs, n) = {body(rng, leaves, callable_wrappers, callable_functions)}"

    signatures = {
        leaf: sorted({rng.choice(OWN_SIGNATURES), rng.choice(["x", "x", "x::Real"])}) for leaf in leaves
    }
    shared = ["abstract type Kind end", "struct Plain <: Kind end"]
    shared += [
        f"{rng.choice(['@noinline ', ''])}{leaf}({s}) = 1" for leaf in leaves for s in signatures[leaf]
    ]
    shared += [define(wrapper, wrappers[:i], []) for i, wrapper in enumerate(wrappers)]
    shared += [f"precompile({w}, (Vector{{Any}}, Int))" for w in wrappers if rng.random() < 0.5]
    imports = f"import GenShared.{name}: Kind, Plain, {', '.join(leaves + wrappers)}"
    victim = [imports, *(define(function, wrappers, functions) for function in functions)]
    victim += [f"precompile({f}, (Vector{{Any}}, Int))" for f in functions if rng.random() < 0.6]
    added = sorted({(rng.choice(leaves), rng.choice(NEW_SIGNATURES)) for _ in range(rng.randint(1, 4))})
    cause = [imports, "struct Mine <: Kind end", "struct MyNumber <: Real end"]
    cause += [
        f"{leaf}({signature}) = 2"
        for leaf, signature in added
        if is_kept((seed, leaf, signature[2:], "insert"))
    ]

    changes = [[], []]
    for leaf in rng.sample(leaves, rng.randint(0, 2)):
        signature = rng.choice(signatures[leaf])
        argument = signature.partition("::")[2] or "Any"
        deletion = f"Base.delete_method(which({leaf}, Tuple{{{argument}}}))"
        change, *key = rng.choice(
            [
                (deletion, argument, "delete"),
                (f"{leaf}({signature}) = 3", argument, "overwrite"),
                (f"{leaf}(::Int8) = 4", "Int8", "insert"),
            ]
        )
        rng.choice(changes).extend([f"@eval GenShared.{name} {change}"] * is_kept((seed, leaf, *key)))
    modules = [f"module {name}\n" + "\n".join(lines) + "\nend" for lines in (shared, victim, cause)]
    return modules, changes


def batch(seeds, is_kept=lambda _: True):
    """The sources of the three packages, and a script for each load order."""
    programs = [program(seed, is_kept) for seed in seeds]
    sources = {
        package: f"module {package}\n" + "\n".join(modules[i] for modules, _ in programs) + "\nend\n"
        for i, package in enumerate(["GenShared", "GenVictim", "GenCause"])
    }
    between, after = ("\n".join(line for _, changes in programs for line in changes[i]) for i in (0, 1))
    scripts = {
        f"{first}_first": f"import GenShared\nrecording = @snoopr begin\nimport {first}\n{between}\n"
        f"import {second}\n{after}\nend\n"
        for first, second in (("GenVictim", "GenCause"), ("GenCause", "GenVictim"))
    }
    return sources, scripts
