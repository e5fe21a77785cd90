"""The types of a remedy, and of the two kinds of case that a remedy can be for."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis.model import Cause, Judged, Reason, Site
from snoopcollapse.analysis.names import called_function, function_label, place_text, plain, shorten
from snoopcollapse.analysis.patterns import printed_types
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget, MethodTarget, portable
from snoopcollapse.capture.schema import Narrowed, Nowhere, ReasonKind

SHAPES = "abstract type Shape end; struct Square <: Shape end; @noinline area(::Shape) = 1; on_first(f, xs) = f(xs[1])"


def compare(what: str) -> Callable[["WeakCall | AddedMethod"], Judged]:
    """Make the verdict for an edit that Julia cannot judge before it is made.

    In `what`, `{at}` becomes the call or the method.
    """
    return lambda case: Judged(evidence=what.format(at=case.label))


def by_deleting(case: "AddedMethod") -> Judged:
    return case.deletion


@dataclass(frozen=True)
class WeakCall:
    """A poorly inferred call, through which code is invalidated."""

    call: str = ""
    site: Site | None = None
    reason: Reason | None = None
    # The causes that match the call itself. There are none if it only calls invalidated code.
    causes: tuple[Cause, ...] = ()
    # How many of the calls with the same origin are no longer invalidated when Julia infers them with the
    # narrower type.
    checked_calls: int = 0

    @property
    def narrowed(self) -> Narrowed | None:
        """The narrower type for the origin, if this call is no longer invalidated with it."""
        found = self.site.narrowed if self.site else None
        return found if found and found.is_sound else None

    @property
    def narrower(self) -> str:
        """The text of the narrower type, or an empty text if there is none."""
        return portable(shorten(self.narrowed.type, 40)) if self.narrowed else ""

    @property
    def checked(self) -> str:
        """The sentence that says what Julia found with the narrower type."""
        calls = "the call is" if self.checked_calls <= 1 else f"the {self.checked_calls:,} calls are"
        return f"Inferred again with {self.narrower} there, {calls} no longer invalidated."

    def agrees(self, evidence: str) -> Judged:
        """Return the verdict for an edit where the value has the narrower type already."""
        count = max(self.checked_calls, 1)
        return Judged(verdict="same", evidence=evidence, compared_calls=count, checked_calls=count)

    @property
    def is_declared(self) -> bool:
        """Whether the step is at the declaration of a field or a global."""
        return self.reason is not None and self.reason.is_declaration

    def because(self, *kinds: ReasonKind) -> bool:
        return self.reason is not None and self.reason.kind in kinds

    def subject(self, named: str, unnamed: str) -> str:
        """Return `named` with the variable's or field's name in its braces, or `unnamed` if the compiler made that
        name up.
        """
        name = self.reason.subject if self.reason else ""
        return unnamed if re.fullmatch(r"_*|[#@].*", name) else named.format(name)

    @property
    def label(self) -> str:
        """The call, with the types that Julia infers for it."""
        return plain(shorten(self.call, 60)) or "the call"

    @property
    def builds_error_message(self) -> bool:
        if self.site is None or called_function(self.site.call or "") != "string":
            return False
        return bool(re.search(r"\b(throw|error)\(", self.site.at.source or ""))

    @property
    def type(self) -> str:
        return shorten(self.reason.type, 30) if self.reason else ""


@dataclass(frozen=True)
class AddedMethod:
    """A method that invalidates code. It stands for the `count` methods that one place defines for its function."""

    cause: Cause
    count: int = 1
    meets_only: Nowhere | None = None

    @property
    def label(self) -> str:
        return plain(shorten(self.cause.signature, 60))

    @property
    def use(self) -> str | None:
        """What the method is for. That is a guess from its source, which Julia's verdict on deleting it can
        overrule.

        It is "needed" only if a call would break, and "unknown" if it may be needed and Julia could not tell.
        """
        if (findings := self.cause.standing) is None:
            return None
        if findings.verdict == "same":
            return findings.use if findings.use in ("repeats", "derived") else "inherited"
        if findings.verdict == "differs":
            return findings.use if findings.use in ("broad", "conversion") else "needed"
        if findings.use == "needed":
            return "optional" if findings.derived_through else "unknown"
        return findings.use

    @property
    def is_companion(self) -> bool:
        """Whether the method exists only for the sake of a catch-all, and can be deleted with that."""
        catch_all = self.cause.standing.catch_all if self.cause.standing else None
        return catch_all is not None and catch_all.signature != self.cause.signature

    @property
    def is_generated(self) -> bool:
        """Whether the method's name is interpolated, as in `$f(x) = …`."""
        head = (self.cause.source or "").partition(" = ")[0]
        return bool(self.cause.name_source or re.search(r"\$(\w+|\([^()]*\))\)?\(", head))

    @property
    def deletion(self) -> Judged:
        """The verdict on deleting the method."""
        findings = self.cause.standing
        if findings is None or findings.verdict is None:
            return Judged(evidence="Julia was not asked. Compare what its calls give with and without it.")
        more = " Compare its results with the fallback's." if findings.verdict == "unknown" else ""
        return Judged(
            verdict=findings.verdict,
            evidence=findings.evidence + more,
            proved=findings.proven,
            compared_calls=findings.calls if findings.verdict == "same" else 0,
        )

    def arguments_if_of(self, *functions: str) -> tuple[str, ...]:
        """Return the types of the arguments if this is a new method of one of these functions of Base, or else none."""
        call = printed_types.call_in(self.cause.signature)
        return call.arguments if self.cause.kind == "insert" and call.function in functions else ()

    @property
    def detail(self) -> str:
        return self.cause.standing.detail if self.cause.standing else ""

    @property
    def delete(self) -> str:
        """The words that tell the author to delete the method, or to stop generating it."""
        if self.is_generated:
            return f"drop {function_label(self.cause.name)} from the functions that this code generates"
        return "delete it" if self.count == 1 else f"delete these {self.count:,} methods"

    @property
    def fallback(self) -> str:
        other = self.cause.standing.fallback if self.cause.standing else None
        return (
            f"{shorten(other.signature, 60)} at {place_text(other.package, other.file, other.line)}"
            if other
            else ""
        )


