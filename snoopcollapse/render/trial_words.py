"""The wording of what `fix` and `heal` found. It is plain text, for the format to escape."""

from collections.abc import Iterable

from snoopcollapse.analysis.plan import remedies
from snoopcollapse.render.audit_words import LITTLE_PRECOMPILED
from snoopcollapse.render.time_words import OWN_CODE
from snoopcollapse.render.words import seconds
from snoopcollapse.text import listing, plural, shell_words
from snoopcollapse.trials.results import Attempt, Fixed, Healed, PatchEdit, Times

# A row has what was measured, its value before and after, and the change.
Row = tuple[str, str, str, str]


def _change(old: float, new: float) -> str:
    return f" ({(new - old) / old:+.0%})" if old else ""


def fix_headline(result: Fixed) -> str:
    old, new = result.before.lost, result.after.lost
    if result.adds_workload:
        was, now = result.before.workload_seconds or 0, result.after.workload_seconds or 0
        more = len(result.edits) - 1
        subject = f"A workload and {plural(more, 'edit')} take" if more > 0 else "A workload takes"
        gain = f"{subject} the first use of {result.package} from {seconds(was)} to {seconds(now)}"
        return f"{gain if result.edits else f'No @compile_workload was added to {result.package}'} · Julia {result.julia}"
    if not result.edits:
        verdict = "No edit has helped so far" if result.stopped else "No edit helped"
        return f"{verdict} in {result.package}: {old:,} invalidated · Julia {result.julia}"
    counts = f"{old:,} → {new:,} invalidated{_change(old, new)}"
    return f"{plural(len(result.edits), 'edit')} in {result.package}: {counts} · Julia {result.julia}"


def _seconds_rows(rows: Iterable[tuple[str, float | None, float | None]]) -> list[Row]:
    return [
        (name, _precise(old), _precise(new), _change(old, new).strip(" ()"))
        for name, old, new in rows
        if old is not None and new is not None
    ]


def _precise(value: float) -> str:
    """Write seconds with enough digits for a warm run, which may take well under a millisecond."""
    return seconds(value) if value >= 0.01 else f"{value * 1000:.2f} ms"


def _time_rows(before: Times, after: Times) -> list[Row]:
    return _seconds_rows(
        [
            ("Load", before.load_seconds, after.load_seconds),
            ("Workload", before.workload_seconds, after.workload_seconds),
            ("Workload, second run", before.second_run_seconds, after.second_run_seconds),
        ]
    )


def _as_lines(rows: Iterable[Row]) -> list[str]:
    return [f"{name}: {old} → {new}" + (f" ({change})" if change else "") for name, old, new, change in rows]


def measurements(result: Fixed) -> list[Row]:
    before, after, census = result.before, result.after, result.under_census
    if not result.edits:
        return []
    if not ((old := result.precompile_before) and (new := result.precompile_after)):
        return _time_rows(before, after)
    rows = _seconds_rows(
        [
            ("Load", before.load_seconds, after.load_seconds),
            ("First use", before.workload_seconds, after.workload_seconds),
            *([("First use under the census", census.before, census.after)] if census else []),
            ("Warm run", before.second_run_seconds, after.second_run_seconds),
            ("Precompiling", old.seconds, new.seconds),
        ]
    )
    sizes = (f"{price.disk_bytes / 1e6:.1f} MB" for price in (old, new))
    return [*rows, ("Cache", next(sizes), next(sizes), _change(old.disk_bytes, new.disk_bytes).strip(" ()"))]


def _written(result: Fixed) -> str:
    if result.applied:
        review = sum(not edit.keeps_behaviour for edit in result.edits)
        left = f", with {plural(review, 'edit')} for you to review" if review else ""
        return f"The patch has been applied{left}."
    why = f", since {result.not_applied}" if result.not_applied else ""
    return f"Your files are unchanged{why}. Use the patch with `patch -p1` in the package's folder."


def _tests(result: Fixed) -> str:
    known = (
        f" Without the patch they give: {listing(result.test_failures, 3)}" if result.test_failures else ""
    )
    return {
        "not run": "The package's tests were not run.",
        "passed": "The package's tests pass with the patch.",
        "already failing": f"The patch adds no failure, but these tests fail without it too: {listing(result.test_failures, 5)}",
        "unfinished": f"The package's tests did not run to their end, so the patch is untested.{known}",
    }[result.tests]


def _why_no_edit(result: Fixed) -> str:
    if result.dropped:
        return "Each edit that was tried either changed what the package does, or prevented no invalidation."
    return (
        "None of the possible edits can be made automatically."
        if result.before.lost
        else "Nothing is invalidated."
    )


