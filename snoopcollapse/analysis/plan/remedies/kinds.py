"""What a remedy is, and the two kinds of case that one can be for."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis.model import Cause, Judged, Reason, Site
from snoopcollapse.analysis.names import called_function, function_label, place_text, plain, shorten
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget, MethodTarget, portable
from snoopcollapse.capture.schema import Narrowed, Nowhere, ReasonKind

SHAPES = "abstract type Shape end; struct Square <: Shape end; @noinline area(::Shape) = 1; on_first(f, xs) = f(xs[1])"


def _outline(signature: str) -> str:
    """With only the outermost braces left, and nothing in them."""
    while (flatter := re.sub(r"\{[^{}]*\}", "‹›", signature[:4000])) != signature:
        signature = flatter
    return signature.replace("‹›", "{}").removeprefix("Base.")


def compare(what: str) -> Callable[["WeakCall | AddedMethod"], Judged]:
    """The verdict on an edit that Julia cannot judge before it is made. `{at}` becomes the call or the method."""
    return lambda case: Judged(evidence=what.format(at=case.label))


def by_deleting(case: "AddedMethod") -> Judged:
    return case.deletion


@dataclass(frozen=True)
class WeakCall:
    """A call through which code is invalidated. `causes` are there if the call itself is the broken one."""

    call: str = ""
    site: Site | None = None
    reason: Reason | None = None
    causes: tuple[Cause, ...] = ()
    # Of all the calls with this one's origin, how many Julia found sound with the narrower type.
    checked_calls: int = 0

    @property
    def narrowed(self) -> Narrowed | None:
        """The narrower type for the origin, if it makes this call sound."""
        found = self.site.narrowed if self.site else None
        return found if found and found.is_sound else None

    @property
    def narrower(self) -> str:
        """That type as a sentence names it, or nothing."""
        return portable(shorten(self.narrowed.type, 40)) if self.narrowed else ""

    @property
    def checked(self) -> str:
        """The sentence for what Julia found with that type."""
        calls = "the call is" if self.checked_calls <= 1 else f"the {self.checked_calls:,} calls are"
        return f"Inferred again with {self.narrower} there, {calls} no longer invalidated."

    def agrees(self, evidence: str) -> Judged:
        """The verdict where the value has the narrower type already."""
        count = max(self.checked_calls, 1)
        return Judged(verdict="same", evidence=evidence, compared_calls=count, checked_calls=count)

    @property
    def is_declared(self) -> bool:
        """Whether the step is at the declaration of a field or a global."""
        return self.reason is not None and self.reason.is_declaration

    def because(self, *kinds: ReasonKind) -> bool:
        return self.reason is not None and self.reason.kind in kinds

    def subject(self, named: str, unnamed: str) -> str:
        """`named` with the reason's subject in its braces, unless that is a name of the compiler's."""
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
    """A cause, which stands for the `count` methods that one place defines for its function."""

    cause: Cause
    count: int = 1
    meets_only: Nowhere | None = None

    @property
    def label(self) -> str:
        return plain(shorten(self.cause.signature, 60))

    @property
    def use(self) -> str | None:
        """What it looks good for, corrected by what Julia says of deleting it.

        It is "needed" only if a call would break, and "unknown" if it may be needed and Julia could not tell.
        """
        if (standing := self.cause.standing) is None:
            return None
        if standing.verdict == "same":
            return standing.use if standing.use in ("repeats", "derived") else "inherited"
        if standing.verdict == "differs":
            return standing.use if standing.use in ("broad", "conversion") else "needed"
        if standing.use == "needed":
            return "optional" if standing.derived_through else "unknown"
        return standing.use

    @property
    def is_companion(self) -> bool:
        """Whether it is there only for the sake of a catch-all, and can go with that."""
        catch_all = self.cause.standing.catch_all if self.cause.standing else None
        return catch_all is not None and catch_all.signature != self.cause.signature

    @property
    def is_generated(self) -> bool:
        """Whether its name is interpolated, as in `$f(x) = …`."""
        head = (self.cause.source or "").partition(" = ")[0]
        return bool(self.cause.name_source or re.search(r"\$(\w+|\([^()]*\))\)?\(", head))

    @property
    def deletion(self) -> Judged:
        """What deleting it would do."""
        standing = self.cause.standing
        if standing is None or standing.verdict is None:
            return Judged(evidence="Julia was not asked. Compare what its calls give with and without it.")
        more = " Compare its results with the fallback's." if standing.verdict == "unknown" else ""
        return Judged(
            verdict=standing.verdict,
            evidence=standing.evidence + more,
            proved=standing.proven,
            compared_calls=standing.calls if standing.verdict == "same" else 0,
        )

    def takes(self, name: str, arguments: str) -> bool:
        """Whether it is a new method of this function of Base's, with arguments that fit the pattern."""
        pattern = rf"{name}\({arguments}\)( where .*)?"
        return self.cause.kind == "insert" and bool(re.fullmatch(pattern, _outline(self.cause.signature)))

    @property
    def detail(self) -> str:
        return self.cause.standing.detail if self.cause.standing else ""

    @property
    def delete(self) -> str:
        """How to be rid of it."""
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
    """Julia code for three packages, which load in this order. `edit` follows the advice: the text, and its replacement."""

    host: str
    caller: str
    adder: str
    edit: tuple[str, str]


