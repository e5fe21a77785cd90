"""Find how a package with edits differs from the package without them, by what Julia says of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from snoopcollapse.analysis.names import shorten, shorten_types
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.capture.observation import InferredCall, Lowered, Observation

_IN_A_LOOP = "dispatch at run time inside a loop"


class BehaviourDifference(NamedTuple):
    """One difference in behaviour, and the edits that may have caused it."""

    sentence: str
    suspects: tuple[Rewrite, ...]
    is_only_speed: bool = False


def unsteady(one: Observation, other: Observation) -> set[str]:
    """Return the names that differ between two loads of the same code, such as a constant that holds the time."""
    return {
        name for name in one.names.keys() | other.names.keys() if one.names.get(name) != other.names.get(name)
    }


def differences(
    old: Observation, new: Observation, edits: Sequence[Rewrite], ignored: set[str]
) -> Iterator[BehaviourDifference]:
    everyone = tuple(edits)
    for name in sorted(unsteady(old, new) - ignored):
        if any(name.rpartition(".")[2] in edit.constants for edit in edits):
            continue
        before, after = old.names.get(name), new.names.get(name)
        # The edits in its own module are suspected first. If they are not the cause, the difference is still
        # there once they are gone.
        home = name.rpartition(".")[0]
        nearest = tuple(edit for edit in edits if any(s.module == home for s in edit.subjects)) or everyone
        if before and after and before.exported == after.exported:
            yield BehaviourDifference(f"{name} would hold something else.", nearest)
        elif before:
            yield BehaviourDifference(
                f"{name} would no longer be {'exported' if before.exported else 'defined'}.", nearest
            )
    meant = {subject.signature for edit in edits if edit.removes_methods for subject in edit.subjects}
    retyped = {edit.retyped for edit in edits if edit.retyped}
    for signature in sorted(old.methods.keys() - new.methods.keys() - meant):
        if old.methods[signature].constructs not in retyped:
            yield BehaviourDifference(f"It would also remove {shorten(signature, 80)}.", everyone)
    for signature in sorted(old.methods.keys() & new.methods.keys()):
        for sentence in _of_variables(old.methods[signature], new.methods[signature]):
            suspects = (edit for edit in edits if any(s.signature == signature for s in edit.subjects))
            yield BehaviourDifference(sentence, tuple(suspects))
    for key in sorted(old.calls.keys() & new.calls.keys()):
        if finding := _of_call(old.calls[key], new.calls[key]):
            suspects = (edit for edit in edits if any(key in subject.calls for subject in edit.subjects))
            sentence = shorten_types(f"{old.calls[key].text} would {finding}.", 200)
            yield BehaviourDifference(sentence, tuple(suspects), finding == _IN_A_LOOP)


def _of_variables(old: Lowered, new: Lowered) -> Iterator[str]:
    for name in sorted(new.globals - old.globals):
        yield f"{name} would name a global, and not a local variable."
    for name, before in old.variables.items():
        after = new.variables.get(name, before)
        if not before.boxes or after == before:
            continue
        if before.shared or after.boxes or after.reassigned:
            yield f"{name} is assigned again once a closure holds it, and that would no longer be seen."
        elif after.undefined:
            yield f"{name} would be read where it may be undefined."


def _of_call(old: InferredCall, new: InferredCall) -> str | None:
    if old.fails or new.fails:
        return None if old.fails else new.fails
    if new.failing_assertions > old.failing_assertions:
        return "fail the type assertion"
    if old.cases and not (new.cases and new.cases <= old.cases):
        return f"infer as {new.result}, and not {old.result}"
    return _IN_A_LOOP if new.dynamic_in_loops > old.dynamic_in_loops else None


def is_proven(edit: Rewrite, old: Observation, new: Observation) -> bool:
    """Return whether an edit in which no difference was found keeps behaviour for every argument, of whatever
    type.
    """
    seen = [subject for subject in edit.subjects if subject.signature in old.methods]
    if edit.removes_methods:
        removed = [subject for subject in seen if subject.signature not in new.methods]
        return bool(removed) and all(subject.repeated for subject in removed)
    if not all(subject.is_machine_independent for subject in seen):
        return False
    # The only edit that the lowered code can prove is one that unboxes a variable.
    changed = [
        old.methods[subject.signature].variables.get(name)
        for subject in seen
        if subject.signature in new.methods
        for name, variable in new.methods[subject.signature].variables.items()
        if variable != old.methods[subject.signature].variables.get(name)
    ]
    return bool(changed) and all(before and before.boxes for before in changed)