@dataclass(frozen=True)
class RemedyExample:
    """Julia code for three packages that show a remedy. They load in the order of these fields."""

    host: str
    caller: str
    adder: str
    # The edit that follows the advice: a text, and its replacement.
    edit: tuple[str, str]


def weak(
    caller: str, old: str, new: str, adder: str = "struct Circle <: Shape end; area(::Circle) = 2"
) -> RemedyExample:
    """Make an example in which `caller` makes a poorly inferred call of `area`."""
    return RemedyExample(SHAPES, caller, adder, (old, new))


def added(host: str, call: str, types: str, method: str, narrowed: str = "") -> RemedyExample:
    """Make an example in which `method` invalidates `call`, whose `x` comes from a container of abstract things."""
    caller = f"@noinline run(xs) = (x = xs[1]; {call})\nprecompile(run, (Vector{{Thing}},))"
    return RemedyExample(host, caller, f"{types}\n{method}", (method, narrowed))


AT_A_CALL = compare("Check which types really get to {at}, and time it if it is in a hot loop.")


@dataclass(frozen=True)
class CallRemedy:
    """A kind of edit for a poorly inferred call."""

    name: str
    # This gives the advice for a call, or None if the remedy does not apply to it.
    sentence: Callable[[WeakCall], str | None]
    example: RemedyExample
    # This gives the verdict on following the advice.
    judge: Callable[[WeakCall], Judged] = AT_A_CALL
    # This gives the ways in which `fix` could make the edit, with the best first. `fix` tries the remedy with the
    # lowest `intrusion` first, whatever the advice was.
    rewrites: Callable[[CallTarget], Iterable[Rewrite]] = lambda _: ()
    intrusion: int = 0
    # Whether the edit is meant to change what Julia infers. `fix` then compares no calls for it, and times a
    # second run.
    changes_inference: bool = False
    # Whether the edit is to the call itself, wherever the abstract value begins.
    is_at_the_call: bool = False


@dataclass(frozen=True)
class MethodRemedy:
    """A kind of edit for a method that invalidates code.

    The fields that it shares with `CallRemedy` mean the same.
    """

    name: str
    sentence: Callable[[AddedMethod], str | None]
    example: RemedyExample
    judge: Callable[[AddedMethod], Judged]
    # What the plan simulates: that the method is gone, or that it matches only the calls which a narrower one
    # would.
    effect: Literal["removes", "narrows"]
    rewrites: Callable[[MethodTarget], Iterable[Rewrite]] = lambda _: ()
    # Whether this remedy goes second, of two steps that are worth the same.
    is_last_resort: bool = False
    # Whether the method is not the package's to define.
    is_foreign: bool = False

    @property
    def deletes(self) -> bool:
        """Whether the method's calls go to its fallback afterwards."""
        return self.judge is by_deleting
