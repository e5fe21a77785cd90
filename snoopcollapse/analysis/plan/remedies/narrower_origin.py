"""The remedies that give the origin of an abstract value a narrower type: a field, a global, or a value in
recursive code.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.model import Judged
from snoopcollapse.analysis.plan.remedies.kinds import AT_A_CALL, CallRemedy, RemedyExample, WeakCall, weak
from snoopcollapse.analysis.rewrite.asserting import asserted, declared
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.capture.schema import ReasonKind


def _declaration(target: CallTarget, kind: ReasonKind, why: str) -> Iterator[Rewrite]:
    origin, narrowed = target.site.origin, target.site.narrowed
    if not (
        origin
        and origin.kind == kind
        and origin.is_declaration
        and origin.at
        and narrowed
        and narrowed.is_sound
    ):
        return
    if node := target.code.exactly(origin.at):
        type_ = target.code.spelled(narrowed.type)
        yield Rewrite(
            declared(origin.at.file, node, type_),
            f"Declare {origin.subject} as {type_}",
            False,
            why,
            retyped=origin.at.function if kind == "field" else None,
        )


def _field(case: WeakCall) -> str | None:
    if not case.because("field"):
        return None
    start = f"{case.subject('Field {}', 'The field')} is declared {case.type}"
    if not case.is_declared:
        return f"{start}: assert the type that you expect where it is read, or guard it with isa."
    if case.narrowed:
        return f"{start}, and the only type that Julia sees stored in it is {case.narrower}: declare it so."
    return (
        f"{start}: give it a concrete type, with all its parameters, or a type parameter. "
        "If it has to stay, assert the type where it is read."
    )


def _judge_field(case: WeakCall) -> Judged:
    if not (case.narrowed and case.is_declared):
        return AT_A_CALL(case)
    if case.narrowed.is_certain:
        return case.agrees(
            f"{case.checked} The package stores no other type there, but check that its users do not."
        )
    evidence = f"{case.checked} Julia will convert any other number that is stored there."
    return Judged(verdict="differs", evidence=evidence, checked_calls=max(case.checked_calls, 1))


FIELD = CallRemedy(
    "field",
    _field,
    weak(
        "struct Holder; shape::Shape; end\nheld() = Holder(Square())\nrun(holder) = area(holder.shape)\nprecompile(run, (Holder,))",
        "shape::Shape",
        "shape::Square",
    ),
    judge=_judge_field,
    rewrites=lambda target: _declaration(
        target, "field", "A value of another type is converted when it is stored, or throws."
    ),
    intrusion=3,
    changes_inference=True,
)


def _global(case: WeakCall) -> str | None:
    if not case.because("global"):
        return None
    if (
        case.reason and "." in case.reason.subject and not case.is_declared
    ):  # it is another package's, or Julia's
        return f"{case.reason.subject} is a global of type {case.type}: take its value as an argument, or assert the type that you expect."
    name = case.subject("Global {}", "The global")
    if case.narrowed:
        return (
            f"{name} has no concrete type, and holds a {case.narrower}: declare that type, or make it const."
        )
    return f"{name} has no concrete type: declare one, or make it const."


def _judge_global(case: WeakCall) -> Judged:
    check = "Check that nothing assigns another type to it later."
    if case.narrowed:
        return Judged(evidence=f"{case.checked} {check}", checked_calls=max(case.checked_calls, 1))
    return Judged(evidence=check)


CONSTANT = CallRemedy(
    "constant",
    _global,
    weak("current = Square()\nrun() = area(current)\nprecompile(run, ())", "current =", "current::Square ="),
    judge=_judge_global,
    rewrites=lambda target: (
        _declaration(
            target,
            "global",
            "It has that type once the package has loaded. Assigning another converts it, or throws.",
        )
        if target.code.oldest_julia >= (1, 8)
        else ()
    ),
    intrusion=3,
    changes_inference=True,
)


def _recursion(case: WeakCall) -> str | None:
    if not case.because("recursion"):
        return None
    what = f"a {case.narrower}" if case.narrowed else "concrete"
    return (
        f"{case.subject('{}', 'The argument')} is {what}, but inference gave up on it, as this code is recursive. "
        "Assert its type here. @code_warntype does not show this."
    )


def _judge_recursion(case: WeakCall) -> Judged:
    return case.agrees(f"Inferred on its own, this method has {case.narrower or 'a concrete type'} there.")


def _assert_in_recursion(target: CallTarget) -> Iterator[Rewrite]:
    site, node = target.site, target.abstract_argument
    is_simple = node and node.is_plain and node.kind in ("Identifier", ".", "ref", "call", "parens")
    if node and is_simple and site.narrowed and site.reason and site.reason.kind == "recursion":
        type_ = target.code.spelled(site.narrowed.type)
        why = "Julia infers that type for the arguments that the method was compiled for. Check any others."
        yield Rewrite(asserted(target.file, node, type_), f"Assert ::{type_}", False, why)


RECURSION = CallRemedy(
    "recursion",
    _recursion,
    RemedyExample(
        "abstract type Shape end; struct Square <: Shape end; @noinline area(::Square) = 1",
        "function nested(finish, n)\nn > 0 && walk(n - 1)\nreturn (; finish(n)..., shape = Square())\nend\n"
        "walk(n) = (isodd(n) ? odd(n) : even(n); nothing)\n"
        "odd(n) = (nested(k -> (a = k + n,), n); nothing)\n"
        "even(n) = (walk(n - 2); area(nested(k -> (b = n,), n).shape); nothing)\n"
        "run(n) = odd(n)\nprecompile(run, (Int,))",
        "struct Circle <: Shape end; area(::Circle) = 2",
        (".shape)", ".shape::Square)"),
    ),
    judge=_judge_recursion,
    rewrites=_assert_in_recursion,
    intrusion=4,
)
