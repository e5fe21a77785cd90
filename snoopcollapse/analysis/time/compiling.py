"""Describe first-time compiling, with a row for each method and the change that would avoid it."""

from collections.abc import Collection, Iterator

from snoopcollapse.analysis.model import Cure, CureKind, FirstCall, FirstCompile
from snoopcollapse.analysis.names import place_text, shorten, source_place, unqualified
from snoopcollapse.capture.schema import CopiesRow, CopyKind, FirstCallRow, TimeSplit

# A method with fewer specializations than this is rightly specialized.
_MANY = 4
_EACH: dict[CopyKind, str] = {
    "keywords": "set of keywords",
    "length": "length of {}",
    "closure": "function that it gets as {}",
    "stream": "type of the stream {}",
    "value": "value in the type of {}",
    "type": "type of {}",
}


def _why(row: FirstCallRow) -> str | None:
    if (copies := row.copies) is None:
        return row.why
    each = _EACH[copies.differ_in].format(copies.argument or "an argument")
    is_julias = row.at is not None and row.at.package == "Base"
    examples = "" if is_julias else " | ".join(unqualified(example)[:60] for example in copies.examples)
    sentence = f"compiled {copies.count:,} times, once for each {each}" + (
        f" ({examples})" if examples else ""
    )
    return "; ".join(filter(None, [sentence, row.why]))


def _of_copies(row: FirstCallRow, copies: CopiesRow) -> tuple[CureKind, float]:
    """Return the change for a method that has many specializations, and the seconds that it saves.

    With a vector in place of a tuple, everything is compiled once. With `@nospecialize` only the method's body is,
    and its callees still have many specializations.
    """
    if copies.differ_in == "length":
        return "vector", row.seconds - copies.costliest_seconds
    return "nospecialize", copies.body_seconds * (1 - 1 / copies.count)


def _cure(row: FirstCallRow, packages: Collection[str], editable: Collection[str]) -> tuple[CureKind, float]:
    copies = row.copies if row.at and row.at.package in packages else None
    if copies and copies.count >= _MANY:
        # No workload can foresee the copies that others will need.
        return (
            _of_copies(row, copies)
            if copies.differ_in == "length" or not copies.are_needed
            else ("heal", row.seconds)
        )
    return "workload" if row.package in editable else "heal", row.seconds


def by_package(
    split: TimeSplit, scale: float, packages: Collection[str], editable: Collection[str]
) -> tuple[FirstCompile, ...]:
    """Total the first-time compiling by package, with each row's time multiplied by `scale`.

    `packages` are those that are not Julia's own.
    """
    calls: dict[str, list[FirstCall]] = {}
    for row in split.calls:
        cure, saves = _cure(row, packages, editable)
        call = FirstCall(
            call=row.call,
            seconds=round(row.seconds * scale, 4),
            why=_why(row),
            at=source_place(row.at, unqualified(row.call).partition("(")[0]) if row.at else None,
            reached_from=source_place(row.reached_from) if row.reached_from else None,
            copies=row.copies.count if row.copies else 1,
            differ_in=row.copies.differ_in if row.copies else None,
            examples=row.copies.examples if row.copies else (),
            cure=cure,
            saves=round(max(saves, 0) * scale, 4),
        )
        calls.setdefault(row.package, []).append(call)
    return tuple(
        FirstCompile(
            package,
            round(seconds * scale, 4),
            tuple(calls.get(package, ())),
            max(split.counts.get(package, 0) - len(calls.get(package, ())), 0),
        )
        for package, seconds in sorted(split.first.items(), key=lambda pair: -pair[1])
    )


def _advice(package: str, call: FirstCall, argument: str | None) -> str:
    if call.cure == "vector":
        return f"Pass {argument or 'them'} as a vector: each length of a tuple is a type of its own."
    if call.cure == "workload":
        line = call.reached_from
        which = f"the call at {place_text(line.package, line.file, line.line)}" if line else "this call"
        return f"Add {which} to a @compile_workload in {package}."
    if call.differ_in == "keywords" or argument is None:
        return "Don't specialize it: write @nospecialize as the first line of its body. Time it if it is in a hot loop."
    return f"Don't specialize it: write @nospecialize({argument}) for that argument. Time it if it is in a hot loop."


def cures(split: TimeSplit, entries: Collection[FirstCompile]) -> Iterator[Cure]:
    """Yield the changes that are edits to a package. `entries` are what `by_package` made of the `split`."""
    for entry in entries:
        rows = (row for row in split.calls if row.package == entry.package)
        for row, call in zip(rows, entry.calls, strict=True):
            if call.cure and call.cure != "heal":
                finding = (
                    f"{shorten(call.call, 70)} is {call.why if row.copies else 'compiled at its first call'}."
                )
                advice = _advice(entry.package, call, row.copies.argument if row.copies else None)
                yield Cure(call.cure, entry.package, call.at, finding, advice, call.saves)
