"""How often the plan names a line that the maintainers changed: python -m benchmarks.known_fixes --help"""

import argparse
from pathlib import Path

import msgspec

import snoopcollapse
from snoopcollapse.analysis.model import Step

FIRST_STEPS = 3


class Commit(msgspec.Struct):
    """A row of known_fixes.toml, which explains the fields."""

    repository: str
    hash: str
    julia: str
    load: list[str]
    held_out: bool
    changed: dict[str, list[tuple[int, int]]]

    @property
    def name(self) -> str:
        return f"{self.load[0]}-{self.hash}"

    def is_named_by(self, step: Step) -> bool:
        return any(
            first <= edit.at.line <= last
            for edit in (step, *step.also)
            for first, last in self.changed.get(edit.at.file, ())
        )


def commits() -> list[Commit]:
    text = Path(__file__).with_suffix(".toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[Commit]])["commit"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        help="it has a project named PACKAGE-HASH for each commit, with the package as it was before that commit",
    )
    parser.add_argument("--held-out", action="store_true", help="run the held-out commits, not the others")
    parser.add_argument("--save", type=Path, help="keep the captures in this folder")
    options = parser.parse_args()
    chosen, hits = [commit for commit in commits() if commit.held_out == options.held_out], 0
    print("| Commit | Steps | The first step with a changed line |\n|---|---|---|")
    for commit in chosen:
        plan = snoopcollapse.analyze(
            commit.load,
            mine=commit.load[0],
            project=options.folder / commit.name,
            julia=commit.julia,
            save=options.save and options.save / f"{commit.name}.capture",
            progress=False,
        ).data.plan
        found = next((step.number for step in plan if commit.is_named_by(step)), None)
        hits += found is not None and found <= FIRST_STEPS
        print(f"| {commit.name} | {len(plan)} | {found or 'none'} |", flush=True)
    print(f"\n{hits} of {len(chosen)} have a changed line in the first {FIRST_STEPS} steps.")


if __name__ == "__main__":
    main()