def for_reviewers(result: Fixed) -> list[str]:
    """Return what a reader of the patch should know, beside the measurements."""
    found = [f"{result.stopped} This is the best patch so far."] if result.stopped else []
    if not result.edits:
        return found if result.adds_workload else [*found, _why_no_edit(result)]
    if census := result.under_census:
        found.append(
            f"The census stands for the methods that {plural(census.packages, 'other package')} add to Base, all loaded at once."
            + (
                f" With only the @compile_workload, first use under it takes {seconds(census.with_workload)}."
                * (len(result.edits) > 1)
            )
        )
    if result.adds_workload and result.before.lost != result.after.lost:
        found.append(f"Invalidated by loading it: {result.before.lost:,} → {result.after.lost:,}")
    elif not result.adds_workload and result.before.healed != result.after.healed:
        found.append(
            f"Of those, recompiled by a package while precompiling: {result.before.healed:,} → {result.after.healed:,}"
        )
    if result.after.second_run_seconds is None and any(
        remedies.changes_inference(edit.remedy) for edit in result.edits
    ):
        found.append("What @max_methods does to run time was not measured. For that, give --workload.")
    return [*found, _tests(result)]


def fix_facts(result: Fixed) -> list[str]:
    found = [*_as_lines(measurements(result)), *for_reviewers(result)]
    if result.edits and result.tests == "not run":
        found[-1] += " To run them, give --test."
    if result.only_proved and (result.before.lost or result.under_census):
        found.append(
            "Only edits that Julia proves are made. To write those for review too, give --apply --unsafe."
        )
    return [*found, _written(result)] if result.edits else found


def little_precompiled(result: Fixed) -> str:
    """Return a sentence that suggests a precompile workload if the package precompiles little, or else an empty
    text.
    """
    if result.precompiled is None or result.precompiled >= LITTLE_PRECOMPILED:
        return ""
    return (
        f"{result.package} has only {plural(result.precompiled, 'method instance')} precompiled, so its users may wait "
        "longer for code that was never compiled. To cache that, and keep it valid:"
    )


def own_gain(edit: PatchEdit) -> str:
    return "" if edit.saved_seconds is None else f"saves {seconds(edit.saved_seconds)} under the census"


def verdict(edit: PatchEdit) -> str:
    return ("keeps behaviour" if edit.keeps_behaviour else "review") + (
        ", not tested" if edit.tested is False else ""
    )


def advice_heading(result: Fixed) -> str:
    return "Left for you to edit" + (", at the lines of the patched files" if result.edits else "")


def heal_headline(result: Healed) -> str:
    if not result.paid:
        return f"{result.name} does not help: what it saves is too little to tell from noise · Julia {result.julia}"
    saves = "saves" if result.measured else "is expected to save"
    return f"{result.name} {saves} {seconds(result.saved_seconds)} at each start · Julia {result.julia}"


def script_times(script: str, before: Times, after: Times, is_measured: bool) -> list[str]:
    old, new = before.total, after.total
    load = f"Starting Julia and loading its packages takes {seconds(before.load_seconds or 0)}."
    if is_measured:
        return [f"{script}: {seconds(old)} → {seconds(new)}{_change(old, new)}. {load}"]
    return [
        f"{script}: {seconds(old)} → an expected {seconds(new)}{_change(old, new)}. {load}",
        "The script ran once, so the gain is what the cached code took to compile. To measure it, give --rerun.",
    ]


def _passed_over(attempt: Attempt) -> str:
    way = "With" if attempt.strategy.endswith("invalidations") else "Without"
    if attempt.error:
        return f"{way} @recompile_invalidations it did not work: {attempt.error}"
    took, price = seconds(attempt.times.workload_seconds or 0), seconds(attempt.precompile_seconds)
    return f"{way} @recompile_invalidations the workload took {took}, for {price} of precompiling."


def _source_of_gain(recompiling: float) -> str:
    if not recompiling:
        return "None of the gain is due to invalidation: it is all code that no package had precompiled."
    return f"{seconds(recompiling)} of the gain was due to invalidation. The rest is code that no package had precompiled."


def heal_facts(result: Healed) -> list[str]:
    how = (
        "runs your workload each time that it precompiles"
        if result.strategy.startswith("workload")
        else f"precompiles the {plural(result.signatures, 'signature')} that the {'script' if result.script else 'workload'} compiled"
    )
    share = min(result.invalidation_seconds, result.saved_seconds)
    return [
        *(
            script_times(result.script, result.before, result.after, result.measured)
            if result.script
            else _as_lines(_time_rows(result.before, result.after))
        ),
        f"It {how}{', and uses @recompile_invalidations' if result.strategy.endswith('invalidations') else ''}.",
        *(_passed_over(attempt) for attempt in result.attempts if attempt.strategy != result.strategy),
        f"The cost: {seconds(result.precompile_seconds)} of precompiling, and {result.disk_bytes / 1e6:.1f} MB of disk.",
        *([_source_of_gain(share)] if result.paid else []),
    ]


def heal_command(result: Healed) -> str:
    return shell_words(result.command)


def heal_lead(result: Healed) -> str:
    if result.script:
        return "Run it with this command, and any arguments after it:"
    return f"Load {result.name} first, in its own project:"


def heal_again(result: Healed) -> str:
    own = (
        f" The script's own code takes {seconds(result.own_seconds)} to compile. {OWN_CODE}"
        if result.own_seconds > 0.1
        else ""
    )
    if not result.paid:
        return f"You can delete {result.folder}.{own}"
    if result.script:
        return f"It goes on helping after an edit or an update. Run `heal` again when the script does other work.{own}"
    return f"{result.name} keeps today's versions. Run `heal` again when you update a package or Julia, or when your work changes."