def weak(
    caller: str, old: str, new: str, adder: str = "struct Circle <: Shape end; area(::Circle) = 2"
) -> RemedyExample:
    """An example in which `caller` calls `area`."""
    return RemedyExample(SHAPES, caller, adder, (old, new))


def added(host: str, call: str, types: str, method: str, narrowed: str = "") -> RemedyExample:
    """An example in which `method` breaks `call`, which takes `x` out of a container of abstract things."""
    caller = f"@noinline run(xs) = (x = xs[1]; {call})\nprecompile(run, (Vector{{Thing}},))"
    return RemedyExample(host, caller, f"{types}\n{method}", (method, narrowed))


AT_A_CALL = compare("Check which types really get to {at}, and time it if it is in a hot loop.")


@dataclass(frozen=True)
class CallRemedy:
    """An edit at a poorly inferred call. Its `sentence` is the advice, or None if it does not apply."""

    name: str
    sentence: Callable[[WeakCall], str | None]
    example: RemedyExample
    # The verdict on following the advice.
    judge: Callable[[WeakCall], Judged] = AT_A_CALL
    # The ways in which `fix` could make the edit, the best first. It tries the remedy with the lowest `intrusion` first,
    # whatever the advice was.
    rewrites: Callable[[CallTarget], Iterable[Rewrite]] = lambda _: ()
    intrusion: int = 0
    # It is meant to change what Julia infers. So `fix` compares no calls for it, and times a second run.
    changes_inference: bool = False
    # The edit is to the call, wherever the abstract value begins.
    is_at_the_call: bool = False


@dataclass(frozen=True)
class MethodRemedy:
    """An edit to a method that invalidates. The fields that a `CallRemedy` has too mean the same."""

    name: str
    sentence: Callable[[AddedMethod], str | None]
    example: RemedyExample
    judge: Callable[[AddedMethod], Judged]
    # What the plan simulates: the method no longer matches the invalidated calls at all, or only those that a narrower one would.
    effect: Literal["removes", "narrows"]
    rewrites: Callable[[MethodTarget], Iterable[Rewrite]] = lambda _: ()
    # Of two steps that are worth the same, it goes second.
    is_last_resort: bool = False
    # The method is not the package's to define.
    is_foreign: bool = False

    @property
    def deletes(self) -> bool:
        """Whether the method's calls go to its fallback afterwards."""
        return self.judge is by_deleting
